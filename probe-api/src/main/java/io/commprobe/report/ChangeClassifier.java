package io.commprobe.report;

import io.commprobe.report.Comparison.Change;
import io.commprobe.report.Comparison.Outcome;
import io.commprobe.report.Matching.Series;
import io.commprobe.report.Matching.Time;
import io.commprobe.report.Matching.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Classifies each value by the threshold, the noise and the adjacent sizes.
 *
 * @param threshold the relative change that is too small to matter
 */
record ChangeClassifier(NoiseModel noiseModel, double threshold) {
  // Healthy launches on real clusters have spikes at one or two sizes, of up to three times.
  private static final int MIN_AGREEING_SIZES = 3;
  private static final double MAX_SPIKE = Math.log(3);

  // Sizes that differ by this factor or more are too far apart to confirm each other.
  private static final long MIN_GAP_RATIO = 8;

  /** Returns the changes of a series, with or without those whose outcome is {@code UNCHANGED}. */
  List<Change> classifySeries(Series series, boolean includeUnchanged) {
    List<Value> values = series.values();
    int[] directions = values.stream().mapToInt(this::findDirection).toArray();
    double[] noises = new double[directions.length];
    double[] excesses = new double[directions.length];
    List<Change> changes = new ArrayList<>(series.faults());
    int end;
    for (int start = 0; start < directions.length; start = end) {
      end = start + 1;
      while (end < series.sizes().size() && directions[end] == directions[start]) {
        end++;
      }
      if (directions[start] == 0 && !includeUnchanged) {
        continue;
      }
      for (int i = start; i < end; i++) {
        noises[i] = noiseModel.estimateNoise(series, i);
        excesses[i] = Math.abs(values.get(i).computeLogRatio()) - noises[i];
      }
      boolean confirmed = series.sizes().isEmpty() || isConfirmed(series, excesses, start, end);
      for (int i = start; i < end; i++) {
        Outcome outcome = directions[i] > 0 ? Outcome.REGRESSED : Outcome.IMPROVED;
        outcome = confirmed && excesses[i] > 0 ? outcome : Outcome.INCONCLUSIVE;
        Value value = values.get(i);
        changes.add(
            new Change(
                value.subject().get(),
                value.metric(),
                OptionalDouble.of(value.computeBaselineMicros()),
                OptionalDouble.of(value.current().micros()),
                Math.expm1(noises[i]),
                directions[i] == 0 ? Outcome.UNCHANGED : outcome));
      }
    }
    return changes;
  }

  /** Returns 1 or -1 if a time is beyond the threshold above or below every baseline, else 0. */
  private int findDirection(Value value) {
    boolean above = true;
    boolean below = true;
    for (Time baseline : value.baselines()) {
      int order = value.current().statistic().compareTo(baseline.statistic());
      double ratio = value.current().micros() / baseline.micros();
      above &= ratio > (1 + threshold) * (order > 0 ? NoiseModel.STATISTIC_RATIO : 1);
      below &= 1 / ratio > (1 + threshold) * (order < 0 ? NoiseModel.STATISTIC_RATIO : 1);
    }
    return Boolean.compare(above, below);
  }

  /** Returns whether a run of sizes that moved in one direction is more than a spike. */
  private static boolean isConfirmed(Series series, double[] excesses, int start, int end) {
    List<Integer> sizes = series.sizes();
    boolean isolated = !isCloseToPrevious(sizes, start) && !isCloseToPrevious(sizes, end);
    double[] significant = Arrays.stream(excesses, start, end).filter(e -> e > 0).toArray();
    return significant.length >= MIN_AGREEING_SIZES
        || (isolated && significant.length == end - start)
        || Arrays.stream(significant).sum() > MAX_SPIKE;
  }

  private static boolean isCloseToPrevious(List<Integer> sizes, int index) {
    return index > 0
        && index < sizes.size()
        && sizes.get(index) < MIN_GAP_RATIO * Math.max(1, sizes.get(index - 1));
  }
}
