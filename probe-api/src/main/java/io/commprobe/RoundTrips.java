package io.commprobe;

import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Checks;
import java.util.Arrays;

/** Round trips that were timed one by one, in the order they ran. Each includes one clock read. */
public final class RoundTrips {
  private static final RoundTrips NONE = new RoundTrips(new long[0], new long[0]);

  private final long[] startNanos;
  private final long[] endNanos;

  private RoundTrips(long[] startNanos, long[] endNanos) {
    this.startNanos = startNanos;
    this.endNanos = endNanos;
  }

  /** Returns no round trips. */
  public static RoundTrips none() {
    return NONE;
  }

  /** Returns round trips with these starts and ends, counted from the start of the first. */
  public static RoundTrips of(long[] startNanos, long[] endNanos) {
    if (endNanos.length != startNanos.length) {
      throw Checks.createBadInput(
          "the number of ends", startNanos.length + ", one a start", endNanos.length);
    }
    for (int i = 0; i < startNanos.length; i++) {
      Checks.requireBetween("startNanos", 0, Long.MAX_VALUE, startNanos[i]);
      Checks.requireBetween("endNanos", startNanos[i], Long.MAX_VALUE, endNanos[i]);
    }
    return new RoundTrips(startNanos.clone(), endNanos.clone());
  }

  /** Returns the number of round trips. */
  public int count() {
    return startNanos.length;
  }

  /** Returns when a round trip started. */
  public long startNanos(int index) {
    return startNanos[index];
  }

  /** Returns when a round trip ended. */
  public long endNanos(int index) {
    return endNanos[index];
  }

  /** Returns how long a round trip took, there and back. */
  public double micros(int index) {
    return (endNanos[index] - startNanos[index]) / 1e3;
  }

  /** Returns the average round trip. */
  public double meanMicros() {
    return Arrays.stream(computeDurations()).sum() / count();
  }

  /** Returns the round-trip time that {@code percent} of the round trips did not exceed. */
  public double percentileMicros(double percent) {
    if (!(percent >= 0 && percent <= 100)) {
      throw Checks.createBadInput("percent", "between 0 and 100", percent);
    }
    return OrderStatistics.computePercentile(computeDurations(), percent / 100);
  }

  private double[] computeDurations() {
    if (count() == 0) {
      throw Checks.createBadInput("the number of single round trips", "at least 1", 0);
    }
    double[] micros = new double[count()];
    Arrays.setAll(micros, this::micros);
    return micros;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RoundTrips that
        && Arrays.equals(startNanos, that.startNanos)
        && Arrays.equals(endNanos, that.endNanos);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(startNanos) + Arrays.hashCode(endNanos);
  }

  @Override
  public String toString() {
    return count() + " round trips";
  }
}
