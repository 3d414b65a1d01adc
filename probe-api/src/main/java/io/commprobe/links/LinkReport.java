package io.commprobe.links;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Mode;
import io.commprobe.ProbeOptions;
import io.commprobe.Result;
import io.commprobe.internal.diagnosis.LinkAnalysis;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Checks;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The outcome of a link test. Every rank gets the same, except for the matrix.
 *
 * @param schedule the description of the schedule
 * @param bytes the message size that bandwidth was measured with; 0 for an imported table that does
 *     not give it, whose transfer times are then those of one MB
 * @param findings what is wrong, the largest slowdown first; empty if nothing was found
 * @param tiers the levels of links, with their reference values
 * @param counts how many links got each verdict
 * @param rounds a summary of each round, up to the first 65,536
 * @param matrix every link; only on rank 0, and only if it was asked for
 * @param caveats the reasons to trust the values less
 * @param conditions where and how this was measured, with the host of every rank
 * @param criteria the limits and the tolerance
 * @param judged whether the measurements allow a verdict on every host
 * @param reason why they do not, as a sentence; empty if they do
 * @param topology the switches of the job's hosts
 * @param distantHosts the hosts with full bandwidth whose latency is high by what a few switches
 *     could add. They are no finding.
 * @param slurmNames the name that Slurm knows a host by, where it differs from the host's name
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
    boolean judged,
    String reason,
    Topology topology,
    List<String> distantHosts,
    Map<String, String> slurmNames)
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
    /** Every host was judged, and there is no finding. */
    HEALTHY,
    /** There is no finding, but the measurements allow no verdict; see {@link #reason()}. */
    NOT_JUDGED,
    /** There is a finding. */
    FAULTY
  }

  /** Copies the collections and checks that the matrix has a host for each rank. */
  public LinkReport {
    Checks.requireBetween("bytes", 0, Checks.MAX_BYTES, bytes);
    findings = List.copyOf(findings);
    tiers = List.copyOf(tiers);
    rounds = List.copyOf(rounds);
    caveats = Set.copyOf(caveats);
    distantHosts = List.copyOf(distantHosts);
    slurmNames = Map.copyOf(slurmNames);
    int hosts = conditions.hosts().size();
    if (matrix.isPresent() && matrix.get().ranks() != hosts) {
      throw Checks.createBadInput(
          "the number of hosts", matrix.get().ranks() + ", one a rank", hosts);
    }
  }

  /** Returns a stub with these findings and no measurements. It is healthy if there are none. */
  public static LinkReport of(List<Finding> findings) {
    return new LinkReport(
        "",
        0,
        findings,
        List.of(),
        new Counts(0, 0, 0, 0),
        List.of(),
        Optional.empty(),
        Set.of(),
        Conditions.of(""),
        LinkCriteria.DEFAULT,
        true,
        "",
        Topology.NONE,
        List.of(),
        Map.of());
  }

  /**
   * Diagnoses values from anywhere, such as a test's. Nothing can be retested, so every value is
   * taken as confirmed, unless its link is marked as contended or as having shared an adapter.
   *
   * @param bytes the message size of the transfer times
   */
  public static LinkReport diagnose(LinkMatrix matrix, List<String> hostOfEachRank, int bytes) {
    return diagnose(matrix, hostOfEachRank, bytes, LinkCriteria.DEFAULT);
  }

  /** The same with limits, or with another tolerance. */
  public static LinkReport diagnose(
      LinkMatrix matrix, List<String> hostOfEachRank, int bytes, LinkCriteria criteria) {
    Conditions conditions =
        new Conditions(
            "",
            "",
            "",
            IntStream.range(0, hostOfEachRank.size()).boxed().toList(),
            hostOfEachRank,
            Instant.EPOCH,
            Mode.PING_PONG,
            ProbeOptions.defaults(),
            "");
    return diagnose(matrix, conditions, bytes, criteria, Topology.NONE);
  }

  /**
   * The same for values that were measured under {@code conditions}, which give each rank's host. A
   * topology that is not {@linkplain Topology#isKnown known} is inferred.
   */
  public static LinkReport diagnose(
      LinkMatrix matrix,
      Conditions conditions,
      int bytes,
      LinkCriteria criteria,
      Topology topology) {
    return LinkAnalysis.diagnoseMatrix(matrix, conditions, bytes, criteria, topology);
  }

  /** Returns whether the status is {@link Status#HEALTHY}. */
  public boolean healthy() {
    return getStatus() == Status.HEALTHY;
  }

  /** Returns the overall verdict. */
  public Status getStatus() {
    return !findings.isEmpty() ? Status.FAULTY : judged ? Status.HEALTHY : Status.NOT_JUDGED;
  }

  /** Returns each host that a finding names, once, in the order of the findings. */
  public List<String> getFaultyHosts() {
    return findings.stream().flatMap(finding -> finding.hosts().stream()).distinct().toList();
  }

  /**
   * Returns the hosts that are themselves at fault, worst first, under the names that Slurm knows.
   * The ends of a bad path, the hosts below a bad switch and CPU findings are left out.
   */
  public List<String> getHostsToExclude() {
    return findings.stream()
        .filter(
            finding ->
                finding.scope() == Finding.Scope.HOST || finding.scope() == Finding.Scope.RANK)
        .flatMap(finding -> finding.hosts().stream())
        .map(host -> slurmNames.getOrDefault(host, host))
        .distinct()
        .toList();
  }

  /** Returns the tier that holds the reference values of the links between two hosts. */
  public Optional<Tier> findTier(String hostA, String hostB) {
    int level = topology.getLevel(hostA, hostB);
    return tiers.stream().filter(tier -> tier.level() == level).findFirst();
  }

  /**
   * Returns what the links of a round carried together during one common interval: the median over
   * the fullest rounds that have a total, or 0 without any. Under a bisection schedule this is the
   * bisection bandwidth.
   */
  public double aggregateBytesPerSecond() {
    List<RoundSummary> loaded =
        rounds.stream().filter(round -> round.totalBytesPerSecond() > 0).toList();
    int fullest = loaded.stream().mapToInt(RoundSummary::links).max().orElse(0);
    double[] totals =
        loaded.stream()
            .filter(round -> round.links() == fullest)
            .mapToDouble(RoundSummary::totalBytesPerSecond)
            .toArray();
    return totals.length == 0 ? 0 : OrderStatistics.computeMedian(totals);
  }
}
