package io.commprobe.internal.diagnosis;

import io.commprobe.links.Link;

/** The ends of a link, the lower rank first. */
public record RankPair(int rankA, int rankB) {
  /** Returns the pair of two ranks in either order. */
  public static RankPair of(int rank, int otherRank) {
    return new RankPair(Math.min(rank, otherRank), Math.max(rank, otherRank));
  }

  /** Returns the ends of a link. */
  public static RankPair of(Link link) {
    return new RankPair(link.rankA(), link.rankB());
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RankPair that && rankA == that.rankA && rankB == that.rankB;
  }

  // A record's own hash, 31 * rankA + rankB, collides for most pairs of a large job.
  @Override
  public int hashCode() {
    return rankA * 0x9E3779B9 + rankB;
  }
}
