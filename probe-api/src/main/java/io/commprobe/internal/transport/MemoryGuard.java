package io.commprobe.internal.transport;

import java.nio.ByteBuffer;
import java.util.function.LongSupplier;

/**
 * Keeps the buffers of all ranks of a host within about half of its available memory, without
 * communicating. Linux grants any allocation and kills a process when the pages are touched, and
 * ranks allocate at the same time, so each rank touches pages in steps and reads what is left.
 */
public final class MemoryGuard {
  /** What buffers must leave to the application. A host's ranks may hold this much unchecked. */
  public static final int RESERVE_BYTES = 32 << 20;

  private static final int PAGE_BYTES = 4096;

  /** Between two readings, all ranks together commit at most the available memory over this. */
  private static final int STEP_DIVISOR = 8;

  private final LongSupplier availableBytes;
  private final int hostRankCount;
  private long highestAvailableBytes;

  /** Takes a reader of the available memory, and the number of ranks on this host. */
  public MemoryGuard(LongSupplier availableBytes, int hostRankCount) {
    this.availableBytes = availableBytes;
    this.hostRankCount = hostRankCount;
  }

  /**
   * Touches the pages of a new buffer, or throws {@link OutOfMemoryError}.
   *
   * @param heldBytes the capacity of this rank's other buffers
   */
  public void commitPages(ByteBuffer buffer, long heldBytes) {
    int bytes = buffer.capacity();
    if ((heldBytes + bytes) * hostRankCount <= RESERVE_BYTES) {
      return;
    }
    for (int offset = 0; offset < bytes; ) {
      long available = availableBytes.getAsLong();
      highestAvailableBytes = Math.max(highestAvailableBytes, available);
      // The ranks hold at most this much if all do the same, and no more than has disappeared.
      long hostBytes =
          Math.min((heldBytes + offset) * hostRankCount, highestAvailableBytes - available);
      if (available - 2L * (bytes - offset) < hostBytes || available < RESERVE_BYTES) {
        throw new OutOfMemoryError(
            "buffers of "
                + (heldBytes + bytes)
                + " B for each of up to "
                + hostRankCount
                + " ranks exceed half of the "
                + (available + hostBytes)
                + " B that the host and the cgroup limits leave available");
      }
      long end = Math.min(bytes, offset + available / STEP_DIVISOR / hostRankCount);
      for (; offset < end; offset += PAGE_BYTES) {
        buffer.put(offset, (byte) 0);
      }
    }
  }
}
