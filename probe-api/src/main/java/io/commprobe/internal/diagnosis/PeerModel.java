package io.commprobe.internal.diagnosis;

import static io.commprobe.internal.diagnosis.GroupedValues.LOWER_QUARTILE;
import static io.commprobe.internal.diagnosis.GroupedValues.MEDIAN;
import static io.commprobe.internal.diagnosis.GroupedValues.computePercentile;

import io.commprobe.links.Link;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;

/**
 * The healthy time of one metric between hosts, at each level of the topology.
 *
 * <p>No link is faster than its slower host, so a host's time is that of its fastest links, and the
 * lower quartile of the hosts' times is a healthy one even if three quarters of them are slow. A
 * link's residual is what it takes beyond its slower host. The residuals show the scatter, and a
 * slow host does not enlarge them. The reference is the median of the links that are within that
 * scatter of the healthy hosts.
 */
final class PeerModel {
  /** Hosts of one design differ by less than this, even in a cloud. */
  static final double SAME_DESIGN_RATIO = 1.12;

  /** Half of the rate takes at least this much longer, if half of a time is its fixed cost. */
  static final double MIN_HALF_RATE_RATIO = 1.5;

  /** Half of the quarter of its links that a host has to healthy ones. It is one deviation low. */
  static final double FASTEST_FRACTION = 1.0 / 8;

  /** The most that leaves out one bad link of three. Twice this residual is three deviations. */
  private static final double RESIDUAL_FRACTION = 2.0 / 3;

  /** The percentile that stands for the longest paths, and leaves out the few faulty ones. */
  private static final double LONGEST_FRACTION = 0.9;

  private final Fabric fabric;
  private final Metric metric;
  private final double slowHostRatio;
  private final Map<Integer, Double> fastestOfHost;
  private final double healthyMicros;
  private final Map<Integer, Double> microsOfLevel = new HashMap<>();
  private final Map<Integer, Double> slowdownOfRank;
  private final Map<Integer, Double> positionFactors;
  private final double scatterRatio;
  private final double longestHealthyMicros;
  private final Map<Integer, List<LinkHistory>> linksOfLevel =
      new TreeMap<>(Comparator.reverseOrder());

  /**
   * Fits the model to links between hosts.
   *
   * @param slowHostRatio a host whose fastest link is this many times the healthy time is slow
   */
  PeerModel(Fabric fabric, List<LinkHistory> all, Metric metric, double slowHostRatio) {
    this.fabric = fabric;
    this.metric = metric;
    this.slowHostRatio = slowHostRatio;
    List<LinkHistory> links = all.stream().filter(link -> link.hasValue(metric)).toList();
    fastestOfHost = computeHostMicros(links, 0);
    healthyMicros = selectHealthyMicros(fastestOfHost);
    longestHealthyMicros =
        computePercentile(
            links.stream().filter(this::joinsHealthyHosts).mapToDouble(this::getMicros),
            LONGEST_FRACTION);
    for (LinkHistory link : links) {
      linksOfLevel.computeIfAbsent(getLevel(link), unused -> new ArrayList<>()).add(link);
    }
    linksOfLevel.replaceAll((level, members) -> selectCertainLinks(members));
    // A longer path is never faster, so a level whose few links are all slow is not the standard.
    double longerMicros = Double.POSITIVE_INFINITY;
    for (Map.Entry<Integer, List<LinkHistory>> level : linksOfLevel.entrySet()) {
      longerMicros = Math.min(longerMicros, estimateBestMicros(level.getValue()));
      microsOfLevel.put(level.getKey(), longerMicros);
    }
    slowdownOfRank = computeRankSlowdowns(links);
    positionFactors = estimatePositionFactors();
    double residual =
        computePercentile(
            linksOfLevel.values().stream().flatMapToDouble(this::streamResiduals),
            RESIDUAL_FRACTION);
    scatterRatio = Math.max(1, residual * residual);
    linksOfLevel.forEach(
        (level, members) -> microsOfLevel.put(level, estimateReference(members, getMicros(level))));
  }

  /** Leaves out the links of hosts that were inferred to be alone on a switch, unless all are. */
  private List<LinkHistory> selectCertainLinks(List<LinkHistory> level) {
    List<LinkHistory> certain =
        level.stream().filter(link -> !fabric.hasUncertainLevel(link.getLink())).toList();
    return certain.isEmpty() ? level : certain;
  }

  /** Returns the time of the fastest links of a level's healthy hosts. */
  private double estimateBestMicros(List<LinkHistory> level) {
    // A link that a slow host limits says nothing about what its distance costs.
    List<LinkHistory> unlimited =
        level.stream()
            .filter(
                link ->
                    joinsHealthyHosts(link) || getResidual(link, fastestOfHost) > SAME_DESIGN_RATIO)
            .toList();
    double micros =
        unlimited.isEmpty()
            ? healthyMicros
            : selectHealthyMicros(computeHostMicros(unlimited, FASTEST_FRACTION));
    // If the links slowed each other in every round, only their retests show their own time.
    return level.stream()
        .filter(LinkHistory::wasContended)
        .mapToDouble(this::getMicros)
        .reduce(micros, Math::min);
  }

  /**
   * Returns the lower quartile of the hosts' times. Two hosts may owe theirs to the one link
   * between them, so they are the standard for a majority only if that has lost half of the rate.
   */
  private static double selectHealthyMicros(Map<Integer, Double> hostMicros) {
    double quartile = computePercentile(hostMicros.values(), LOWER_QUARTILE);
    double third =
        computePercentile(hostMicros.values(), Math.min(MEDIAN, 3.0 / hostMicros.size()));
    return third < MIN_HALF_RATE_RATIO * quartile ? Math.max(quartile, third) : quartile;
  }

