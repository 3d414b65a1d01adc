package io.commprobe.internal.group;

import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.internal.transport.BufferPool;
import io.commprobe.internal.transport.Endpoint;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A barrier and an element-wise maximum over all ranks, by recursive doubling. Unlike the control
 * tree it spins, so ranks leave it together, and unlike MPI's barrier it has a deadline.
 *
 * <p>Every message carries a status. A rank that fails takes part in one more reduction, so all
 * ranks stop at the same point and none goes on into a call that needs the failed one.
 */
final class MaxReducer {
  /** The most values in one reduction. */
  static final int MAX_VALUES = 256;

  /** Thrown on every rank that learns of a failure from a reduction. */
  static final class AbortedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    AbortedException() {
      super(null, null, false, false);
    }
  }

  private static final int OK = 0;

  /** A rank has failed, and every message so far was received. */
  private static final int FAILED = 1;

  /** A rank has abandoned a transfer, so messages may be left unmatched. */
  private static final int ABANDONED = 2;

  // A message is a checksum, the status, the value count and the values.
  private static final int STATUS_OFFSET = 8;
  private static final int COUNT_OFFSET = 12;
  private static final int VALUES_OFFSET = 16;
  private static final int MAX_BYTES = VALUES_OFFSET + MAX_VALUES * Long.BYTES;
  private static final long CHECKSUM_MULTIPLIER = 0x9e37_79b9_7f4a_7c15L;
  private static final long[] NO_VALUES = {};

  private final Endpoint self;
  private final int tag;
  private final BufferPool.Slot sendSlot;
  private final BufferPool.Slot receiveSlot;
  private long sequence;
  private int status = OK;
  private @Nullable ProbeException transferFailure;

  MaxReducer(Endpoint self, int tag, SlotList slots) {
    this.self = self;
    this.tag = tag;
    sendSlot = slots.acquireSlot();
    receiveSlot = slots.acquireSlot();
  }

  void passBarrier() {
    reduce(NO_VALUES);
  }

  /** Replaces each value by its maximum over all ranks. */
  void reduce(long[] values) {
    runStages(values);
    if (status != OK) {
      throw new AbortedException();
    }
  }

  /** Tells all ranks that this one has failed, unless they know of a failure already. */
  void signalFailure() {
    if (status == OK) {
      status = FAILED;
      runStages(NO_VALUES);
    }
  }

  /** Stops all ranks, because a wait for {@code peers} outside this class has timed out. */
  AbortedException abortAfterTimeout(String peers) {
    recordTimeout(peers);
    runStages(NO_VALUES);
    return new AbortedException();
  }

  boolean mayHaveUnmatchedMessages() {
    return status == ABANDONED;
  }

  /** Returns this rank's own timeout or corrupted message, if it had one. */
  @Nullable ProbeException getTransferFailure() {
    return transferFailure;
  }

  // Each rank beyond the largest power of two is represented by one below it.
  private void runStages(long[] values) {
    sequence++;
    int powerOfTwo = Integer.highestOneBit(self.size);
    int proxy = self.rank ^ powerOfTwo;
    if (self.rank >= powerOfTwo) {
      transfer(proxy, 1, 0, values);
      transfer(proxy, 0, 1, values);
      return;
    }
    if (proxy < self.size) {
      transfer(proxy, 0, 1, values);
    }
    for (int distance = 1; distance < powerOfTwo; distance *= 2) {
      transfer(self.rank ^ distance, 1, 1, values);
    }
    if (proxy < self.size) {
      transfer(proxy, 1, 0, values);
    }
  }

  private void transfer(int peer, int sendCount, int receiveCount, long[] values) {
    ByteBuffer out = sendSlot.resize(VALUES_OFFSET + values.length * Long.BYTES);
    out.putInt(STATUS_OFFSET, status).putInt(COUNT_OFFSET, values.length);
    for (int i = 0; i < values.length; i++) {
      out.putLong(VALUES_OFFSET + i * Long.BYTES, values[i]);
    }
    out.putLong(0, computeChecksum(out, values.length));
    ByteBuffer in = receiveSlot.resize(MAX_BYTES);
    long timeoutNanos = status == ABANDONED ? 0 : self.timeoutNanos;
    if (!self.comm.exchange(out, sendCount, in, receiveCount, peer, tag, timeoutNanos)) {
      sendSlot.release();
      receiveSlot.release();
      recordTimeout(self.formatRank(peer));
    } else if (receiveCount > 0) {
      mergeMessage(in, peer, values);
    }
  }

  private void mergeMessage(ByteBuffer in, int peer, long[] values) {
    int count = in.getInt(COUNT_OFFSET);
    if (count < 0 || count > MAX_VALUES || in.getLong(0) != computeChecksum(in, count)) {
      recordFailure(
          Kind.CORRUPTION,
          "a barrier message from " + self.formatRank(peer) + " was corrupted or out of order");
      return;
    }
    status = Math.max(status, in.getInt(STATUS_OFFSET));
    for (int i = 0; i < Math.min(count, values.length); i++) {
      values[i] = Math.max(values[i], in.getLong(VALUES_OFFSET + i * Long.BYTES));
    }
  }

  private long computeChecksum(ByteBuffer message, int count) {
    long checksum = sequence;
    for (int i = 0; i <= count; i++) {
      checksum = checksum * CHECKSUM_MULTIPLIER + message.getLong(STATUS_OFFSET + i * Long.BYTES);
    }
    return checksum;
  }

  private void recordTimeout(String peers) {
    recordFailure(
        Kind.TIMEOUT,
        "no answer from " + peers + " within the timeout of " + self.timeoutNanos / 1e9 + " s");
  }

  private void recordFailure(Kind kind, String message) {
    if (status == OK) {
      transferFailure = new ProbeException(kind, message);
    }
    status = ABANDONED;
  }
}
