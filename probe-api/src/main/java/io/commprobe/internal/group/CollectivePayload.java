package io.commprobe.internal.group;

import static io.commprobe.group.Collective.ALLREDUCE;
import static io.commprobe.group.Collective.ALLTOALL;
import static io.commprobe.group.Collective.BROADCAST;
import static io.commprobe.group.Collective.GATHER;
import static io.commprobe.group.Collective.REDUCE;
import static io.commprobe.group.Collective.REDUCE_SCATTER;
import static io.commprobe.group.Collective.SCATTER;

import io.commprobe.group.Collective;
import io.commprobe.internal.sampling.Payload;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;

/** The input of a collective on one rank, and the check of its output. */
final class CollectivePayload {
  /** The summands repeat after this many bytes, a prime number of doubles. */
  private static final int SUM_PERIOD_BYTES = 13 * Double.BYTES;

  private final Collective collective;
  private final int rank;
  private final int size;

  CollectivePayload(Collective collective, int rank, int size) {
    this.collective = collective;
    this.rank = rank;
    this.size = size;
  }

  /** Returns whether a collective adds doubles. */
  static boolean isReduction(Collective collective) {
    return collective == ALLREDUCE || collective == REDUCE || collective == REDUCE_SCATTER;
  }

  /** Returns whether a collective's data flows only to or from rank 0. */
  static boolean isRooted(Collective collective) {
    return collective == BROADCAST
        || collective == REDUCE
        || collective == GATHER
        || collective == SCATTER;
  }

  int getSendBlockCount() {
    return switch (collective) {
      case ALLREDUCE, BARRIER, BROADCAST, ALLGATHER, REDUCE, GATHER -> 1;
      case ALLTOALL, REDUCE_SCATTER -> size;
      case SCATTER -> rank == 0 ? size : 0;
    };
  }

  int getReceiveBlockCount() {
    return switch (collective) {
      case ALLREDUCE, BARRIER, BROADCAST, REDUCE_SCATTER, SCATTER -> 1;
      case ALLGATHER, ALLTOALL -> size;
      case REDUCE -> rank == 0 ? 1 : 0;
      case GATHER -> rank == 0 ? size : 0;
    };
  }

  /** Fills a send buffer with content that depends on the seed, the sender and the receiver. */
  void fillInput(ByteBuffer buffer, int bytes, long seed) {
    for (int block = 0; block < getSendBlockCount(); block++) {
      if (isReduction(collective)) {
        fillSummands(buffer.slice(block * bytes, bytes), seed + block);
      } else {
        Payload.fill(buffer.slice(block * bytes, bytes), computeSeed(seed, rank, block));
      }
    }
  }

  private void fillSummands(ByteBuffer buffer, long seed) {
    int bytes = buffer.limit();
    ByteBuffer doubles = buffer.duplicate().order(ByteOrder.nativeOrder());
    for (int index = 0; index < Math.min(bytes, SUM_PERIOD_BYTES); index += Double.BYTES) {
      doubles.putDouble(index, (rank + 1.0) * computeFactor(index, seed));
    }
    for (int filled = SUM_PERIOD_BYTES; filled < bytes; filled *= 2) {
      buffer.put(filled, buffer, 0, Math.min(filled, bytes - filled));
    }
  }

  /** Returns the index of the first wrong byte in a receive buffer, or -1. */
  int findMismatch(ByteBuffer buffer, int bytes, long seed) {
    if (collective == BROADCAST && rank == 0) {
      return -1;
    }
    boolean personalized =
        collective == ALLTOALL || collective == REDUCE_SCATTER || collective == SCATTER;
    int sentBlock = personalized ? rank : 0;
    for (int sender = 0; sender < getReceiveBlockCount(); sender++) {
      ByteBuffer block = buffer.slice(sender * bytes, bytes);
      int index =
          isReduction(collective)
              ? findWrongSum(block, bytes, seed + sentBlock)
              : Payload.findMismatch(block, computeSeed(seed, sender, sentBlock));
      if (index >= 0) {
        return sender * bytes + index;
      }
    }
    return -1;
  }

  // All summands are small integers, so the sum is exact in any order.
  private int findWrongSum(ByteBuffer buffer, int bytes, long seed) {
    ByteBuffer doubles = buffer.duplicate().order(ByteOrder.nativeOrder());
    for (int index = 0; index < Math.min(bytes, SUM_PERIOD_BYTES); index += Double.BYTES) {
      if (doubles.getDouble(index) != size * (size + 1.0) / 2 * computeFactor(index, seed)) {
        return index;
      }
    }
    if (bytes <= SUM_PERIOD_BYTES) {
      return -1;
    }
    int length = bytes - SUM_PERIOD_BYTES;
    if (computeChecksum(buffer.slice(SUM_PERIOD_BYTES, length))
        == computeChecksum(buffer.slice(0, length))) {
      return -1;
    }
    return SUM_PERIOD_BYTES
        + buffer.slice(SUM_PERIOD_BYTES, length).mismatch(buffer.slice(0, length));
  }

  // Unlike a comparison of buffers, a checksum runs at full speed in the interpreter.
  private static long computeChecksum(ByteBuffer buffer) {
    CRC32 checksum = new CRC32();
    checksum.update(buffer);
    return checksum.getValue();
  }

  private static double computeFactor(int index, long seed) {
    return (double) (1 + index + seed % 1000);
  }

  /** Returns the seed of the message that {@code sender} addresses to {@code receiver}. */
  static long computeSeed(long seed, int sender, int receiver) {
    return seed + 67L * sender + 1009L * receiver;
  }
}
