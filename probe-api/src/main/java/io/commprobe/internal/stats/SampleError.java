package io.commprobe.internal.stats;

/** How much the samples of one measurement vary. */
public final class SampleError {
  // The fastest of 8 normal samples is 1.4 deviations below the median, and rarely less than 0.7.
  private static final double MAX_ERROR_PER_EXCESS = 3;

  private SampleError() {}

  /**
   * Returns an interval's relative half-width, reduced if the median is close to the minimum. An
   * interval has a minimum width, which hides how stable a time is that the wire determines.
   */
  public static double estimateError(double median, double min, double halfWidth) {
    return median > min
        ? Math.min(halfWidth, MAX_ERROR_PER_EXCESS * (median / min - 1))
        : halfWidth;
  }
}
