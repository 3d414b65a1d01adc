package io.commprobe.group;

import java.nio.ByteBuffer;

/** The collectives of a {@link GroupCommunicator}. All ranks make the same calls in one order. */
public interface CollectiveContext {
  /** A collective with its arguments, which can run any number of times. */
  interface Call {
    /** Makes the blocking call, which has no deadline. */
    void run();

    /** Starts the non-blocking form. */
    void start();

    /** Waits for the non-blocking form, without a deadline. An interrupt does not end the wait. */
    void awaitCompletion();
  }

  /**
   * Binds a collective to its arguments, without communicating. Data starts at index 0 of each
   * buffer, and doubles are in native byte order. The root is rank 0. A broadcast reads {@code
   * sendBuffer} there and writes {@code receiveBuffer} on the other ranks.
   *
   * @param bytes the message size as {@link Collective} defines it
   */
  Call prepareCall(
      Collective collective, ByteBuffer sendBuffer, ByteBuffer receiveBuffer, int bytes);

  /** Releases the context. It is not called if a collective may be incomplete on any rank. */
  void close();
}
