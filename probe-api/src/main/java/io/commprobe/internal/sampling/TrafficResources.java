package io.commprobe.internal.sampling;

import io.commprobe.ProbeException;
import io.commprobe.internal.transport.BufferPool;
import java.util.BitSet;

/** The buffers, tags and payload seeds of this rank's timed traffic, over all calls. */
public final class TrafficResources {
  /** Lower tags carry control messages. */
  private static final int FIRST_TAG = 8;

  /** Tags from here on belong to group measurements. */
  private static final int END_TAG = 28_672;

  final BufferPool.Slot out;
  final BufferPool.Slot in;

  /** For acknowledgements and markers. */
  final BufferPool.Slot shortOut;

  final BufferPool.Slot shortIn;
  private final BitSet retiredTags = new BitSet();
  private int tag = FIRST_TAG;
  private long seed;

  public TrafficResources(BufferPool buffers) {
    out = buffers.newSlot();
    in = buffers.newSlot();
    shortOut = buffers.newSlot();
    shortIn = buffers.newSlot();
  }

  long newSeed() {
    return ++seed;
  }

  /** Returns a tag that no late message can carry. */
  public int newTag() {
    tag = retiredTags.nextClearBit(tag + 1);
    if (tag >= END_TAG) {
      tag = retiredTags.nextClearBit(FIRST_TAG);
    }
    if (tag >= END_TAG) {
      throw new ProbeException(
          ProbeException.Kind.BROKEN, "every message tag was used by a transfer that failed");
    }
    return tag;
  }

  public void retireTag(int failedTag) {
    retiredTags.set(failedTag);
  }

  /** Leaves the buffers to the transport, which may still be using them. */
  public void abandonBuffers() {
    out.release();
    in.release();
    shortOut.release();
    shortIn.release();
  }
}
