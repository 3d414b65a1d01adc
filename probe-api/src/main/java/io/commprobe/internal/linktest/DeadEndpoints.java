package io.commprobe.internal.linktest;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Longs;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds the ranks and hosts whose links keep timing out, so that later rounds leave them out
 * instead of waiting for the timeout every time. All ranks keep the same state.
 */
final class DeadEndpoints {
  /** Links to this many working partners in a row do not fail because of those partners. */
  private static final int MAX_TIMEOUTS = 3;

  private static final int ANSWERED = -1;

  /** Consecutive timeouts: all of them, and those with a partner that had none. */
  private record Streak(int count, int ownCount) {
    static final Streak NONE = new Streak(0, 0);
  }

  private final HostIndex hosts;

  /** The key is a rank, or the complement of a host's number. */
  private final Map<Integer, Streak> streaks = new HashMap<>();

  DeadEndpoints(HostIndex hosts) {
    this.hosts = hosts;
  }

  /** Returns whether a link between hosts is expected to time out. */
  boolean isDead(int rankA, int rankB) {
    return !hosts.isSameHost(rankA, rankB)
        && (isDead(rankA)
            || isDead(rankB)
            || Math.min(getHostStreak(rankA).count, getHostStreak(rankB).count) >= MAX_TIMEOUTS);
  }

  private boolean isDead(int rank) {
    return Math.max(getStreak(rank).ownCount, getHostStreak(rank).ownCount) >= MAX_TIMEOUTS;
  }

  /** Returns what the other ranks must learn of a rank's link: usually nothing. */
  long[] encodeOutcome(int rank, int partner, boolean timedOut) {
    boolean endsStreak = getStreak(rank).count + getHostStreak(rank).count > 0;
    return hosts.isSameHost(rank, partner) || !(timedOut || endsStreak)
        ? new long[0]
        : new long[] {Longs.pack(rank, timedOut ? partner : ANSWERED)};
  }

  /** Takes the outcomes of one round. A host's streak ends if any of its links worked. */
  void update(long[] outcomes) {
    Map<Integer, Streak> updated = new HashMap<>();
    for (long outcome : outcomes) {
      int rank = Longs.getHigh(outcome);
      int partner = Longs.getLow(outcome);
      for (int key : new int[] {rank, ~hosts.getHost(rank)}) {
        Streak streak = getStreak(key);
        if (partner == ANSWERED) {
          updated.put(key, Streak.NONE);
        } else {
          int own = getHostStreak(partner).count == 0 ? 1 : 0;
          updated.putIfAbsent(key, new Streak(streak.count + 1, streak.ownCount + own));
        }
      }
    }
    streaks.putAll(updated);
  }

  private Streak getHostStreak(int rank) {
    return getStreak(~hosts.getHost(rank));
  }

  private Streak getStreak(int key) {
    return streaks.getOrDefault(key, Streak.NONE);
  }
}
