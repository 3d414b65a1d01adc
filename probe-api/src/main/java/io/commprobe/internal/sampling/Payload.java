package io.commprobe.internal.sampling;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * The test pattern. No byte is 0, so a cleared buffer shows where a message was truncated. Every
 * byte depends on the seed, which shows stale data. The period is a prime, so data that is shifted
 * by pages or fragments does not line up.
 */
public final class Payload {
  static final int PERIOD = 4099;
  private static final byte[] ZEROS = new byte[64 * PERIOD];
  private static final byte[] NOISE = createNoise();

  private Payload() {}

  // Each seed reads the noise from another offset. Neighbouring bytes differ, so that even a
  // message of one byte differs from that of the seed before.
  private static byte[] createNoise() {
    byte[] noise = new byte[ZEROS.length + PERIOD];
    int state = 1;
    int value = 0;
    for (int i = 0; i < PERIOD; i++) {
      state = state * 1_664_525 + 1_013_904_223;
      value = (value + 1 + (state >>> 8) % 254) % 255;
      noise[i] = (byte) (value + 1);
    }
    for (int index = PERIOD; index < noise.length; index += PERIOD) {
      System.arraycopy(noise, 0, noise, index, PERIOD);
    }
    return noise;
  }

  public static void fill(ByteBuffer buffer, long seed) {
    copyChunks(buffer, NOISE, (int) (seed % PERIOD));
  }

  public static void clear(ByteBuffer buffer) {
    copyChunks(buffer, ZEROS, 0);
  }

  private static void copyChunks(ByteBuffer buffer, byte[] source, int offset) {
    for (int start = 0; start < buffer.limit(); start += ZEROS.length) {
      buffer.put(start, source, offset, Math.min(ZEROS.length, buffer.limit() - start));
    }
  }

  /** Returns the index of the first wrong byte, or -1. */
  public static int findMismatch(ByteBuffer buffer, long seed) {
    // Checksums come first: unlike a comparison, they run at full speed in the interpreter.
    CRC32 checksum = new CRC32();
    long expected = 0;
    int offset = (int) (seed % PERIOD);
    for (int start = 0; start < buffer.limit(); start += ZEROS.length) {
      int length = Math.min(ZEROS.length, buffer.limit() - start);
      if (start == 0 || length < ZEROS.length) {
        checksum.reset();
        checksum.update(NOISE, offset, length);
        expected = checksum.getValue();
      }
      checksum.reset();
      checksum.update(buffer.slice(start, length));
      if (checksum.getValue() != expected) {
        return start + buffer.slice(start, length).mismatch(ByteBuffer.wrap(NOISE, offset, length));
      }
    }
    return -1;
  }
}
