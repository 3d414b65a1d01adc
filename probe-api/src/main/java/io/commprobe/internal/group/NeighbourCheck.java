package io.commprobe.internal.group;

import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.Longs;
import io.commprobe.internal.util.Reducer;
import java.util.Arrays;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * Checks that each rank lists every other as often as that rank lists it. Pairs that agree are
 * dropped on the way up the control tree, so no rank holds the whole graph.
 */
final class NeighbourCheck {
  private static final int MAX_PAIRS_NAMED = 4;

  private NeighbourCheck() {}

  /** Throws {@code MISMATCH} on every rank if any two lists disagree. */
  static void requireSymmetric(Reducer reducer, int rank, int[] neighbours) {
    // An entry is a pair of ranks, lower one first, and how often each lists the other.
    long[] entries = new long[2 * neighbours.length];
    for (int i = 0; i < neighbours.length; i++) {
      int other = neighbours[i];
      entries[2 * i] = Longs.pack(Math.min(rank, other), Math.max(rank, other));
      entries[2 * i + 1] = Longs.pack(rank <= other ? 1 : 0, rank >= other ? 1 : 0);
    }
    long[] unmatched =
        reducer.reduce(mergeEntries(entries, new long[0]), NeighbourCheck::mergeEntries);
    if (unmatched.length == 0) {
      return;
    }
    StringJoiner pairs = new StringJoiner("; ", "the neighbour lists do not match: ", "");
    for (int i = 0; i < Math.min(unmatched.length, 2 * MAX_PAIRS_NAMED); i += 2) {
      int lower = Longs.getHigh(unmatched[i]);
      int upper = Longs.getLow(unmatched[i]);
      pairs.add(
          describeListing(lower, upper, Longs.getHigh(unmatched[i + 1]))
              + ", but "
              + describeListing(upper, lower, Longs.getLow(unmatched[i + 1])));
    }
    if (unmatched.length > 2 * MAX_PAIRS_NAMED) {
      pairs.add("and " + Formats.formatCount(unmatched.length / 2 - MAX_PAIRS_NAMED, "more pair"));
    }
    throw new ProbeException(Kind.MISMATCH, pairs.toString());
  }

  private static String describeListing(int rank, int other, int count) {
    return count == 0
        ? "rank " + rank + " does not list rank " + other
        : "rank " + rank + " lists rank " + other + " " + Formats.formatCount(count, "time");
  }

  private static long[] mergeEntries(long[] first, long[] second) {
    long[] entries = Longs.concat(first, second);
    Map<Long, Long> counts = new TreeMap<>();
    for (int i = 0; i < entries.length; i += 2) {
      counts.put(entries[i], counts.getOrDefault(entries[i], 0L) + entries[i + 1]);
    }
    int length = 0;
    for (Map.Entry<Long, Long> pair : counts.entrySet()) {
      if (Longs.getHigh(pair.getValue()) != Longs.getLow(pair.getValue())) {
        entries[length++] = pair.getKey();
        entries[length++] = pair.getValue();
      }
    }
    return Arrays.copyOf(entries, length);
  }
}
