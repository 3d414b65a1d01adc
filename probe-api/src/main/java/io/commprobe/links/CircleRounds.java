package io.commprobe.links;

/**
 * All pairs, by the circle method of 1-factorisation. An odd number of positions form a ring, and
 * two of them are paired in the round that equals their sum modulo the ring's length. That leaves
 * one over in each round: it is paired with the position outside the ring, if there is one.
 */
final class CircleRounds implements Rounds {
  private final int positionCount;
  private final int ring;

  CircleRounds(int positionCount) {
    this.positionCount = positionCount;
    this.ring = positionCount % 2 == 0 ? positionCount - 1 : positionCount;
  }

  @Override
  public long countRounds() {
    return ring;
  }

  @Override
  public long countPairs() {
    return countRounds() * countPairsIn(0);
  }

  @Override
  public int countPairsIn(long round) {
    return positionCount / 2;
  }

  @Override
  public int getPartner(long round, int position) {
    if (position == ring) {
      return findUnpaired(round);
    }
    int other = Math.floorMod(round - position, ring);
    if (other != position) {
      return other;
    }
    return ring < positionCount ? ring : BYE;
  }

  @Override
  public int getPositionOfPair(long round, int nth) {
    return nth == ring / 2 ? ring : Math.floorMod(findUnpaired(round) + 1L + nth, ring);
  }

  private int findUnpaired(long round) {
    return (int) ((round % 2 == 0 ? round : round + ring) / 2);
  }
}
