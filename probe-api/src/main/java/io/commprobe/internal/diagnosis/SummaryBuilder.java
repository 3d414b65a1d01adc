package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Finding;
import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Symptom;
import io.commprobe.links.Tier;
import io.commprobe.links.Verdict;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Gives each link its verdict, and says no more about the whole than the links allow. */
final class SummaryBuilder {
  /** Less than the 17% that one more level of switches adds at least. */
  private static final double DISTANT_RATIO = 1.15;

  /** If more than one in this many hosts saw only contention, the network was not the job's own. */
  private static final int HOSTS_PER_CONTENDED_HOST = 3;

  private static final int MAX_LISTED_HOSTS = 3;

  private final LinkAnalysis analysis;
  private final Diagnosis diagnosis;
  private final PeerReferences references;
  private final boolean hasNoisyPaths;
  private final HostIndex hosts;
  private final Map<LinkHistory, Set<Symptom>> confirmedSymptoms = new HashMap<>();
  private final Map<Verdict, Long> counts = new EnumMap<>(Verdict.class);
  private final Map<Integer, Long> countOfLevel = new HashMap<>();
  private final Map<Integer, Link> linkOfLevel = new TreeMap<>();
  private final Set<RankPair> firstPaths = new HashSet<>();
  private final BitSet measuredHosts = new BitSet();
  private final BitSet uncontendedHosts = new BitSet();

  SummaryBuilder(
      LinkAnalysis analysis,
      Diagnosis diagnosis,
      PeerReferences references,
      boolean hasNoisyPaths) {
    this.analysis = analysis;
    this.diagnosis = diagnosis;
    this.references = references;
    this.hasNoisyPaths = hasNoisyPaths;
    hosts = analysis.hosts();
    for (Cause cause : diagnosis.causes()) {
      for (LinkHistory link : cause.confirmed() ? cause.links() : List.<LinkHistory>of()) {
        confirmedSymptoms
            .computeIfAbsent(link, unused -> EnumSet.noneOf(Symptom.class))
            .add(cause.symptom());
      }
    }
  }

  /** Counts a link, and returns it with its verdict. */
  Link classify(LinkHistory history) {
    Link link = getFinalLink(history);
    counts.merge(link.verdict(), 1L, Long::sum);
    if (link.verdict() != Verdict.FAILED) {
      int level = diagnosis.fabric().getLevel(link);
      countOfLevel.merge(level, 1L, Long::sum);
      linkOfLevel.putIfAbsent(level, link);
    }
    RankPair ends = RankPair.of(hosts.getHost(link.rankA()), hosts.getHost(link.rankB()));
    if (ends.rankA() != ends.rankB() || hosts.countHosts() == 1) {
      if (firstPaths.size() < 2) {
        firstPaths.add(hosts.countHosts() == 1 ? RankPair.of(link) : ends);
      }
      boolean contended = link.verdict() == Verdict.CONTENDED;
      // A schedule that shares adapters causes its own contention.
      boolean expected = history.getFirst().link().hasFlag(Link.Flag.SHARED_ADAPTER);
      for (int host : new int[] {ends.rankA(), ends.rankB()}) {
        measuredHosts.set(
            host, measuredHosts.get(host) || !contended || !isOutlier(history.getBest()));
        uncontendedHosts.set(host, uncontendedHosts.get(host) || !contended || expected);
      }
    }
    return link;
  }

  private Link getFinalLink(LinkHistory history) {
    Set<Symptom> symptoms = confirmedSymptoms.get(history);
    if (symptoms != null) {
      return FindingBuilder.getFaultyLink(history, symptoms);
    }
    LinkObservation first = history.getFirst();
    boolean contended =
        first.hasFailed() || first.link().verdict() == Verdict.CONTENDED || isOutlier(first);
    Link link = history.getLink().withFlag(Link.Flag.INTERMITTENT, false);
    return history.getBest().hasFailed()
        ? link
        : link.with(contended ? Verdict.CONTENDED : Verdict.OK);
  }

  private boolean isOutlier(LinkObservation observation) {
    return exceedsThreshold(observation, Metric.TRANSFER)
        || exceedsThreshold(observation, Metric.LATENCY);
  }

  private boolean exceedsThreshold(LinkObservation observation, Metric metric) {
    return metric.getMicros(observation.link())
        > references.getReference(observation, metric).pathThresholdMicros();
  }

  Summary build() {
    List<Finding> findings = diagnosis.listFindings(analysis.bytes());
    return new Summary(
        findings,
        listTiers(),
        new LinkReport.Counts(
            counts.getOrDefault(Verdict.OK, 0L),
            counts.getOrDefault(Verdict.CONTENDED, 0L),
            counts.getOrDefault(Verdict.SLOW, 0L),
            counts.getOrDefault(Verdict.FAILED, 0L)),
        findReason(),
        diagnosis.fabric().getTopology(),
        listDistantHosts(findings));
  }

  private List<Tier> listTiers() {
    List<Tier> tiers = new ArrayList<>();
    linkOfLevel.forEach(
        (level, link) -> {
          long number = 1 + tiers.stream().filter(tier -> tier.level() > 0).count();
          tiers.add(
              new Tier(
                  level == 0 ? "shared memory" : number == 1 ? "network" : "network tier " + number,
                  level,
                  countOfLevel.getOrDefault(level, 0L),
                  references.getMicros(link, Metric.LATENCY),
                  Link.toBytesPerSecond(
                      analysis.bytes(), references.getMicros(link, Metric.TRANSFER))));
        });
    return tiers;
  }

