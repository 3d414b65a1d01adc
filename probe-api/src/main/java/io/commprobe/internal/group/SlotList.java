package io.commprobe.internal.group;

import io.commprobe.internal.transport.BufferPool;
import java.util.ArrayList;
import java.util.List;

/** The buffer slots of one probe's group measurements. Every call reuses the same slots. */
final class SlotList {
  private final BufferPool pool;
  private final List<BufferPool.Slot> slots = new ArrayList<>();
  private int usedCount;

  SlotList(BufferPool pool) {
    this.pool = pool;
  }

  BufferPool.Slot acquireSlot() {
    if (usedCount == slots.size()) {
      slots.add(pool.newSlot());
    }
    return slots.get(usedCount++);
  }

  /** Frees all buffers, whose total can be far above what a probe should keep between calls. */
  void releaseAll() {
    for (BufferPool.Slot slot : slots) {
      slot.release();
    }
    usedCount = 0;
  }
}
