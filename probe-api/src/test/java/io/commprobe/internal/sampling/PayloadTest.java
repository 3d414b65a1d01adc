package io.commprobe.internal.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class PayloadTest {
  private static ByteBuffer createFilled(int bytes, long seed) {
    ByteBuffer buffer = ByteBuffer.allocate(bytes);
    Payload.fill(buffer, seed);
    return buffer;
  }

  @Property(seed = "1", tries = 300)
  void catchesStaleAndTruncatedData(
      @ForAll @IntRange(min = 1, max = 700_000) int bytes,
      @ForAll @IntRange(min = 1, max = 20_000) int seed) {
    ByteBuffer buffer = createFilled(bytes, seed);

    assertThat(Payload.findMismatch(buffer, seed)).isEqualTo(-1);
    assertThat(Payload.findMismatch(buffer, seed + 1)).isZero();
    assertThat(Payload.findMismatch(buffer.put(bytes - 1, (byte) 0), seed)).isEqualTo(bytes - 1);
  }

  @Property(seed = "2", tries = 50)
  void catchesShiftedData(@ForAll @IntRange(min = 0, max = 20) int power) {
    ByteBuffer shifted = createFilled((1 << power) + 16, 5).slice(1 << power, 16);

    assertThat(Payload.findMismatch(shifted, 5)).isNotNegative();
  }
}
