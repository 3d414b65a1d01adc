package io.commprobe.internal.monitor;

/**
 * The time of the next attempt, which a call of all ranks has agreed on. It spares them the gaps of
 * a {@link StepSequence} level, which reach four intervals and grow with the steps.
 *
 * <p>The attempt is at the first step after that time whose distance from the call has at most four
 * significant bits. Such steps are far enough apart for the ranks to pick the same one from their
 * own clocks. A retry at the next one meets the ranks that have picked that, or were late once.
 */
final class AttemptPlan {
  private static final int SIGNIFICANT_BITS = 4;

  /** An attempt that is overdue by this, or by its pause if that is longer, is given up. */
  private static final double MIN_VALID_NANOS = 1e9;

  private final long originStep;
  private final double dueNanos;
  private final double expiryNanos;
  private int remainingCount = 2;

  /** Takes the call's step and the application's time at it, as all times are. */
  AttemptPlan(long step, double nanos, double pauseNanos) {
    originStep = step;
    dueNanos = nanos + pauseNanos;
    expiryNanos = dueNanos + Math.max(pauseNanos, MIN_VALID_NANOS);
  }

  /** Returns false once both attempts are made, or steps have become too long to reach them. */
  boolean isValid() {
    return remainingCount > 0;
  }

  /** Returns whether a step has an attempt, and counts it. */
  boolean takeAttempt(long step, double nanos) {
    boolean hasAttempt = remainingCount > 0 && findNextStep(step - 1, nanos) == step;
    remainingCount = nanos < expiryNanos ? remainingCount - (hasAttempt ? 1 : 0) : 0;
    return hasAttempt;
  }

  /** Returns the first attempt after {@code step}, or {@link Long#MAX_VALUE} before one is due. */
  long findNextStep(long step, double nanos) {
    long distance = step - originStep;
    long lowBits = Math.max(0, (Long.highestOneBit(distance) >> (SIGNIFICANT_BITS - 1)) - 1);
    return nanos < dueNanos ? Long.MAX_VALUE : originStep + (distance | lowBits) + 1;
  }

  /** Returns the time until the attempt is due, or else until the plan expires. */
  double getWakeUpNanos(double nanos) {
    return (nanos < dueNanos ? dueNanos : expiryNanos) - nanos;
  }
}
