package io.commprobe.internal.pair;

import io.commprobe.internal.sampling.Sampler;
import java.util.List;

/**
 * Selects the sizes whose first samples share one pass. The control messages of a pass take longer
 * than those samples of a small size, and large sizes fill the caches for each other.
 */
final class SizeGroups {
  private static final int MAX_SIZES = 8;

  /** The largest size of a group is at most this multiple of the last measured one. */
  private static final int MAX_SIZE_RATIO = 16;

  // Its repetition is at most this long, even if time grows in proportion to size.
  private static final double MAX_SMALL_NANOS = 200_000;
  private static final double MAX_LARGE_NANOS = 3_000_000;

  private SizeGroups() {}

  /**
   * Returns how many of the first {@code sizes}, which ascend, form the next group: at least 1.
   *
   * @param knownNanos the duration of a repetition of {@code knownBytes}
   * @param remainingNanos the limit on the total duration of one repetition of each size
   */
  static int countSizes(
      List<Integer> sizes, int knownBytes, double knownNanos, double remainingNanos) {
    boolean large = Sampler.isLarge(sizes.get(0));
    double maxNanos = large ? MAX_LARGE_NANOS : MAX_SMALL_NANOS;
    double maxBytes = knownBytes * Math.min(MAX_SIZE_RATIO, maxNanos / knownNanos);
    int maxCount = (int) Math.min(Math.min(sizes.size(), MAX_SIZES), remainingNanos / maxNanos);
    int count = 1;
    while (count < maxCount
        && sizes.get(count) <= maxBytes
        && Sampler.isLarge(sizes.get(count)) == large) {
      count++;
    }
    return count;
  }
}
