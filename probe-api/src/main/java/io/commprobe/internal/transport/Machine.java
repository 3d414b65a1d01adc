package io.commprobe.internal.transport;

import org.jspecify.annotations.Nullable;

/**
 * The operating system and JVM under a rank, as far as they affect its clock. The defaults describe
 * an ideal machine, on which code takes no time, as under a mock's scripted clock.
 */
public interface Machine {
  /** Returns how long the calling thread has waited for a CPU. */
  default long readCpuWaitNanos() {
    return 0;
  }

  /** Returns a number for the calling thread's physical core, unique across hosts, or 0. */
  default long readCoreId() {
    return 0;
  }

  /** Returns how often this process has used up its CPU quota. */
  default long countThrottledPeriods() {
    return 0;
  }

  /** Returns whether a CPU quota has limited this many polling ranks since an earlier count. */
  default boolean hasQuotaLimited(long startCount, int pollingRankCount) {
    return false;
  }

  /** Returns a count that has grown if the garbage collector ran since the previous call. */
  default long countCollections() {
    return 0;
  }

  /** Returns whether the JVM's code is slow and stays so, as with {@code -Xint}. */
  default boolean isInterpreted() {
    return false;
  }

  /** Returns whether repeating code can make it faster, through the JIT or the CPU's caches. */
  default boolean needsWarmUp() {
    return false;
  }

  /** Sleeps until the JIT is idle or the timeout expires, and returns whether it was busy. */
  default boolean awaitIdleCompilers(long timeoutNanos) {
    return false;
  }

  /** Returns the memory that this process can still allocate. */
  default long readAvailableBytes() {
    return Long.MAX_VALUE;
  }

  /** Returns the memory that this process can have at most. */
  default long readTotalBytes() {
    return Long.MAX_VALUE;
  }

  /** Returns the value of one of the rank's environment variables, or null if it is not set. */
  default @Nullable String getEnvironment(String name) {
    return null;
  }
}
