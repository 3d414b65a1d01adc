package io.commprobe.report;

import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.report.Matching.Medium;
import io.commprobe.report.Matching.Series;
import io.commprobe.report.Matching.Time;
import io.commprobe.report.Matching.Value;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * Estimates how far a time can differ between healthy launches, as the logarithm of a ratio.
 *
 * <p>The noise has three independent parts, which add as variances: the spread of the baselines, a
 * prior for the spread that few baselines do not show, and the error of the two measurements.
 */
final class NoiseModel {
  /** How much longer a mean can be than a median, or a median than a minimum. */
  static final double STATISTIC_RATIO = 1.13;

  /** From this many baselines, the prior has no weight. */
  static final int SUFFICIENT_BASELINES = 5;

  // With five baselines, Student's t exceeds this in less than 1% of the cases.
  private static final double DEVIATION_COUNT = 4;

  // What varies within a real launch varies more between launches, by up to this many intervals.
  private static final double INTERVAL_MULTIPLIER = 5.5;

  // Inside a host, times depend on the cores and caches that each launch happens to get.
  private static final double PLACEMENT_NOISE = Math.log(5);

  // Sizes up to this many positions away are pooled, because one size gives a poor estimate.
  private static final int POOLING_RADIUS = 3;

  private static final int MIN_SCATTER_VALUES = 11;
  private static final int MAX_SCATTER_VALUES = 20_000;

  // The lower third of the steps is unaffected even when a fault changes most of the others. For
  // normal noise it ends at 0.431 standard deviations of a step, which is sqrt(2) times a change's.
  private static final double STEP_QUANTILE = 1 / 3.0;
  private static final double STEP_QUANTILE_DEVIATIONS = 0.431 * Math.sqrt(2);

  private final Map<String, Double> scatterByMetric = new HashMap<>();

  NoiseModel(Matching matching) {
    matching
        .streamSeries(1)
        .filter(series -> series.sizes().isEmpty())
        .flatMap(series -> series.values().stream())
        .limit(MAX_SCATTER_VALUES)
        .collect(Collectors.groupingBy(Value::metric))
        .forEach(
            (metric, values) ->
                scatterByMetric.put(
                    metric, values.size() < MIN_SCATTER_VALUES ? 0 : computeScatter(values, 1)));
  }

  /** Returns the largest change of the value at {@code index} that healthy launches can show. */
  double estimateNoise(Series series, int index) {
    List<Value> values = series.values();
    Value value = values.get(index);
    int radius = series.sizes().isEmpty() ? 0 : POOLING_RADIUS;
    List<Value> window =
        values.subList(Math.max(0, index - radius), Math.min(values.size(), index + radius + 1));
    double spread = DEVIATION_COUNT * pool(value, window, NoiseModel::computeDeviation);
    // The baselines say nothing about a launch that was interrupted more than they were.
    double error = Math.log1p(value.current().error()) - Math.log1p(computeBaselineError(value));
    double bias = value.mixesStatistics() ? Math.log(STATISTIC_RATIO) : 0;
    double scatter =
        radius > 0 && values.size() >= MIN_SCATTER_VALUES
            ? computeScatter(window, 0)
            : scatterByMetric.getOrDefault(value.metric(), 0.0);
    double priorVariance = computePriorWeight(value) * computePriorVariance(value, window, scatter);
    return Math.sqrt(spread * spread + priorVariance + error * error + bias * bias);
  }

  /** Two or three launches often agree by chance, so the weight falls slowly at first. */
  private static double computePriorWeight(Value value) {
    double progress = (value.baselines().size() - 1.0) / (SUFFICIENT_BASELINES - 1);
    return Math.max(0, 1 - progress * progress);
  }

  private static double computePriorVariance(Value value, List<Value> window, double scatter) {
    double multiplier = value.medium() == Medium.SIMULATOR ? 1 : INTERVAL_MULTIPLIER;
    double interval = multiplier * pool(value, window, NoiseModel::computeSharedInterval);
    double placement = value.medium() == Medium.ONE_HOST ? PLACEMENT_NOISE : 0;
    return interval * interval + scatter * scatter + placement * placement;
  }

  private static double pool(Value value, List<Value> window, ToDoubleFunction<Value> statistic) {
    double own = statistic.applyAsDouble(value);
    return window.size() == 1
        ? own
        : Math.max(
            own, OrderStatistics.computeMedian(window.stream().mapToDouble(statistic).toArray()));
  }

  /**
   * A real change moves neighbouring values together, so the steps between them show the noise.
   *
   * @param margin further deviations, for values that no adjacent size has to confirm
   */
  private static double computeScatter(List<Value> values, int margin) {
    // Large changes saturate, so that an erratic fault does not count as its own noise.
    double[] changes = values.stream().mapToDouble(v -> Math.tanh(v.computeLogRatio())).toArray();
    double[] steps = new double[changes.length - 1];
    Arrays.setAll(steps, i -> Math.abs(changes[i + 1] - changes[i]));
    double deviation =
        OrderStatistics.computePercentile(steps, STEP_QUANTILE) / STEP_QUANTILE_DEVIATIONS;
    // The largest of n normal values is near sqrt(2 ln n) deviations.
    return (Math.sqrt(2 * Math.log(values.size())) + margin) * deviation;
  }

  /** Returns the harmonic mean of the half-widths, which a fault on one side can only double. */
  private static double computeSharedInterval(Value value) {
    return Math.log1p(2 / (1 / computeBaselineError(value) + 1 / value.current().error()));
  }

  private static double computeBaselineError(Value value) {
    double errorSum = 0;
    for (Time baseline : value.baselines()) {
      errorSum += baseline.error();
    }
    return errorSum / value.baselines().size();
  }

  /** Returns the standard deviation of one more launch around the baselines' median. */
  private static double computeDeviation(Value value) {
    int count = value.baselines().size();
    double median = value.computeBaselineMicros();
    double squares = 0;
    for (Time baseline : value.baselines()) {
      squares += Math.pow(Math.log(baseline.micros() / median), 2);
    }
    return Math.sqrt(squares / Math.max(1, count - 1) * (1 + 1.0 / count));
  }
}
