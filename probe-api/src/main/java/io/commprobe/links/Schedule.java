package io.commprobe.links;

import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Longs;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.TreeSet;

/**
 * Which ranks measure their link in which round. No rank is in two pairs of a round, no pair occurs
 * twice, and no round is empty.
 *
 * <p>A schedule is an immutable value that computes partners on demand, so each rank builds its
 * own. The modifiers {@link #shuffled}, {@link #screen} and {@link #serial} always take effect in
 * that order, however the calls are ordered; repeating one replaces its argument.
 */
public final class Schedule {
  private static final long[] NO_LAYOUT = {};
  private static final int UNSCREENED = 0;

  private enum Kind {
    ALL_PAIRS("all pairs"),
    BISECTION("bisection"),
    BY_HOST("all pairs between hosts"),
    BISECTION_BY_HOST("bisection by host"),
    LISTED("listed pairs"),
    HOST_AWARE("host-aware");

    private final String label;

    Kind(String label) {
      this.label = label;
    }
  }

  private final Kind kind;
  private final int ranks;

  /** Each rank's host number, or the packed pairs of a listed schedule. */
  private final long[] layout;

  private final OptionalLong seed;
  private final int screenRounds;
  private final boolean serial;

  private final RankPermutation permutation;
  private final Rounds concurrent;
  private final long fingerprint;

  private Schedule(Kind kind, int ranks, long[] layout) {
    this(kind, ranks, layout, OptionalLong.empty(), UNSCREENED, false);
  }

  private Schedule(
      Kind kind, int ranks, long[] layout, OptionalLong seed, int screenRounds, boolean serial) {
    Checks.requireSeveralRanks(ranks);
    this.kind = kind;
    this.ranks = ranks;
    this.layout = layout;
    this.seed = seed;
    this.screenRounds = screenRounds;
    this.serial = serial;
    this.permutation = createPermutation();
    Rounds all = createRounds();
    boolean whole = screenRounds == UNSCREENED || screenRounds >= all.countRounds();
    this.concurrent = whole ? all : new ScreenRounds(all, ranks, screenRounds);
    this.fingerprint = fold(fold(0, getSettings()), layout);
  }

  /**
   * Returns the default schedule, in which no two links share a network adapter. First every pair
   * of hosts is measured, by one rank of each host at a time; the ranks rotate, so that each has
   * network links. Then come all pairs inside each host. H hosts of at most R ranks take at most
   * max(H, 2R) + R rounds.
   */
  public static Schedule hostAware(List<String> hostOfEachRank) {
    return new Schedule(Kind.HOST_AWARE, hostOfEachRank.size(), numberHosts(hostOfEachRank, 1));
  }

  /** Returns every pair: N - 1 rounds, or N rounds with one bye each if N is odd. */
  public static Schedule allPairs(int ranks) {
    return new Schedule(Kind.ALL_PAIRS, ranks, NO_LAYOUT);
  }

  /** Returns the ranks below {@code ranks / 2} against the rest: N / 2 rounds, rounded up. */
  public static Schedule bisection(int ranks) {
    return new Schedule(Kind.BISECTION, ranks, NO_LAYOUT);
  }

  /**
   * Returns every pair of ranks on different hosts, with each host facing one other at a time.
   * Needs at least two hosts.
   */
  public static Schedule byHost(List<String> hostOfEachRank) {
    return new Schedule(Kind.BY_HOST, hostOfEachRank.size(), numberHosts(hostOfEachRank, 2));
  }

  /**
   * Returns the ranks of the first half of the hosts, in order of their lowest ranks, against the
   * rest. Needs at least two hosts.
   */
  public static Schedule bisectionByHost(List<String> hostOfEachRank) {
    return new Schedule(
        Kind.BISECTION_BY_HOST, hostOfEachRank.size(), numberHosts(hostOfEachRank, 2));
  }

  /**
   * Returns only these pairs, packed greedily into rounds. Duplicates and order, in the list or in
   * a pair, do not matter. An empty list gives no rounds.
   */
  public static Schedule ofPairs(int ranks, List<int[]> pairs) {
    TreeSet<Long> distinct = new TreeSet<>();
    for (int[] pair : pairs) {
      if (pair == null || pair.length != 2) {
        throw Checks.createBadInput("pair", "two ranks", Arrays.toString(pair));
      }
      Checks.requirePair(ranks, pair[0], pair[1]);
      distinct.add(Longs.pack(Math.min(pair[0], pair[1]), Math.max(pair[0], pair[1])));
    }
    long[] packed = distinct.stream().mapToLong(Long::longValue).toArray();
    return new Schedule(Kind.LISTED, ranks, packed);
  }

  /**
   * Returns this schedule with its rounds and ranks shuffled. Hosts stay whole. A bisection gets a
   * random cut into halves; every other full schedule keeps its pairs.
   */
  public Schedule shuffled(long seed) {
    return new Schedule(kind, ranks, layout, OptionalLong.of(seed), screenRounds, serial);
  }

  /**
   * Returns only this many of the rounds (all, if there are no more), spread over the schedule and
   * reaching every rank that it includes. If that takes more rounds, the exception says how many.
   */
  public Schedule screen(int rounds) {
    Checks.requireBetween("the rounds of a screen", 1, Integer.MAX_VALUE, rounds);
    return new Schedule(kind, ranks, layout, seed, rounds, serial);
  }

