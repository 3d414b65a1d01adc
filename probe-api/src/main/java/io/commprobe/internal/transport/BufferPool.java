package io.commprobe.internal.transport;

import io.commprobe.Communicator;
import io.commprobe.internal.util.AvailableMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The message buffers of one probe: allocated and grown on demand, and released at close. */
public final class BufferPool {
  /** Larger buffers are freed after each call, so that a long run does not keep them. */
  private static final int MAX_RETAINED_BYTES = 16 << 20;

  private static final int PAGE_BYTES = 4096;

  /** Not null: compiled code detects null through SIGSEGV, which is fatal if UCX handles it. */
  private static final ByteBuffer NONE = ByteBuffer.allocate(0);

  private final Communicator comm;
  private final boolean direct;
  private final List<Slot> slots = new ArrayList<>();
  private @Nullable MemoryGuard guard;

  BufferPool(Communicator comm, boolean direct) {
    this.comm = comm;
    this.direct = direct;
  }

  private void commitPages(ByteBuffer buffer) {
    long heldBytes = -buffer.capacity();
    for (Slot slot : slots) {
      heldBytes += slot.buffer.capacity();
    }
    if (guard == null) {
      List<String> hosts = comm.description().hosts();
      int hostRankCount = Collections.frequency(hosts, hosts.get(comm.rank()));
      guard = new MemoryGuard(new AvailableBytes(), hostRankCount);
    }
    guard.commitPages(buffer, heldBytes);
  }

  /** Not a lambda, since linking one would take milliseconds of the first call. */
  private static final class AvailableBytes implements LongSupplier {
    @Override
    public long getAsLong() {
      return new AvailableMemory("").readBytes();
    }
  }

  public Slot newSlot() {
    Slot slot = new Slot();
    slots.add(slot);
    return slot;
  }

  public void trim() {
    for (Slot slot : slots) {
      if (slot.buffer.capacity() > MAX_RETAINED_BYTES) {
        slot.release();
      }
    }
  }

  public void close() {
    for (Slot slot : slots) {
      slot.release();
    }
  }

  /** Holds one buffer. */
  public final class Slot {
    private ByteBuffer buffer = NONE;

    /** Returns the buffer with this limit. Its content is lost if it had to grow. */
    public ByteBuffer resize(int bytes) {
      int capacity = Math.max(bytes, PAGE_BYTES);
      if (buffer.capacity() < capacity) {
        release();
        buffer = allocate(capacity);
        try {
          if (direct && capacity > PAGE_BYTES) {
            commitPages(buffer);
          }
        } catch (OutOfMemoryError exhausted) {
          release();
          throw exhausted;
        }
      }
      return buffer.clear().limit(bytes);
    }

    private ByteBuffer allocate(int bytes) {
      if (comm instanceof NativeCommunicator library) {
        return library.allocate(bytes);
      }
      return direct ? ByteBuffer.allocateDirect(bytes) : ByteBuffer.allocate(bytes);
    }

    /** Releases the buffer, which is required after any transfer that did not finish. */
    public void release() {
      if (buffer.capacity() > 0 && comm instanceof NativeCommunicator library) {
        library.release(buffer);
      }
      buffer = NONE;
    }
  }
}
