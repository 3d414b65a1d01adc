package io.commprobe.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** A host of 128 ranks, some of which touch the pages of 4 MiB buffers in step with this one. */
class MemoryGuardTest {
  private static final int BUFFER_BYTES = 4 << 20;
  private static final long HOST_BYTES = 8L << 30;

  private final byte[] pages = new byte[BUFFER_BYTES];
  private long heldBytes;

  private long countCommittedBytes() {
    int offset = 0;
    while (offset < BUFFER_BYTES && pages[offset] == 0) {
      offset += 4096;
    }
    return heldBytes + offset;
  }

  private void allocateBuffers(int bufferCount, int activeRankCount) {
    MemoryGuard guard =
        new MemoryGuard(() -> HOST_BYTES - activeRankCount * countCommittedBytes(), 128);
    for (int i = 0; i < bufferCount; i++, heldBytes += BUFFER_BYTES) {
      Arrays.fill(pages, (byte) 1);
      guard.commitPages(ByteBuffer.wrap(pages), heldBytes);
    }
  }

  @Test
  void stopsManySmallBuffersOfAllRanksAtHalfOfTheMemory() {
    assertThatThrownBy(() -> allocateBuffers(52, 128))
        .isInstanceOf(OutOfMemoryError.class)
        .hasMessageContainingAll("128 ranks", "half of the " + HOST_BYTES + " B");
    assertThat(128.0 * countCommittedBytes() / HOST_BYTES).isBetween(0.45, 0.6);
  }

  @Test
  void letsOnePairUseWhatTheOtherRanksLeave() {
    allocateBuffers(52, 2);
    assertThat(heldBytes).isEqualTo(52L * BUFFER_BYTES);
  }

  @Test
  void refusesOneBufferOfOverHalfOfTheMemoryAtOnce() {
    assertThatThrownBy(
            () -> new MemoryGuard(() -> 70 << 20, 1).commitPages(ByteBuffer.allocate(36 << 20), 0))
        .isInstanceOf(OutOfMemoryError.class);
  }
}
