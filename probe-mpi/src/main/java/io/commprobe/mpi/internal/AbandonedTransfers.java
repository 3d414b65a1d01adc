package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Transfers that nobody waits for and MPI cannot cancel, and the buffers that they use. */
final class AbandonedTransfers {
  private static final int MAX_TRANSFERS = 4096;

  private final List<Transfer> transfers = new ArrayList<>();
  private final List<ByteBuffer> released = new ArrayList<>();

  void add(Transfer transfer) {
    reap();
    transfers.add(transfer);
    if (transfers.size() > MAX_TRANSFERS) {
      throw new ProbeException(
          ProbeException.Kind.BROKEN,
          "more than " + MAX_TRANSFERS + " messages are pending in MPI, which cannot cancel them");
    }
  }

  /** Frees a buffer now, or when the last transfer that uses it has ended. Calls no MPI. */
  void release(ByteBuffer buffer) {
    if (isInUse(buffer)) {
      released.add(buffer);
    } else {
      Platform.CURRENT.free(buffer);
    }
  }

  /** Frees the transfers that have completed, and returns whether that was all of them. */
  boolean reap() {
    for (Iterator<Transfer> iterator = transfers.iterator(); iterator.hasNext(); ) {
      Transfer transfer = iterator.next();
      if (transfer.test()) {
        iterator.remove();
        transfer.free();
      }
    }
    for (Iterator<ByteBuffer> iterator = released.iterator(); iterator.hasNext(); ) {
      ByteBuffer buffer = iterator.next();
      if (!isInUse(buffer)) {
        iterator.remove();
        Platform.CURRENT.free(buffer);
      }
    }
    return transfers.isEmpty();
  }

  @SuppressWarnings("ReferenceEquality") // equals compares content
  private boolean isInUse(ByteBuffer buffer) {
    for (Transfer transfer : transfers) {
      if (transfer.buffer == buffer) {
        return true;
      }
    }
    return false;
  }
}
