package io.commprobe.internal.group;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.group.CollectiveContext;
import io.commprobe.group.GroupCommunicator;
import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.transport.BatchingCommunicator;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Longs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the parts of one group measurement share: synchronization, buffers and a tag. */
final class GroupCall {
  /** The tags from here on are reserved for group measurements; those above it carry data. */
  static final int VALUE_TAG = 28_672;

  final Endpoint self;
  final CollectiveCall control;
  final SlotList slots;
  final ValueChannel channel;
  final MaxReducer reducer;
  final CommonClock clock;

  /** The tag of the timed messages. */
  final int dataTag;

  private final List<Integer> ranks = new ArrayList<>();
  private final boolean hasExactClock;
  private final long throttledPeriods;
  private long startNanos;
  private String phase = "while preparing";
  private long elapsedNanos;
  private long alignmentNanos;
  private boolean transferFailed;
  private boolean notCompiled;
  private @Nullable CollectiveContext context;

  GroupCall(Endpoint self, CollectiveCall control, SlotList slots, int dataTag, long sequence) {
    this.self = self;
    this.control = control;
    this.slots = slots;
    this.dataTag = dataTag;
    for (int rank = 0; rank < self.size; rank++) {
      ranks.add(rank);
    }
    channel = new ValueChannel(self, VALUE_TAG, sequence, slots);
    reducer = new MaxReducer(channel, ranks, self.rank);
    clock = new CommonClock(self, channel, VALUE_TAG);
    hasExactClock = self.comm instanceof BatchingCommunicator;
    throttledPeriods = self.machine.countThrottledPeriods();
    notCompiled = self.machine.isInterpreted();
    startNanos = self.readClock();
    control.setPhase(phase);
  }

  void setPhase(String value) {
    phase = value;
    control.setPhase(value);
  }

  /**
   * Returns once every rank is certain to enter code that has no deadline.
   *
   * <p>A rank that arrives after the others have left still finds their messages of the first
   * barrier, so a second one confirms that they are there. A rank enters the second only if the
   * others are still waiting, and then an interrupt does not stop it.
   */
  void commitAllRanks() {
    commitAllRanks(false);
  }

  /** As {@link #commitAllRanks()}, and may estimate the offsets of {@link #clock} on the way. */
  void commitAllRanks(boolean synchronizeClocks) {
    control.checkAlive();
    long start = self.readClock();
    reducer.passBarrier();
    if (synchronizeClocks) {
      clock.synchronize();
    }
    if (self.readClock() - start > self.timeoutNanos) {
      throw reducer.abortAfterTimeout("another rank");
    }
    control.setInterruptible(false);
    try {
      reducer.passBarrier();
    } finally {
      control.setInterruptible(true);
    }
  }

  /**
   * Returns the clock's value at which a timed call starts, right after a barrier. Ranks leave a
   * barrier up to a latency apart. Real ranks start at once, as they do in other benchmarks, but
   * ranks with one exact clock wait for a common instant, so that simulated times are exact.
   */
  long alignStart() {
    if (hasExactClock) {
      long[] values = {self.readClock(), alignmentNanos};
      reducer.reduce(values);
      alignmentNanos = self.readClock() - values[0];
      clock.approachDeadline(values[0] + 2 * values[1]);
    }
    return self.readClock();
  }

  /** Opens the call's context. All ranks call, after everything that can fail on one rank alone. */
  CollectiveContext openContext() {
    commitAllRanks();
    Optional<CollectiveContext> opened =
        ((GroupCommunicator) self.comm).openCollectiveContext(dataTag, self.timeoutNanos);
    if (opened.isEmpty()) {
      throw abortTransfer("another rank");
    }
    context = opened.get();
    return context;
  }

  /** Releases the context, unless a transfer has failed. */
  void closeContext() {
    if (context != null && !transferFailed) {
      context.close();
    }
  }

  /** Stops all ranks, because a transfer with {@code peers} on {@link #dataTag} did not finish. */
  RuntimeException abortTransfer(String peers) {
    transferFailed = true;
    return reducer.abortAfterTimeout(peers);
  }

  /** Takes a one-time cost out of the elapsed time. All ranks pass the same value. */
  void excludeFromBudget(long nanos) {
    startNanos += nanos;
    elapsedNanos -= nanos;
  }

  /** Returns the maximum of each value over all ranks, and updates the elapsed time. */
  long[] reduceMax(long... values) {
    control.checkAlive();
    long[] reduced = Arrays.copyOf(values, values.length + 1);
    reduced[values.length] = self.readClock() - startNanos;
    reducer.reduce(reduced);
    elapsedNanos = reduced[values.length];
    return reduced;
  }

  /** Returns the duration of the call up to the latest reduction. It is equal on all ranks. */
  long getElapsedNanos() {
    return elapsedNanos;
  }

  /** Returns whether a message on {@link #dataTag} may be left over. */
  boolean mayHaveUnmatchedMessages() {
    return transferFailed;
  }

  void markNotCompiled() {
    notCompiled = true;
  }

  /** Returns on every rank the caveats that apply to the whole call. */
  Set<Caveat> collectCaveats() {
    Set<Caveat> caveats = new HashSet<>();
    List<String> hosts = self.description.hosts();
    boolean limited =
        self.machine.hasQuotaLimited(
            throttledPeriods, Collections.frequency(hosts, hosts.get(self.rank)));
    long[] flags = control.max(notCompiled ? 1 : 0, limited ? 1 : 0);
    if (flags[0] > 0) {
      caveats.add(Caveat.NOT_COMPILED);
    }
    if (flags[1] > 0) {
      caveats.add(Caveat.CPU_QUOTA);
    }
    long coreId = self.machine.readCoreId();
    long[] coreIds = control.reduce(coreId == 0 ? new long[0] : new long[] {coreId}, Longs::concat);
    if (Arrays.stream(coreIds).distinct().count() < coreIds.length) {
      caveats.add(Caveat.SHARED_CORE);
    }
    return caveats;
  }

  /** Returns the same conditions on every rank. It is the last reduction of the call. */
  Conditions createConditions() {
    return self.createConditions(ranks, Mode.PING_PONG, control.max(System.currentTimeMillis())[0]);
  }

  /**
   * Stops the other ranks and returns the failure to throw. After an aborted reduction, the control
   * tree delivers the failure of a rank that threw, or names a rank that has become silent. If all
   * ranks answer, the cause is one rank's timeout or corrupted message.
   */
  RuntimeException resolveFailure(Throwable thrown) {
    if (!(thrown instanceof MaxReducer.AbortedException)) {
      CallFailure failure = CallFailure.of(thrown, self, phase);
      transferFailed = failure.kind == Kind.TIMEOUT || failure.kind == Kind.CORRUPTION;
      if (failure.kind != Kind.BROKEN) {
        reducer.signalFailure();
      }
      return failure;
    }
    self.checkInterrupt();
    ProbeException local = channel.getTransferFailure();
    long priority = local == null ? 0 : local.kind() == Kind.CORRUPTION ? 2 : 1;
    long key = Longs.pack((int) priority, ~self.rank);
    if (control.max(key)[0] == key && local != null) {
      return local;
    }
    control.awaitBarrier(); // throws the failure of the rank that was chosen
    return new ProbeException(Kind.FAILED, "a rank stopped without reporting the cause");
  }
}
