package io.commprobe.internal.group;

import java.util.List;

/**
 * A barrier and an element-wise maximum over all ranks, by recursive doubling. Unlike the control
 * tree it spins, so ranks leave it together, and unlike MPI's barrier it has a deadline.
 *
 * <p>A rank that fails takes part in one more reduction, so all ranks stop at the same point and
 * none goes on into a call that needs the failed one.
 */
final class MaxReducer {
  /** Thrown on every rank that learns of a failure from a reduction. */
  static final class AbortedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    AbortedException() {
      super(null, null, false, false);
    }
  }

  private static final long[] NO_VALUES = {};

  private final ValueChannel channel;
  private final List<Integer> ranks;
  private final int index;

  /** Takes the ranks that take part, and this one's index among them. */
  MaxReducer(ValueChannel channel, List<Integer> ranks, int index) {
    this.channel = channel;
    this.ranks = ranks;
    this.index = index;
  }

  void passBarrier() {
    reduce(NO_VALUES);
  }

  /** Replaces each value by its maximum over all ranks. */
  void reduce(long[] values) {
    runStages(values);
    if (channel.hasFailed()) {
      throw new AbortedException();
    }
  }

  /** Tells all ranks that this one has failed, unless they know of a failure already. */
  void signalFailure() {
    if (!channel.hasFailed()) {
      channel.markFailed();
      runStages(NO_VALUES);
    }
  }

  /** Stops all ranks, because a wait for {@code peers} outside this class has timed out. */
  AbortedException abortAfterTimeout(String peers) {
    channel.recordTimeout(peers);
    runStages(NO_VALUES);
    return new AbortedException();
  }

  // Each rank beyond the largest power of two is represented by one below it.
  private void runStages(long[] values) {
    channel.beginStep();
    int powerOfTwo = Integer.highestOneBit(ranks.size());
    int proxy = index ^ powerOfTwo;
    if (index >= powerOfTwo) {
      transfer(proxy, 1, 0, values);
      transfer(proxy, 0, 1, values);
      return;
    }
    if (proxy < ranks.size()) {
      transfer(proxy, 0, 1, values);
    }
    for (int distance = 1; distance < powerOfTwo; distance *= 2) {
      transfer(index ^ distance, 1, 1, values);
    }
    if (proxy < ranks.size()) {
      transfer(proxy, 1, 0, values);
    }
  }

  private void transfer(int peer, int sendCount, int receiveCount, long[] values) {
    channel.transfer(ranks.get(peer), sendCount, values, receiveCount, values);
  }
}
