package io.commprobe.internal.util;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.SortedMap;
import java.util.TreeMap;

/** Sparse rows of counters that merge column by column, locally and over all ranks. */
public final class KeyedTable {
  /** How a column merges. */
  public enum Merge {
    SUM,
    MIN,
    MAX
  }

  private final Merge[] columns;
  private final SortedMap<Long, long[]> rows = new TreeMap<>();

  /** Creates an empty table. */
  public KeyedTable(Merge... columns) {
    this.columns = columns.clone();
  }

  /** Merges one value for each column into a key's row. The table keeps the array. */
  public void add(long key, long... values) {
    long[] row = rows.putIfAbsent(key, values);
    if (row != null) {
      mergeRow(row, 0, values, 0);
    }
  }

  /** Returns the rows of all ranks' tables, merged, in ascending order of their keys. */
  public SortedMap<Long, long[]> reduce(Reducer reducer) {
    int width = columns.length + 1;
    LongBuffer local = LongBuffer.allocate(width * rows.size());
    rows.forEach((key, row) -> local.put(key).put(row));
    long[] all = reducer.reduce(local.array(), this::mergeSorted);
    SortedMap<Long, long[]> merged = new TreeMap<>();
    for (int offset = 0; offset < all.length; offset += width) {
      merged.put(all[offset], Arrays.copyOfRange(all, offset + 1, offset + width));
    }
    return merged;
  }

  private long[] mergeSorted(long[] first, long[] second) {
    int width = columns.length + 1;
    long[] merged = new long[first.length + second.length];
    int length = 0;
    for (int i = 0, j = 0; i < first.length || j < second.length; length += width) {
      boolean fromFirst = j == second.length || (i < first.length && first[i] <= second[j]);
      System.arraycopy(fromFirst ? first : second, fromFirst ? i : j, merged, length, width);
      if (j < second.length && second[j] == merged[length]) {
        if (fromFirst) {
          mergeRow(merged, length + 1, second, j + 1);
        }
        j += width;
      }
      i += fromFirst ? width : 0;
    }
    return Arrays.copyOf(merged, length);
  }

  private void mergeRow(long[] target, int targetOffset, long[] source, int sourceOffset) {
    for (int i = 0; i < columns.length; i++) {
      long previous = target[targetOffset + i];
      long value = source[sourceOffset + i];
      target[targetOffset + i] =
          switch (columns[i]) {
            case SUM -> previous + value;
            case MIN -> Math.min(previous, value);
            case MAX -> Math.max(previous, value);
          };
    }
  }
}
