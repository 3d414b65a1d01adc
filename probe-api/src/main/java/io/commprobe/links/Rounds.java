package io.commprobe.links;

import io.commprobe.internal.util.Longs;
import java.util.Arrays;

/**
 * Rounds of disjoint pairs among positions numbered from 0. No round is empty, no pair occurs
 * twice, and arguments are not checked. {@link RankPermutation} says which rank has which position.
 */
interface Rounds {
  /** The partner of a position that is idle in a round. */
  int BYE = -1;

  /** Returns the number of rounds. */
  long countRounds();

  /** Returns the number of pairs in all rounds. */
  long countPairs();

  /** Returns the number of pairs in one round. */
  int countPairsIn(long round);

  /** Returns the position that faces {@code position}, or {@link #BYE}. */
  int getPartner(long round, int position);

  /** Returns one position of a round's {@code nth} pair. */
  int getPositionOfPair(long round, int nth);

  /**
   * Returns the {@code nth} of all pairs, {@linkplain Longs#pack packed}. The default suits rounds
   * that all hold the same number of pairs.
   */
  default long getPair(long nth) {
    int perRound = countPairsIn(0);
    return getPair(nth / perRound, (int) (nth % perRound));
  }

  /** Returns a round's {@code nth} pair, {@linkplain Longs#pack packed}. */
  default long getPair(long round, int nth) {
    int position = getPositionOfPair(round, nth);
    return Longs.pack(position, getPartner(round, position));
  }

  /** Returns whether any round holds this position. */
  default boolean includes(int position) {
    return true;
  }

  /** Returns the index of the last of the strictly rising {@code starts} not above the value. */
  static int findFloorIndex(long[] starts, long value) {
    int found = Arrays.binarySearch(starts, value);
    return found >= 0 ? found : -found - 2;
  }
}
