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

    /**
     * Returns whether the non-blocking form completed in time; an interrupt does not end the wait.
     * After false, the context and the buffers are not used again.
     */
    boolean awaitCompletion(long timeoutNanos);

    /**
     * Passes a blocking barrier and times one blocking call, {@code count} times, and stores this
     * rank's times in {@code nanos}. The transport runs the loop, because even a short pause
     * between repetitions changes how far apart the ranks leave the barrier.
     */
    void timeRepetitions(long[] nanos, int count);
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

  /**
   * Has the JIT compile {@link Call#timeRepetitions} without communicating, and returns whether the
   * transport can do that. Otherwise the probe warms it up with real calls.
   */
  default boolean warmUpTiming(long timeoutNanos) {
    return false;
  }

  /**
   * Spends the time that the application's MPI binding adds to each call on such buffers, apart
   * from copying them. It does not communicate.
   */
  default void runCallOverhead(BufferKind kind) {}

  /** Releases the context. It is not called if a collective may be incomplete on any rank. */
  void close();
}
