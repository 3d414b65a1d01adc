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
 * <p>The noise is a prior, moved into the range that the spread of the baselines allows. One
 * baseline allows any value, and the range narrows with each further one.
 */
final class NoiseModel {
  /** How much longer a mean can be than a median, or a median than a minimum. */
  static final double STATISTIC_RATIO = 1.13;

  // What varies within a real launch varies more between launches, by up to this many intervals.
  private static final double INTERVAL_MULTIPLIER = 5;

  // A limit on what intervals and scatter excuse, since a fault can be their cause.
  private static final double MAX_VARIATION = Math.log(2.5);

  // Inside a host, times depend on the cores and caches that each launch happens to get. Two to
  // four launches often get the same, so their agreement says nothing about the next.
  private static final double PLACEMENT_NOISE = Math.log(5);
  private static final int MIN_PLACEMENT_BASELINES = 5;

  private static final double DEVIATION_COUNT = 3;

  // A deviation with f degrees of freedom is 20^(1/f) times too small in about one case of 20.
  private static final double DEVIATION_ODDS = 20;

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
        .streamSeries()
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
    double scatter =
        radius > 0 && values.size() >= MIN_SCATTER_VALUES
            ? computeScatter(window, 0)
            : scatterByMetric.getOrDefault(value.metric(), 0.0);
    double multiplier = value.medium() == Medium.SIMULATOR ? 1 : INTERVAL_MULTIPLIER;
    double interval = multiplier * pool(value, window, NoiseModel::computeInterval);
    double variation = Math.min(MAX_VARIATION, Math.hypot(scatter, interval));
    double noise =
        value.medium() == Medium.ONE_HOST ? Math.hypot(variation, PLACEMENT_NOISE) : variation;
    int degreesOfFreedom = value.baselines().size() - 1;
    if (degreesOfFreedom > 0) {
      double min = DEVIATION_COUNT * pool(value, window, NoiseModel::computeDeviation);
      double max = min * Math.pow(DEVIATION_ODDS, 1.0 / degreesOfFreedom);
      boolean keepsPrior =
          value.medium() == Medium.ONE_HOST && value.baselines().size() < MIN_PLACEMENT_BASELINES;
      noise = Math.max(min, keepsPrior ? noise : Math.min(max, noise));
    }
    // The baselines say nothing about a launch that was interrupted more than they were.
    noise =
        Math.max(
            noise, Math.log1p(value.current().error()) - Math.log1p(computeBaselineError(value)));
    return value.mixesStatistics() ? Math.hypot(noise, Math.log(STATISTIC_RATIO)) : noise;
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
    double[] steps = new double[values.size() - 1];
    Arrays.setAll(
        steps,
        i -> Math.abs(values.get(i + 1).computeLogRatio() - values.get(i).computeLogRatio()));
    double deviation =
        OrderStatistics.computePercentile(steps, STEP_QUANTILE) / STEP_QUANTILE_DEVIATIONS;
    // The largest of n normal values is near sqrt(2 ln n) deviations.
    return (Math.sqrt(2 * Math.log(values.size())) + margin) * deviation;
  }

  /** Returns the mean of the current half-width and the baselines' mean half-width. */
  private static double computeInterval(Value value) {
    return Math.log1p((computeBaselineError(value) + value.current().error()) / 2);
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
