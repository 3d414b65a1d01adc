package io.commprobe.internal.group;

import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.internal.transport.BufferPool;
import io.commprobe.internal.transport.Endpoint;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Small arrays between the ranks of one call, with spinning waits that have a deadline.
 *
 * <p>Every message carries the worst status that its sender knows of, and a sequence number that
 * rises over all calls. What a failed call left behind is therefore dropped, and uses up no tag.
 */
final class ValueChannel {
  /** The most values in one message. */
  static final int MAX_VALUES = 256;

  private static final int OK = 0;

  /** A rank has failed, and still takes part in the current step. */
  private static final int FAILED = 1;

  /** A rank has abandoned a transfer, so no further message is waited for. */
  private static final int ABANDONED = 2;

  // A message is a checksum, the sequence number, the status, the value count and the values.
  private static final int SEQUENCE_OFFSET = 8;
  private static final int STATUS_OFFSET = 16;
  private static final int COUNT_OFFSET = 20;
  private static final int VALUES_OFFSET = 24;
  private static final int MAX_BYTES = VALUES_OFFSET + MAX_VALUES * Long.BYTES;
  private static final long CHECKSUM_MULTIPLIER = 0x9e37_79b9_7f4a_7c15L;

  private final Endpoint self;
  private final int tag;
  private final BufferPool.Slot sendSlot;
  private final BufferPool.Slot receiveSlot;
  private final long firstSequence;
  private long sequence;
  private int status = OK;
  private @Nullable ProbeException transferFailure;

  /** Takes a sequence number that is equal on all ranks, and at least that of any old message. */
  ValueChannel(Endpoint self, int tag, long sequence, SlotList slots) {
    this.self = self;
    this.tag = tag;
    this.sequence = sequence;
    firstSequence = sequence + 1;
    sendSlot = slots.acquireSlot();
    receiveSlot = slots.acquireSlot();
  }

  /** Starts the next step. Ranks that exchange messages must be at the same step. */
  void beginStep() {
    sequence++;
  }

  long getSequence() {
    return sequence;
  }

  /** Returns whether this rank knows of a failure on any rank. */
  boolean hasFailed() {
    return status != OK;
  }

  void markFailed() {
    status = Math.max(status, FAILED);
  }

  /** Returns this rank's own timeout or corrupted message, if it had one. */
  @Nullable ProbeException getTransferFailure() {
    return transferFailure;
  }

  /**
   * Sends {@code values} and receives the peer's, each 0 or 1 times. A received value replaces that
   * in {@code maxima} if it is larger.
   */
  void transfer(int peer, int sendCount, long[] values, int receiveCount, long[] maxima) {
    if (sequence == firstSequence && sendCount + receiveCount == 2) {
      // If both ranks received an old message at once, each could wait for its own send to end.
      int lower = self.rank < peer ? 1 : 0;
      transfer(peer, lower, values, 1 - lower, maxima);
      transfer(peer, 1 - lower, values, lower, maxima);
      return;
    }
    ByteBuffer out = sendSlot.resize(VALUES_OFFSET + values.length * Long.BYTES);
    out.putLong(SEQUENCE_OFFSET, sequence);
    out.putInt(STATUS_OFFSET, status).putInt(COUNT_OFFSET, values.length);
    for (int i = 0; i < values.length; i++) {
      out.putLong(VALUES_OFFSET + i * Long.BYTES, values[i]);
    }
    out.putLong(0, computeChecksum(out, values.length));
    ByteBuffer in = receiveSlot.resize(MAX_BYTES);
    long timeoutNanos = status == ABANDONED ? 0 : self.getTimeoutNanos();
    boolean done = self.comm.exchange(out, sendCount, in, receiveCount, peer, tag, timeoutNanos);
    while (done && receiveCount > 0 && !mergeMessage(in, peer, maxima)) {
      done = self.comm.receive(in, peer, tag, timeoutNanos);
    }
    if (!done) {
      sendSlot.release();
      receiveSlot.release();
      recordTimeout(self.formatRank(peer));
    }
  }

  /** Returns false for a message of an earlier step. */
  private boolean mergeMessage(ByteBuffer in, int peer, long[] maxima) {
    int count = in.getInt(COUNT_OFFSET);
    if (count < 0
        || count > MAX_VALUES
        || in.getLong(0) != computeChecksum(in, count)
        || in.getLong(SEQUENCE_OFFSET) > sequence) {
      recordFailure(
          Kind.CORRUPTION,
          "a barrier message from " + self.formatRank(peer) + " was corrupted or out of order");
      return true;
    }
    if (in.getLong(SEQUENCE_OFFSET) < sequence) {
      return false;
    }
    status = Math.max(status, in.getInt(STATUS_OFFSET));
    for (int i = 0; i < Math.min(count, maxima.length); i++) {
      maxima[i] = Math.max(maxima[i], in.getLong(VALUES_OFFSET + i * Long.BYTES));
    }
    return true;
  }

  private static long computeChecksum(ByteBuffer message, int count) {
    long checksum = 1;
    for (int index = SEQUENCE_OFFSET;
        index < VALUES_OFFSET + count * Long.BYTES;
        index += Long.BYTES) {
      checksum = checksum * CHECKSUM_MULTIPLIER + message.getLong(index);
    }
    return checksum;
  }

  void recordTimeout(String peers) {
    recordFailure(
        Kind.TIMEOUT,
        "no answer from "
            + peers
            + " within the timeout of "
            + self.getTimeoutNanos() / 1e9
            + " s");
  }

  private void recordFailure(Kind kind, String message) {
    if (status == OK) {
      transferFailure = new ProbeException(kind, message);
    }
    status = ABANDONED;
  }
}
