package io.commprobe.mpi.internal;

import io.commprobe.internal.transport.NativeCommunicator;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A reusable set of equal non-blocking sends or receives. Repeating it allocates nothing.
 *
 * <p>Receives are persistent requests, so that one native call starts a whole window. Sends are
 * not, since a persistent send misses Open MPI's fast path for small messages.
 */
abstract class Transfer {
  /** The state of a message after {@link #cancel}. */
  enum State {
    PENDING,
    CANCELLED,
    DONE
  }

  /** Reading the clock costs as much as a poll, so it is read once in 64 polls. */
  private static final int POLL_MASK = 63;

  private static final int FIRST_WAIT_STEP = 2;
  private static final int LAST_STEP = 3;

  /** A window is tested as a whole for at most 1/16 of the timeout, and then message by message. */
  private static final int WINDOW_TIMEOUT_SHIFT = 4;

  /** A receive that matched while it was being cancelled gets this long to complete. */
  private static final long CANCEL_NANOS = 50_000_000;

  final boolean sends;

  /** The direct buffer that the transfer is bound to. */
  @Nullable ByteBuffer buffer;

  /** Decides whether a long wait ends. If it is null, an interrupt does. */
  @Nullable BooleanSupplier abortCheck;

  int bytes;
  int messageCount;
  int peer;
  int tag;
  private int firstRegion;

  /** The messages before this index have completed. */
  private int firstPending;

  /** All messages that were started and not cancelled. */
  private int totalCount;

  /** A field, since the JIT would compile a branch that the warm-up never takes as a trap. */
  private int timeoutShift;

  private final long[] unusedTimestamps = new long[2];
  private long waitStart;

  Transfer(boolean sends) {
    this.sends = sends;
  }

  /** Prepares requests for the fields' values. Receives use regions from {@code region} on. */
  abstract void createRequests(ByteBuffer message, int region);

  /** Returns whether all messages have completed. After false, no request has changed. */
  abstract boolean test();

  abstract boolean test(int index);

  abstract void cancel(int index);

  abstract State testCancelled(int index);

  /** Releases what MPI holds for a transfer that is not pending. */
  abstract void free();

  /** Sets what {@link #start()} transfers. The transfer must not be pending. */
  @SuppressWarnings("ReferenceEquality") // equals compares content
  final void bind(ByteBuffer message, int region, int count, int newPeer, int newTag) {
    int change = (message.limit() ^ bytes) | (region ^ firstRegion) | (count ^ messageCount);
    if (message != buffer || (change | (newPeer ^ peer) | (newTag ^ tag)) != 0) {
      free();
      buffer = message;
      bytes = message.limit();
      firstRegion = region;
      messageCount = count;
      firstPending = count;
      timeoutShift = count == 1 ? 0 : WINDOW_TIMEOUT_SHIFT;
      peer = newPeer;
      tag = newTag;
      createRequests(message, region);
    }
  }

  /** Starts one message. */
  final void start(ByteBuffer message, int newPeer, int newTag) {
    bind(message, 0, 1, newPeer, newTag);
    start();
  }

  /**
   * Starts all messages, and then calls {@link #markStarted}. A wrapper here would make the JIT
   * compile the native call a second time, as part of it.
   */
  abstract void start();

  final void markStarted() {
    firstPending = 0;
    totalCount += messageCount;
  }

  /**
   * Returns whether each message completed within the timeout of the one before it. A wait longer
   * than {@link NativeCommunicator#POLL_NANOS} may be ended by {@link #abortCheck}.
   */
  final boolean await(long timeoutNanos) {
    return runSteps(this, this, LAST_STEP, unusedTimestamps, 1, timeoutNanos);
  }

  /** Returns PENDING early in a wait. Later it waits to the end, and CANCELLED means it gave up. */
  private State checkTimeout(boolean first, long timeoutNanos) {
    long firstNanos = Math.min(NativeCommunicator.POLL_NANOS, timeoutNanos >> timeoutShift);
    if (!hasExpired(first, firstNanos)) {
      return State.PENDING;
    }
    return awaitEach(timeoutNanos - firstNanos) ? State.DONE : State.CANCELLED;
  }

  private boolean awaitEach(long timeoutNanos) {
    long nextCheckNanos = System.nanoTime();
    for (; firstPending < messageCount; firstPending++) {
      for (boolean first = true; !test(firstPending); first = false) {
        if (hasExpired(first, timeoutNanos)) {
          return false;
        } else if (System.nanoTime() - nextCheckNanos >= 0) {
          if (abortCheck == null
              ? Thread.currentThread().isInterrupted()
              : abortCheck.getAsBoolean()) {
            return false;
          }
          nextCheckNanos = System.nanoTime() + NativeCommunicator.POLL_NANOS;
        }
      }
    }
    return true;
  }

  private boolean hasExpired(boolean first, long timeoutNanos) {
    long now = System.nanoTime();
    waitStart = first ? now : waitStart;
    return now - waitStart >= timeoutNanos;
  }

  /** Cancels pending receives, and returns the state of the least finished message. */
  final State cancelPending() {
    if (sends) {
      return firstPending < messageCount ? State.PENDING : State.DONE;
    }
    for (int index = firstPending; index < messageCount; index++) {
      cancel(index);
    }
    State result = State.DONE;
    long start = System.nanoTime();
    for (; firstPending < messageCount; firstPending++) {
      State state = testCancelled(firstPending);
      while (state == State.PENDING && System.nanoTime() - start < CANCEL_NANOS) {
        state = testCancelled(firstPending);
      }
      totalCount -= state == State.CANCELLED ? 1 : 0;
      result = state.compareTo(result) < 0 ? state : result;
    }
    return result;
  }

  /** Returns the messages sent, or minus the messages received, over this object's life. */
  final int getBalance() {
    return sends ? totalCount : -totalCount;
  }

  /** Runs the timed loop, as {@code NativeCommunicator.timeBatches} describes it. */
  static boolean timeBatches(
      Transfer send, Transfer receive, long[] timestamps, int repetitions, long timeoutNanos) {
    timestamps[0] = System.nanoTime();
    return runSteps(send, receive, 0, timestamps, repetitions, timeoutNanos);
  }

  /**
   * Repeats four steps: start the send, start the receive, await the send, await the receive.
   *
   * <p>The JIT shares a core with the first measurement, and its time multiplies with each nested
   * loop and each inlined native call. So every mode and every wait runs this one flat loop.
   */
  private static boolean runSteps(
      Transfer send,
      Transfer receive,
      int firstStep,
      long[] timestamps,
      int repetitions,
      long timeoutNanos) {
    long mask = Math.min(POLL_MASK, timeoutNanos);
    int step = firstStep;
    long pollCount = 0;
    int remaining = repetitions;
    for (int batch = 1; batch < timestamps.length; ) {
      Transfer transfer = (step & 1) == 0 ? send : receive;
      State state = State.DONE;
      if (step < FIRST_WAIT_STEP) {
        transfer.start();
      } else if (transfer.test()) {
        transfer.firstPending = transfer.messageCount;
      } else if ((++pollCount & mask) != 0) {
        state = State.PENDING;
      } else {
        state = transfer.checkTimeout(pollCount <= mask + 1, timeoutNanos);
        if (state == State.CANCELLED) {
          return false;
        }
      }
      if (state == State.DONE) {
        pollCount = 0;
        step = (step + 1) & LAST_STEP;
        if (step == 0 && --remaining == 0) {
          timestamps[batch++] = System.nanoTime();
          remaining = repetitions;
        }
      }
    }
    return true;
  }
}
