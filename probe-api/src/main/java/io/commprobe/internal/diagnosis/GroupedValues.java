package io.commprobe.internal.diagnosis;

import io.commprobe.internal.stats.OrderStatistics;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.DoubleStream;

/** Values by key, such as the times of each host's links, and their percentiles. */
final class GroupedValues<K> {
  static final double LOWER_QUARTILE = 0.25;
  static final double MEDIAN = 0.5;

  private final Map<K, DoubleStream.Builder> groups = new HashMap<>();

  void add(K key, double value) {
    groups.computeIfAbsent(key, unused -> DoubleStream.builder()).add(value);
  }

  /** Returns a percentile of each group of at least {@code minCount} values. Call it only once. */
  Map<K, Double> computePercentiles(double fraction, int minCount) {
    Map<K, Double> percentiles = new HashMap<>();
    groups.forEach(
        (key, builder) -> {
          double[] values = builder.build().toArray();
          if (values.length >= minCount) {
            percentiles.put(key, OrderStatistics.computePercentile(values, fraction));
          }
        });
    return percentiles;
  }

  /** Returns a percentile of some values, or 0 if there are none. */
  static double computePercentile(DoubleStream values, double fraction) {
    double[] array = values.toArray();
    return array.length == 0 ? 0 : OrderStatistics.computePercentile(array, fraction);
  }

  static double computePercentile(Collection<Double> values, double fraction) {
    return computePercentile(values.stream().mapToDouble(Double::doubleValue), fraction);
  }
}
