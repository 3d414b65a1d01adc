package io.commprobe.internal.monitor;

import io.commprobe.internal.util.Longs;
import io.commprobe.internal.util.Reducer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Gives all ranks the most important rows of any of them, in a message of bounded size. A row has
 * an ID and a priority, followed by values. Of the rows with one ID, the highest priority remains.
 */
final class RankedRows {
  private static final Comparator<long[]> ORDER =
      Comparator.comparingDouble((long[] row) -> -Longs.getLowFloat(row[0]))
          .thenComparing(Arrays::compare);

  private final List<long[]> rows = new ArrayList<>();

  /** Adds a row of this rank. */
  void add(int id, double priority, long... values) {
    long header = Longs.pack(id, Float.floatToIntBits((float) priority));
    rows.add(Longs.concat(new long[] {header}, values));
  }

  /** Returns the values of at most {@code limit} rows, the highest priority first. */
  List<long[]> reduce(Reducer reducer, int valueCount, int limit) {
    long[] all =
        reducer.reduce(
            joinFirst(rows, limit),
            (first, second) -> joinFirst(split(Longs.concat(first, second), valueCount), limit));
    return split(all, valueCount).stream()
        .map(row -> Arrays.copyOfRange(row, 1, row.length))
        .toList();
  }

  private static long[] joinFirst(List<long[]> rows, int limit) {
    rows.sort(ORDER);
    Set<Integer> ids = new HashSet<>();
    return rows.stream()
        .filter(row -> ids.add(Longs.getHigh(row[0])))
        .limit(limit)
        .flatMapToLong(Arrays::stream)
        .toArray();
  }

  private static List<long[]> split(long[] joined, int valueCount) {
    List<long[]> rows = new ArrayList<>();
    for (int start = 0; start < joined.length; start += valueCount + 1) {
      rows.add(Arrays.copyOfRange(joined, start, start + valueCount + 1));
    }
    return rows;
  }
}
