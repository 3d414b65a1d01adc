package io.commprobe.internal.util;

import io.commprobe.ProbeException;
import org.jspecify.annotations.Nullable;

/** Input checks whose messages give the setting, its bound and its value. */
public final class Checks {
  /** The largest message: 1 GiB. */
  public static final int MAX_BYTES = 1 << 30;

  private Checks() {}

  /** Returns the exception for a setting that breaks its bound. */
  public static ProbeException createBadInput(String setting, String bound, Object value) {
    return new ProbeException(
        ProbeException.Kind.BAD_INPUT, setting + " must be " + bound + ", but is " + value);
  }

  /** Returns {@code value} if it is not null. */
  public static <T> T requireNonNull(String setting, @Nullable T value) {
    if (value == null) {
      throw createBadInput(setting, "set", "null");
    }
    return value;
  }

  /** Returns {@code value} if it lies in {@code min..max}. */
  public static long requireBetween(String setting, long min, long max, long value) {
    if (value < min || value > max) {
      throw createBadInput(setting, "between " + min + " and " + max, value);
    }
    return value;
  }

  /** Returns {@code bytes} if it is a valid message size. */
  public static int requireMessageSize(long bytes) {
    if (bytes < 0 || bytes > MAX_BYTES) {
      throw createBadInput("message size", "between 0 and " + MAX_BYTES + " bytes (1 GiB)", bytes);
    }
    return (int) bytes;
  }

  /** Returns {@code bytes} if it is a message size that has a bandwidth. */
  public static int requireBandwidthSize(long bytes) {
    return (int) requireBetween("the message size for bandwidth", 1, MAX_BYTES, bytes);
  }

  /** Returns {@code value} if it is finite and not negative. */
  public static double requireNonNegative(String setting, double value) {
    if (!(value >= 0 && Double.isFinite(value))) {
      throw createBadInput(setting, "finite and at least 0", value);
    }
    return value;
  }

  /** Returns {@code value} if it is finite and above zero. */
  public static double requirePositive(String setting, double value) {
    if (!(value > 0 && Double.isFinite(value))) {
      throw createBadInput(setting, "finite and above 0", value);
    }
    return value;
  }

  /** Returns {@code value} if it lies strictly between 0 and 1. */
  public static double requireFraction(String setting, double value) {
    if (!(value > 0 && value < 1)) {
      throw createBadInput(setting, "above 0 and below 1", value);
    }
    return value;
  }

  /** Checks that two ranks are different members of a job of {@code size} ranks. */
  public static void requirePair(int size, int rankA, int rankB) {
    requireSeveralRanks(size);
    requireBetween("rank", 0, size - 1L, rankA);
    requireBetween("rank", 0, size - 1L, rankB);
    if (rankA == rankB) {
      throw createBadInput("pair", "two different ranks", "rank " + rankA + " with itself");
    }
  }

  /** Checks that a job has a link to measure. */
  public static void requireSeveralRanks(int size) {
    if (size < 2) {
      throw createBadInput("the number of ranks", "at least 2 (launch with mpirun -np 2)", size);
    }
  }
}
