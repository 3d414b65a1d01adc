package io.commprobe.links;

import io.commprobe.internal.util.Longs;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Named pairs, each put in the first round in which both of its positions are free. */
final class ListedRounds implements Rounds {
  private final BitSet named = new BitSet();
  private final Map<Long, Integer> partnerByRoundAndPosition = new HashMap<>();
  private final long[] roundAndLowerPosition;

  /** Takes distinct packed pairs, each with its lower position first. */
  ListedRounds(long[] pairs) {
    roundAndLowerPosition = new long[pairs.length];
    Map<Integer, BitSet> busy = new HashMap<>();
    for (int i = 0; i < pairs.length; i++) {
      int low = Longs.getHigh(pairs[i]);
      int high = Longs.getLow(pairs[i]);
      BitSet lowBusy = busy.computeIfAbsent(low, position -> new BitSet());
      BitSet highBusy = busy.computeIfAbsent(high, position -> new BitSet());
      int round = lowBusy.nextClearBit(0);
      while (highBusy.get(round)) {
        round = lowBusy.nextClearBit(highBusy.nextClearBit(round));
      }
      lowBusy.set(round);
      highBusy.set(round);
      addPartner(round, low, high);
      addPartner(round, high, low);
      roundAndLowerPosition[i] = Longs.pack(round, low);
    }
    Arrays.sort(roundAndLowerPosition);
  }

  private void addPartner(int round, int position, int partner) {
    named.set(position);
    partnerByRoundAndPosition.put(Longs.pack(round, position), partner);
  }

  @Override
  public long countRounds() {
    return countPairs() == 0
        ? 0
        : Longs.getHigh(roundAndLowerPosition[roundAndLowerPosition.length - 1]) + 1L;
  }

  @Override
  public long countPairs() {
    return roundAndLowerPosition.length;
  }

  @Override
  public int countPairsIn(long round) {
    return countPairsBefore(round + 1) - countPairsBefore(round);
  }

  @Override
  public int getPartner(long round, int position) {
    return partnerByRoundAndPosition.getOrDefault(Longs.pack((int) round, position), BYE);
  }

  @Override
  public int getPositionOfPair(long round, int nth) {
    return Longs.getLow(roundAndLowerPosition[countPairsBefore(round) + nth]);
  }

  @Override
  public long getPair(long nth) {
    int round = Longs.getHigh(roundAndLowerPosition[(int) nth]);
    return getPair(round, (int) nth - countPairsBefore(round));
  }

  @Override
  public boolean includes(int position) {
    return named.get(position);
  }

  private int countPairsBefore(long round) {
    return Rounds.findFloorIndex(roundAndLowerPosition, Longs.pack((int) round, 0) - 1) + 1;
  }
}
