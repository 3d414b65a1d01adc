package io.commprobe.internal.group;

import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.group.BufferKind;
import io.commprobe.group.Collective;
import io.commprobe.group.CollectiveContext;
import io.commprobe.group.GroupOptions;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.NativeCollectives;
import io.commprobe.internal.util.Formats;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * One collective. Its blocking form has no deadline, so each burst starts with a handshake that has
 * one, and nothing within a burst can fail on one rank alone.
 */
final class CollectiveWorkload implements Workload {
  static final int BLOCKING = 0;
  static final int NON_BLOCKING = 1;

  /** The non-blocking form around a computation, whose duration is not counted. */
  static final int OVERLAPPED = 2;

  private static final int CALIBRATION_ROUNDS = 3;

  private final GroupCall call;
  private final Endpoint self;
  private final Collective collective;
  private final CollectivePayload payload;
  private final MessageBuffer send;
  private final MessageBuffer receive;
  private final WorkingSet workingSet;
  private final boolean copied;
  private final boolean rewritten;
  private final CollectiveContext context;
  private final CollectiveContext.Call barrier;
  private final CollectiveContext.Call announcement;
  private final ByteBuffer instant;
  private final boolean rooted;
  private final boolean overlap;
  private final Map<Integer, GroupSeries> nonBlockingBySize = new HashMap<>();
  private final Map<Integer, CollectiveContext.Call> callsBySize = new HashMap<>();
  private CollectiveContext.Call operation;
  private GroupSeries series = new GroupSeries(BLOCKING, 0);
  private Purpose purpose = Purpose.WARM_UP;
  private long marginNanos;
  private long computeNanos;
  private long seed;

  CollectiveWorkload(GroupCall call, Collective collective, GroupOptions options, int maxBytes) {
    this.call = call;
    this.collective = collective;
    self = call.self;
    payload = new CollectivePayload(collective, self.rank, self.size);
    BufferKind kind = options.bufferKind();
    send = new MessageBuffer(call.slots, kind, maxBytes * payload.getSendBlockCount());
    receive = new MessageBuffer(call.slots, kind, maxBytes * payload.getReceiveBlockCount());
    workingSet = new WorkingSet(self, call.slots, options.workingSetBytes());
    copied = kind == BufferKind.JAVA_ARRAY;
    // Otherwise the buffers stay unchanged between repetitions, as in OSU and IMB.
    rewritten = copied || options.workingSetBytes() > 0;
    rooted = CollectivePayload.isRooted(collective);
    overlap = options.overlap();
    instant = call.slots.acquireSlot().resize(Long.BYTES);
    context = call.openContext();
    barrier = context.prepareCall(Collective.BARRIER, instant, instant, 0);
    announcement = context.prepareCall(Collective.BROADCAST, instant, instant, Long.BYTES);
    operation = barrier;
  }

  private CollectiveContext.Call prepareCall(int bytes) {
    return context.prepareCall(
        collective, send.getTransportBuffer(), receive.getTransportBuffer(), bytes);
  }

  @Override
  public boolean warmUpWithoutTraffic() {
    Optional<CollectiveContext.Call> idle =
        !rewritten && !overlap && context instanceof NativeCollectives library
            ? library.prepareIdleCall()
            : Optional.empty();
    if (idle.isPresent()) {
      CollectiveTimer.warmUp(self, idle.get(), GroupWarmUp.getLimitNanos(self));
    }
    return idle.isPresent();
  }

  @Override
  public String describeSeries(GroupSeries described) {
    return Formats.formatConstant(collective) + " of " + described.bytes + " B";
  }

