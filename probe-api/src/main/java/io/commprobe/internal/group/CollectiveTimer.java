package io.commprobe.internal.group;

import io.commprobe.group.CollectiveContext.Call;
import io.commprobe.internal.transport.Endpoint;

/**
 * The timed code of a blocking collective. It is all that the JIT has to compile, and a call that
 * does not communicate can drive it there.
 */
final class CollectiveTimer {
  /** The calls that lead to the profiling compilation, and then to the optimizing one. */
  private static final int[] WARM_UP_CALLS = {400, 5500};

  private static final long WARM_UP_SPIN_NANOS = 150;

  private static volatile boolean compiled;

  private CollectiveTimer() {}

  /** Passes a barrier and times one call, {@code count} times, with no pause in between. */
  static void timeAfterBarriers(
      Endpoint self, Call barrier, Call operation, long[] nanos, int count) {
    for (int i = 0; i < count; i++) {
      barrier.run();
      long start = self.readClock();
      operation.run();
      nanos[i] = self.readClock() - start;
    }
  }

  /**
   * Returns the duration of one call that starts at {@code startNanos}, or at once if it is past.
   */
  static long timeAtInstant(Endpoint self, long startNanos, Call operation) {
    long start = spinUntil(self, startNanos);
    operation.run();
    return self.readClock() - start;
  }

  /** Returns the first value of the clock that is not before the deadline. */
  static long spinUntil(Endpoint self, long deadlineNanos) {
    long now;
    do {
      now = self.readClock();
    } while (now - deadlineNanos < 0);
    return now;
  }

  /** Has the JIT compile this class, once in a JVM. */
  static void warmUp(Endpoint self, Call idle, long timeoutNanos) {
    long deadline = self.readClock() + timeoutNanos;
    long[] nanos = new long[4];
    for (int callCount : compiled ? new int[0] : WARM_UP_CALLS) {
      for (int call = 0; call < callCount; call++) {
        timeAfterBarriers(self, idle, idle, nanos, 1 + call % 4);
        timeAtInstant(self, self.readClock() + WARM_UP_SPIN_NANOS, idle);
      }
      self.machine.awaitIdleCompilers(self.getRemainingNanos(deadline));
    }
    compiled = true;
  }
}
