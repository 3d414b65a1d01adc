package io.commprobe.internal.group;

import io.commprobe.group.Collective;
import io.commprobe.group.CollectiveContext;
import java.nio.ByteBuffer;

/**
 * Lets all ranks start a rooted collective at one instant. Ranks leave a barrier up to a latency
 * apart, and when data flows one way only, that whole difference is added to the time or hidden
 * from it. So the root announces an instant shortly after each barrier.
 */
final class CommonStart {
  private static final int CALIBRATION_ROUNDS = 3;

  private final GroupCall call;
  private final CollectiveContext.Call barrier;
  private final CollectiveContext.Call broadcast;
  private final ByteBuffer instant;
  private long marginNanos;

  CommonStart(
      GroupCall call,
      CollectiveContext context,
      CollectiveContext.Call barrier,
      ByteBuffer instant) {
    this.call = call;
    this.barrier = barrier;
    this.instant = instant;
    broadcast = context.prepareCall(Collective.BROADCAST, instant, instant, Long.BYTES);
  }

  /**
   * Sets the margin to twice the time in which an announcement reaches all ranks and they answer.
   */
  void calibrateMargin() {
    long shortestNanos = Long.MAX_VALUE;
    agreeOnInstant();
    for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
      long start = call.self.readClock();
      agreeOnInstant();
      shortestNanos = Math.min(shortestNanos, call.self.readClock() - start);
    }
    marginNanos = 2 * shortestNanos;
  }

  /** Passes the barrier, and returns the next start on this rank's clock. */
  long agreeOnInstant() {
    barrier.run();
    instant.putLong(0, call.clock.readNanos() + marginNanos);
    broadcast.run();
    return call.clock.toLocalNanos(instant.getLong(0));
  }
}
