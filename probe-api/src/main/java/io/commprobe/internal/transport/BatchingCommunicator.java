package io.commprobe.internal.transport;

import io.commprobe.Communicator;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A simulated communicator that runs whole batches in one call. That saves it a thread switch and a
 * payload copy for each message, and the times are those of the equivalent single calls.
 */
public interface BatchingCommunicator extends Communicator {
  /**
   * One call of {@link #exchange} with messages of {@code messageBytes}. A shorter buffer holds one
   * period of a message that repeats it.
   */
  record Step(ByteBuffer out, int sendCount, ByteBuffer in, int receiveCount, int messageBytes) {}

  /**
   * Runs batches of {@code repetitions} passes through {@code steps}. Fills {@code timestamps} with
   * the start of the first batch and the end of each, and returns false if a message timed out.
   */
  boolean timeBatches(
      List<Step> steps, int peer, int tag, long[] timestamps, int repetitions, long timeoutNanos);
}
