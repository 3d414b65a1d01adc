package io.commprobe.links;

/** Every position below a cut against every position above it, round robin. */
final class BisectionRounds implements Rounds {
  private final int lower;
  private final int upper;

  BisectionRounds(int lower, int upper) {
    this.lower = lower;
    this.upper = upper;
  }

  /**
   * Returns which member of the other side faces {@code member} at this step, or {@link #BYE}. The
   * sides are done after as many steps as the larger has members.
   */
  static int findOpposite(long step, int member, int ownSize, int otherSize) {
    int steps = Math.max(ownSize, otherSize);
    int other = Math.floorMod(step - 1 - member, steps);
    return step < steps && other < otherSize ? other : BYE;
  }

  @Override
  public long countRounds() {
    return Math.max(lower, upper);
  }

  @Override
  public long countPairs() {
    return (long) lower * upper;
  }

  @Override
  public int countPairsIn(long round) {
    return Math.min(lower, upper);
  }

  @Override
  public int getPartner(long round, int position) {
    if (position >= lower) {
      return findOpposite(round, position - lower, upper, lower);
    }
    int other = findOpposite(round, position, lower, upper);
    return other == BYE ? BYE : lower + other;
  }

  @Override
  public int getPositionOfPair(long round, int nth) {
    return lower <= upper ? nth : lower + nth;
  }
}
