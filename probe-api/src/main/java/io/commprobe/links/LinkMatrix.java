package io.commprobe.links;

import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.EnumMasks;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Every tested link of a job, in primitive arrays: 24 bytes a link. Pairs that were not tested take
 * no memory.
 */
public final class LinkMatrix {
  /** The most ranks that a matrix can hold. */
  public static final int MAX_RANKS = 1 << 22;

  /** The most links that a matrix can hold, in 3 GiB. All pairs of 16,384 ranks fit. */
  public static final int MAX_LINKS = 1 << 27;

  // An entry is a key (higher rank, flags, verdict) and the bits of five floats.
  private static final int ENTRY_LENGTH = 6;
  private static final int RANK_SHIFT = 10;
  private static final int FLAGS_SHIFT = 3;
  private static final Verdict[] VERDICTS = Verdict.values();

  // Row a holds the links from rank a to higher ranks, in ascending order.
  private final int[][] rows;

  private LinkMatrix(int[][] rows) {
    this.rows = rows;
  }

  /** Returns a builder for a job of this many ranks. */
  public static Builder builder(int ranks) {
    return new Builder((int) Checks.requireBetween("ranks in a matrix", 2, MAX_RANKS, ranks));
  }

  /** Returns the number of ranks. */
  public int ranks() {
    return rows.length;
  }

  /** Returns the number of tested links. */
  public long countLinks() {
    return Arrays.stream(rows).mapToLong(row -> row.length / ENTRY_LENGTH).sum();
  }

  /** Returns the link between two ranks, given in either order, if it was tested. */
  public Optional<Link> link(int rankA, int rankB) {
    Checks.requirePair(ranks(), rankA, rankB);
    int lower = Math.min(rankA, rankB);
    int offset = findOffset(rows[lower], rows[lower].length, Math.max(rankA, rankB));
    return offset < 0 ? Optional.empty() : Optional.of(readLink(lower, offset));
  }

  /** Returns the tested links between {@code rank} and higher ranks, in ascending order. */
  public List<Link> listLinksToHigherRanks(int rank) {
    Checks.requireBetween("rank", 0, ranks() - 1L, rank);
    return IntStream.range(0, rows[rank].length / ENTRY_LENGTH)
        .mapToObj(index -> readLink(rank, index * ENTRY_LENGTH))
        .toList();
  }

  /** Visits every tested link, ordered by lower rank and then by higher rank. */
  public void forEach(Consumer<Link> action) {
    for (int rank = 0; rank < ranks(); rank++) {
      for (int offset = 0; offset < rows[rank].length; offset += ENTRY_LENGTH) {
        action.accept(readLink(rank, offset));
      }
    }
  }

  /** Returns the offset of a rank's entry, or the complement of the offset to insert it at. */
  private static int findOffset(int[] row, int length, int higherRank) {
    int count = length / ENTRY_LENGTH;
    if (count == 0 || higherRank > row[length - ENTRY_LENGTH] >>> RANK_SHIFT) {
      return ~length;
    }
    // Ranks are distinct, so their distance from both ends bounds the index: exactly, without gaps.
    int low = Math.max(0, count - 1 - ((row[length - ENTRY_LENGTH] >>> RANK_SHIFT) - higherRank));
    int high = Math.min(count, higherRank - (row[0] >>> RANK_SHIFT));
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (row[middle * ENTRY_LENGTH] >>> RANK_SHIFT < higherRank) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    int offset = low * ENTRY_LENGTH;
    return row[offset] >>> RANK_SHIFT == higherRank ? offset : ~offset;
  }

  private Link readLink(int rank, int offset) {
    int[] row = rows[rank];
    int key = row[offset];
    return new Link(
        rank,
        key >>> RANK_SHIFT,
        Float.intBitsToFloat(row[offset + 1]),
        Float.intBitsToFloat(row[offset + 2]),
        Float.intBitsToFloat(row[offset + 3]),
        Float.intBitsToFloat(row[offset + 4]),
        Float.intBitsToFloat(row[offset + 5]),
        VERDICTS[key & ((1 << FLAGS_SHIFT) - 1)],
        FlagSets.get((key & ((1 << RANK_SHIFT) - 1)) >> FLAGS_SHIFT));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof LinkMatrix that && Arrays.deepEquals(rows, that.rows);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(rows);
  }

  @Override
  public String toString() {
    return "LinkMatrix[" + ranks() + " ranks]";
  }

  /** Fills a {@link LinkMatrix}. */
  public static final class Builder {
    private int[][] rows;
    private final int[] lengths;
    private int linkCount;

    private Builder(int ranks) {
      rows = new int[ranks][0];
      lengths = new int[ranks];
    }

    /** Adds a link, replacing any earlier one between the same ranks. */
    @SuppressWarnings("EnumOrdinal") // only ever held in memory
    public Builder add(Link link) {
      Checks.requireBetween("rank", 0, rows.length - 1L, link.rankB());
      int rank = link.rankA();
      int offset = findOffset(rows[rank], lengths[rank], link.rankB());
      if (offset < 0) {
        Checks.requireBetween("links in a matrix", 0, MAX_LINKS, ++linkCount);
        offset = ~offset;
        if (lengths[rank] == rows[rank].length) {
          int fullLength = (rows.length - rank - 1) * ENTRY_LENGTH;
          rows[rank] =
              Arrays.copyOf(rows[rank], Math.min(fullLength, 2 * lengths[rank] + ENTRY_LENGTH));
        }
        System.arraycopy(
            rows[rank], offset, rows[rank], offset + ENTRY_LENGTH, lengths[rank] - offset);
        lengths[rank] += ENTRY_LENGTH;
      }
      int[] row = rows[rank];
      row[offset] =
          link.rankB() << RANK_SHIFT
              | EnumMasks.encode(link.flags()) << FLAGS_SHIFT
              | link.verdict().ordinal();
      row[offset + 1] = Float.floatToIntBits(link.latencyMicros());
      row[offset + 2] = Float.floatToIntBits(link.transferMicros());
      row[offset + 3] = Float.floatToIntBits(link.reverseMicros());
      row[offset + 4] = Float.floatToIntBits(link.latencyError());
      row[offset + 5] = Float.floatToIntBits(link.transferError());
      return this;
    }

    /** Returns the matrix, and leaves this builder empty. */
    public LinkMatrix build() {
      int[][] built = rows;
      Arrays.setAll(
          built,
          rank ->
              built[rank].length == lengths[rank]
                  ? built[rank]
                  : Arrays.copyOf(built[rank], lengths[rank]));
      rows = new int[built.length][0];
      Arrays.fill(lengths, 0);
      linkCount = 0;
      return new LinkMatrix(built);
    }
  }
}
