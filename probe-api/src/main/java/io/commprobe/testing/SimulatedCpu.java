package io.commprobe.testing;

import io.commprobe.internal.util.Checks;
import java.util.SplittableRandom;

/** The CPU of one rank: waits of a fixed duration, with exponentially distributed runs between. */
final class SimulatedCpu {
  private final NetworkSettings settings;
  private final int rank;
  private final SplittableRandom random;
  private long waitCount;

  SimulatedCpu(NetworkSettings settings, int rank, SplittableRandom random) {
    this.settings = settings;
    this.rank = rank;
    this.random = random;
  }

  long getTotalWaitNanos() {
    return (long) (waitCount * settings.cpuWaitNanos);
  }

  /**
   * Returns when the rank has a CPU and an activity from {@code startNanos} to {@code endNanos} is
   * over. Each wait extends a computation, whereas a message travels during the waits.
   */
  double addWaits(double startNanos, double endNanos, boolean computing) {
    double share = settings.cpuWaitShareOfRank.applyAsDouble(rank);
    if (share == 0) {
      return endNanos;
    }
    if (!(share > 0 && share < 1)) {
      String setting = "the CPU wait share of rank " + rank;
      throw Checks.createBadInput(setting, "at least 0 and below 1", share);
    }
    double waitNanos = settings.cpuWaitNanos;
    double meanRunNanos = waitNanos * (1 - share) / share;
    double timeNanos = startNanos + meanRunNanos * random.nextExponential();
    double doneNanos = endNanos;
    while (timeNanos < doneNanos) {
      waitCount++;
      doneNanos = computing ? doneNanos + waitNanos : Math.max(doneNanos, timeNanos + waitNanos);
      timeNanos += waitNanos + meanRunNanos * random.nextExponential();
    }
    return doneNanos;
  }
}
