package io.commprobe.internal.group;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.transport.BatchingCommunicator;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.JvmStatus;
import io.commprobe.internal.util.Longs;
import io.commprobe.internal.util.ProcFs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What the parts of one group measurement share: synchronization, buffers and a tag. */
final class GroupCall {
  final Endpoint self;
  final CollectiveCall control;
  final SlotList slots;
  final MaxReducer reducer;

  /** The tag of the timed messages. */
  final int dataTag;

  private final long startNanos;
  private String phase = "while preparing";
  private long elapsedNanos;
  private long previousBarrierNanos;
  private boolean transferFailed;
  private boolean notCompiled;

  /** Uses {@code firstTag} and the tag after it. */
  GroupCall(Endpoint self, CollectiveCall control, SlotList slots, int firstTag) {
    this.self = self;
    this.control = control;
    this.slots = slots;
    reducer = new MaxReducer(self, firstTag, slots);
    dataTag = firstTag + 1;
    notCompiled = self.description.realClock() && JvmStatus.isInterpreted();
    startNanos = self.readClock();
  }

  void setPhase(String value) {
    phase = value;
    control.setPhase(value);
  }

  /** Returns whether the transport is the simulated network, whose ranks share one clock. */
  boolean isSimulated() {
    return self.comm instanceof BatchingCommunicator;
  }

  /**
   * Passes the barrier before a timed call. Ranks leave a barrier up to a latency apart. Real ranks
   * cannot avoid that, but simulated ones wait for a common instant, so their times are exact.
   */
  void passStartBarrier() {
    if (!isSimulated()) {
      reducer.passBarrier();
      return;
    }
    long[] values = {self.readClock(), previousBarrierNanos};
    reducer.reduce(values);
    previousBarrierNanos = self.readClock() - values[0];
    advanceSimulatedClock(self.getRemainingNanos(values[0] + 2 * values[1]));
  }

  void advanceSimulatedClock(long nanos) {
    self.comm.await(self.rank, dataTag - 1, nanos); // no rank sends itself a barrier message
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

  boolean mayHaveUnmatchedMessages() {
    return transferFailed || reducer.mayHaveUnmatchedMessages();
  }

  void markNotCompiled() {
    notCompiled = true;
  }

  /** Returns on every rank the caveats that apply to the whole call. */
  Set<Caveat> collectCaveats() {
    Set<Caveat> caveats = new HashSet<>();
    if (reduceMax(notCompiled ? 1 : 0)[0] > 0) {
      caveats.add(Caveat.NOT_COMPILED);
    }
    if (detectSharedCore()) {
      caveats.add(Caveat.SHARED_CORE);
    }
    return caveats;
  }

  private boolean detectSharedCore() {
    long coreId = self.description.realClock() ? ProcFs.readCoreId() : 0;
    Set<Long> seen = new HashSet<>();
    for (long id : control.reduce(coreId == 0 ? new long[0] : new long[] {coreId}, Longs::concat)) {
      if (!seen.add(id)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the same conditions on every rank. It is the last reduction of the call. */
  Conditions createConditions() {
    List<Integer> ranks = new ArrayList<>();
    for (int rank = 0; rank < self.size; rank++) {
      ranks.add(rank);
    }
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
    ProbeException local = reducer.getTransferFailure();
    long priority = local == null ? 0 : local.kind() == Kind.CORRUPTION ? 2 : 1;
    long key = Longs.pack((int) priority, ~self.rank);
    if (control.max(key)[0] == key && local != null) {
      return local;
    }
    control.awaitBarrier(); // throws the failure of the rank that was chosen
    return new ProbeException(Kind.FAILED, "a rank stopped without reporting the cause");
  }
}