  /** Returns the same pairs, one a round. */
  public Schedule serial() {
    return new Schedule(kind, ranks, layout, seed, screenRounds, true);
  }

  /** Returns the number of ranks in the job. */
  public int ranks() {
    return ranks;
  }

  /** Returns the number of rounds. */
  public long rounds() {
    return serial ? concurrent.countPairs() : concurrent.countRounds();
  }

  /** Returns the number of pairs in all rounds together. */
  public long pairs() {
    return concurrent.countPairs();
  }

  /** Returns the partner of {@code rank} in a round, counted from 0, or -1 if it has a bye. */
  public int partner(long round, int rank) {
    Checks.requireBetween("round", 0, rounds() - 1, round);
    Checks.requireBetween("rank", 0, ranks - 1L, rank);
    long index =
        seed.isEmpty() ? round : ScheduleShuffle.permute(seed.getAsLong(), rounds(), round);
    int position = permutation.getPosition(rank);
    int other =
        serial
            ? findOther(concurrent.getPair(index), position)
            : concurrent.getPartner(index, position);
    return other == Rounds.BYE ? -1 : permutation.getRank(other);
  }

  /** Returns the half of a bisection that {@code rank} is in, 0 or 1; -1 for other schedules. */
  public int getHalf(int rank) {
    Checks.requireBetween("rank", 0, ranks - 1L, rank);
    boolean bisects = kind == Kind.BISECTION || kind == Kind.BISECTION_BY_HOST;
    return !bisects ? -1 : permutation.getPosition(rank) < getCutPosition() ? 0 : 1;
  }

  /** Returns one line of text, such as "bisection, 16 ranks, serial". */
  public String description() {
    return kind.label
        + ", "
        + ranks
        + " ranks"
        + (groupsHosts() ? " on " + Formats.formatCount(permutation.countHosts(), "host") : "")
        + (seed.isPresent() ? ", shuffled with seed " + seed.getAsLong() : "")
        + (concurrent instanceof ScreenRounds ? ", " + screenRounds + "-round screen" : "")
        + (serial ? ", serial" : "");
  }

  /**
   * Returns a 64-bit hash of all that defines this schedule, the same on every JVM. Ranks compare
   * it to learn whether they agree.
   */
  public long fingerprint() {
    return fingerprint;
  }

  /** Schedules are equal if built alike. Host names count only for how they group the ranks. */
  @Override
  public boolean equals(Object other) {
    return other instanceof Schedule that
        && Arrays.equals(getSettings(), that.getSettings())
        && Arrays.equals(layout, that.layout);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(fingerprint);
  }

  @Override
  public String toString() {
    return "Schedule[" + description() + "]";
  }

  private static long[] numberHosts(List<String> hostOfEachRank, int minHostCount) {
    Checks.requireSeveralRanks(hostOfEachRank.size());
    HostIndex hosts = new HostIndex(hostOfEachRank);
    if (hosts.countHosts() < minHostCount) {
      throw Checks.createBadInput(
          "the number of hosts",
          "at least 2, since grouping by host leaves out the pairs inside a host",
          "1 (" + hostOfEachRank.get(0) + ")");
    }
    long[] hostOfRank = new long[hosts.countRanks()];
    Arrays.setAll(hostOfRank, hosts::getHost);
    return hostOfRank;
  }

  private boolean groupsHosts() {
    return kind == Kind.HOST_AWARE || kind == Kind.BY_HOST || kind == Kind.BISECTION_BY_HOST;
  }

  private RankPermutation createPermutation() {
    if (groupsHosts()) {
      return new RankPermutation(layout, seed);
    }
    return seed.isEmpty() || kind == Kind.LISTED
        ? RankPermutation.IN_ORDER
        : new RankPermutation(new long[ranks], seed);
  }

  private Rounds createRounds() {
    return switch (kind) {
      case ALL_PAIRS -> new CircleRounds(ranks);
      case BISECTION, BISECTION_BY_HOST ->
          new BisectionRounds(getCutPosition(), ranks - getCutPosition());
      case BY_HOST -> new HostRounds(permutation.getFirstPositions());
      case HOST_AWARE -> new HostAwareRounds(permutation.getFirstPositions());
      case LISTED -> new ListedRounds(layout);
    };
  }

  private int getCutPosition() {
    return groupsHosts()
        ? permutation.getFirstPositions()[permutation.countHosts() / 2]
        : ranks / 2;
  }

  private static int findOther(long pair, int position) {
    if (Longs.getHigh(pair) == position) {
      return Longs.getLow(pair);
    }
    return Longs.getLow(pair) == position ? Longs.getHigh(pair) : Rounds.BYE;
  }

  private long[] getSettings() {
    return new long[] {
      kind.label.hashCode(),
      ranks,
      seed.isPresent() ? 1 : 0,
      seed.orElse(0),
      screenRounds,
      serial ? 1 : 0
    };
  }

  private static long fold(long start, long[] values) {
    long hash = start;
    for (long value : values) {
      hash = ScheduleShuffle.hash(hash, value);
    }
    return hash;
  }
}
