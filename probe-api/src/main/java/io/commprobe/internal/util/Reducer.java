package io.commprobe.internal.util;

import java.util.function.BinaryOperator;

/** Merges an array from every participant, and gives all of them the result. */
public interface Reducer {
  /** Merges in any order; {@code merge} may change and return its first argument. */
  long[] reduce(long[] local, BinaryOperator<long[]> merge);

  /** Returns the element-wise sum of arrays of the same length. */
  default long[] sum(long... local) {
    return reduce(local, ElementWise.SUM);
  }

  /** Returns the element-wise maximum of arrays of the same length. */
  default long[] max(long... local) {
    return reduce(local, ElementWise.MAX);
  }

  /** Merges two arrays into the first. Lambdas would add milliseconds to a JVM's first call. */
  enum ElementWise implements BinaryOperator<long[]> {
    SUM,
    MAX;

    @Override
    public long[] apply(long[] first, long[] second) {
      for (int i = 0; i < first.length; i++) {
        first[i] = this == SUM ? first[i] + second[i] : Math.max(first[i], second[i]);
      }
      return first;
    }
  }
}
