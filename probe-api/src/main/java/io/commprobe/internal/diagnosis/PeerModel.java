package io.commprobe.internal.diagnosis;

import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Link;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * The healthy time of one metric in each group of like links.
 *
 * <p>No link is faster than its slower host, so a host's time is that of its fastest link, and the
 * healthy time is the lower quartile of the hosts' times. That holds if three quarters of the hosts
 * are slow. A link's residual is what it takes beyond its slower host; the residuals show the
 * scatter, and a slow host does not enlarge them.
 */
final class PeerModel {
  /** Three standard deviations, each of which is 1.48 median absolute deviations. */
  private static final double DEVIATIONS = 3 * 1.4826;

  /** Hosts of one design differ by less than this, even in a cloud. */
  private static final double SAME_DESIGN_RATIO = 1.12;

  /** A few slow links are faults. From this many more than were cleared, they are scatter. */
  private static final int MIN_SCATTERED_LINKS = 4;

  /** The percentile that stands for the longest paths, and leaves out the few faulty ones. */
  private static final double LONGEST_FRACTION = 0.9;

  /**
   * The values of one group.
   *
   * @param micros the time of a healthy link
   * @param scatterRatio how many times as long a healthy host's links can take
   * @param hostCount the number of hosts with links in the group
   */
  record Group(double micros, double scatterRatio, int hostCount) {}

  private final Fabric fabric;
  private final HostIndex hosts;
  private final Metric metric;
  private final ToLongFunction<Link> grouping;
  private final Map<Long, Group> groups = new TreeMap<>();
  private final Map<Integer, Double> positionFactors = new HashMap<>();
  private final double[] timeOfHost;
  private final double healthyMicros;
  private final double longestHealthyMicros;

  /**
   * Fits the model to links that are either all inside hosts or all between hosts.
   *
   * @param isByLevel whether {@code grouping} gives the level of a link
   * @param slowHostRatio a host whose fastest link is this many times the healthy time is slow
   */
  PeerModel(
      Fabric fabric,
      List<LinkHistory> links,
      Metric metric,
      ToLongFunction<Link> grouping,
      boolean isByLevel,
      double slowHostRatio) {
    this.fabric = fabric;
    this.metric = metric;
    this.grouping = grouping;
    hosts = fabric.getHosts();
    List<LinkHistory> measured = links.stream().filter(link -> link.hasValue(metric)).toList();
    timeOfHost = findHostTimes(measured);
    healthyMicros = measured.isEmpty() ? 0 : getLowerQuartile(listMeasured(timeOfHost));
    List<Double> healthyTimes =
        measured.stream()
            .map(LinkHistory::getLink)
            .filter(link -> getSlowerHostMicros(link, timeOfHost) <= slowHostRatio * healthyMicros)
            .map(link -> (double) metric.getMicros(link))
            .toList();
    longestHealthyMicros =
        healthyTimes.isEmpty() ? 0 : getPercentile(healthyTimes, LONGEST_FRACTION);
    Map<Long, List<LinkHistory>> members = new TreeMap<>();
    for (LinkHistory history : measured) {
      long key = grouping.applyAsLong(history.getLink());
      members.computeIfAbsent(key, unused -> new ArrayList<>()).add(history);
    }
    TreeMap<Long, Double> bestMicros = new TreeMap<>();
    members.forEach((key, group) -> bestMicros.put(key, estimateBestMicros(group, slowHostRatio)));
    // A longer path is never faster, so a level whose few links are all slow is not the standard.
    double longerMicros = Double.POSITIVE_INFINITY;
    for (long key : isByLevel ? bestMicros.descendingKeySet() : Set.<Long>of()) {
      longerMicros = bestMicros.merge(key, longerMicros, Math::min);
    }
    ToDoubleFunction<Link> best = link -> bestMicros.getOrDefault(grouping.applyAsLong(link), 0.0);
    if (!measured.isEmpty() && !fabric.isLocal(measured.get(0).getLink())) {
      estimatePositionFactors(measured, best);
    }
    members.forEach(
        (key, group) ->
            groups.put(key, fitGroup(group, best.applyAsDouble(group.get(0).getLink()))));
  }

  private double estimateBestMicros(List<LinkHistory> group, double slowHostRatio) {
    // A link that a slow host limits says nothing about what its distance costs.
    List<LinkHistory> unlimited =
        group.stream()
            .filter(
                history -> {
                  double hostMicros = getSlowerHostMicros(history.getLink(), timeOfHost);
                  return hostMicros <= slowHostRatio * healthyMicros
                      || metric.getMicros(history.getLink()) > SAME_DESIGN_RATIO * hostMicros;
                })
            .toList();
    if (unlimited.isEmpty()) {
      return healthyMicros;
    }
    List<LinkHistory> certain =
        unlimited.stream().filter(history -> !fabric.hasUncertainLevel(history.getLink())).toList();
    List<LinkHistory> used = certain.isEmpty() ? unlimited : certain;
    double micros = getLowerQuartile(listMeasured(findHostTimes(used)));
    // If the links slowed each other in every round, only their retests show their own time.
    List<Double> isolated =
        used.stream()
            .filter(history -> history.getContentionFactor() > SAME_DESIGN_RATIO)
            .map(history -> (double) metric.getMicros(history.getLink()))
            .toList();
    return isolated.isEmpty() ? micros : Math.min(micros, getLowerQuartile(isolated));
  }

