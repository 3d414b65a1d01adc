package io.commprobe.internal.group;

import io.commprobe.internal.transport.Endpoint;

/**
 * Rank 0's clock, as another rank estimates it. Clocks drift by up to 100 ppm, so an estimate
 * serves one burst.
 */
final class CommonClock {
  /** Enough for one undelayed message in each direction. */
  private static final int EXCHANGE_COUNT = 6;

  /** Closer to a deadline than this, a yield could return too late. */
  private static final long SPIN_NANOS = 5_000;

  private final Endpoint self;
  private final ValueChannel channel;
  private final int idleTag;
  private long offsetNanos;

  /** {@code idleTag} is one on which no rank sends to itself. */
  CommonClock(Endpoint self, ValueChannel channel, int idleTag) {
    this.self = self;
    this.channel = channel;
    this.idleTag = idleTag;
  }

  /**
   * Estimates the offsets down a binomial tree, whose edges the barrier uses too. All ranks call,
   * between two barriers; the second reports a failure.
   */
  void synchronize() {
    channel.beginStep();
    int parentDistance = Integer.highestOneBit(self.rank);
    if (self.rank > 0) {
      offsetNanos = estimateOffset(self.rank - parentDistance);
    }
    for (long distance = Math.max(1, 2L * parentDistance);
        self.rank + distance < self.size;
        distance *= 2) {
      estimateOffset((int) (self.rank + distance));
    }
  }

  // No message arrives before it was sent, which bounds the difference of two clocks on each side.
  private long estimateOffset(int peer) {
    long lowerBound = Long.MIN_VALUE;
    long[] received = {};
    for (int i = 0; i < EXCHANGE_COUNT; i++) {
      received = new long[] {Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE};
      channel.transfer(
          peer, 1, new long[] {self.readClock(), lowerBound, offsetNanos}, 1, received);
      lowerBound = Math.max(lowerBound, received[0] - self.readClock());
    }
    long upperBound = -received[1];
    boolean sameClock = lowerBound <= 0 && upperBound >= 0; // as on one host
    return received[2] + (sameClock ? 0 : lowerBound + (upperBound - lowerBound) / 2);
  }

  /** Returns the common time. */
  long readNanos() {
    return self.readClock() + offsetNanos;
  }

  /** Returns what this rank's own clock shows at a common time. */
  long toLocalNanos(long commonNanos) {
    return commonNanos - offsetNanos;
  }

  /**
   * Waits until the local clock is about to reach a deadline, and lets other ranks use the CPU.
   * Returns the time until which the caller should spin.
   */
  @SuppressWarnings("ThreadPriorityCheck") // a sleep would end up to 50 us late
  long approachDeadline(long localNanos) {
    if (self.machine.needsWarmUp()) {
      while (localNanos - self.readClock() > SPIN_NANOS) {
        Thread.yield();
      }
      return localNanos;
    }
    // On a machine whose code takes no time, the clock advances only in a wait.
    if (self.getRemainingNanos(localNanos) > 0) {
      self.comm.await(self.rank, idleTag, self.getRemainingNanos(localNanos));
    }
    return self.readClock();
  }

  /** Waits until the local clock has reached a deadline, and returns its value. */
  long awaitDeadline(long localNanos) {
    return CollectiveTimer.spinUntil(self, approachDeadline(localNanos));
  }
}
