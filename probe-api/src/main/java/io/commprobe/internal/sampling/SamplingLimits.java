package io.commprobe.internal.sampling;

import io.commprobe.ProbeOptions;

/**
 * When the sampling of one pair stops.
 *
 * @param budgetNanos the time for the whole request
 * @param precision the target half-width of the interval, relative to the median
 * @param minNanos each size is timed for at least this long in each direction
 * @param fixed whether the fixed counts of the options apply
 * @param maxWindow the most messages for each acknowledgement in the window modes; a power of two
 * @param minSamples the fewest batches for each size and direction, budget permitting; at least 2
 * @param passNanos how long a pass may leave other ranks without a heartbeat, if that is more than
 *     the grace period
 */
public record SamplingLimits(
    long budgetNanos,
    double precision,
    long minNanos,
    boolean fixed,
    int maxWindow,
    int minSamples,
    long passNanos) {
  /** OSU's window. */
  private static final int DEFAULT_WINDOW = 64;

  private static final int DEFAULT_MIN_SAMPLES = 8;

  /** Creates limits with the default window and sample count. */
  public SamplingLimits(long budgetNanos, double precision, long minNanos, boolean fixed) {
    this(budgetNanos, precision, minNanos, fixed, DEFAULT_WINDOW, DEFAULT_MIN_SAMPLES, 0);
  }

  /** Returns the limits that the options set. */
  public static SamplingLimits of(ProbeOptions options) {
    boolean fixed = options.repetitions() > 0 || options.volumeBytes() > 0;
    return new SamplingLimits(options.budget().toNanos(), options.precision(), 0, fixed);
  }

  /** Returns these limits with another {@code minNanos}. */
  public SamplingLimits withMinNanos(long value) {
    return new SamplingLimits(
        budgetNanos, precision, value, fixed, maxWindow, minSamples, passNanos);
  }

  /** Returns these limits with another {@code maxWindow}. */
  public SamplingLimits withMaxWindow(int value) {
    return new SamplingLimits(
        budgetNanos, precision, minNanos, fixed, value, minSamples, passNanos);
  }

  /** Returns these limits with another {@code minSamples}. */
  public SamplingLimits withMinSamples(int value) {
    return new SamplingLimits(budgetNanos, precision, minNanos, fixed, maxWindow, value, passNanos);
  }

  /** Returns these limits with another {@code passNanos}. */
  public SamplingLimits withPassNanos(long value) {
    return new SamplingLimits(
        budgetNanos, precision, minNanos, fixed, maxWindow, minSamples, value);
  }
}
