package io.commprobe.internal.group;

/**
 * How much a {@link GroupSampler} measures of each series, while the budget lasts.
 *
 * @param minBursts the bursts that a series gets, unless they add up to {@code sufficientNanos}
 * @param sufficientNanos the duration after which a series needs no more than the minimum of
 *     samples
 * @param refinementDivisor imprecise series get more bursts until the sampling has taken the budget
 *     divided by this
 * @param paired whether all series get the same number of bursts, for a comparison round by round
 */
record SamplingPlan(int minBursts, long sufficientNanos, int refinementDivisor, boolean paired) {
  /** A collective on unchanged buffers, whose repetitions differ little. */
  static final SamplingPlan HOT_CACHES = new SamplingPlan(3, 1_000_000, 125, false);

  /** Messages under the application's conditions. */
  static final SamplingPlan APPLICATION_CONDITIONS = new SamplingPlan(16, 200_000_000, 25, false);

  /** The application's own operations. */
  static final SamplingPlan OPERATIONS = new SamplingPlan(24, Long.MAX_VALUE, 10, true);
}
