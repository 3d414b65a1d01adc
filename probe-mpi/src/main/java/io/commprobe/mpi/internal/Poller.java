package io.commprobe.mpi.internal;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits off the CPU. Sleeps grow with the wait, so they lengthen it by a small fraction only. */
final class Poller {
  private static final long SPIN_NANOS = 100_000;
  private static final long MAX_SLEEP_NANOS = 5_000_000;
  private static final int SLEEP_DIVISOR = 16;

  /** MPI moves a message on by one stage a call. */
  private static final int POLLS_PER_SLEEP = 8;

  private Poller() {}

  /** Returns whether the condition came true before the timeout or an interrupt. */
  static boolean waitUntil(BooleanSupplier condition, long timeoutNanos) {
    long start = System.nanoTime();
    while (true) {
      for (int i = 0; i < POLLS_PER_SLEEP; i++) {
        if (condition.getAsBoolean()) {
          return true;
        }
      }
      long waited = System.nanoTime() - start;
      if (waited >= timeoutNanos || Thread.currentThread().isInterrupted()) {
        return false;
      }
      if (waited > SPIN_NANOS) {
        LockSupport.parkNanos(
            Math.min(timeoutNanos - waited, Math.min(MAX_SLEEP_NANOS, waited / SLEEP_DIVISOR)));
      }
    }
  }
}
