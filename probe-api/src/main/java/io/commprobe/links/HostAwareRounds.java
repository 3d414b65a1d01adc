package io.commprobe.links;

import io.commprobe.internal.util.Longs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Rounds between hosts, with one position of each host at a time, followed by rounds inside hosts.
 *
 * <p>The first cycle pairs all hosts by the circle method and is computed on demand. Repeats of the
 * cycle give the remaining positions their network links. They occur only if hosts have more
 * positions than half the number of hosts, so their table is small.
 */
final class HostAwareRounds implements Rounds {
  /** A second link shows which end of a slow link is the cause. */
  private static final int LINKS_PER_POSITION = 2;

  private final int[] firstPosition;
  private final int[] hostOfPosition;
  private final CircleRounds hostPairs;
  private final int cycleLength;

  /** For each repeated round and host: the host's active position and its partner, packed. */
  private final List<long[]> repeatedRounds = new ArrayList<>();

  private final long[] pairsBeforeRound;

  /** Takes the first position of each host, followed by the number of positions. */
  HostAwareRounds(int[] firstPosition) {
    int hostCount = firstPosition.length - 1;
    this.firstPosition = firstPosition;
    hostOfPosition = new int[firstPosition[hostCount]];
    hostPairs = new CircleRounds(hostCount);
    cycleLength = hostCount == 1 ? 0 : (int) hostPairs.countRounds();
    int largestSize = 0;
    for (int host = 0; host < hostCount; host++) {
      Arrays.fill(hostOfPosition, firstPosition[host], firstPosition[host + 1], host);
      largestSize = Math.max(largestSize, getHostSize(host));
    }
    if (hostCount > 1 && LINKS_PER_POSITION * largestSize > cycleLength) {
      repeatCycle(LINKS_PER_POSITION * largestSize);
    }
    int localRounds = largestSize == 1 ? 0 : (int) new CircleRounds(largestSize).countRounds();
    pairsBeforeRound = new long[countNetworkRounds() + localRounds + 1];
    for (int round = 0; round < countRounds(); round++) {
      int pairCount = round < cycleLength ? hostCount / 2 : 0;
      for (int host = 0; round >= cycleLength && host < hostCount; host++) {
        pairCount += countPairsLedBy(round, host);
      }
      pairsBeforeRound[round + 1] = pairsBeforeRound[round] + pairCount;
    }
  }

  private void repeatCycle(int roundLimit) {
    List<List<Integer>> partners = new ArrayList<>();
    for (int position = 0; position < hostOfPosition.length; position++) {
      partners.add(new ArrayList<>(LINKS_PER_POSITION));
    }
    for (int round = 0; round < roundLimit; round++) {
      long[] pairs = new long[firstPosition.length - 1];
      Arrays.fill(pairs, Longs.pack(BYE, BYE));
      boolean used = false;
      for (int host = 0; host < pairs.length; host++) {
        int opposite = hostPairs.getPartner(round % cycleLength, host);
        if (opposite < host) {
          continue;
        }
        int first =
            round < cycleLength
                ? getActivePosition(round, host)
                : choosePosition(partners, host, opposite, BYE, round);
        int second =
            round < cycleLength
                ? getActivePosition(round, opposite)
                : choosePosition(partners, opposite, host, first, round);
        if (round < cycleLength
            || (second != BYE
                && Math.min(partners.get(first).size(), partners.get(second).size())
                    < LINKS_PER_POSITION)) {
          partners.get(first).add(second);
          partners.get(second).add(first);
          pairs[host] = Longs.pack(first, second);
          pairs[opposite] = Longs.pack(second, first);
          used = true;
        }
      }
      if (used && round >= cycleLength) {
        repeatedRounds.add(pairs);
      }
    }
  }

  /** Prefers the position with the fewest links, then one without a link to the opposite host. */
  private int choosePosition(
      List<List<Integer>> partners, int host, int opposite, int partner, int round) {
    int best = BYE;
    int bestCost = Integer.MAX_VALUE;
    for (int i = 0; i < getHostSize(host); i++) {
      int position = firstPosition[host] + (round + i) % getHostSize(host);
      List<Integer> previous = partners.get(position);
      int cost =
          2 * previous.size()
              + (previous.size() == 1 && hostOfPosition[previous.get(0)] == opposite ? 1 : 0);
      if (cost < bestCost && !previous.contains(partner)) {
        best = position;
        bestCost = cost;
      }
    }
    return best;
  }

  private int getActivePosition(long round, int host) {
    int hostCount = firstPosition.length - 1;
    boolean hadBye = hostCount % 2 == 1 && 2L * host % hostCount < round;
    return firstPosition[host] + (int) ((round - (hadBye ? 1 : 0)) % getHostSize(host));
  }

  /** Returns the active position of a host and its partner, packed, in a round between hosts. */
  private long getNetworkPair(long round, int host) {
    if (round >= cycleLength) {
      return repeatedRounds.get((int) round - cycleLength)[host];
    }
    int opposite = hostPairs.getPartner(round, host);
    return opposite == BYE
        ? Longs.pack(BYE, BYE)
        : Longs.pack(getActivePosition(round, host), getActivePosition(round, opposite));
  }

  /** Counts a pair between hosts towards the lower host. */
  private int countPairsLedBy(long round, int host) {
    if (round < countNetworkRounds()) {
      long pair = getNetworkPair(round, host);
      return Longs.getHigh(pair) < Longs.getLow(pair) ? 1 : 0;
    }
    boolean active =
        round - countNetworkRounds() < new CircleRounds(getHostSize(host)).countRounds();
    return active ? getHostSize(host) / 2 : 0;
  }

  private int countNetworkRounds() {
    return cycleLength + repeatedRounds.size();
  }

  private int getHostSize(int host) {
    return firstPosition[host + 1] - firstPosition[host];
  }

  @Override
  public long countRounds() {
    return pairsBeforeRound.length - 1L;
  }

  @Override
  public long countPairs() {
    return pairsBeforeRound[pairsBeforeRound.length - 1];
  }

  @Override
  public int countPairsIn(long round) {
    return (int) (pairsBeforeRound[(int) round + 1] - pairsBeforeRound[(int) round]);
  }

  @Override
  public int getPartner(long round, int position) {
    int host = hostOfPosition[position];
    if (round < countNetworkRounds()) {
      long pair = getNetworkPair(round, host);
      return Longs.getHigh(pair) == position ? Longs.getLow(pair) : BYE;
    }
    int member =
        countPairsLedBy(round, host) == 0
            ? BYE
            : new CircleRounds(getHostSize(host))
                .getPartner(round - countNetworkRounds(), position - firstPosition[host]);
    return member == BYE ? BYE : firstPosition[host] + member;
  }

  @Override
  public int getPositionOfPair(long round, int nth) {
    int host = 0;
    int remaining = nth;
    while (remaining >= countPairsLedBy(round, host)) {
      remaining -= countPairsLedBy(round, host++);
    }
    return round < countNetworkRounds()
        ? Longs.getHigh(getNetworkPair(round, host))
        : firstPosition[host]
            + new CircleRounds(getHostSize(host))
                .getPositionOfPair(round - countNetworkRounds(), remaining);
  }

  @Override
  public long getPair(long nth) {
    int round = Rounds.findFloorIndex(pairsBeforeRound, nth);
    return getPair(round, (int) (nth - pairsBeforeRound[round]));
  }
}