  /** Finds what a position costs on most hosts, such as one on the socket far from the adapter. */
  private void estimatePositionFactors(List<LinkHistory> links, ToDoubleFunction<Link> best) {
    Map<Integer, List<Double>> ratios = new HashMap<>();
    double[] ratioOfRank = new double[hosts.countRanks()];
    for (LinkHistory history : links) {
      Link link = history.getLink();
      double ratio = getFasterMicros(link) / best.applyAsDouble(link);
      lowerTo(ratioOfRank, link.rankA(), ratio);
      lowerTo(ratioOfRank, link.rankB(), ratio);
    }
    for (int rank = 0; rank < ratioOfRank.length; rank++) {
      if (ratioOfRank[rank] > 0) {
        ratios
            .computeIfAbsent(fabric.getPosition(rank), unused -> new ArrayList<>())
            .add(ratioOfRank[rank]);
      }
    }
    double nearest =
        ratios.values().stream().mapToDouble(PeerModel::getLowerQuartile).min().orElse(1);
    ratios.forEach(
        (position, values) -> {
          double factor = getLowerQuartile(values) / nearest;
          positionFactors.put(position, factor > Math.sqrt(SAME_DESIGN_RATIO) ? factor : 1);
        });
  }

  private Group fitGroup(List<LinkHistory> group, double bestMicros) {
    double[] times = findHostTimes(group);
    List<Double> small = new ArrayList<>();
    List<Double> confirmed = new ArrayList<>();
    List<Double> pending = new ArrayList<>();
    int scatteredCount = 0;
    for (LinkHistory history : group) {
      Link link = history.getLink();
      if (getPositionFactor(link.rankA()) * getPositionFactor(link.rankB()) > 1) {
        continue;
      }
      double hostMicros = getSlowerHostMicros(link, times);
      // Other traffic does not change a latency, so that needs no retest.
      boolean isolated = history.isRetested() || metric == Metric.LATENCY;
      for (int sender : new int[] {link.rankA(), link.rankB()}) {
        double residual = Math.max(1, metric.getMicros(link, sender) / hostMicros);
        (residual <= SAME_DESIGN_RATIO ? small : isolated ? confirmed : pending).add(residual);
      }
      if (history.getContentionFactor() > SAME_DESIGN_RATIO) {
        scatteredCount--;
      } else if (isolated && metric.getMicros(link) > SAME_DESIGN_RATIO * hostMicros) {
        scatteredCount++;
      }
    }
    double center = small.isEmpty() ? 1 : getLowerMedian(small);
    List<Double> deviations = new ArrayList<>(small);
    deviations.addAll(confirmed);
    deviations.addAll(scatteredCount >= MIN_SCATTERED_LINKS ? pending : List.of());
    deviations.replaceAll(residual -> Math.max(residual / center, center / residual));
    double scatter = deviations.isEmpty() ? 1 : Math.pow(getLowerMedian(deviations), DEVIATIONS);
    return new Group(bestMicros * center, scatter, listMeasured(times).size());
  }

  /** Returns the time of each host's fastest link in either direction; 0 if it has none. */
  private double[] findHostTimes(List<LinkHistory> links) {
    double[] times = new double[hosts.countHosts()];
    for (LinkHistory history : links) {
      Link link = history.getLink();
      lowerTo(times, hosts.getHost(link.rankA()), getFasterMicros(link));
      lowerTo(times, hosts.getHost(link.rankB()), getFasterMicros(link));
    }
    return times;
  }

  private double getFasterMicros(Link link) {
    double micros =
        Math.min(metric.getMicros(link, link.rankA()), metric.getMicros(link, link.rankB()));
    return micros > 0 ? micros : metric.getMicros(link);
  }

  private static void lowerTo(double[] values, int index, double value) {
    values[index] = values[index] == 0 ? value : Math.min(values[index], value);
  }

  private double getSlowerHostMicros(Link link, double[] times) {
    return Math.max(times[hosts.getHost(link.rankA())], times[hosts.getHost(link.rankB())]);
  }

  private static List<Double> listMeasured(double[] times) {
    return DoubleStream.of(times).filter(time -> time > 0).boxed().toList();
  }

  static double getLowerQuartile(Collection<Double> values) {
    return getPercentile(values, 0.25);
  }

  static double getLowerMedian(Collection<Double> values) {
    return getPercentile(values, 0.5);
  }

  private static double getPercentile(Collection<Double> values, double fraction) {
    return OrderStatistics.computePercentile(
        values.stream().mapToDouble(Double::doubleValue).toArray(), fraction);
  }

  /** Returns the values of a link's group, or null if none of its links has this metric. */
  @Nullable Group findGroup(Link link) {
    return groups.get(grouping.applyAsLong(link));
  }

  /** Returns how many times as long the links of a rank's position take on every host. */
  double getPositionFactor(int rank) {
    return positionFactors.getOrDefault(fabric.getPosition(rank), 1.0);
  }

  /** Returns the time of a healthy host's fastest link. */
  double getHealthyMicros() {
    return healthyMicros;
  }

  /** Returns the time of the longest paths between hosts that are not slow. */
  double getLongestHealthyMicros() {
    return longestHealthyMicros;
  }

  /** Returns how many times as fast the fastest host is as those that count as healthy. */
  double getFastestHostRatio() {
    return listMeasured(timeOfHost).stream()
        .mapToDouble(time -> healthyMicros / time)
        .max()
        .orElse(1);
  }
}