  @Override
  public void beginBurst(GroupSeries next, Purpose nextPurpose) {
    series = next;
    purpose = nextPurpose;
    send.setLength(series.bytes * payload.getSendBlockCount());
    receive.setLength(series.bytes * payload.getReceiveBlockCount());
    if (purpose != Purpose.TIME) {
      payload.fillInput(send.getApplicationBuffer(), series.bytes, ++seed);
      receive.clear();
    }
    if (series.variant == NON_BLOCKING) {
      nonBlockingBySize.put(series.bytes, series);
    }
    GroupSeries reference = nonBlockingBySize.get(series.bytes);
    boolean computes = series.variant == OVERLAPPED && purpose != Purpose.WARM_UP;
    computeNanos =
        computes && reference != null ? (long) (1e3 * reference.computeLatestMedianMicros()) : 0;
    operation = callsBySize.computeIfAbsent(series.bytes, this::prepareCall);
    call.commitAllRanks(rooted);
    if (rooted) {
      calibrateMargin();
    }
  }

  /** Sets the margin to twice the time that a barrier and an announcement take. */
  private void calibrateMargin() {
    long shortestNanos = Long.MAX_VALUE;
    agreeOnStart();
    for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
      long start = self.readClock();
      agreeOnStart();
      shortestNanos = Math.min(shortestNanos, self.readClock() - start);
    }
    marginNanos = 2 * shortestNanos;
  }

  /**
   * Passes the barrier, and returns the instant that rank 0 announces, on this rank's clock. Ranks
   * leave a barrier up to a latency apart, and when data flows one way only, that whole difference
   * would be added to the time or hidden from it.
   */
  private long agreeOnStart() {
    barrier.run();
    instant.putLong(0, call.clock.readNanos() + marginNanos);
    announcement.run();
    return call.clock.toLocalNanos(instant.getLong(0));
  }

  @Override
  public void timeRepetitions(long[] nanos, int count) {
    if (rewritten || !self.machine.needsWarmUp() || series.variant != BLOCKING) {
      Workload.super.timeRepetitions(nanos, count);
    } else if (rooted) {
      for (int i = 0; i < count; i++) {
        long startNanos = call.clock.approachDeadline(agreeOnStart());
        nanos[i] = CollectiveTimer.timeAtInstant(self, startNanos, operation);
      }
    } else {
      CollectiveTimer.timeAfterBarriers(self, barrier, operation, nanos, count);
    }
  }

  @Override
  public long timeRepetition() {
    if (rewritten) {
      workingSet.touch(purpose == Purpose.WARM_UP);
      payload.fillInput(send.getApplicationBuffer(), series.bytes, ++seed);
    }
    return series.variant == BLOCKING ? timeWithCopies() : timeNonBlocking();
  }

  /** Returns the clock's value when this rank may start a repetition. */
  private long awaitStart() {
    if (rooted) {
      return call.clock.awaitDeadline(agreeOnStart());
    }
    barrier.run();
    return call.alignStart();
  }

  // The bindings copy a broadcast's array to native memory and back on every rank.
  private long timeWithCopies() {
    MessageBuffer broadcastBuffer = self.rank == 0 ? send : receive;
    boolean broadcast = collective == Collective.BROADCAST;
    long start = awaitStart();
    if (copied && context instanceof NativeCollectives library) {
      library.runCallOverhead(BufferKind.JAVA_ARRAY);
    }
    (broadcast ? broadcastBuffer : send).copyToTransport();
    operation.run();
    (broadcast ? broadcastBuffer : receive).copyFromTransport();
    return self.readClock() - start;
  }

  // The wait has no deadline, because a rank that left here would strand the others in a barrier.
  private long timeNonBlocking() {
    long start = awaitStart();
    operation.start();
    long computedNanos = computeNanos == 0 ? 0 : simulateComputation();
    operation.awaitCompletion();
    return self.readClock() - start - computedNanos;
  }

  private long simulateComputation() {
    long start = self.readClock();
    return call.clock.awaitDeadline(start + computeNanos) - start;
  }

  @Override
  public void endBurst() {
    if (purpose == Purpose.TIME_AND_VERIFY) {
      int index = payload.findMismatch(receive.getApplicationBuffer(), series.bytes, seed);
      if (index >= 0) {
        throw new ProbeException(Kind.CORRUPTION, "byte " + index + " of the result is wrong");
      }
    }
  }
}
