package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Frees a private communicator, in rounds of a non-blocking sum over its ranks. It ends with a
 * round that shows two things:
 *
 * <ul>
 *   <li>No message is unmatched. MPICH fails to free such a communicator, and Open MPI could hand
 *       the message to a later one. Ranks discard what arrives until the counts agree.
 *   <li>All ranks are polling at the same time. MPI_Comm_free and MPI_Finalize have no timeout, so
 *       no rank may call them while another has returned to the application.
 * </ul>
 */
final class CloseHandshake {
  /** One uninterrupted period of polling. Compared by identity. */
  static final class Wait {
    private final boolean finalizes;

    /** {@code finalizes} tells the other ranks that this one is ready to call MPI_Finalize. */
    Wait(boolean finalizes) {
      this.finalizes = finalizes;
    }
  }

  // The offsets of the summed ints: unmatched messages, then three counts of ranks.
  private static final int UNMATCHED = 0;
  private static final int ABSENT = 4;
  private static final int CONTINUING = 8;
  private static final int BROKEN = 12;

  private final Channel channel;
  private final AbandonedTransfers abandoned;
  private final ByteBuffer local = allocateCounters();
  private final ByteBuffer total = allocateCounters();
  private final int size;
  private int balance;
  private boolean broken;
  private @Nullable BooleanSupplier round;
  private @Nullable Wait roundWait;
  private boolean agreed;
  private boolean failed;

  /** {@code balance} is the number of messages that this rank sent, less those it received. */
  CloseHandshake(Channel channel, int balance, AbandonedTransfers abandoned) {
    this.channel = channel;
    size = channel.size();
    this.balance = balance;
    this.abandoned = abandoned;
  }

  /** Returns the handshake after an MPI error. No rank then frees the communicator. */
  static CloseHandshake createBroken(Channel channel) {
    CloseHandshake handshake = new CloseHandshake(channel, 0, new AbandonedTransfers());
    handshake.broken = true;
    return handshake;
  }

  private static ByteBuffer allocateCounters() {
    return ByteBuffer.allocateDirect(BROKEN + Integer.BYTES).order(ByteOrder.nativeOrder());
  }

  /** Makes progress without waiting, and returns whether this object is no longer needed. */
  boolean poll(Wait wait) {
    try {
      if (!agreed && !failed) {
        advanceRound(wait);
      }
      return agreed && !failed && abandoned.reap();
    } catch (ProbeException mpiError) {
      failed = true; // stays listed, so that its buffers stay reachable
      return false;
    }
  }

  private void advanceRound(Wait wait) {
    while (!broken && discardMessage()) {
      // Nothing else will receive on this communicator.
    }
    if (round != null && !round.getAsBoolean()) {
      return;
    }
    boolean anyBroken = total.getInt(BROKEN) != 0;
    agreed = round != null && (anyBroken || (total.getInt(ABSENT) | total.getInt(UNMATCHED)) == 0);
    if (!agreed) {
      // If each rank starts two rounds in one wait, their waits overlap.
      local.putInt(ABSENT, wait.equals(roundWait) ? 0 : 1);
      local.putInt(UNMATCHED, balance);
      local.putInt(CONTINUING, wait.finalizes ? 0 : 1);
      local.putInt(BROKEN, broken ? 1 : 0);
      roundWait = wait;
      round = channel.startSum(local, total);
    } else if (!anyBroken) {
      channel.free();
    }
  }

  private boolean discardMessage() {
    Channel.Envelope envelope = channel.probeAnyMessage();
    if (envelope == null) {
      return false;
    }
    ByteBuffer buffer;
    try {
      buffer = Platform.CURRENT.allocate(Math.max(1, envelope.bytes()));
    } catch (OutOfMemoryError tooLarge) {
      broken = true;
      return false;
    }
    Transfer receive = channel.newTransfer(false);
    receive.start(buffer, envelope.source(), envelope.tag());
    abandoned.add(receive);
    abandoned.release(buffer);
    balance--;
    return true;
  }

  /** Starts a last round, which tells the ranks that close later not to wait for this one. */
  void abandon() {
    if (!hasEnded()) {
      failed = true;
      ByteBuffer lastLocal = allocateCounters().putInt(BROKEN, 1);
      ByteBuffer lastTotal = allocateCounters();
      Session.retain(List.of(lastLocal, lastTotal, channel.startSum(lastLocal, lastTotal)));
    }
  }

  /** Returns whether polling can achieve no more than the release of buffers. */
  boolean hasEnded() {
    return agreed || failed;
  }

  /** Returns whether other ranks may be counting on this one to complete the current round. */
  boolean isCommitted() {
    return !hasEnded() && round != null && local.getInt(ABSENT) == 0;
  }

  /** Returns whether all of {@code rankCount} ranks have agreed to call MPI_Finalize now. */
  boolean isFinalizeAgreed(int rankCount) {
    return agreed && (total.getInt(ABSENT) | total.getInt(CONTINUING)) == 0 && size == rankCount;
  }
}
