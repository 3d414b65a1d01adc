package io.commprobe.internal.stats;

import java.util.Arrays;

/**
 * The median of {@link OrderStatistics} in linear expected time. It serves millions of values, and
 * a sweep's many small medians, where the JDK's sort would cost milliseconds to link and compile.
 */
public final class QuickSelect {
  private QuickSelect() {}

  /** Returns the median of the values from index {@code from} to before {@code to}. */
  public static double computeMedian(double[] values, int from, int to) {
    if (to - from > 3) {
      return selectMedian(Arrays.copyOfRange(values, from, to), to - from);
    }
    // Most calls end here, which keeps the JIT from optimizing the general case during a sweep.
    double first = values[from];
    double last = values[to - 1];
    return to - from < 3
        ? (first + last) / 2
        : Math.max(Math.min(first, last), Math.min(Math.max(first, last), values[from + 1]));
  }

  /** Returns the median of the first {@code count} values, which it reorders. None may be NaN. */
  public static double selectMedian(double[] values, int count) {
    int middle = count / 2;
    moveToSortedPosition(values, count, middle);
    if (count % 2 == 1) {
      return values[middle];
    }
    double lowerMiddle = values[0];
    for (int i = 1; i < middle; i++) {
      lowerMiddle = Math.max(lowerMiddle, values[i]);
    }
    return (lowerMiddle + values[middle]) / 2;
  }

  /**
   * Partitions the first {@code count} values so that none before {@code index} is larger than the
   * one there, and none after it smaller.
   */
  public static void moveToSortedPosition(double[] values, int count, int index) {
    int low = 0;
    int high = count - 1;
    while (low < high) {
      double pivot = values[index];
      int left = low;
      int right = high;
      while (left <= right) {
        while (values[left] < pivot) {
          left++;
        }
        while (values[right] > pivot) {
          right--;
        }
        if (left <= right) {
          double swapped = values[left];
          values[left++] = values[right];
          values[right--] = swapped;
        }
      }
      low = right < index ? left : low;
      high = index < left ? right : high;
    }
  }
}
