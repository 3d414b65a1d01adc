package io.commprobe.report;

import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.report.Matching.Series;
import io.commprobe.report.Matching.Time;
import io.commprobe.report.Matching.Value;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/**
 * Estimates how far a time can differ between healthy launches. All quantities are logarithms of
 * ratios.
 *
 * <p>One baseline does not show that variation, so a prior stands in for it. Further baselines
 * measure it, and the two are combined as variances, weighted by degrees of freedom.
 */
final class NoiseModel {
  // An interval predicts the next call of the same launch, and launches differ by more than that.
  private static final double INTERVAL_MULTIPLIER = 2;

  // A few baselines can all miss a rare state that a wide interval shows.
  private static final double MIN_INTERVAL_MULTIPLIER = 1.5;

  // Inside a host, times depend on the cores and caches that each launch happens to get.
  private static final double SAME_HOST_PRIOR = Math.log(5);

  // What cores without a common cache can add to a message. Whatever its frequency, n baselines
  // miss such a placement and the next launch has it with a probability below 1 / (e n).
  private static final double PLACEMENT_MICROS = 1;
  private static final int MIN_BASELINES_FOR_PLACEMENT = 20;

  private static final double PRIOR_DEGREES_OF_FREEDOM = 1;
  private static final double LAUNCH_DEVIATIONS = 3;

  // Sizes up to this many positions away are pooled, because one size gives a poor estimate.
  private static final int POOLING_RADIUS = 2;

  // A limit on the scatter, in case it is itself the fault.
  private static final double MAX_SCATTER = Math.log(1.5);
  private static final int MIN_SCATTER_STEPS = 10;
  private static final int MAX_SCATTER_SERIES = 64;

  // The lower third of the steps is unaffected even when a fault changes most of the others. For
  // normal noise it ends at 0.431 standard deviations of a step, which is sqrt(2) times a change's.
  private static final double STEP_QUANTILE = 1 / 3.0;
  private static final double STEP_QUANTILE_DEVIATIONS = 0.431 * Math.sqrt(2);

  private final Map<String, Double> scatterByMetric = new HashMap<>();

  NoiseModel(Matching matching) {
    Map<String, DoubleStream.Builder> logRatios = new HashMap<>();
    matching
        .streamSeries()
        .limit(MAX_SCATTER_SERIES)
        .filter(series -> series.sizes().isEmpty())
        .flatMap(series -> series.values().stream())
        .forEachOrdered(
            value ->
                logRatios
                    .computeIfAbsent(value.metric(), unused -> DoubleStream.builder())
                    .add(value.computeLogRatio()));
    logRatios.forEach(
        (metric, ratios) -> scatterByMetric.put(metric, computeScatter(ratios.build().toArray())));
  }

  /** A real change moves neighbouring values together, so the steps between them show the noise. */
  private static double computeScatter(double[] logRatios) {
    double[] steps = computeSteps(logRatios);
    if (steps.length < MIN_SCATTER_STEPS) {
      return 0;
    }
    // The largest of n normal values is near sqrt(2 ln n) deviations; one more is the margin.
    double deviationCount = Math.sqrt(2 * Math.log(steps.length)) + 1;
    double deviation =
        OrderStatistics.computePercentile(steps, STEP_QUANTILE) / STEP_QUANTILE_DEVIATIONS;
    double standardError = 1.5 * deviation / Math.sqrt(steps.length);
    return Math.min(MAX_SCATTER, deviationCount * (deviation + standardError));
  }

  /** For sizes without intervals, such as another tool's table. */
  private static double computeLocalScatter(List<Value> window) {
    double[] steps = computeSteps(window.stream().mapToDouble(Value::computeLogRatio).toArray());
    return Math.min(MAX_SCATTER, LAUNCH_DEVIATIONS * OrderStatistics.computePercentile(steps, 0.5));
  }

  private static double[] computeSteps(double[] logRatios) {
    double[] steps = new double[logRatios.length - 1];
    Arrays.setAll(steps, i -> Math.abs(logRatios[i + 1] - logRatios[i]));
    return steps;
  }

  /** Returns the largest change that chance gives among the independent values of a metric. */
  double getScatter(Value value) {
    return scatterByMetric.getOrDefault(value.metric(), 0.0);
  }

  /** Returns the largest change of the value at {@code index} that healthy launches can show. */
  double estimateNoise(Series series, int index) {
    Value value = series.values().get(index);
    double intervalError = computeIntervalError(value);
    double launchVariance = computeLaunchVariance(value);
    double prior = INTERVAL_MULTIPLIER * intervalError;
    if (!series.sizes().isEmpty()) {
      List<Value> window =
          series
              .values()
              .subList(
                  Math.max(0, index - POOLING_RADIUS),
                  Math.min(series.values().size(), index + POOLING_RADIUS + 1));
      launchVariance =
          Math.max(launchVariance, computeMedian(window, NoiseModel::computeLaunchVariance));
      prior =
          Math.max(
              prior, INTERVAL_MULTIPLIER * computeMedian(window, NoiseModel::computeIntervalError));
      if (intervalError == 0 && series.values().size() > MIN_SCATTER_STEPS) {
        prior = Math.max(prior, computeLocalScatter(window));
      }
    }
    if (value.sameHost()) {
      prior = Math.max(prior, SAME_HOST_PRIOR);
    }
    int degreesOfFreedom = value.baselines().size() - 1;
    double measured = LAUNCH_DEVIATIONS * LAUNCH_DEVIATIONS * launchVariance;
    double combined =
        Math.sqrt(
            (PRIOR_DEGREES_OF_FREEDOM * prior * prior + degreesOfFreedom * measured)
                / (PRIOR_DEGREES_OF_FREEDOM + degreesOfFreedom));
    double minNoise =
        Math.max(MIN_INTERVAL_MULTIPLIER * intervalError, computePlacementNoise(value));
    return Math.max(Math.max(combined, minNoise), getScatter(value));
  }

  private static double computePlacementNoise(Value value) {
    return value.sameHost() && value.baselines().size() < MIN_BASELINES_FOR_PLACEMENT
        ? Math.min(SAME_HOST_PRIOR, Math.log1p(PLACEMENT_MICROS / value.computeBaselineMicros()))
        : 0;
  }

  private static double computeMedian(List<Value> values, ToDoubleFunction<Value> statistic) {
    return OrderStatistics.computeMedian(values.stream().mapToDouble(statistic).toArray());
  }

  /** Returns the combined half-width of the current interval and the mean baseline interval. */
  private static double computeIntervalError(Value value) {
    double errorSum = 0;
    for (Time baseline : value.baselines()) {
      errorSum += baseline.error();
    }
    double baselineError = errorSum / value.baselines().size();
    double currentError = value.current().error();
    return Math.log1p(Math.sqrt(baselineError * baselineError + currentError * currentError));
  }

  /** Returns the variance of one more launch around the baselines' median; 0 for one baseline. */
  private static double computeLaunchVariance(Value value) {
    int count = value.baselines().size();
    if (count == 1) {
      return 0;
    }
    double logMedian = Math.log(value.computeBaselineMicros());
    double sumOfSquares = 0;
    for (Time baseline : value.baselines()) {
      sumOfSquares += Math.pow(Math.log(baseline.micros()) - logMedian, 2);
    }
    return sumOfSquares / (count - 1) * (1 + 1.0 / count);
  }
}
