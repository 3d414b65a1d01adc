package io.commprobe.links;

import io.commprobe.internal.util.Longs;
import java.util.Arrays;

/**
 * All pairs of positions on different hosts. The hosts are paired by the circle method, and each of
 * those phases lasts until every two facing hosts have finished their round robin.
 */
final class HostRounds implements Rounds {
  private final int[] firstPosition;
  private final int[] hostOfPosition;
  private final CircleRounds phases;
  private final long[] firstRound;
  private final long[] pairsBeforeHost;

  /** Takes the first position of each host, followed by the number of positions. */
  HostRounds(int[] firstPosition) {
    int hosts = firstPosition.length - 1;
    this.firstPosition = firstPosition;
    this.hostOfPosition = new int[firstPosition[hosts]];
    this.phases = new CircleRounds(hosts);
    this.firstRound = new long[(int) phases.countRounds() + 1];
    this.pairsBeforeHost = new long[hosts];
    int largest = 0;
    int secondLargestSize = 0;
    for (int host = 1; host < hosts; host++) {
      Arrays.fill(hostOfPosition, firstPosition[host], firstPosition[host + 1], host);
      pairsBeforeHost[host] =
          pairsBeforeHost[host - 1] + (long) getHostSize(host - 1) * countPositionsAfter(host - 1);
      secondLargestSize =
          Math.max(secondLargestSize, Math.min(getHostSize(host), getHostSize(largest)));
      largest = getHostSize(host) > getHostSize(largest) ? host : largest;
    }
    for (int phase = 0; phase < phases.countRounds(); phase++) {
      int steps =
          phases.getPartner(phase, largest) == BYE ? secondLargestSize : getHostSize(largest);
      firstRound[phase + 1] = firstRound[phase] + steps;
    }
  }

  @Override
  public long countRounds() {
    return firstRound[firstRound.length - 1];
  }

  @Override
  public long countPairs() {
    return pairsBeforeHost[pairsBeforeHost.length - 1];
  }

  @Override
  public int getPartner(long round, int position) {
    int phase = Rounds.findFloorIndex(firstRound, round);
    int host = hostOfPosition[position];
    int opposite = phases.getPartner(phase, host);
    if (opposite == BYE) {
      return BYE;
    }
    int member =
        BisectionRounds.findOpposite(
            round - firstRound[phase],
            position - firstPosition[host],
            getHostSize(host),
            getHostSize(opposite));
    return member == BYE ? BYE : firstPosition[opposite] + member;
  }

  @Override
  public int countPairsIn(long round) {
    int pairs = 0;
    for (int host = 0; host < pairsBeforeHost.length; host++) {
      pairs += countPairsLedBy(round, host);
    }
    return pairs;
  }

  @Override
  public int getPositionOfPair(long round, int nth) {
    int host = 0;
    int remaining = nth;
    while (remaining >= countPairsLedBy(round, host)) {
      remaining -= countPairsLedBy(round, host++);
    }
    return firstPosition[host] + remaining;
  }

  @Override
  public long getPair(long nth) {
    int host = Rounds.findFloorIndex(pairsBeforeHost, nth);
    long within = nth - pairsBeforeHost[host];
    return Longs.pack(
        firstPosition[host] + (int) (within / countPositionsAfter(host)),
        firstPosition[host + 1] + (int) (within % countPositionsAfter(host)));
  }

  /** Counts the pairs of two facing hosts towards the smaller, whose positions are all busy. */
  private int countPairsLedBy(long round, int host) {
    int opposite = phases.getPartner(Rounds.findFloorIndex(firstRound, round), host);
    boolean leads =
        opposite != BYE
            && Longs.pack(getHostSize(host), host) < Longs.pack(getHostSize(opposite), opposite);
    return leads && getPartner(round, firstPosition[host]) != BYE ? getHostSize(host) : 0;
  }

  private int getHostSize(int host) {
    return firstPosition[host + 1] - firstPosition[host];
  }

  private int countPositionsAfter(int host) {
    return hostOfPosition.length - firstPosition[host + 1];
  }
}
