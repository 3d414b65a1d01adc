package io.commprobe.internal.sampling;

import io.commprobe.Timing;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.stats.QuickSelect;
import java.util.Arrays;

/**
 * The range in which the median of a later call is expected, with 95% probability.
 *
 * <p>Consecutive samples are correlated, so their count says little. The interval comes from the
 * spread between the medians of eight consecutive blocks of samples, on a logarithmic scale.
 */
public final class PredictionInterval {
  public static final int BLOCK_COUNT = 8;

  /** Student's t at 97.5%, by the number of blocks. */
  private static final double[] T_QUANTILES = {0, 0, 12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36};

  /** A median has this many times the standard error of a mean. */
  private static final double MEDIAN_FACTOR = 1.25;

  /** Calls on an idle machine differ by this much, for reasons that no single call can see. */
  private static final double BETWEEN_CALLS = 0.05;

  /** A spread between blocks above this already shows those differences. */
  private static final double MAX_WIDENED = 0.10;

  private final double[] samples;
  private final int blockCount;
  private final double deviation;

  /**
   * Computes the interval of at least one sample.
   *
   * @param samples times in the order in which they were measured
   */
  public PredictionInterval(double[] samples) {
    this.samples = samples;
    blockCount = Math.min(BLOCK_COUNT, samples.length);
    double[] logs = new double[blockCount];
    for (int i = 0; i < blockCount; i++) {
      int from = (int) ((long) i * samples.length / blockCount);
      int to = (int) ((i + 1L) * samples.length / blockCount);
      double median = QuickSelect.computeMedian(samples, from, to);
      logs[i] = Math.log(Math.max(median, Float.MIN_NORMAL));
    }
    if (blockCount >= OrderStatistics.MIN_INTERVAL_SAMPLES) {
      // An interruption of one or two blocks moves no call's median.
      int keptCount = blockCount - (blockCount == BLOCK_COUNT ? 2 : 1);
      QuickSelect.moveToSortedPosition(logs, blockCount, keptCount - 1);
      Arrays.fill(logs, keptCount, blockCount, logs[keptCount - 1]);
    }
    deviation = computeDeviation(logs);
  }

  private static double computeDeviation(double[] values) {
    double sum = 0;
    double squares = 0;
    for (double value : values) {
      sum += value - values[0];
      squares += (value - values[0]) * (value - values[0]);
    }
    return Math.sqrt(
        Math.max(0, squares - sum * sum / values.length) / Math.max(1, values.length - 1));
  }

  /** Returns the standard error of the median, relative to it. More samples reduce this part. */
  public double getStandardError() {
    return MEDIAN_FACTOR * deviation / Math.sqrt(blockCount);
  }

  /** Returns the natural logarithm of the ratio between the upper end and the median. */
  public double getLogHalfWidth() {
    // A later call may differ from this one as much as one block does.
    double spread = T_QUANTILES[blockCount] * deviation;
    double width =
        blockCount > 1 ? Math.max(spread, Math.min(spread + BETWEEN_CALLS, MAX_WIDENED)) : 0;
    return Math.min(width, Math.log(1000));
  }

  /**
   * Returns the statistics of equally weighted samples, in the order in which they were measured.
   */
  public static Timing summarize(double[] micros, long repetitions) {
    double sum = 0;
    for (double sample : micros) {
      sum += sample;
    }
    return new PredictionInterval(micros).createTiming(sum / micros.length, repetitions);
  }

  /** Returns the statistics of the samples that this interval was computed from. */
  Timing createTiming(double meanMicros, long repetitions) {
    double min = samples[0];
    for (double sample : samples) {
      min = sample < min ? sample : min;
    }
    double median = QuickSelect.computeMedian(samples, 0, samples.length);
    double ratio = Math.exp(getLogHalfWidth());
    return new Timing(
        median, median / ratio, median * ratio, min, meanMicros, samples.length, repetitions);
  }
}
