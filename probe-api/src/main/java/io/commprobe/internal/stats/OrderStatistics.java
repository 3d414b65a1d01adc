package io.commprobe.internal.stats;

import java.util.Arrays;

/** The one definition of the median and of percentiles. No method changes its argument. */
public final class OrderStatistics {
  /** Below this sample count, a median has no 95% confidence interval. */
  public static final int MIN_INTERVAL_SAMPLES = 6;

  private OrderStatistics() {}

  /** Returns the median of at least one value: for an even count, the mean of the middle two. */
  public static double computeMedian(double... values) {
    double[] sorted = copySorted(values);
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** Returns the smallest value that at least {@code fraction} of the values do not exceed. */
  public static double computePercentile(double[] values, double fraction) {
    return copySorted(values)[(int) getNearestRank(values.length, fraction) - 1];
  }

  /** Returns the position, counted from 1, of a percentile among {@code count} sorted values. */
  public static long getNearestRank(long count, double fraction) {
    return Math.max(1, Math.min(count, (long) Math.ceil(count * fraction - 1e-9)));
  }

  private static double[] copySorted(double[] values) {
    double[] sorted = values.clone();
    Arrays.sort(sorted);
    return sorted;
  }
}