  /** Returns why the links allow no verdict on every host, or an empty string. */
  private String findReason() {
    boolean hasLimit = analysis.criteria().hasLimit();
    if (firstPaths.size() < (hasLimit ? 1 : 2)) {
      return "There is no limit and nothing to compare with, which takes links between three hosts.";
    }
    List<Integer> contended = listHostsMissingFrom(uncontendedHosts);
    if (measuredHosts.cardinality() < hosts.countHosts()) {
      return "No link of "
          + formatHosts(listHostsMissingFrom(measuredHosts))
          + " has a usable measurement.";
    }
    if (HOSTS_PER_CONTENDED_HOST * contended.size() > hosts.countHosts()) {
      return "Other traffic or a lack of CPU time slowed every link of "
          + formatHosts(contended)
          + ".";
    }
    List<Integer> pending =
        diagnosis.causes().stream()
            .filter(SummaryBuilder::isPending)
            .flatMap(cause -> diagnosis.fabric().listHosts(cause.component()).stream())
            .distinct()
            .toList();
    if (!pending.isEmpty()) {
      return "Bad links of "
          + formatHosts(pending)
          + " could be neither confirmed nor cleared, for lack of CPU time or of time for retests.";
    }
    boolean scattered =
        linkOfLevel.entrySet().stream()
            .anyMatch(entry -> entry.getKey() > 0 && references.isScattered(entry.getValue()));
    return !hasLimit && (hasNoisyPaths || scattered || references.hasFasterMinority())
        ? describeMisfit()
        : "";
  }

  // A single path that was never retested is one of many that slowed each other.
  private static boolean isPending(Cause cause) {
    return !cause.confirmed()
        && cause.symptom() != Symptom.INTERMITTENT
        && (cause.countRetests() > 0
            || cause.symptom() == Symptom.TIMEOUT
            || (cause.component().isShared()
                && cause.getTypicalLink().getLink().verdict() != Verdict.CONTENDED));
  }

  private String describeMisfit() {
    Metric metric = listTimesOfHosts(Metric.TRANSFER).isEmpty() ? Metric.LATENCY : Metric.TRANSFER;
    Map<Integer, List<Double>> times = listTimesOfHosts(metric);
    DoubleSummaryStatistics range =
        times.values().stream()
            .flatMap(List::stream)
            .mapToDouble(Double::doubleValue)
            .summaryStatistics();
    List<Integer> slowest = new ArrayList<>(times.keySet());
    Map<Integer, Double> medians = new HashMap<>();
    times.forEach((host, micros) -> medians.put(host, PeerModel.getLowerMedian(micros)));
    slowest.sort(Comparator.comparingDouble(host -> -medians.getOrDefault(host, 0.0)));
    return "Too many links differ to judge every host: the slowest takes "
        + Formats.formatFixed(range.getMax() / range.getMin(), 1)
        + " times as long as the fastest. The slowest hosts are "
        + formatHosts(slowest.subList(0, Math.min(MAX_LISTED_HOSTS, slowest.size())))
        + ".";
  }

  /** Returns the hosts whose nearer links have a high latency, although they have no finding. */
  private List<String> listDistantHosts(List<Finding> findings) {
    Map<Integer, Double> latencies = new TreeMap<>();
    listTimesOfHosts(Metric.LATENCY)
        .forEach((host, micros) -> latencies.put(host, PeerModel.getLowerQuartile(micros)));
    double threshold =
        latencies.isEmpty() ? 0 : DISTANT_RATIO * PeerModel.getLowerMedian(latencies.values());
    Set<String> named =
        findings.stream().flatMap(finding -> finding.hosts().stream()).collect(Collectors.toSet());
    return latencies.entrySet().stream()
        .filter(entry -> entry.getValue() > threshold)
        .map(entry -> hosts.getName(entry.getKey()))
        .filter(host -> !named.contains(host))
        .toList();
  }

  /** Returns the times of each host's links to other hosts, or on one host of all links. */
  private Map<Integer, List<Double>> listTimesOfHosts(Metric metric) {
    Map<Integer, List<Double>> times = new TreeMap<>();
    for (LinkHistory history : diagnosis.observations().getHistories()) {
      Link link = history.getLink();
      if (history.hasValue(metric)
          && (!diagnosis.fabric().isLocal(link) || hosts.countHosts() == 1)) {
        for (int rank : new int[] {link.rankA(), link.rankB()}) {
          times
              .computeIfAbsent(hosts.getHost(rank), unused -> new ArrayList<>())
              .add((double) metric.getMicros(link));
        }
      }
    }
    return times;
  }

  private List<Integer> listHostsMissingFrom(BitSet set) {
    return IntStream.range(0, hosts.countHosts()).filter(host -> !set.get(host)).boxed().toList();
  }

  private String formatHosts(List<Integer> numbers) {
    int moreCount = numbers.size() - MAX_LISTED_HOSTS;
    return numbers.stream()
            .limit(MAX_LISTED_HOSTS)
            .map(hosts::getName)
            .collect(Collectors.joining(", "))
        + (moreCount > 0 ? " and " + moreCount + " more" : "");
  }
}
