package io.commprobe.internal.transport;

import io.commprobe.Communicator;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;

/** A communicator over a native library, which has its own rules for memory and threads. */
public interface NativeCommunicator extends Communicator {
  /**
   * How often a wait checks for an interrupt and for the failure of another rank. A shorter wait
   * makes no check, so an interrupt leaves no message of a healthy link half transferred.
   */
  long POLL_NANOS = 50_000_000;

  /**
   * Sets the check that ends a long wait with false. It may use {@link #send} and {@link #receive},
   * so those two check only for an interrupt.
   */
  default void setAbortCheck(BooleanSupplier isCallAborted) {}

  /** Returns false if a send could block, with no timeout, until the peer calls the library. */
  default boolean canSendWithoutBlocking(int peer) {
    return true;
  }

  /** Returns false if no message has arrived. That is much cheaper than a receive that fails. */
  default boolean mayHaveMessage(int peer, int tag) {
    return true;
  }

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
