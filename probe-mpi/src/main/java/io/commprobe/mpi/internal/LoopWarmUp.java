package io.commprobe.mpi.internal;

import io.commprobe.internal.util.JvmStatus;
import java.nio.ByteBuffer;

/**
 * Gets the timed loop through the JIT's top tier, on transfers that move no data.
 *
 * <p>Timings cannot tell when that is complete: they stay level while the last compilation waits
 * for a core, often the one that this thread is spinning on. So the thread runs the loop and sleeps
 * until the compilers are idle, and repeats that until they have nothing left to do.
 */
final class LoopWarmUp {
  static final long MAX_NANOS = 2_000_000_000;

  /** A tag that no message carries. */
  private static final int UNUSED_TAG = 7;

  // The first pass is interpreted, and only has to pass the 200 calls that start the JIT. Each
  // later one passes the thresholds of the top tier by itself.
  private static final int FIRST_PASS_CALLS = 250;
  private static final int CALLS_PER_PASS = 2000;
  private static final int MIN_PASSES = 3;
  private static final int BATCHES = 2;
  private static final int WINDOW = 4;
  private static final int CHECK_REPETITIONS = 16;

  // The loop counts as compiled if a repetition is this quick, or this much quicker than at first.
  private static final double COMPILED_NANOS = 350;
  private static final double COMPILED_SPEEDUP = 3;

  /** What is known of one path's loop. The JIT's work serves every probe of the JVM. */
  static final class State {
    private double firstNanos;
    private double warmNanos;
    private boolean coversWindows;
  }

  private final State state;
  private final Transfer send;
  private final Transfer receive;
  private final Transfer stalled;
  private final int nullPeer;
  private final int localRank;
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(1024).limit(1);

  /**
   * Creates a warm-up in which {@code send} and {@code receive} complete at once with {@code
   * nullPeer}, and {@code stalled} is a receive that never completes from {@code localRank}.
   */
  LoopWarmUp(
      State state, Transfer send, Transfer receive, Transfer stalled, int nullPeer, int localRank) {
    this.state = state;
    this.send = send;
    this.receive = receive;
    this.stalled = stalled;
    this.nullPeer = nullPeer;
    this.localRank = localRank;
  }

  /**
   * Returns whether the loop is compiled. A long-running JVM may discard it, so each call checks.
   */
  boolean run(boolean windows, long timeoutNanos) {
    synchronized (state) {
      double nanos = timeRepetition(2 * state.warmNanos);
      if (state.firstNanos == 0) {
        state.firstNanos = nanos;
      }
      if (nanos > 2 * state.warmNanos || (windows && !state.coversWindows)) {
        state.coversWindows |= windows;
        // After a warm-up that was cut short, the next call tries once more.
        boolean retry =
            !compileLoop(Math.min(MAX_NANOS, timeoutNanos)) && nanos == state.firstNanos;
        nanos = timeRepetition(0);
        state.warmNanos = retry ? 0 : nanos;
      }
      return !JvmStatus.isInterpreted()
          && nanos < Math.max(COMPILED_NANOS, state.firstNanos / COMPILED_SPEEDUP);
    }
  }

  // The JIT compiles a branch that it has not seen as a trap back to the interpreter, so each pass
  // also has windows, and waits that reach the clock.
  private boolean compileLoop(long timeoutNanos) {
    long deadline = System.nanoTime() + timeoutNanos;
    long[] timestamps = new long[BATCHES + 1];
    stalled.start(buffer, localRank, UNUSED_TAG);
    boolean busy = true;
    for (int pass = 0; (busy || pass < MIN_PASSES) && hasTime(deadline); pass++) {
      int callCount = pass == 0 ? FIRST_PASS_CALLS : CALLS_PER_PASS;
      for (int call = 0; call < callCount && hasTime(deadline); call++) {
        if (call % 125 == 0) {
          bindTransfers(state.coversWindows && call % 1000 == 125 ? WINDOW : 1);
          stalled.await(1);
          stalled.await(call % 500 == 0 ? 4000 : 0);
        }
        Transfer.timeBatches(send, receive, timestamps, 1 + call % 2, MAX_NANOS);
      }
      busy = JvmStatus.awaitIdleCompilers(deadline - System.nanoTime());
    }
    stalled.cancelPending();
    return !busy;
  }

  private static boolean hasTime(long deadline) {
    return deadline - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted();
  }

  private void bindTransfers(int messageCount) {
    send.bind(buffer, 0, messageCount, nullPeer, UNUSED_TAG);
    receive.bind(buffer, 0, messageCount, nullPeer, UNUSED_TAG);
  }

  /** Returns the shortest time of a few trials, stopping at one within {@code targetNanos}. */
  private double timeRepetition(double targetNanos) {
    bindTransfers(1);
    long[] timestamps = new long[2];
    double shortest = Double.POSITIVE_INFINITY;
    for (int trial = 0; trial < 6 && shortest > targetNanos; trial++) {
      Transfer.timeBatches(send, receive, timestamps, CHECK_REPETITIONS, MAX_NANOS);
      shortest = Math.min(shortest, (timestamps[1] - timestamps[0] + 1.0) / CHECK_REPETITIONS);
    }
    return shortest;
  }

  void free() {
    receive.free();
    stalled.free();
  }
}
