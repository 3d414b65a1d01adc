package io.commprobe.internal.fit;

import java.util.Arrays;

/**
 * Selects the extra measurements of a live sweep. Each method takes the distinct sizes measured so
 * far, in ascending order, and their one-way times, and returns sizes in ascending order.
 */
public final class RefinementPlanner {
  /** This many calls of {@link #selectNextSizes} locate a jump between two powers of two. */
  public static final int MAX_ROUNDS = 7;

  private static final int MAX_SIZES_PER_ROUND = 8;

  /** Larger sizes take too long to measure. */
  private static final int MAX_BYTES = 1 << 20;

  /** A jump is located when its gap is at most 1/32 of the size. */
  private static final int RESOLUTION_DIVISOR = 32;

  /** A time or a trend that is off by this ratio justifies another measurement. */
  private static final double OUTLIER_RATIO = 1.25;

  private static final double FIRST_OUTLIER_RATIO = 1.2;

  private RefinementPlanner() {}

  /** Returns the measured sizes that are much slower than the trends on both sides. */
  public static int[] findSpikeCandidates(int[] bytes, double[] micros) {
    TimeCurve curve = new TimeCurve(bytes, micros, micros, micros);
    int[] sizes = new int[bytes.length];
    int count = 0;
    int last = bytes.length - 1;
    for (int i = 0; i <= last && last >= 2; i++) {
      // Where one side has too few points for a trend, the line between the neighbors replaces it.
      double chord = i == 0 || i == last ? 0 : curve.interpolateMicros(i - 1, i + 1, bytes[i]);
      double left = i < 2 ? chord : Trend.createLeft(curve, i - 1).predictLimitMicros(bytes[i]);
      double right =
          i > last - 2 ? chord : Trend.createRight(curve, i + 1).predictLimitMicros(bytes[i]);
      if (micros[i] > OUTLIER_RATIO * Math.max(left, right)) {
        sizes[count++] = bytes[i];
      }
    }
    return Arrays.copyOf(sizes, count);
  }

  /** Returns new sizes inside the gaps that may contain a jump, or none if all are located. */
  public static int[] selectNextSizes(int[] bytes, double[] micros) {
    TimeCurve curve = new TimeCurve(bytes, micros, micros, micros);
    int[] sizes = new int[MAX_SIZES_PER_ROUND];
    int count = 0;
    for (int i = 1; i < bytes.length && count + 2 <= sizes.length; i++) {
      int from = bytes[i - 1];
      int to = bytes[i];
      int resolution = Math.max(1, to / RESOLUTION_DIVISOR);
      int middle = Math.max(from + 1, (int) Math.sqrt((double) from * to));
      boolean betweenPowers = to == 2 * from && Integer.bitCount(from) == 1 && from > 2;
      if (to - from <= resolution
          || middle > MAX_BYTES
          || !mayContainJump(curve, i, betweenPowers)) {
        continue;
      }
      if (betweenPowers) {
        // Most protocol limits are within the size of a header of a power of two.
        sizes[count++] = from + Math.max(1, from / RESOLUTION_DIVISOR);
        sizes[count++] = to - resolution;
      } else {
        sizes[count++] = middle;
      }
    }
    return Arrays.copyOf(sizes, count);
  }

  /**
   * Returns a new size on each side of every located jump that is large enough for a switch, but
   * that the next sizes are too far away to confirm.
   */
  public static int[] selectConfirmingSizes(int[] bytes, double[] micros) {
    TimeCurve curve = new TimeCurve(bytes, micros, micros, micros);
    int[] sizes = new int[MAX_SIZES_PER_ROUND];
    int count = 0;
    for (int i = 2; i < bytes.length - 1 && count < sizes.length; i++) {
      int gap = bytes[i] - bytes[i - 1];
      if (gap <= bytes[i] / RESOLUTION_DIVISOR
          && bytes[i] <= MAX_BYTES
          && gap < Math.min(bytes[i - 1] - bytes[i - 2], bytes[i + 1] - bytes[i])
          && micros[i] > SwitchDetector.computeMinRatio(micros[i - 1]) * micros[i - 1]
          && !SwitchDetector.isSwitch(curve, i)) {
        sizes[count++] = bytes[i - 1] - gap;
        sizes[count++] = bytes[i] + gap;
      }
    }
    return Arrays.copyOf(sizes, count);
  }

  private static boolean mayContainJump(TimeCurve curve, int index, boolean betweenPowers) {
    int from = curve.bytes[index - 1];
    int to = curve.bytes[index];
    Trend left = Trend.createLeft(curve, index - 1);
    Trend right = Trend.createRight(curve, index);
    // An undivided gap hides much of a jump, so a smaller ratio justifies its first two sizes.
    if (betweenPowers && right.nearestExceeds(left, FIRST_OUTLIER_RATIO, to)) {
      return true;
    }
    // The left trend overshoots wherever bandwidth rises, so that alone suggests no drop.
    return right.exceeds(left, OUTLIER_RATIO, from)
        || right.exceeds(left, OUTLIER_RATIO, to)
        || left.exceeds(right, OUTLIER_RATIO, from);
  }
}
