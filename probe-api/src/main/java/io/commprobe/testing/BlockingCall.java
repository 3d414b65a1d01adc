package io.commprobe.testing;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of a communicator as a state machine. Any thread can advance it, so the caller's thread
 * wakes once, at the end. A call runs batches of repetitions of a list of stages; most calls have
 * one of each.
 */
final class BlockingCall {
  enum Status {
    BLOCKED,
    SUCCEEDED,
    TIMED_OUT
  }

  /**
   * Posts the sends, then waits for each receive, then for each send.
   *
   * @param peekOnly whether a receive leaves its message in the mailbox
   */
  record Stage(List<Transfer> sends, List<Transfer> receives, boolean peekOnly) {}

  private final RankScheduler scheduler;
  private final SimulatedRank rank;
  private final List<Stage> stages;
  private final long[] timestamps;
  private final long stagesPerBatch;
  private final long timeoutNanos;

  private long completedStageCount;
  private @Nullable List<PendingMessage> postedSends;
  private int receiveIndex;
  private int sendIndex;
  private double deadlineNanos;
  private @Nullable SimulatedRank awaitedPeer;

  /** {@code timestamps} receives the start of the first batch and the end of each. */
  BlockingCall(
      SimulatedRank rank,
      List<Stage> stages,
      long[] timestamps,
      int repetitions,
      long timeoutNanos) {
    scheduler = rank.scheduler;
    this.rank = rank;
    this.stages = stages;
    this.timestamps = timestamps;
    stagesPerBatch = (long) repetitions * stages.size();
    this.timeoutNanos = timeoutNanos;
    timestamps[0] = rank.nanoTime();
  }

  /** Returns when a blocked call must be advanced at the latest. */
  double getDeadlineNanos() {
    return deadlineNanos;
  }

  boolean isWaitingFor(SimulatedRank peer) {
    return peer == awaitedPeer;
  }

  /** Completes as many of the call's messages as have known times. */
  Status advance() {
    awaitedPeer = null;
    while (completedStageCount < stagesPerBatch * (timestamps.length - 1)) {
      Status status = advanceStage(stages.get((int) (completedStageCount % stages.size())));
      if (status != Status.SUCCEEDED) {
        return status;
      }
      if (++completedStageCount % stagesPerBatch == 0) {
        timestamps[(int) (completedStageCount / stagesPerBatch)] = rank.nanoTime();
      }
    }
    return Status.SUCCEEDED;
  }

  private Status advanceStage(Stage stage) {
    List<PendingMessage> sends = postedSends;
    if (sends == null) {
      if (scheduler.isAheadOfWakeUp(rank)) {
        deadlineNanos = rank.getClockNanos();
        return Status.BLOCKED;
      }
      sends = scheduler.transport.postMessages(rank, stage.sends);
      postedSends = sends;
      receiveIndex = 0;
      sendIndex = 0;
      deadlineNanos = rank.getClockNanos() + timeoutNanos;
    }
    for (; receiveIndex < stage.receives.size(); receiveIndex++) {
      Status status = completeReceive(stage.receives.get(receiveIndex), stage.peekOnly);
      if (status != Status.SUCCEEDED) {
        return status;
      }
    }
    for (; sendIndex < sends.size(); sendIndex++) {
      PendingMessage message = sends.get(sendIndex);
      Status status =
          waitUntil(message.getCompletionNanos(), rank.getClockNanos(), message.send.peer());
      if (status != Status.SUCCEEDED) {
        return status;
      }
    }
    postedSends = null;
    return Status.SUCCEEDED;
  }

  private Status completeReceive(Transfer receive, boolean peekOnly) {
    SimulatedRank peer = receive.peer();
    PendingMessage message =
        scheduler.transport.isDead(rank) ? null : rank.mailboxes.peekMessage(receive);
    if (message == null) {
      // The peer cannot send before its own clock, which lets most polls return without blocking.
      return waitUntil(PendingMessage.UNKNOWN, peer.getClockNanos(), peer);
    }
    double postNanos = rank.getClockNanos();
    Status status = waitUntil(message.getArrivalNanos(), 0, peer);
    if (status == Status.SUCCEEDED && !peekOnly) {
      rank.mailboxes.removeMessage(receive);
      message.markMatched(postNanos);
      peer.notifyProgress(rank);
      scheduler.transport.deliverMessage(message, receive);
    }
    return status;
  }

  /** Waits for {@code timeNanos}, which, if it is unknown, is later than {@code boundNanos}. */
  private Status waitUntil(double timeNanos, double boundNanos, SimulatedRank peer) {
    if (timeNanos == PendingMessage.UNKNOWN
        && deadlineNanos > Math.max(boundNanos, scheduler.events.getTimeNanos())) {
      awaitedPeer = peer;
      return Status.BLOCKED;
    }
    rank.pollUntil(Math.min(timeNanos, deadlineNanos));
    if (timeNanos > deadlineNanos) {
      return Status.TIMED_OUT;
    }
    deadlineNanos = rank.getClockNanos() + timeoutNanos;
    return Status.SUCCEEDED;
  }
}
