package io.commprobe.internal.diagnosis;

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
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
  private final int bytes;
  private final Map<Subject, List<Cause>> causesOfSubject = new LinkedHashMap<>();

  FindingBuilder(Diagnosis diagnosis, int bytes) {
    this.diagnosis = diagnosis;
    this.bytes = bytes;
    fabric = diagnosis.fabric();
  }

  List<Finding> build() {
    groupCauses(diagnosis.listConfirmedCauses());
    return causesOfSubject.entrySet().stream()
        .map(entry -> createFinding(entry.getKey(), entry.getValue()))
        .sorted(Comparator.comparingDouble(finding -> -finding.slowdown()))
        .limit(MAX_FINDINGS)
        .toList();
  }

  /** Takes causes with those of shared components first. */
  private void groupCauses(List<Cause> causes) {
    boolean hasDeadSwitch =
        !fabric.getTopology().isKnown()
            && causes.stream().filter(FindingBuilder::isDeadHost).count() >= MIN_DEAD_SWITCH_HOSTS;
    Set<Integer> cpuRanks = findCpuRanks(causes);
    for (Cause cause : causes) {
      Component component = cause.component();
      Scope scope = component.scope();
      if ((scope == Scope.RANK || component.local())
          && component.listRanks().stream().anyMatch(cpuRanks::contains)) {
        scope = Scope.CPU;
      }
      if (scope == Scope.RANK || scope == Scope.CPU) {
        // The ranks of one host share a finding, whose subject holds the number of that host.
        component = new Component(scope, false, fabric.getHosts().getHost(component.first()), 0);
      } else if (hasDeadSwitch && isDeadHost(cause)) {
        component = UNKNOWN_SWITCH;
      }
      Subject subject = new Subject(component, diagnosis.getClassifier(cause).isFailure());
      if (cause.component().isShared()
          || !cause.links().stream().allMatch(link -> isCovered(link, subject.failed))) {
        causesOfSubject.computeIfAbsent(subject, unused -> new ArrayList<>()).add(cause);
      }
    }
  }

  /** Returns the ranks that have bad links both to other hosts and inside their own. */
  private static Set<Integer> findCpuRanks(List<Cause> causes) {
    Set<Integer> networkRanks = new HashSet<>();
    Set<Integer> localRanks = new HashSet<>();
    for (Cause cause : causes) {
      Component component = cause.component();
      if (component.local() || component.scope() == Scope.RANK) {
        (component.local() ? localRanks : networkRanks).addAll(component.listRanks());
      }
    }
    localRanks.retainAll(networkRanks);
    return localRanks;
  }

  private static boolean isDeadHost(Cause cause) {
    return cause.component().isShared()
        && cause.component().scope() == Scope.HOST
        && cause.symptom() == Symptom.TIMEOUT
        && cause.links().size() == cause.linkCount();
  }

  /** Returns whether a link passes a host or an uplink that has a finding already. */
  private boolean isCovered(LinkHistory link, boolean failed) {
    return fabric.listComponents(link.getPair()).stream()
        .anyMatch(
            wider -> wider.isShared() && causesOfSubject.containsKey(new Subject(wider, failed)));
  }

  private Finding createFinding(Subject subject, List<Cause> causes) {
    Scope scope = subject.component.scope();
    causes.sort(Comparator.comparingDouble(cause -> -cause.slowdown()));
    Map<LinkHistory, Set<Symptom>> symptomsOfLink = Cause.collectSymptoms(causes);
    Map<Symptom, Cause> worstOfSymptom = new EnumMap<>(Symptom.class);
    Map<Component, Integer> linkCounts = new LinkedHashMap<>();
    for (Cause cause : causes) {
      worstOfSymptom.putIfAbsent(cause.symptom(), cause);
      linkCounts.put(cause.component(), cause.linkCount());
    }
    List<Component> members =
        linkCounts.keySet().stream()
            .filter(member -> scope != Scope.CPU || member.scope() != Scope.LINK)
            .sorted(Comparator.comparingInt(Component::first))
            .toList();
    Stream<Integer> hosts = members.stream().flatMap(member -> fabric.listHosts(member).stream());
    Cause bandwidth = worstOfSymptom.get(Symptom.BANDWIDTH);
    FindingText text =
        new FindingText(
            diagnosis,
            bytes,
            scope,
            members.stream().flatMap(member -> member.listRanks().stream()).distinct().toList(),
            (scope == Scope.LINK ? hosts : hosts.distinct())
                .map(fabric.getHosts()::getName)
                .toList(),
            bandwidth == null
                ? Direction.BOTH
                : findDirection(
                    bandwidth.typicalLink(),
                    fabric.getInnerRank(bandwidth.component(), bandwidth.typicalLink().getLink())));
    int linkCount =
        subject.component.equals(UNKNOWN_SWITCH)
            ? symptomsOfLink.size()
            : linkCounts.values().stream().mapToInt(Integer::intValue).sum();
    return new Finding(
        scope,
        text.ranks(),
        text.hosts(),
        subject.failed ? Verdict.FAILED : Verdict.SLOW,
        symptomsOfLink.size(),
        text.describe(
            subject.component.local(), symptomsOfLink.size(), linkCount, worstOfSymptom.values()),
        worstOfSymptom.keySet(),
        text.direction(),
        symptomsOfLink.entrySet().stream()
            .sorted(Comparator.comparing(entry -> !entry.getKey().isRetested()))
            .limit(MAX_BAD_LINKS)
            .map(entry -> createBadLink(entry.getKey(), entry.getValue()))
            .toList(),
        causes.get(0).slowdown());
  }

  private BadLink createBadLink(LinkHistory history, Set<Symptom> symptoms) {
    return new BadLink(
        history.getFaultyLink(symptoms),
        symptoms,
        symptoms.contains(Symptom.BANDWIDTH)
            ? findDirection(history, history.getLink().rankA())
            : Direction.BOTH,
        (float) diagnosis.references().getReference(history.getBest(), Metric.LATENCY).micros(),
        (float) diagnosis.references().getReference(history.getBest(), Metric.TRANSFER).micros());
  }

  /**
   * Returns a link's slow direction, seen from one of its ranks. A direction is named if the other
   * is within its threshold and has under half of the excess.
   */
  private Direction findDirection(LinkHistory history, int rank) {
    Link link = history.getLink();
    Reference reference = diagnosis.references().getReference(history.getBest(), Metric.TRANSFER);
    double slower = link.worseTransferMicros();
    double faster = Math.min(link.transferMicros(), link.reverseMicros());
    if (faster
        >= Math.min(Math.sqrt(slower * reference.micros()), reference.pathThresholdMicros())) {
      return Direction.BOTH;
    }
    return link.getTransferMicrosFrom(rank) > faster ? Direction.OUTBOUND : Direction.INBOUND;
  }
}
