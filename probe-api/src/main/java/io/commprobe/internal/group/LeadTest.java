package io.commprobe.internal.group;

/** Decides whether one operation is faster than another by more than the noise. */
final class LeadTest {
  /** A sign test's threshold in standard deviations: about one false result in 1000. */
  private static final double SIGN_TEST_DEVIATIONS = 3.1;

  /** A smaller difference can come from the clock or from the alignment of code. */
  private static final double MIN_LEAD_MICROS = 0.05;

  /** With too few rounds for a sign test, every round must be won by this factor. */
  private static final double DECISIVE_RATIO = 1.25;

  private static final int MIN_DECISIVE_ROUNDS = 3;

  private LeadTest() {}

  /**
   * Compares the medians of the same rounds, so drift that affects both operations cancels.
   *
   * @param precision a round counts as won only by a larger relative difference
   */
  static boolean isSignificant(GroupSeries faster, GroupSeries slower, double precision) {
    int roundCount = Math.min(faster.getBurstCount(), slower.getBurstCount());
    int winCount = 0;
    boolean decisive = roundCount >= MIN_DECISIVE_ROUNDS;
    for (int round = 0; round < roundCount; round++) {
      double micros = faster.computeBurstMedianMicros(round);
      double lead = slower.computeBurstMedianMicros(round) - micros;
      boolean won = lead > Math.max(MIN_LEAD_MICROS, precision * micros);
      winCount += won ? 1 : 0;
      decisive &= won && micros + lead > DECISIVE_RATIO * micros;
    }
    return decisive || 2 * winCount - roundCount > SIGN_TEST_DEVIATIONS * Math.sqrt(roundCount);
  }
}
