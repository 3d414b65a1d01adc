package io.commprobe.internal.sampling;

import io.commprobe.Timing;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.stats.QuickSelect;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The timed batches of one size in one direction, and the rule for when they suffice. */
public final class SampleSeries {
  private static final int MAX_SAMPLES = 4096;

  /** Doubling the samples has not helped if it leaves this fraction of the interval's width. */
  private static final double STALLED_RATIO = 0.9;

  /** An interval of this many times the precision misses it, even if no sampling would help. */
  private static final double UNSTABLE_RATIO = 10;

  /** In a sweep, a series that has cost this much tolerates a larger error. */
  private static final long EXPENSIVE_NANOS = 1_000_000;

  private static final double EXPENSIVE_ERROR_RATIO = 2.5;

  final TrafficPattern pattern;
  public final int bytes;
  private final boolean inSweep;
  private final SamplingLimits limits;
  private int window = 1;
  private double[] micros = {};
  private @Nullable PredictionInterval cachedInterval;
  private double estimateNanos;
  private long totalNanos;
  private long repetitions;
  private int verifiedMessages;
  private boolean collected;
  private int targetCount;
  private double previousWidth = Double.POSITIVE_INFINITY;
  private boolean stalled;

  SampleSeries(
      TrafficPattern pattern,
      int bytes,
      double estimateNanos,
      SamplingLimits limits,
      boolean inSweep) {
    this.inSweep = inSweep;
    this.pattern = pattern;
    this.bytes = bytes;
    this.estimateNanos = estimateNanos;
    this.limits = limits;
  }

  /** Adds the batches of one verified burst, given the start of the first and the end of each. */
  void add(long[] timestamps, int repetitionsPerBatch) {
    int before = micros.length;
    int batchCount = timestamps.length - 1;
    double divisor = 1e3 * repetitionsPerBatch * countMessages();
    micros = Arrays.copyOf(micros, before + batchCount);
    for (int i = 0; i < batchCount; i++) {
      micros[before + i] = (timestamps[i + 1] - timestamps[i]) / divisor;
    }
    cachedInterval = null;
    totalNanos += timestamps[batchCount] - timestamps[0];
    repetitions += (long) batchCount * repetitionsPerBatch;
    verifiedMessages += pattern.countDirections();
    if (before == 0 || micros.length >= targetCount) {
      estimateNanos = 1e3 * QuickSelect.computeMedian(micros, 0, micros.length);
    }
  }

  /** Drops the samples but keeps their median as the estimate. */
  void restart(int newWindow) {
    window = newWindow;
    micros = new double[0];
    totalNanos = 0;
    repetitions = 0;
    verifiedMessages = 0;
    collected = false;
  }

  void markCollected() {
    collected = true;
  }

  /** Returns whether a garbage collection ran on either rank during a burst. */
  public boolean wasCollected() {
    return collected;
  }

  public int getVerifiedMessages() {
    return verifiedMessages;
  }

  int getWindow() {
    return window;
  }

  /** Returns how many one-way times a repetition lasts. */
  public int countMessages() {
    return pattern.countDirections() * window;
  }

  /** Returns the median one-way time, or the estimate before the first sample. */
  public double getOneWayNanos() {
    return estimateNanos;
  }

  public double getRepetitionNanos() {
    return estimateNanos * countMessages();
  }

  int getTargetCount() {
    return targetCount;
  }

  void setTargetCount(int value) {
    targetCount = value;
  }

  /** Returns how many more samples to take, and raises the target if more would help. */
  int planSamples() {
    int count = micros.length;
    if (count >= targetCount && !stalled) {
      if (totalNanos < limits.minNanos()) {
        double missing =
            (limits.minNanos() - totalNanos) / Math.max(1, (double) totalNanos / count);
        targetCount = count + (int) Math.min(Math.ceil(missing), 16 * MAX_SAMPLES - count);
      } else if (count < MAX_SAMPLES) {
        PredictionInterval interval = getInterval();
        if (!isPrecise(interval)) {
          stalled = interval.getLogHalfWidth() > STALLED_RATIO * previousWidth;
          previousWidth = interval.getLogHalfWidth();
          targetCount = stalled ? count : Math.min(2 * count, MAX_SAMPLES);
        }
      }
    }
    return Math.max(0, targetCount - count);
  }

  private PredictionInterval getInterval() {
    if (cachedInterval == null) {
      cachedInterval = new PredictionInterval(micros);
    }
    return cachedInterval;
  }

  // The rest of the interval is variation between calls, which stays.
  private boolean isPrecise(PredictionInterval interval) {
    double ratio = inSweep && totalNanos > EXPENSIVE_NANOS ? EXPENSIVE_ERROR_RATIO : 1;
    return interval.getStandardError() <= ratio * limits.precision()
        && micros.length >= Math.min(limits.minSamples(), OrderStatistics.MIN_INTERVAL_SAMPLES);
  }

  /** Returns whether sampling ended although more would have helped, or the link is unstable. */
  public boolean missesPrecision() {
    PredictionInterval interval = getInterval();
    return stalled
        ? interval.getLogHalfWidth() > UNSTABLE_RATIO * limits.precision()
        : !isPrecise(interval);
  }

  public Timing computeTiming() {
    double meanMicros = totalNanos / 1e3 / repetitions / countMessages();
    return getInterval().createTiming(meanMicros, repetitions);
  }
}
