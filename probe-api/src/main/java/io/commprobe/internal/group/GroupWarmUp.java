package io.commprobe.internal.group;

import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.NativeCommunicator;
import java.util.List;

/**
 * Gets a workload through the JIT's top tier before it is timed. It runs real traffic, and sleeps
 * while the compilers run, since they often share the rank's core.
 */
final class GroupWarmUp {
  /** The top tier compiles a method after 5000 calls of its profiling version. */
  private static final int REPETITIONS = 6500;

  /** Enough calls for the profiling version to be compiled. */
  private static final int FIRST_PASS_REPETITIONS = 300;

  private static final int MAX_PASS_GROWTH = 16;
  private static final int BUDGET_DIVISOR = 10;

  private GroupWarmUp() {}

  /**
   * Repeats each series in turn, for at most a tenth of the budget.
   *
   * @param maxTrafficNanos ends the warm-up of repetitions so slow that the JIT matters little
   */
  static void warmUp(
      GroupCall call,
      GroupSampler sampler,
      Workload workload,
      List<GroupSeries> all,
      long maxTrafficNanos) {
    Endpoint self = call.self;
    if (!self.machine.needsWarmUp()) {
      return;
    }
    long passNanos = 0;
    for (GroupSeries series : all) {
      passNanos += sampler.measureRepetitionNanos(series, Workload.Purpose.WARM_UP);
    }
    call.setPhase("while warming up");
    long limitNanos = getLimitNanos(self);
    long deadline = self.readClock() + limitNanos;
    if (self.comm instanceof NativeCommunicator library && !library.warmUp(false, limitNanos)) {
      call.markNotCompiled();
    }
    long trafficNanos = 0;
    for (int done = 1, count = 1; ; ) {
      trafficNanos += passNanos;
      long remainingNanos =
          Math.min(maxTrafficNanos - trafficNanos, limitNanos - call.getElapsedNanos());
      long requested = Math.min(MAX_PASS_GROWTH * (count + 1L), REPETITIONS - done);
      count = (int) Math.min(requested, Math.max(0, remainingNanos) * count / passNanos);
      if (count == 0) {
        return;
      }
      passNanos = 0;
      for (GroupSeries series : all) {
        passNanos += runPass(self, workload, series, count);
      }
      done += count;
      if (done >= FIRST_PASS_REPETITIONS) {
        self.machine.awaitIdleCompilers(self.getRemainingNanos(deadline));
      }
      passNanos = Math.max(1, call.reduceMax(passNanos)[0]);
    }
  }

  static long getLimitNanos(Endpoint self) {
    return Math.min(self.options.budget().toNanos(), self.timeoutNanos) / BUDGET_DIVISOR;
  }

  private static long runPass(Endpoint self, Workload workload, GroupSeries series, int count) {
    long[] nanos = new long[2];
    workload.beginBurst(series, Workload.Purpose.WARM_UP);
    long start = self.readClock();
    // Mostly single repetitions, because the JIT counts a method's calls above its iterations.
    for (int i = 0; i < count; i++) {
      workload.timeRepetitions(nanos, i % 16 == 15 ? 2 : 1);
    }
    return self.readClock() - start;
  }
}
