package io.commprobe.group;

import io.commprobe.Caveat;
import io.commprobe.Timing;
import io.commprobe.internal.util.Checks;
import java.util.Set;

/**
 * Statistics of one group operation. Each repetition counts as the slowest rank's time.
 *
 * @param timing the median over repetitions and its interval
 * @param p99Micros the 99th percentile; below 100 repetitions, the slowest one
 * @param slowestRank the rank that was the slowest in the most repetitions
 * @param caveats the reasons to trust this less
 */
public record GroupTiming(Timing timing, double p99Micros, int slowestRank, Set<Caveat> caveats) {
  private static final int MIN_P99_SAMPLES = 100;

  /** Checks the values and copies the caveats. */
  public GroupTiming {
    Checks.requireNonNull("timing", timing);
    Checks.requirePositive("p99Micros", p99Micros);
    Checks.requireBetween("slowestRank", 0, Integer.MAX_VALUE, slowestRank);
    caveats = Set.copyOf(caveats);
  }

  /** Returns the statistics of one repetition in which rank 0 was the slowest, as a stub. */
  public static GroupTiming of(double micros) {
    return new GroupTiming(Timing.of(micros), micros, 0, Set.of());
  }

  /** Returns whether there are enough repetitions for a 99th percentile, which reports require. */
  public boolean hasP99() {
    return timing.samples() >= MIN_P99_SAMPLES;
  }

  /** Returns the median over repetitions. */
  public double medianMicros() {
    return timing.medianMicros();
  }
}
