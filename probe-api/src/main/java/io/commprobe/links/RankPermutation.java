package io.commprobe.links;

import java.util.Arrays;
import java.util.OptionalLong;

/** Gives each rank a position, so that the ranks of a host are adjacent. */
final class RankPermutation {
  /** Every rank in the position of its own number. */
  static final RankPermutation IN_ORDER = new RankPermutation(new long[0], OptionalLong.empty());

  private final int[] rankAtPosition;
  private final int[] positionOfRank;
  private final int[] firstPositions;

  /** Takes each rank's host, numbered from 0. A seed shuffles the hosts and the ranks in each. */
  RankPermutation(long[] hostOfRank, OptionalLong seed) {
    int ranks = hostOfRank.length;
    int hosts = 0;
    for (long host : hostOfRank) {
      hosts = Math.max(hosts, (int) host + 1);
    }
    int[] hostOrder = new int[hosts];
    for (int host = 0; host < hosts; host++) {
      hostOrder[host] = shuffle(seed, 1, hosts, host);
    }
    firstPositions = new int[hosts + 1];
    for (long host : hostOfRank) {
      firstPositions[hostOrder[(int) host] + 1]++;
    }
    for (int host = 0; host < hosts; host++) {
      firstPositions[host + 1] += firstPositions[host];
    }
    int[] nextPosition = Arrays.copyOf(firstPositions, hosts);
    rankAtPosition = new int[ranks];
    positionOfRank = new int[ranks];
    for (int i = 0; i < ranks; i++) {
      int rank = shuffle(seed, 2, ranks, i);
      positionOfRank[rank] = nextPosition[hostOrder[(int) hostOfRank[rank]]]++;
      rankAtPosition[positionOfRank[rank]] = rank;
    }
  }

  private static int shuffle(OptionalLong seed, int purpose, int count, int index) {
    return seed.isEmpty()
        ? index
        : (int)
            ScheduleShuffle.permute(ScheduleShuffle.hash(seed.getAsLong(), purpose), count, index);
  }

  int getPosition(int rank) {
    return positionOfRank.length == 0 ? rank : positionOfRank[rank];
  }

  int getRank(int position) {
    return rankAtPosition.length == 0 ? position : rankAtPosition[position];
  }

  int countHosts() {
    return firstPositions.length - 1;
  }

  /** Returns the first position of each host, followed by the number of positions. */
  int[] getFirstPositions() {
    return firstPositions.clone();
  }
}
