package io.commprobe.internal.monitor;

import java.util.SplittableRandom;

/**
 * The steps at which ranks try to synchronize, which every rank computes without communication.
 *
 * <p>Level k has one step in each block of 2^k steps, and its steps are a subset of those of every
 * lower level, so ranks at different levels still synchronize at the steps of the higher one. The
 * position in a block is pseudo-random, so that it cannot coincide with a period of the
 * application, such as an imbalance on every other step.
 */
final class StepSequence {
  static final int MAX_LEVEL = 36;

  private StepSequence() {}

  /** Returns the lowest level whose steps are on average at least {@code stepCount} apart. */
  static int findLevel(double stepCount) {
    long rounded = (long) Math.ceil(Math.min(stepCount, (double) (1L << MAX_LEVEL)));
    return rounded <= 1 ? 0 : Long.SIZE - Long.numberOfLeadingZeros(rounded - 1);
  }

  /** Returns the first step of a level after {@code step}. */
  static long findNext(long step, int level) {
    long candidate = selectInBlock(step >> level, level);
    return candidate > step ? candidate : selectInBlock((step >> level) + 1, level);
  }

  static boolean contains(long step, int level) {
    return selectInBlock(step >> level, level) == step;
  }

  /** Returns a pseudo-random number that is not negative and is the same on all ranks. */
  static long computeHash(long value) {
    return new SplittableRandom(value).nextLong() >>> 1;
  }

  private static long selectInBlock(long block, int level) {
    long selected = block;
    for (int remaining = level; remaining > 0; remaining--) {
      selected = 2 * selected + (computeHash(-(selected * Long.SIZE + remaining)) & 1);
    }
    return selected;
  }
}
