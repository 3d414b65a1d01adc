package io.commprobe.links;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Result;
import io.commprobe.internal.diagnosis.Diagnosis;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Checks;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The outcome of a link test. Every rank gets the same, except for the matrix.
 *
 * @param schedule the description of the schedule
 * @param bytes the message size that bandwidth was measured with
 * @param findings what is wrong, the widest cause first; empty if nothing was found
 * @param tiers the kinds of link found, with their reference values
 * @param counts how many links got each verdict
 * @param rounds a summary of each round, up to the first 65,536
 * @param matrix every link; only on rank 0, and only if it was asked for
 * @param caveats the reasons to trust the values less
 * @param conditions where and how this was measured, with the host of every rank
 * @param criteria the limits and the tolerance
 * @param judged whether there was a limit, or links to compare with each other
 */
public record LinkReport(
    String schedule,
    int bytes,
    List<Finding> findings,
    List<Tier> tiers,
    Counts counts,
    List<RoundSummary> rounds,
    Optional<LinkMatrix> matrix,
    Set<Caveat> caveats,
    Conditions conditions,
    LinkCriteria criteria,
    boolean judged)
    implements Result {
  /** How many links got each {@link Verdict}. */
  public record Counts(long ok, long contended, long slow, long failed) {
    /** Returns the number of links tested. */
    public long total() {
      return ok + contended + slow + failed;
    }
  }

  /** The overall verdict of a link test. */
  public enum Status {
    /** The links were judged, and there is no finding. */
    HEALTHY,
    /** There is no finding, but also no limit and nothing to compare with, as with two hosts. */
    NOT_JUDGED,
    /** There is a finding. */
    FAULTY
  }

  /** Copies the collections and checks that the matrix has a host for each rank. */
  public LinkReport {
    Checks.requireBetween("bytes", 1, Checks.MAX_BYTES, bytes);
    findings = List.copyOf(findings);
    tiers = List.copyOf(tiers);
    rounds = List.copyOf(rounds);
    caveats = Set.copyOf(caveats);
    int hosts = conditions.hosts().size();
    if (matrix.isPresent() && matrix.get().ranks() != hosts) {
      throw Checks.createBadInput(
          "the number of hosts", matrix.get().ranks() + ", one a rank", hosts);
    }
  }

  /** Creates a report with default criteria, judged unless it has two hosts or only one link. */
  public LinkReport(
      String schedule,
      int bytes,
      List<Finding> findings,
      List<Tier> tiers,
      Counts counts,
      List<RoundSummary> rounds,
      Optional<LinkMatrix> matrix,
      Set<Caveat> caveats,
      Conditions conditions) {
    this(
        schedule,
        bytes,
        findings,
        tiers,
        counts,
        rounds,
        matrix,
        caveats,
        conditions,
        LinkCriteria.DEFAULT,
        counts.total() > 1 && Set.copyOf(conditions.hosts()).size() != 2);
  }

  /**
   * Diagnoses values from anywhere, such as a test's. Nothing can be retested, so every outlier is
   * {@link Verdict#SLOW}, unless it is marked as contended or as having shared an adapter.
   *
   * @param bytes the message size of the transfer times
   */
  public static LinkReport diagnose(LinkMatrix matrix, List<String> hostOfEachRank, int bytes) {
    return diagnose(matrix, hostOfEachRank, bytes, LinkCriteria.DEFAULT);
  }

  /** The same with limits, or with another tolerance. */
  public static LinkReport diagnose(
      LinkMatrix matrix, List<String> hostOfEachRank, int bytes, LinkCriteria criteria) {
    return Diagnosis.diagnoseMatrix(matrix, hostOfEachRank, bytes, criteria);
  }

  /** Returns whether there are no findings. {@link #getStatus} also tells whether that counts. */
  public boolean healthy() {
    return findings.isEmpty();
  }

  /** Returns the overall verdict. */
  public Status getStatus() {
    return !healthy() ? Status.FAULTY : judged ? Status.HEALTHY : Status.NOT_JUDGED;
  }

  /** Returns each host that a finding names, once, in the order of the findings. */
  public List<String> getFaultyHosts() {
    return findings.stream().flatMap(finding -> finding.hosts().stream()).distinct().toList();
  }

  /**
   * Returns what the links of a round carried together: the median over the fullest rounds, or 0
   * without rounds. Under a bisection schedule this is the bisection bandwidth.
   */
  public double aggregateBytesPerSecond() {
    int fullest = rounds.stream().mapToInt(RoundSummary::links).max().orElse(0);
    double[] totals =
        rounds.stream()
            .filter(round -> round.links() == fullest)
            .mapToDouble(RoundSummary::totalBytesPerSecond)
            .toArray();
    return totals.length == 0 ? 0 : OrderStatistics.computeMedian(totals);
  }
}