  /** Returns the least by which each rank's links are slower than the best of their level. */
  private Map<Integer, Double> computeRankSlowdowns(List<LinkHistory> links) {
    GroupedValues<Integer> ratios = new GroupedValues<>();
    for (LinkHistory history : links) {
      double ratio = getMicros(history) / getMicros(getLevel(history));
      ratios.add(history.getLink().rankA(), ratio);
      ratios.add(history.getLink().rankB(), ratio);
    }
    return ratios.computePercentiles(0, 1);
  }

  /** Finds what a position costs on most hosts, such as one on the socket far from the adapter. */
  private Map<Integer, Double> estimatePositionFactors() {
    GroupedValues<Integer> ratiosOfPosition = new GroupedValues<>();
    slowdownOfRank.forEach((rank, ratio) -> ratiosOfPosition.add(fabric.getPosition(rank), ratio));
    Map<Integer, Double> factors = ratiosOfPosition.computePercentiles(LOWER_QUARTILE, 1);
    double nearest = computePercentile(factors.values(), 0);
    factors.replaceAll((position, ratio) -> ratio / nearest);
    factors.values().removeIf(factor -> factor <= Math.sqrt(SAME_DESIGN_RATIO));
    return factors;
  }

  /**
   * Returns the residuals of a level's links between fast ranks. If a retest has shown that links
   * slow each other, a large residual counts only if it is that of a retest.
   */
  private DoubleStream streamResiduals(List<LinkHistory> level) {
    List<LinkHistory> links =
        level.stream()
            .filter(
                link -> isFastRank(link.getLink().rankA()) && isFastRank(link.getLink().rankB()))
            .toList();
    Map<Integer, Double> hostMicros = computeHostMicros(links, FASTEST_FRACTION);
    boolean contended =
        metric == Metric.TRANSFER && level.stream().anyMatch(LinkHistory::wasContended);
    return links.stream()
        .filter(
            link ->
                !contended
                    || link.isRetested()
                    || getResidual(link, hostMicros) <= SAME_DESIGN_RATIO)
        .mapToDouble(link -> getResidual(link, hostMicros));
  }

  /** Returns the median over both directions of the links that are near {@code bestMicros}. */
  private double estimateReference(List<LinkHistory> level, double bestMicros) {
    double ratio = Math.max(scatterRatio, Math.sqrt(SAME_DESIGN_RATIO));
    DoubleStream times =
        level.stream()
            .filter(link -> getMicros(link) <= ratio * bestMicros)
            .flatMapToDouble(
                link -> DoubleStream.of(getMicros(link), metric.getFasterMicros(link.getLink())));
    double micros = computePercentile(times, MEDIAN);
    return micros == 0 ? bestMicros : micros;
  }

  private double getResidual(LinkHistory link, Map<Integer, Double> hostMicros) {
    return getMicros(link) / getSlowerHostMicros(link, hostMicros);
  }

  private boolean joinsHealthyHosts(LinkHistory link) {
    return getSlowerHostMicros(link, fastestOfHost) <= slowHostRatio * healthyMicros;
  }

  /** Returns whether neither its position nor a fault slows all links of a rank. */
  private boolean isFastRank(int rank) {
    return getPositionFactor(rank) == 1
        && slowdownOfRank.getOrDefault(rank, 1.0) <= SAME_DESIGN_RATIO * SAME_DESIGN_RATIO;
  }

  private Map<Integer, Double> computeHostMicros(List<LinkHistory> links, double fraction) {
    return ObservationSet.computeHostMicros(links, fabric.getHosts(), metric, fraction);
  }

  private double getSlowerHostMicros(LinkHistory history, Map<Integer, Double> hostMicros) {
    Link link = history.getLink();
    return Math.max(
        hostMicros.getOrDefault(fabric.getHosts().getHost(link.rankA()), 0.0),
        hostMicros.getOrDefault(fabric.getHosts().getHost(link.rankB()), 0.0));
  }

  private int getLevel(LinkHistory link) {
    return fabric.getLevel(link.getPair());
  }

  private double getMicros(LinkHistory link) {
    return metric.getMicros(link.getLink());
  }

  /** Returns the time of a healthy link of a level, or 0 if none has this metric. */
  double getMicros(int level) {
    return microsOfLevel.getOrDefault(fabric.getPeerLevel(level), 0.0);
  }

  /** Returns how many times as long the links of a rank's position take on every host. */
  double getPositionFactor(int rank) {
    return positionFactors.getOrDefault(fabric.getPosition(rank), 1.0);
  }

  /** Returns how many times its reference a healthy host's link can take. */
  double getScatterRatio() {
    return scatterRatio;
  }

  /** Returns the time of a healthy host's fastest link. */
  double getHealthyMicros() {
    return healthyMicros;
  }

  /** Returns the time of the longest paths between hosts that are not slow. */
  double getLongestHealthyMicros() {
    return longestHealthyMicros;
  }

  /**
   * Returns how many times as fast as its reference the fastest link is, beyond what positions
   * explain.
   */
  double computeFastestLinkRatio() {
    return linksOfLevel.values().stream()
            .flatMap(List::stream)
            .mapToDouble(link -> getMicros(getLevel(link)) / getMicros(link))
            .max()
            .orElse(1)
        / Math.max(1, computePercentile(positionFactors.values(), 1));
  }
}
