package io.commprobe.internal.placement;

import io.commprobe.internal.placement.Network.Node;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * The time of an exchange, in which all links work at once and each takes its bytes over its
 * bandwidth.
 *
 * @param levelTimes the time of the busiest link at each level
 * @param totalTime the sum of the times of all links
 */
@SuppressWarnings("ArrayRecordComponent") // never changed, nor tested for equality
record Cost(double[] levelTimes, double totalTime) {
  static Cost of(Network network, double[] loads) {
    double[] levelTimes = new double[network.levelCount];
    double totalTime = 0;
    for (Node node : network.nodes) {
      double time = loads[node.index] / network.bandwidths[node.index];
      levelTimes[node.getLevel()] = Math.max(levelTimes[node.getLevel()], time);
      totalTime += time;
    }
    return new Cost(levelTimes, totalTime);
  }

  /**
   * Orders costs by the busiest link, then by each level's busiest, then by the total. With unknown
   * bandwidths any level may be the bottleneck, so costs that exceed {@code limit} at some level
   * come last, and the others are ordered by the product of their levels' times, whose order does
   * not depend on the bandwidths.
   */
  static Comparator<Cost> createComparator(Network network, Cost limit) {
    Comparator<Cost> byBottleneck =
        network.isMeasured()
            ? Comparator.comparingDouble(Cost::getMaxTime)
                .thenComparingDouble(cost -> (float) Arrays.stream(cost.levelTimes).sum())
            : Comparator.comparing(limit::isExceededBy).thenComparingDouble(Cost::multiplyTimes);
    // A float ignores the rounding errors of a sum, so that equal costs compare as equal.
    return byBottleneck.thenComparingDouble(cost -> (float) cost.totalTime);
  }

  double getMaxTime() {
    return Arrays.stream(levelTimes).max().orElseThrow();
  }

  /** Returns whether this gains more at some levels than twice what it loses at the others. */
  boolean outweighs(Cost other) {
    double product = 1;
    for (int level = 0; level < levelTimes.length; level++) {
      double ratio = Math.max(1, levelTimes[level]) / Math.max(1, other.levelTimes[level]);
      product *= ratio > 1 ? ratio * ratio : ratio;
    }
    return product < 1;
  }

  private boolean isExceededBy(Cost other) {
    return IntStream.range(0, levelTimes.length).anyMatch(i -> other.levelTimes[i] > levelTimes[i]);
  }

  /** The adapters count half, since uplinks are more often the bottleneck. */
  private double multiplyTimes() {
    return Arrays.stream(levelTimes).reduce(1, (product, time) -> product * Math.max(1, time))
        / Math.sqrt(Math.max(1, levelTimes[Network.HOST_LEVEL]));
  }
}
