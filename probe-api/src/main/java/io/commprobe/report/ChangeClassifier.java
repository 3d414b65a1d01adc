package io.commprobe.report;

import io.commprobe.report.Comparison.Change;
import io.commprobe.report.Comparison.Outcome;
import io.commprobe.report.Matching.Series;
import io.commprobe.report.Matching.Threshold;
import io.commprobe.report.Matching.Time;
import io.commprobe.report.Matching.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;

/** Decides the outcome of each value from the threshold, the noise and the adjacent sizes. */
final class ChangeClassifier {
  private static final int MIN_AGREEING_SIZES = 3;

  // Sizes that differ by this factor or more are too far apart to confirm each other.
  private static final long MIN_GAP_RATIO = 8;

  private final NoiseModel noiseModel;
  private final Threshold threshold;

  ChangeClassifier(NoiseModel noiseModel, Threshold threshold) {
    this.noiseModel = noiseModel;
    this.threshold = threshold;
  }

  /** Returns the changes of a series, with or without those whose outcome is {@code UNCHANGED}. */
  List<Change> classifySeries(Series series, boolean includeUnchanged) {
    List<Value> values = series.values();
    Outcome[] outcomes = new Outcome[values.size()];
    Arrays.setAll(outcomes, i -> classifyValue(series, i));
    if (!series.sizes().isEmpty()) {
      downgradeUnconfirmed(outcomes, series);
    }
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < outcomes.length; i++) {
      if (includeUnchanged || outcomes[i] != Outcome.UNCHANGED) {
        Value value = values.get(i);
        changes.add(
            new Change(
                value.subject().get(),
                value.metric(),
                OptionalDouble.of(value.computeBaselineMicros()),
                OptionalDouble.of(value.current().micros()),
                Math.expm1(noiseModel.estimateNoise(series, i)),
                outcomes[i]));
      }
    }
    return changes;
  }

  private Outcome classifyValue(Series series, int index) {
    Value value = series.values().get(index);
    double current = value.current().micros();
    double minMicros = Double.POSITIVE_INFINITY;
    double maxMicros = 0;
    for (Time baseline : value.baselines()) {
      minMicros = Math.min(minMicros, baseline.micros());
      maxMicros = Math.max(maxMicros, baseline.micros());
    }
    if (!threshold.isExceeded(current, minMicros, maxMicros)
        || Math.abs(value.computeLogRatio()) <= noiseModel.getScatter(value)) {
      return Outcome.UNCHANGED;
    }
    if (Math.abs(value.computeLogRatio()) <= noiseModel.estimateNoise(series, index)) {
      return Outcome.INCONCLUSIVE;
    }
    return current > maxMicros ? Outcome.REGRESSED : Outcome.IMPROVED;
  }

  /**
   * Makes each run of sizes that moved in one direction inconclusive unless it is confirmed. A size
   * whose change is within its noise does not confirm the run, but does not interrupt it either.
   */
  private static void downgradeUnconfirmed(Outcome[] outcomes, Series series) {
    int[] directions = new int[outcomes.length];
    Arrays.setAll(
        directions,
        i ->
            outcomes[i] == Outcome.UNCHANGED
                ? 0
                : (int) Math.signum(series.values().get(i).computeLogRatio()));
    int start = 0;
    while (start < outcomes.length) {
      int end = start + 1;
      while (end < outcomes.length && directions[end] == directions[start]) {
        end++;
      }
      long agreeingCount =
          Arrays.stream(outcomes, start, end).filter(o -> o != Outcome.INCONCLUSIVE).count();
      if (directions[start] != 0
          && agreeingCount < MIN_AGREEING_SIZES
          && !isIsolated(series.sizes(), start, end)) {
        Arrays.fill(outcomes, start, end, Outcome.INCONCLUSIVE);
      }
      start = end;
    }
  }

  /** A short run counts only at an end of the range, if no adjacent size contradicts it. */
  private static boolean isIsolated(List<Integer> sizes, int start, int end) {
    return end - start < MIN_AGREEING_SIZES
        && ((start == 0 && (end == sizes.size() || hasGapBefore(sizes, end)))
            || (end == sizes.size() && hasGapBefore(sizes, start)));
  }

  private static boolean hasGapBefore(List<Integer> sizes, int index) {
    return sizes.get(index) >= MIN_GAP_RATIO * Math.max(1, sizes.get(index - 1));
  }
}
