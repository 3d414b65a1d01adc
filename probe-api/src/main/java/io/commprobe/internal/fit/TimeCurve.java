package io.commprobe.internal.fit;

import io.commprobe.Measurement;
import io.commprobe.SweepResult;
import io.commprobe.internal.stats.QuickSelect;
import io.commprobe.internal.util.Checks;
import java.util.Arrays;
import java.util.List;

/** One time and its interval for each measured size, in ascending order of size. Immutable. */
public final class TimeCurve {
  private static final int MAX_POINT_COUNT = 100_000;

  // Within these bounds no weighted sum overflows.
  private static final double MIN_MICROS = 1e-12;
  private static final double MAX_MICROS = 1e18;

  /** The median of three slopes is unaffected by one spike or one jump. */
  private static final int SLOPE_COUNT = 3;

  /** Between sizes closer than this ratio, noise dominates the slope. */
  private static final double MIN_SLOPE_SIZE_RATIO = 1.5;

  final int[] bytes;
  final double[] micros;
  final double[] lowMicros;
  final double[] highMicros;

  // For each point, the nearest point above and the nearest below that give a slope.
  private final int[] distantAbove;
  private final int[] distantBelow;

  TimeCurve(int[] bytes, double[] micros, double[] lowMicros, double[] highMicros) {
    this.bytes = bytes;
    this.micros = micros;
    this.lowMicros = lowMicros;
    this.highMicros = highMicros;
    distantAbove = new int[bytes.length];
    distantBelow = new int[bytes.length];
    Arrays.fill(distantAbove, bytes.length);
    int below = -1;
    for (int i = 0; i < bytes.length; i++) {
      while (bytes[below + 1] * MIN_SLOPE_SIZE_RATIO < bytes[i]) {
        distantAbove[++below] = i;
      }
      distantBelow[i] = below;
    }
  }

  /** Takes measurements in any order. A repeated size gets the median of its times. */
  public static TimeCurve of(List<Measurement> measurements) {
    Measurement[] sorted = sortAndValidate(measurements);
    int[] bytes = new int[sorted.length];
    double[][] columns = new double[3][sorted.length];
    for (int i = 0; i < sorted.length; i++) {
      columns[0][i] = sorted[i].timing().medianMicros();
      columns[1][i] = sorted[i].timing().lowMicros();
      columns[2][i] = sorted[i].timing().highMicros();
    }
    int count = 0;
    int from = 0;
    for (int to = 1; to <= sorted.length; to++) {
      if (to == sorted.length || sorted[to].bytes() != sorted[from].bytes()) {
        for (double[] column : columns) {
          column[count] = QuickSelect.computeMedian(column, from, to);
        }
        bytes[count++] = sorted[from].bytes();
        from = to;
      }
    }
    return new TimeCurve(
        Arrays.copyOf(bytes, count),
        Arrays.copyOf(columns[0], count),
        Arrays.copyOf(columns[1], count),
        Arrays.copyOf(columns[2], count));
  }

  /** Returns the measurements sorted by size, if they are valid input to a fit. */
  static Measurement[] sortAndValidate(List<Measurement> measurements) {
    Checks.requireBetween("the number of points in a fit", 0, MAX_POINT_COUNT, measurements.size());
    Measurement[] sorted =
        measurements.isEmpty()
            ? new Measurement[0]
            : SweepResult.of(measurements).measurements().toArray(new Measurement[0]);
    for (Measurement point : sorted) {
      if (point.oneWayMicros() < MIN_MICROS || point.oneWayMicros() > MAX_MICROS) {
        throw Checks.createBadInput(
            "the time of " + point.bytes() + " bytes",
            "between " + MIN_MICROS + " and " + MAX_MICROS + " microseconds",
            point.oneWayMicros());
      }
    }
    if (sorted.length == 0 || sorted[0].bytes() == sorted[sorted.length - 1].bytes()) {
      throw Checks.createBadInput(
          "the number of different sizes in a fit", "at least 2", Math.min(1, sorted.length));
    }
    return sorted;
  }

  /** Returns the number of different sizes. */
  public int getSizeCount() {
    return bytes.length;
  }

  /** Returns the size at {@code index}. */
  public int getBytes(int index) {
    return bytes[index];
  }

  /** Returns the time at {@code index}. */
  public double getMicros(int index) {
    return micros[index];
  }

  /** Returns the index of the smallest size of at least {@code size}, or the size count. */
  public int findCeilingIndex(long size) {
    int index = Arrays.binarySearch(bytes, (int) Math.min(size, Integer.MAX_VALUE));
    return index >= 0 ? index : -index - 1;
  }

  /** Returns the time at {@code size} on the line through the points at two indices. */
  public double interpolateMicros(int from, int to, long size) {
    double fraction = (double) (size - bytes[from]) / (bytes[to] - bytes[from]);
    return (1 - fraction) * micros[from] + fraction * micros[to];
  }

  /** Returns the microseconds per byte between the points at two indices. */
  double computeSlope(int from, int to) {
    return (micros[to] - micros[from]) / (bytes[to] - bytes[from]);
  }

  /**
   * Returns the microseconds per byte near index {@code anchor}, from the points between it and
   * another index {@code limit} on either side. It is the median of up to three successive slopes,
   * bounded so that the line through the anchor has no negative slope or latency.
   */
  public double estimateSlope(int anchor, int limit) {
    double[] slopes = new double[SLOPE_COUNT];
    int count = 0;
    int from = anchor;
    int distant = findDistantIndex(anchor, limit);
    int to = distant >= 0 ? distant : limit;
    while (to >= 0 && count < SLOPE_COUNT) {
      slopes[count++] = computeSlope(from, to);
      from = to;
      to = findDistantIndex(from, limit);
    }
    return boundSlope(anchor, QuickSelect.computeMedian(slopes, 0, count));
  }

  /** Returns the nearest slope whose line through a point has no negative slope or latency. */
  double boundSlope(int anchor, double slope) {
    return Math.max(0, Math.min(slope, micros[anchor] / bytes[anchor]));
  }

  /** Returns the first index from {@code index} to {@code limit} that gives a slope, or -1. */
  int findDistantIndex(int index, int limit) {
    if (limit > index) {
      return distantAbove[index] <= limit ? distantAbove[index] : -1;
    }
    return distantBelow[index] >= limit ? distantBelow[index] : -1;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof TimeCurve that
        && Arrays.equals(bytes, that.bytes)
        && Arrays.equals(micros, that.micros);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(bytes) + Arrays.hashCode(micros);
  }
}
