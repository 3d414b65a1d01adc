package io.commprobe.internal.diagnosis;

import static io.commprobe.internal.diagnosis.GroupedValues.LOWER_QUARTILE;
import static io.commprobe.internal.diagnosis.GroupedValues.MEDIAN;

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
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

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
  private final HostIndex hosts;
  private final Map<LinkHistory, Set<Symptom>> confirmedSymptoms;
  private final Map<Verdict, Long> counts = new EnumMap<>(Verdict.class);
  private final Map<Integer, Long> countOfLevel = new TreeMap<>();
  private final Set<RankPair> firstPaths = new HashSet<>();
  private final BitSet unmeasuredHosts = new BitSet();
  private final BitSet contendedHosts = new BitSet();

  SummaryBuilder(LinkAnalysis analysis, Diagnosis diagnosis) {
    this.analysis = analysis;
    this.diagnosis = diagnosis;
    references = (PeerReferences) diagnosis.references();
    hosts = analysis.hosts();
    confirmedSymptoms = Cause.collectSymptoms(diagnosis.listConfirmedCauses());
    unmeasuredHosts.set(0, hosts.countHosts());
    contendedHosts.set(0, hosts.countHosts());
  }

  /** Counts a link, and returns it with its verdict. */
  Link classify(LinkHistory history) {
    Link link = getFinalLink(history);
    counts.merge(link.verdict(), 1L, Long::sum);
    if (link.verdict() != Verdict.FAILED) {
      countOfLevel.merge(diagnosis.fabric().getLevel(history.getPair()), 1L, Long::sum);
    }
    RankPair ends = RankPair.of(hosts.getHost(link.rankA()), hosts.getHost(link.rankB()));
    if (ends.rankA() != ends.rankB() || hosts.countHosts() == 1) {
      if (firstPaths.size() < 2) {
        firstPaths.add(hosts.countHosts() == 1 ? history.getPair() : ends);
      }
      boolean contended = link.verdict() == Verdict.CONTENDED;
      if (hasLimitedMetrics(link) && !(contended && isOutlier(history.getBest()))) {
        unmeasuredHosts.clear(ends.rankA());
        unmeasuredHosts.clear(ends.rankB());
      }
      // A schedule that shares adapters causes its own contention.
      if (!contended || history.getFirst().link().hasFlag(Link.Flag.SHARED_ADAPTER)) {
        contendedHosts.clear(ends.rankA());
        contendedHosts.clear(ends.rankB());
      }
    }
    return link;
  }

  private Link getFinalLink(LinkHistory history) {
    Set<Symptom> symptoms = confirmedSymptoms.get(history);
    if (symptoms != null) {
      return history.getFaultyLink(symptoms);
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

  /** Returns false for a link of a table that lacks the values that a limit is about. */
  private boolean hasLimitedMetrics(Link link) {
    return link.verdict() == Verdict.FAILED
        || ((link.latencyMicros() > 0 || !analysis.hasLimit(Metric.LATENCY))
            && (link.worseTransferMicros() > 0 || !analysis.hasLimit(Metric.TRANSFER)));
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
    countOfLevel.forEach(
        (level, linkCount) -> {
          long number = 1 + tiers.stream().filter(tier -> tier.level() > 0).count();
          tiers.add(
              new Tier(
                  level == 0 ? "shared memory" : number == 1 ? "network" : "network tier " + number,
                  level,
                  linkCount,
                  references.getMicros(level, Metric.LATENCY),
                  Link.toBytesPerSecond(
                      analysis.bytes(), references.getMicros(level, Metric.TRANSFER))));
        });
    return tiers;
  }

  /** Returns why the links allow no verdict on every host, or an empty string. */
  private String findReason() {
    if (firstPaths.size() < (analysis.criteria().hasLimit() ? 1 : 2)) {
      return "There is no limit and nothing to compare with, which takes links between three hosts.";
    }
    if (!unmeasuredHosts.isEmpty()) {
      return "No link of "
          + formatHosts(unmeasuredHosts.stream().boxed())
          + " has a usable measurement.";
    }
    if (HOSTS_PER_CONTENDED_HOST * contendedHosts.cardinality() > hosts.countHosts()) {
      return "Other traffic or a lack of CPU time slowed every link of "
          + formatHosts(contendedHosts.stream().boxed())
          + ".";
    }
    String pendingHosts =
        formatHosts(
            diagnosis.causes().stream()
                .filter(SummaryBuilder::isPending)
                .flatMap(cause -> diagnosis.fabric().listHosts(cause.component()).stream())
                .distinct());
    if (!pendingHosts.isEmpty()) {
      return "Bad links of "
          + pendingHosts
          + " could be neither confirmed nor cleared, for lack of CPU time or of time for retests.";
    }
    return diagnosis.noisy() || (!analysis.hasLimit(Metric.TRANSFER) && references.isMisfit())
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
                && cause.typicalLink().getLink().verdict() != Verdict.CONTENDED));
  }

  private String describeMisfit() {
    Metric metric =
        computeHostMicros(Metric.TRANSFER, 0).isEmpty() ? Metric.LATENCY : Metric.TRANSFER;
    double ratio =
        Collections.max(computeHostMicros(metric, 1).values())
            / Collections.min(computeHostMicros(metric, 0).values());
    Stream<Integer> slowestHosts =
        computeHostMicros(metric, MEDIAN).entrySet().stream()
            .sorted(Map.Entry.comparingByValue(Collections.reverseOrder()))
            .map(Map.Entry::getKey);
    return "Too many links differ to judge every host: the slowest takes "
        + Formats.formatFixed(ratio, 1)
        + " times as long as the fastest. The slowest hosts are "
        + formatHosts(slowestHosts.limit(MAX_LISTED_HOSTS))
        + ".";
  }

  /** Returns the hosts whose nearer links have a high latency, although they have no finding. */
  private List<String> listDistantHosts(List<Finding> findings) {
    Map<Integer, Double> latencies = computeHostMicros(Metric.LATENCY, LOWER_QUARTILE);
    double threshold = DISTANT_RATIO * GroupedValues.computePercentile(latencies.values(), MEDIAN);
    Set<String> named = Summary.collectHosts(findings);
    return latencies.entrySet().stream()
        .filter(entry -> entry.getValue() > threshold)
        .map(entry -> hosts.getName(entry.getKey()))
        .filter(host -> !named.contains(host))
        .toList();
  }

  private Map<Integer, Double> computeHostMicros(Metric metric, double fraction) {
    return new TreeMap<>(
        ObservationSet.computeHostMicros(
            diagnosis.observations().getHistories(), hosts, metric, fraction));
  }

  private String formatHosts(Stream<Integer> numbers) {
    return Formats.formatList(numbers.map(hosts::getName).toList(), MAX_LISTED_HOSTS);
  }
}
