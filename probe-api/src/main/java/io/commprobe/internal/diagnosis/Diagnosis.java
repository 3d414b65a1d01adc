package io.commprobe.internal.diagnosis;

import io.commprobe.Conditions;
import io.commprobe.Mode;
import io.commprobe.ProbeOptions;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Longs;
import io.commprobe.internal.util.Reducer;
import io.commprobe.links.Finding;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Tier;
import io.commprobe.links.Verdict;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The conclusions from a job's links. The same steps run on one full matrix, or on every rank over
 * its own links, and then no rank holds more than O(N) data.
 *
 * @param judged whether there was a limit, or links to compare with each other
 */
public record Diagnosis(
    List<Finding> findings, List<Tier> tiers, LinkReport.Counts counts, boolean judged) {
  /** How many of its links a finding lists. */
  public static final int MAX_BAD_LINKS = 8;

  /**
   * Draws the conclusions from links that have their final verdicts. All participants call.
   *
   * @param links the links; those that are SLOW must be outliers by {@code thresholds}
   */
  public static Diagnosis conclude(
      HostIndex hosts,
      LinkSource links,
      TierThresholds thresholds,
      int bytes,
      LinkCriteria criteria,
      Reducer reducer) {
    List<Verdict> verdicts = List.of(Verdict.OK, Verdict.CONTENDED, Verdict.SLOW, Verdict.FAILED);
    long[] counts = new long[verdicts.size()];
    // The largest and minus the smallest of the paths: pairs of hosts, or on one host of ranks.
    long[] pathRange = {Long.MIN_VALUE, Long.MIN_VALUE};
    links.forEach(
        link -> {
          counts[verdicts.indexOf(link.verdict())]++;
          int first = hosts.countHosts() == 1 ? link.rankA() : hosts.getHost(link.rankA());
          int second = hosts.countHosts() == 1 ? link.rankB() : hosts.getHost(link.rankB());
          if (first != second) {
            long path = Longs.pack(Math.min(first, second), Math.max(first, second));
            pathRange[0] = Math.max(pathRange[0], path);
            pathRange[1] = Math.max(pathRange[1], -path);
          }
        });
    long[] totals = reducer.sum(counts);
    long[] range = reducer.max(pathRange);
    boolean judged = range[0] > 0 && (criteria.hasLimit() || range[0] != -range[1]);
    return new Diagnosis(
        FindingBuilder.build(hosts, links, thresholds, bytes, reducer),
        thresholds.listTiers(),
        new LinkReport.Counts(totals[0], totals[1], totals[2], totals[3]),
        judged);
  }

  /** Diagnoses values that cannot be retested. */
  public static LinkReport diagnoseMatrix(
      LinkMatrix matrix, List<String> hostOfEachRank, int bytes, LinkCriteria criteria) {
    Checks.requireBetween(
        "the number of hosts", matrix.ranks(), matrix.ranks(), hostOfEachRank.size());
    Checks.requireBandwidthSize(bytes);
    HostIndex hosts = new HostIndex(hostOfEachRank);
    TierThresholds thresholds =
        TierThresholds.compute(hosts, matrix::forEach, bytes, criteria, Reducer.LOCAL);
    LinkMatrix.Builder builder = LinkMatrix.builder(matrix.ranks());
    matrix.forEach(link -> builder.add(link.with(judgeWithoutRetest(link, thresholds))));
    LinkMatrix judged = builder.build();
    Conditions conditions =
        new Conditions(
            "",
            "",
            "",
            IntStream.range(0, matrix.ranks()).boxed().toList(),
            hostOfEachRank,
            Instant.EPOCH,
            Mode.PING_PONG,
            ProbeOptions.defaults());
    Diagnosis diagnosis =
        conclude(hosts, judged::forEach, thresholds, bytes, criteria, Reducer.LOCAL);
    return new LinkReport(
        "a given matrix, " + matrix.ranks() + " ranks",
        bytes,
        diagnosis.findings,
        diagnosis.tiers,
        diagnosis.counts,
        List.of(),
        Optional.of(judged),
        Set.of(),
        conditions,
        criteria,
        diagnosis.judged,
        "",
        io.commprobe.links.Topology.NONE,
        List.of(),
        Map.of());
  }

  private static Verdict judgeWithoutRetest(Link link, TierThresholds thresholds) {
    if (link.verdict() == Verdict.FAILED || link.verdict() == Verdict.CONTENDED) {
      return link.verdict();
    }
    if (!thresholds.hasSymptom(link)) {
      return Verdict.OK;
    }
    return link.hasFlag(Link.Flag.SHARED_ADAPTER) && link.verdict() != Verdict.SLOW
        ? Verdict.CONTENDED
        : Verdict.SLOW;
  }
}
