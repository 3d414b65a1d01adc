package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding;
import io.commprobe.links.Finding.BadLink;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Link;
import io.commprobe.links.Symptom;
import io.commprobe.links.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns confirmed causes into findings, one for each thing that an operator has to look at. */
final class FindingBuilder {
  private static final int MAX_FINDINGS = 4096;
  private static final int MAX_BAD_LINKS = 8;

  /** This many hosts do not lose all their links independently. */
  private static final int MIN_DEAD_SWITCH_HOSTS = 3;

  /** The subject of the dead hosts of a switch that the topology does not show. */
  private static final Component UNKNOWN_SWITCH = new Component(Scope.UPLINK, false, -1, 0);

  /** What a finding is about. Failures are findings of their own. */
  private record Subject(Component component, boolean failed) {}

  private final Diagnosis diagnosis;
  private final Fabric fabric;
  private final HostIndex hosts;
  private final int bytes;

  FindingBuilder(Diagnosis diagnosis, int bytes) {
    this.diagnosis = diagnosis;
    this.bytes = bytes;
    fabric = diagnosis.fabric();
    hosts = fabric.getHosts();
  }

  List<Finding> build() {
    List<Finding> findings = new ArrayList<>();
    groupCauses().forEach((subject, causes) -> findings.add(createFinding(subject, causes)));
    findings.sort(Comparator.comparingDouble(finding -> -finding.slowdown()));
    return findings.subList(0, Math.min(findings.size(), MAX_FINDINGS));
  }

  private Map<Subject, List<Cause>> groupCauses() {
    List<Cause> causes =
        new ArrayList<>(diagnosis.causes().stream().filter(Cause::confirmed).toList());
    causes.sort(Comparator.comparingInt(cause -> -cause.linkCount()));
    boolean hasDeadSwitch =
        !fabric.getTopology().isKnown()
            && causes.stream().filter(FindingBuilder::isDeadHost).count() >= MIN_DEAD_SWITCH_HOSTS;
    Set<Integer> networkRanks = collectRanks(causes, component -> component.scope() == Scope.RANK);
    Set<Integer> cpuRanks = collectRanks(causes, Component::local);
    cpuRanks.retainAll(networkRanks);
    Map<Subject, List<Cause>> groups = new LinkedHashMap<>();
    for (Cause cause : causes) {
      Component component = cause.component();
      boolean isRank = component.scope() == Scope.RANK;
      if ((isRank || component.local())
          && listRanks(component).stream().anyMatch(cpuRanks::contains)) {
        component = getHostSubject(Scope.CPU, component);
      } else if (isRank || component.scope() == Scope.CPU) {
        component = getHostSubject(component.scope(), component);
      } else if (hasDeadSwitch && isDeadHost(cause)) {
        component = UNKNOWN_SWITCH;
      }
      Subject subject = new Subject(component, diagnosis.getClassifier(cause).isFailure());
      if (groups.containsKey(subject) || !isCovered(cause, subject.failed, groups)) {
        groups.computeIfAbsent(subject, unused -> new ArrayList<>()).add(cause);
      }
    }
    return groups;
  }

