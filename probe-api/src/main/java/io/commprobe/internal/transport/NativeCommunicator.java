package io.commprobe.internal.transport;

import io.commprobe.Communicator;
import java.nio.ByteBuffer;

/** A communicator over a native library, which has its own rules for memory and threads. */
public interface NativeCommunicator extends Communicator {
  /** Claims the library for this thread, or throws if the thread may not call it now. */
  void enter();

  /** Returns whether the library has shut down, after which any thread may close this. */
  boolean hasEnded();

  /** Undoes {@link #enter()}. */
  void exit();

  /** Records whether the latest call timed out, in which case a peer may never finalize. */
  void recordCallOutcome(boolean timedOut);

  /** Returns a page-aligned buffer, or throws {@link OutOfMemoryError}. */
  ByteBuffer allocate(int bytes);

  /** Frees a buffer as soon as the library can no longer touch it. */
  void release(ByteBuffer buffer);

  /**
   * Runs batches of {@code repetitions} exchanges, whose sends and receives are pending together.
   * Fills {@code timestamps} with the start of the first batch and the end of each, and returns
   * false if a message timed out.
   */
  boolean timeBatches(Exchange exchange, long[] timestamps, int repetitions, long timeoutNanos);

  /**
   * Waits until the JIT has compiled {@link #timeBatches}, and returns false if it did not. It
   * sends nothing, and takes microseconds if the loop is compiled already.
   *
   * @param windows whether exchanges of several messages will be timed
   */
  boolean warmUp(boolean windows, long timeoutNanos);
}
