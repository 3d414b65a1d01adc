package io.commprobe.links;

import io.commprobe.internal.util.Checks;
import java.util.BitSet;
import java.util.TreeSet;

/** A few of a schedule's rounds, spread over its length, that between them reach every position. */
final class ScreenRounds implements Rounds {
  /** How many of a position's rounds are compared when choosing one to reach it. */
  private static final int CANDIDATES = 128;

  private final Rounds all;
  private final long[] chosen;
  private final long[] pairsBefore;

  /** Chooses {@code requested} rounds, which must be fewer than there are. */
  ScreenRounds(Rounds all, int positionCount, int requested) {
    this.all = all;
    long[] spread = spreadEvenly(all.countRounds(), requested);
    this.chosen =
        findUnreached(all, positionCount, spread).isEmpty()
            ? spread
            : coverPositions(all, positionCount, spread);
    this.pairsBefore = new long[requested + 1];
    for (int i = 0; i < requested; i++) {
      pairsBefore[i + 1] = pairsBefore[i] + all.countPairsIn(chosen[i]);
    }
  }

  private static long[] spreadEvenly(long count, int requested) {
    long[] rounds = new long[requested];
    for (int i = 0; i < requested; i++) {
      rounds[i] = count / requested * i + count % requested * i / requested;
    }
    return rounds;
  }

  private static BitSet findUnreached(Rounds all, int positionCount, long... rounds) {
    BitSet unreached = new BitSet();
    for (int position = 0; position < positionCount; position++) {
      int i = 0;
      while (i < rounds.length && all.getPartner(rounds[i], position) == BYE) {
        i++;
      }
      if (i == rounds.length && all.includes(position)) {
        unreached.set(position);
      }
    }
    return unreached;
  }

  /** Reaches every position greedily, then makes up the number from the evenly spread rounds. */
  private static long[] coverPositions(Rounds all, int positionCount, long[] spread) {
    TreeSet<Long> rounds = new TreeSet<>();
    BitSet waiting = findUnreached(all, positionCount);
    long round = -1;
    while (!waiting.isEmpty()) {
      round = findBestRound(all, waiting, round + 1);
      rounds.add(round);
      waiting.and(findUnreached(all, positionCount, round));
    }
    if (rounds.size() > spread.length) {
      int sufficient = spread.length + 1;
      while (sufficient < rounds.size()
          && !findUnreached(all, positionCount, spreadEvenly(all.countRounds(), sufficient))
              .isEmpty()) {
        sufficient++;
      }
      throw Checks.createBadInput(
          "the rounds of a screen",
          "at least " + sufficient + " to reach every rank",
          spread.length);
    }
    for (int i = spread.length - 1; rounds.size() < spread.length; i--) {
      rounds.add(spread[i]);
    }
    return rounds.stream().mapToLong(Long::longValue).toArray();
  }

  /**
   * Returns a round that reaches the first waiting position, and as many of the others as it can.
   */
  private static long findBestRound(Rounds all, BitSet waiting, long from) {
    int first = waiting.nextSetBit(0);
    long best = 0;
    int mostReached = 0;
    int tried = 0;
    for (long i = 0; i < all.countRounds() && tried < CANDIDATES; i++) {
      long round = (from + i) % all.countRounds();
      if (all.getPartner(round, first) != BYE) {
        tried++;
        int reached = 0;
        for (int position = first; position >= 0; position = waiting.nextSetBit(position + 1)) {
          reached += all.getPartner(round, position) == BYE ? 0 : 1;
        }
        if (reached > mostReached) {
          mostReached = reached;
          best = round;
        }
      }
    }
    return best;
  }

  @Override
  public long countRounds() {
    return chosen.length;
  }

  @Override
  public long countPairs() {
    return pairsBefore[chosen.length];
  }

  @Override
  public int countPairsIn(long round) {
    return all.countPairsIn(chosen[(int) round]);
  }

  @Override
  public int getPartner(long round, int position) {
    return all.getPartner(chosen[(int) round], position);
  }

  @Override
  public int getPositionOfPair(long round, int nth) {
    return all.getPositionOfPair(chosen[(int) round], nth);
  }

  @Override
  public long getPair(long nth) {
    int round = Rounds.findFloorIndex(pairsBefore, nth);
    return getPair(round, (int) (nth - pairsBefore[round]));
  }
}