  private static Set<Integer> collectRanks(List<Cause> causes, Predicate<Component> predicate) {
    return causes.stream()
        .map(Cause::component)
        .filter(predicate)
        .flatMap(component -> listRanks(component).stream())
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static boolean isDeadHost(Cause cause) {
    return cause.component().isShared()
        && cause.component().scope() == Scope.HOST
        && cause.symptom() == Symptom.TIMEOUT
        && cause.links().size() == cause.linkCount();
  }

  /** The ranks of one host share a finding, whose subject holds the number of that host. */
  private Component getHostSubject(Scope scope, Component rank) {
    return new Component(scope, false, hosts.getHost(rank.first()), 0);
  }

  /** Returns whether the links of a narrow cause all belong to a host or uplink with a finding. */
  private boolean isCovered(Cause cause, boolean failed, Map<Subject, List<Cause>> groups) {
    return !cause.component().isShared()
        && cause.links().stream()
            .allMatch(
                link ->
                    fabric.listComponents(RankPair.of(link.getLink())).stream()
                        .anyMatch(
                            wider ->
                                wider.isShared()
                                    && groups.containsKey(new Subject(wider, failed))));
  }

  private static List<Integer> listRanks(Component component) {
    return switch (component.scope()) {
      case LINK -> List.of(component.first(), component.second());
      case RANK, CPU -> List.of(component.first());
      case HOST, HOST_PAIR, UPLINK -> List.of();
    };
  }

  private Finding createFinding(Subject subject, List<Cause> causes) {
    Scope scope = subject.component.scope();
    Map<Symptom, Cause> worstOfSymptom = new EnumMap<>(Symptom.class);
    Map<LinkHistory, Set<Symptom>> symptomsOfLink = new LinkedHashMap<>();
    Map<Component, Integer> linkCounts = new LinkedHashMap<>();
    causes.sort(Comparator.comparingDouble(cause -> -getSlowdown(cause)));
    for (Cause cause : causes) {
      worstOfSymptom.putIfAbsent(cause.symptom(), cause);
      linkCounts.put(cause.component(), cause.linkCount());
      for (int index = cause.links().size() - 1; index >= 0; index--) {
        symptomsOfLink
            .computeIfAbsent(cause.links().get(index), unused -> EnumSet.noneOf(Symptom.class))
            .add(cause.symptom());
      }
    }
    List<Component> members =
        linkCounts.keySet().stream()
            .filter(member -> scope != Scope.CPU || member.scope() != Scope.LINK)
            .sorted(Comparator.comparingInt(Component::first))
            .toList();
    Stream<Integer> hostNumbers =
        members.stream().flatMap(member -> fabric.listHosts(member).stream());
    List<String> hostNames =
        (scope == Scope.LINK ? hostNumbers : hostNumbers.distinct()).map(hosts::getName).toList();
    List<Integer> ranks =
        members.stream().flatMap(member -> listRanks(member).stream()).distinct().toList();
    Cause bandwidth = worstOfSymptom.get(Symptom.BANDWIDTH);
    Direction direction =
        bandwidth == null
            ? Direction.BOTH
            : findDirection(bandwidth.component(), bandwidth.getBestKnownLinks());
    int linkCount =
        subject.component.equals(UNKNOWN_SWITCH)
            ? symptomsOfLink.size()
            : linkCounts.values().stream().mapToInt(Integer::intValue).sum();
    String description =
        new FindingText(diagnosis, bytes, scope, ranks, hostNames)
            .describe(
                subject.component.local(),
                symptomsOfLink.size(),
                linkCount,
                worstOfSymptom.values(),
                direction);
    return new Finding(
        scope,
        ranks,
        hostNames,
        subject.failed ? Verdict.FAILED : Verdict.SLOW,
        symptomsOfLink.size(),
        description,
        worstOfSymptom.keySet(),
        direction,
        symptomsOfLink.entrySet().stream()
            .sorted(Comparator.comparing(entry -> !entry.getKey().isRetested()))
            .limit(MAX_BAD_LINKS)
            .map(entry -> createBadLink(entry.getKey(), entry.getValue()))
            .toList(),
        getSlowdown(causes.get(0)));
  }

  private double getSlowdown(Cause cause) {
    return diagnosis.getClassifier(cause).getSlowdown(cause.getTypicalLink());
  }

  private BadLink createBadLink(LinkHistory history, Set<Symptom> symptoms) {
    Link link = history.getLink();
    Component component = new Component(Scope.LINK, false, link.rankA(), link.rankB());
    return new BadLink(
        getFaultyLink(history, symptoms),
        symptoms,
        symptoms.contains(Symptom.BANDWIDTH)
            ? findDirection(component, List.of(history))
            : Direction.BOTH,
        (float) diagnosis.references().getReference(history.getBest(), Metric.LATENCY).micros(),
        (float) diagnosis.references().getReference(history.getBest(), Metric.TRANSFER).micros());
  }

  /** Returns the values and the verdict of a link that has these symptoms in confirmed causes. */
  static Link getFaultyLink(LinkHistory history, Set<Symptom> symptoms) {
    Link link = history.getLink();
    if (history.getBest().hasFailed()) {
      return link;
    } else if (symptoms.contains(Symptom.TIMEOUT) || symptoms.contains(Symptom.CORRUPTION)) {
      return Link.failed(link.rankA(), link.rankB())
          .withFlag(Link.Flag.TIMED_OUT, symptoms.contains(Symptom.TIMEOUT))
          .withFlag(Link.Flag.CORRUPTED, symptoms.contains(Symptom.CORRUPTION));
    }
    return link.with(Verdict.SLOW)
        .withFlag(Link.Flag.INTERMITTENT, symptoms.contains(Symptom.INTERMITTENT));
  }

  /** A direction is named if the other is within its threshold and has under half of the excess. */
  private Direction findDirection(Component component, List<LinkHistory> links) {
    List<Double> outbound = new ArrayList<>();
    List<Double> inbound = new ArrayList<>();
    List<Double> thresholds = new ArrayList<>();
    for (LinkHistory history : links) {
      Link link = history.getLink();
      Reference reference = diagnosis.references().getReference(history.getBest(), Metric.TRANSFER);
      int inner = fabric.getInnerRank(component, link);
      outbound.add(link.getTransferMicrosFrom(inner) / reference.micros());
      inbound.add(
          link.getTransferMicrosFrom(link.rankA() + link.rankB() - inner) / reference.micros());
      thresholds.add(reference.pathThresholdMicros() / reference.micros());
    }
    double out = PeerModel.getLowerMedian(outbound);
    double in = PeerModel.getLowerMedian(inbound);
    double bound = Math.min(Math.sqrt(Math.max(out, in)), PeerModel.getLowerMedian(thresholds));
    return Math.min(out, in) > bound || out == in
        ? Direction.BOTH
        : out > in ? Direction.OUTBOUND : Direction.INBOUND;
  }
}
