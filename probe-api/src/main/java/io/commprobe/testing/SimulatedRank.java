package io.commprobe.testing;

import io.commprobe.group.CollectiveContext;
import io.commprobe.group.GroupCommunicator;
import io.commprobe.internal.transport.BatchingCommunicator;
import io.commprobe.internal.transport.Machine;
import io.commprobe.internal.util.Checks;
import io.commprobe.testing.BlockingCall.Stage;
import io.commprobe.testing.BlockingCall.Status;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One rank of a {@link RankScheduler}: its clock, its mailboxes and the call that it blocks in. */
final class SimulatedRank implements BatchingCommunicator, GroupCommunicator, Machine {
  private static final ByteBuffer NO_BUFFER = ByteBuffer.allocate(0);

  final RankScheduler scheduler;
  final Mailboxes mailboxes = new Mailboxes();

  private final int rank;
  private final SimulatedCpu cpu;
  private final EventQueue.Event timeoutEvent = new EventQueue.Event(this::advanceCall);
  private double clockNanos;
  private @Nullable BlockingCall call;
  private boolean advanceRequested;
  private Status status = Status.SUCCEEDED;
  private @Nullable Throwable callFailure;

  SimulatedRank(RankScheduler scheduler, int rank, SimulatedCpu cpu) {
    this.scheduler = scheduler;
    this.rank = rank;
    this.cpu = cpu;
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return description().hosts().size();
  }

  @Override
  public Description description() {
    return scheduler.description;
  }

  @Override
  public long nanoTime() {
    return (long) clockNanos;
  }

  @Override
  public long readCpuWaitNanos() {
    return cpu.getTotalWaitNanos();
  }

  @Override
  public @Nullable String getEnvironment(String name) {
    return scheduler.settings.environmentOfRank.apply(rank).get(name);
  }

  @Override
  public boolean send(ByteBuffer message, int peer, int tag, long timeoutNanos) {
    return exchange(message, 1, NO_BUFFER, 0, peer, tag, timeoutNanos);
  }

  @Override
  public boolean receive(ByteBuffer message, int peer, int tag, long timeoutNanos) {
    return exchange(NO_BUFFER, 0, message, 1, peer, tag, timeoutNanos);
  }

  @Override
  public boolean exchange(
      ByteBuffer out,
      int sends,
      ByteBuffer in,
      int receives,
      int peer,
      int tag,
      long timeoutNanos) {
    return runStage(
        new Stage(
            repeatTransfer(sends, peer, tag, out), repeatTransfer(receives, peer, tag, in), false),
        timeoutNanos);
  }

  @Override
  public Optional<CollectiveContext> openCollectiveContext(int tag, long timeoutNanos) {
    return Optional.of(new SimulatedCollectives(this, tag, timeoutNanos));
  }

  /** Sends to the neighbours back to back, and receives one message from each. */
  @Override
  public boolean exchangeWithNeighbours(
      int[] neighbours,
      ByteBuffer[] sendBuffers,
      ByteBuffer[] receiveBuffers,
      int tag,
      long timeoutNanos) {
    List<Transfer> sends = new ArrayList<>();
    List<Transfer> receives = new ArrayList<>();
    for (int i = 0; i < neighbours.length; i++) {
      sends.add(createTransfer(neighbours[i], tag, sendBuffers[i], sendBuffers[i].limit()));
      receives.add(
          createTransfer(neighbours[i], tag, receiveBuffers[i], receiveBuffers[i].limit()));
    }
    return runStage(new Stage(sends, receives, false), timeoutNanos);
  }

  @Override
  public boolean timeBatches(
      List<Step> steps, int peer, int tag, long[] timestamps, int repetitions, long timeoutNanos) {
    List<Stage> stages = new ArrayList<>();
    for (Step step : steps) {
      Transfer send = createTransfer(peer, tag, step.out(), step.messageBytes());
      Transfer receive = createTransfer(peer, tag, step.in(), step.messageBytes());
      stages.add(
          new Stage(
              Collections.nCopies(step.sendCount(), send),
              Collections.nCopies(step.receiveCount(), receive),
              false));
    }
    return runCall(new BlockingCall(this, stages, timestamps, repetitions, timeoutNanos));
  }

  @Override
  public void await(int peer, int tag, long timeoutNanos) {
    runStage(
        new Stage(List.of(), List.of(createTransfer(peer, tag, NO_BUFFER, 0)), true), timeoutNanos);
  }

  @Override
  public void close() {}

  private List<Transfer> repeatTransfer(int count, int peer, int tag, ByteBuffer buffer) {
    return count > 0
        ? Collections.nCopies(count, createTransfer(peer, tag, buffer, buffer.limit()))
        : List.of();
  }

  private Transfer createTransfer(int peer, int tag, ByteBuffer buffer, int bytes) {
    Checks.requireBetween("peer", 0, size() - 1L, peer);
    Checks.requireBetween("tag", 0, Mailboxes.TAG_COUNT - 1, tag);
    return new Transfer(scheduler.getRank(peer), tag, buffer, bytes);
  }

  private boolean runStage(Stage stage, long timeoutNanos) {
    return runCall(new BlockingCall(this, List.of(stage), new long[2], 1, timeoutNanos));
  }

  private boolean runCall(BlockingCall newCall) {
    call = newCall;
    advanceCall();
    scheduler.suspendRank(this);
    Throwable failure = callFailure;
    callFailure = null;
    RankScheduler.rethrowFailure(failure);
    return status == Status.SUCCEEDED;
  }

  /** Advances the call that this rank blocks in, on whichever thread is running. */
  void advanceCall() {
    advanceRequested = false;
    BlockingCall current = call;
    if (current == null) {
      return;
    }
    try {
      status = current.advance();
    } catch (RuntimeException | Error thrown) {
      callFailure = thrown;
    }
    if (callFailure == null && status == Status.BLOCKED) {
      scheduler.events.scheduleEventBy(timeoutEvent, current.getDeadlineNanos());
    } else {
      call = null;
      scheduler.events.cancelEvent(timeoutEvent);
      scheduler.resumeRank(this);
    }
  }

  /** Reports that a message between this rank and {@code peer} was sent or matched. */
  void notifyProgress(SimulatedRank peer) {
    if (call != null && call.isWaitingFor(peer) && !advanceRequested) {
      advanceRequested = true;
      scheduler.requestAdvance(this);
    }
  }

  double getClockNanos() {
    return clockNanos;
  }

  void compute(double nanos) {
    scheduler.sleepUntil(this, cpu.addWaits(clockNanos, clockNanos + nanos, true));
  }

  /** Advances the clock to the first moment from {@code timeNanos} on at which it has a CPU. */
  void pollUntil(double timeNanos) {
    if (timeNanos > clockNanos) {
      clockNanos = cpu.addWaits(clockNanos, timeNanos, false);
    }
  }

  void advanceClock(double timeNanos) {
    clockNanos = Math.max(clockNanos, timeNanos);
  }
}
