package io.commprobe.internal.pair;

import io.commprobe.Mode;
import io.commprobe.internal.sampling.SamplingLimits;
import java.util.List;

/**
 * What a pair is to measure.
 *
 * @param sizes ascending and distinct
 * @param from the rank that the forward direction starts at
 */
public record PairRequest(
    Goal goal, List<Integer> sizes, Mode mode, int from, int to, SamplingLimits limits) {
  /** What is measured besides one timing for each size. */
  public enum Goal {
    /** Nothing. */
    MEASURE,
    /** Single round trips. */
    LATENCY,
    /** The sizes at which the protocol switches. */
    SWEEP
  }

  int getLeader() {
    return Math.min(from, to);
  }

  boolean involves(int rank) {
    return rank == from || rank == to;
  }

  /** Returns the text that ranks compare to check that they made the same call. */
  String formatDescription() {
    String sizeList =
        sizes.size() <= 4
            ? sizes + " B"
            : sizes.size() + " sizes (digest " + Integer.toHexString(sizes.hashCode()) + ")";
    return goal + " of " + sizeList + " as " + mode + " from rank " + from + " to " + to;
  }
}
