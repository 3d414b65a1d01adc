package io.commprobe.internal.util;

import java.math.BigDecimal;
import java.nio.ByteBuffer;

/** Converts longs to and from messages, pairs of smaller numbers, and text. */
public final class Longs {
  private Longs() {}

  public static byte[] encode(long... values) {
    ByteBuffer bytes = ByteBuffer.allocate(values.length * Long.BYTES);
    bytes.asLongBuffer().put(values);
    return bytes.array();
  }

  public static long[] decode(byte[] bytes) {
    long[] values = new long[bytes.length / Long.BYTES];
    ByteBuffer.wrap(bytes).asLongBuffer().get(values);
    return values;
  }

  /**
   * Returns a decimal number times {@code factor}.
   *
   * @throws ArithmeticException if the product is not a whole number below 2^63
   */
  public static long parseProduct(String number, long factor) {
    try {
      return Math.multiplyExact(Long.parseLong(number), factor);
    } catch (NumberFormatException notPlainDigits) {
      // Only here, since Java 25 takes 50 ms to initialize BigDecimal.
      return new BigDecimal(number).multiply(BigDecimal.valueOf(factor)).longValueExact();
    }
  }

  public static long[] concat(long[] first, long[] second) {
    long[] both = new long[first.length + second.length];
    System.arraycopy(first, 0, both, 0, first.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }

  public static long pack(int high, int low) {
    return (long) high << 32 | (low & 0xffff_ffffL);
  }

  public static int getHigh(long packed) {
    return (int) (packed >> 32);
  }

  public static int getLow(long packed) {
    return (int) packed;
  }

  public static long packFloats(double high, double low) {
    return pack(Float.floatToIntBits((float) high), Float.floatToIntBits((float) low));
  }

  public static float getHighFloat(long packed) {
    return Float.intBitsToFloat(getHigh(packed));
  }

  public static float getLowFloat(long packed) {
    return Float.intBitsToFloat(getLow(packed));
  }
}
