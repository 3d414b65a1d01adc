package io.commprobe.cli.input;

import io.commprobe.internal.util.EnumMasks;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.Verdict;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Combines the values of a pair table into links. Repeated values give their lower median, which is
 * a value that was measured. A table may have millions of rows, so a value takes two longs.
 */
final class LinkSamples {
  /** The values of one quantity, by message size. */
  static final class Series {
    private final Map<Integer, LongStream.Builder> buildersBySize = new HashMap<>();
    private long[] selected = {};

    void addTime(int sender, int receiver, float micros, int bytes) {
      // The bits of positive floats have the order of the floats.
      addBits(sender, receiver, Float.floatToIntBits(micros), bytes);
    }

    private void addBits(int sender, int receiver, int bits, int bytes) {
      buildersBySize
          .computeIfAbsent(bytes, unused -> LongStream.builder())
          .add(Longs.pack(sender, receiver))
          .add(bits);
    }

    /**
     * Keeps the first size in {@code order} that at least half of the pairs have, and returns it.
     */
    int selectSize(Comparator<Integer> order) {
      Map<Integer, long[]> entriesBySize = new TreeMap<>(order);
      buildersBySize.forEach(
          (bytes, builder) -> entriesBySize.put(bytes, builder.build().toArray()));
      buildersBySize.clear();
      long pairCount = entriesBySize.size() > 1 ? countPairs(entriesBySize.values()) : 0;
      for (Map.Entry<Integer, long[]> size : entriesBySize.entrySet()) {
        if (pairCount == 0 || 2 * countPairs(List.of(size.getValue())) >= pairCount) {
          selected = size.getValue();
          return size.getKey();
        }
      }
      if (pairCount > 0) {
        throw Line.createFileError(
            "no message size occurs for half of the pairs; remove the column of sizes if they are not those of the messages");
      }
      return 0;
    }

    private static long countPairs(Collection<long[]> entries) {
      return entries.stream()
          .flatMapToLong(e -> IntStream.range(0, e.length / 2).mapToLong(i -> e[2 * i]))
          .distinct()
          .count();
    }
  }

  // The kinds of value, which are the low bits of a sort key.
  private static final int LATENCY = 0;
  private static final int FORWARD = 1;
  private static final int REVERSE = 2;
  private static final int STATE = 3;
  private static final int KIND_COUNT = 4;

  private static final List<Verdict> VERDICTS =
      List.of(Verdict.OK, Verdict.CONTENDED, Verdict.SLOW, Verdict.FAILED);
  private static final List<Set<Link.Flag>> FLAG_SETS = EnumMasks.createAllSets(Link.Flag.class);

  final Series latencies = new Series();
  final Series transfers = new Series();
  private final Series states = new Series();

  /** Adds what a row says about a link besides its times. The worst verdict counts. */
  void addState(int sender, int receiver, Verdict verdict, int flagMask) {
    int bits = VERDICTS.indexOf(verdict) * FLAG_SETS.size() + flagMask;
    if (bits != 0) {
      states.addBits(sender, receiver, bits, 0);
    }
  }

  /**
   * Returns the links of the selected sizes. {@code findRank} maps the number of a sender or
   * receiver to its rank.
   */
  LinkMatrix buildMatrix(int rankCount, IntUnaryOperator findRank) {
    states.selectSize(Comparator.naturalOrder());
    Map<Integer, LongStream.Builder> rows = new HashMap<>();
    for (Series series : List.of(latencies, transfers, states)) {
      for (int i = 0; i < series.selected.length; i += 2) {
        long pair = series.selected[i];
        int sender = findRank.applyAsInt(Longs.getHigh(pair));
        int receiver = findRank.applyAsInt(Longs.getLow(pair));
        int direction = sender < receiver ? FORWARD : REVERSE;
        int kind = series == transfers ? direction : series == states ? STATE : LATENCY;
        rows.computeIfAbsent(Math.min(sender, receiver), rank -> LongStream.builder())
            .add(
                Longs.pack(
                    Math.max(sender, receiver) * KIND_COUNT + kind, (int) series.selected[i + 1]));
      }
    }
    LinkMatrix.Builder matrix = LinkMatrix.builder(rankCount);
    rows.forEach((rank, row) -> addRow(rank, row.build().sorted().toArray(), matrix));
    return matrix.build();
  }

  private static void addRow(int rankA, long[] entries, LinkMatrix.Builder matrix) {
    for (int end = 0; end < entries.length; ) {
      int rankB = Longs.getHigh(entries[end]) / KIND_COUNT;
      int[] bits = new int[KIND_COUNT];
      for (int kind = 0; kind < KIND_COUNT; kind++) {
        int start = end;
        while (end < entries.length && Longs.getHigh(entries[end]) == rankB * KIND_COUNT + kind) {
          end++;
        }
        if (end > start) {
          bits[kind] = Longs.getLow(entries[kind == STATE ? end - 1 : (start + end - 1) / 2]);
        }
      }
      matrix.add(createLink(rankA, rankB, bits));
    }
  }

  private static Link createLink(int rankA, int rankB, int[] bits) {
    Verdict verdict = VERDICTS.get(bits[STATE] / FLAG_SETS.size());
    Set<Link.Flag> flags = FLAG_SETS.get(bits[STATE] % FLAG_SETS.size());
    if (verdict == Verdict.FAILED) {
      return new Link(rankA, rankB, 0, 0, 0, 0, 0, verdict, flags);
    }
    float latency = Float.intBitsToFloat(bits[LATENCY]);
    float forward = Float.intBitsToFloat(bits[bits[FORWARD] == 0 ? REVERSE : FORWARD]);
    float reverse = Float.intBitsToFloat(bits[bits[REVERSE] == 0 ? FORWARD : REVERSE]);
    Link link = new Link(rankA, rankB, latency, forward, reverse, 0, 0, verdict, flags);
    return forward == reverse ? link : link.withFlag(Link.Flag.DIRECTIONAL, true);
  }
}
