package io.commprobe.internal.group;

import io.commprobe.internal.transport.Endpoint;
import java.nio.ByteBuffer;

/** Memory that is updated between repetitions, to leave the caches as the application would. */
final class WorkingSet {
  /** More than one rank's share of any cache, so a larger set would evict nothing more. */
  static final int MAX_BYTES = 256 << 20;

  private static final int CACHE_LINE_BYTES = 64;
  private static final int PAGE_BYTES = 4096;

  private final ByteBuffer memory;

  WorkingSet(Endpoint self, SlotList slots, long bytes) {
    int allocated = self.machine.needsWarmUp() ? (int) Math.min(bytes, MAX_BYTES) : 0;
    memory = allocated == 0 ? ByteBuffer.allocate(0) : slots.acquireSlot().resize(allocated);
  }

  /** Reads and writes every cache line, or during a warm-up only those of the first page. */
  void touch(boolean warmUp) {
    int end = Math.min(memory.limit(), warmUp ? PAGE_BYTES : MAX_BYTES);
    for (int start = 0; start < end; start += PAGE_BYTES) {
      touchRange(start, Math.min(end, start + PAGE_BYTES));
    }
  }

  private void touchRange(int start, int end) {
    for (int index = start; index < end; index += CACHE_LINE_BYTES) {
      memory.put(index, (byte) (memory.get(index) + 1));
    }
  }
}
