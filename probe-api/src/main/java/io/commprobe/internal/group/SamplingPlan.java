package io.commprobe.internal.group;

import io.commprobe.group.BufferKind;
import io.commprobe.group.GroupOptions;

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

  /** Messages that are rewritten before each repetition, with no working set in between. */
  static final SamplingPlan REWRITTEN_MESSAGES = new SamplingPlan(16, 10_000_000, 50, false);

  /** Messages after a pass over the working set, which leaves the caches in varying states. */
  static final SamplingPlan COLD_CACHES = new SamplingPlan(16, 200_000_000, 25, false);

  /** The application's own operations. */
  static final SamplingPlan OPERATIONS = new SamplingPlan(24, Long.MAX_VALUE, 10, true);

  static SamplingPlan select(boolean isCollective, GroupOptions options) {
    if (options.workingSetBytes() > 0) {
      return COLD_CACHES;
    }
    return isCollective && options.bufferKind() == BufferKind.DIRECT
        ? HOT_CACHES
        : REWRITTEN_MESSAGES;
  }
}
