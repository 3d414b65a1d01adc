package io.commprobe.links;

/** Seeded permutations that need no table and are the same on every JVM. */
final class ScheduleShuffle {
  private static final int FEISTEL_PASSES = 8;

  private ScheduleShuffle() {}

  /** Returns where the permutation of {@code 0..count-1} with this seed sends {@code index}. */
  static long permute(long seed, long count, long index) {
    int halfBits = Math.max(2, (Long.SIZE - Long.numberOfLeadingZeros(count - 1) + 1) / 2);
    long mask = (1L << halfBits) - 1;
    long value = index;
    // A Feistel network permutes a power of four; repeating it leads back into the range.
    do {
      for (int pass = 0; pass < FEISTEL_PASSES; pass++) {
        long low = value & mask;
        long high = ((value >>> halfBits) + hash(hash(seed, pass), low)) & mask;
        value = (low << halfBits) | high;
      }
    } while (value >= count);
    return value;
  }

  /** Folds a value into a hash, with the finaliser of SplitMix64. */
  static long hash(long hash, long value) {
    long mixed = (hash + 1) * 0x9E3779B97F4A7C15L + value;
    mixed = (mixed ^ (mixed >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }
}
