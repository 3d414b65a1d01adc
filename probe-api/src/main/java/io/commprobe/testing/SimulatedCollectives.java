package io.commprobe.testing;

import io.commprobe.ProbeException;
import io.commprobe.group.Collective;
import io.commprobe.group.CollectiveContext;
import io.commprobe.group.GroupCommunicator;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Collectives built from a simulated rank's messages, so links, noise and faults apply to them.
 * Allreduce and barrier use recursive doubling, broadcast and reduce a binomial tree, gather and
 * scatter one message after another, and the others a pairwise exchange. A non-blocking collective
 * makes progress only in its wait, like an MPI without a progress thread, so none of it overlaps
 * with computation.
 */
final class SimulatedCollectives implements CollectiveContext {
  private final GroupCommunicator comm;
  private final int rank;
  private final int size;
  private final int tag;

  /** Applies to each message even of a blocking call, so that an injected fault hangs no test. */
  private final long timeoutNanos;

  SimulatedCollectives(GroupCommunicator comm, int tag, long timeoutNanos) {
    this.comm = comm;
    this.tag = tag;
    this.timeoutNanos = timeoutNanos;
    rank = comm.rank();
    size = comm.size();
  }

  @Override
  public Call prepareCall(
      Collective collective, ByteBuffer sendBuffer, ByteBuffer receiveBuffer, int bytes) {
    return new Call() {
      @Override
      public void run() {
        switch (collective) {
          case ALLREDUCE -> sumDoubles(sendBuffer.slice(0, bytes), receiveBuffer.slice(0, bytes));
          case BARRIER -> sumDoubles(ByteBuffer.allocate(0), ByteBuffer.allocate(0));
          case BROADCAST ->
              broadcastMessage((rank == 0 ? sendBuffer : receiveBuffer).slice(0, bytes));
          case ALLGATHER -> exchangeBlocks(sendBuffer, 0, receiveBuffer, bytes);
          case ALLTOALL -> exchangeBlocks(sendBuffer, bytes, receiveBuffer, bytes);
          case REDUCE -> sumIntoRoot(sendBuffer.slice(0, bytes), receiveBuffer);
          case REDUCE_SCATTER -> sumBlocks(sendBuffer, receiveBuffer.slice(0, bytes));
          case GATHER -> transferRootBlocks(receiveBuffer, sendBuffer.slice(0, bytes), true);
          case SCATTER -> transferRootBlocks(sendBuffer, receiveBuffer.slice(0, bytes), false);
        }
      }

      @Override
      public void start() {}

      @Override
      public void awaitCompletion() {
        run();
      }
    };
  }

  // Each rank beyond the largest power of two is represented by one below it.
  private void sumDoubles(ByteBuffer input, ByteBuffer sum) {
    int powerOfTwo = Integer.highestOneBit(size);
    int proxy = rank ^ powerOfTwo;
    if (rank >= powerOfTwo) {
      transfer(input, 1, sum, 1, proxy);
      return;
    }
    sum.put(0, input, 0, input.limit());
    ByteBuffer summand = ByteBuffer.allocate(input.limit());
    if (proxy < size) {
      transfer(sum, 0, summand, 1, proxy);
      addDoubles(summand, sum);
    }
    for (int distance = 1; distance < powerOfTwo; distance *= 2) {
      transfer(sum, 1, summand, 1, rank ^ distance);
      addDoubles(summand, sum);
    }
    if (proxy < size) {
      transfer(sum, 1, summand, 0, proxy);
    }
  }

  private void sumIntoRoot(ByteBuffer input, ByteBuffer output) {
    int bytes = input.limit();
    ByteBuffer sum = rank == 0 ? output.slice(0, bytes) : ByteBuffer.allocate(bytes);
    sum.put(0, input, 0, bytes);
    ByteBuffer summand = ByteBuffer.allocate(bytes);
    for (int distance = 1; (rank & distance) == 0 && rank + distance < size; distance *= 2) {
      transfer(sum, 0, summand, 1, rank + distance);
      addDoubles(summand, sum);
    }
    if (rank > 0) {
      transfer(sum, 1, summand, 0, rank - Integer.lowestOneBit(rank));
    }
  }

  private void sumBlocks(ByteBuffer input, ByteBuffer sum) {
    int bytes = sum.limit();
    ByteBuffer blocks = ByteBuffer.allocate(size * bytes);
    exchangeBlocks(input, bytes, blocks, bytes);
    sum.put(0, blocks, 0, bytes);
    for (int sender = 1; sender < size; sender++) {
      addDoubles(blocks.slice(sender * bytes, bytes), sum);
    }
  }

  private void transferRootBlocks(ByteBuffer rootBlocks, ByteBuffer block, boolean toRoot) {
    int bytes = block.limit();
    int gatherCount = toRoot ? 1 : 0;
    if (rank > 0) {
      transfer(block, gatherCount, block, 1 - gatherCount, 0);
      return;
    }
    (toRoot ? rootBlocks : block).put(0, toRoot ? block : rootBlocks, 0, bytes);
    for (int peer = 1; peer < size; peer++) {
      ByteBuffer peerBlock = rootBlocks.slice(peer * bytes, bytes);
      transfer(peerBlock, 1 - gatherCount, peerBlock, gatherCount, peer);
    }
  }

  private static void addDoubles(ByteBuffer summand, ByteBuffer sum) {
    summand.order(ByteOrder.nativeOrder());
    sum.order(ByteOrder.nativeOrder());
    for (int index = 0; index < sum.limit(); index += Double.BYTES) {
      sum.putDouble(index, sum.getDouble(index) + summand.getDouble(index));
    }
  }

  private void broadcastMessage(ByteBuffer message) {
    if (rank > 0) {
      transfer(message, 0, message, 1, rank - Integer.highestOneBit(rank));
    }
    for (int distance = Math.max(1, 2 * Integer.highestOneBit(rank));
        rank + distance < size;
        distance *= 2) {
      transfer(message, 1, message, 0, rank + distance);
    }
  }

  // In step s, the two ranks whose numbers add up to s modulo the size exchange their blocks.
  private void exchangeBlocks(ByteBuffer input, int inputStride, ByteBuffer output, int bytes) {
    for (int step = 0; step < size; step++) {
      int peer = Math.floorMod(step - rank, size);
      ByteBuffer block = input.slice(peer * inputStride, bytes);
      if (peer == rank) {
        output.put(peer * bytes, block, 0, bytes);
      } else {
        transfer(block, 1, output.slice(peer * bytes, bytes), 1, peer);
      }
    }
  }

  private void transfer(ByteBuffer out, int sendCount, ByteBuffer in, int receiveCount, int peer) {
    if (!comm.exchange(out, sendCount, in, receiveCount, peer, tag, timeoutNanos)) {
      throw new ProbeException(
          ProbeException.Kind.TIMEOUT,
          "no answer from rank " + peer + " in a simulated collective");
    }
  }

  @Override
  public void close() {}
}
