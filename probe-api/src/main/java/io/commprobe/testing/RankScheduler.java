package io.commprobe.testing;

import io.commprobe.Communicator;
import io.commprobe.ProbeException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One run of a simulated network, as a conservative discrete-event simulation. Only the active
 * rank's thread touches any state.
 *
 * <p>A rank runs ahead of the others for as long as the times of its messages are known, which
 * saves thread switches. Events, such as timeouts and the ends of flows, run only when no rank can,
 * so nothing can happen before an event that has run.
 */
final class RankScheduler {
  final NetworkSettings settings;
  final Communicator.Description description;
  final EventQueue events = new EventQueue();
  final MessageTransport transport;

  private final List<SimulatedRank> ranks = new ArrayList<>();
  private final RankThreads threads = new RankThreads();
  private final Deque<SimulatedRank> ranksToAdvance = new ArrayDeque<>();
  private final Deque<SimulatedRank> runnableRanks = new ArrayDeque<>();

  /** When ranks start, end a computation or leave a barrier. No rank runs ahead of these times. */
  private final PriorityQueue<Double> wakeUpTimes = new PriorityQueue<>();

  private final BitSet ranksInBarrier = new BitSet();
  private int barrierRankCount;
  private @Nullable String barrierError;
  private @Nullable Throwable firstFailure;

  RankScheduler(NetworkSettings settings) {
    this.settings = settings;
    description =
        new Communicator.Description("simulated network", "simulated", settings.hosts, false);
    transport = new MessageTransport(settings, events);
    SplittableRandom random = new SplittableRandom(settings.seed);
    for (int rank = 0; rank < settings.hosts.size(); rank++) {
      ranks.add(new SimulatedRank(this, rank, new SimulatedCpu(settings, rank, random.split())));
    }
  }

  <T> List<T> runProgram(Function<Communicator, T> program) {
    List<T> results = new ArrayList<>(Collections.nCopies(ranks.size(), null));
    ranks.forEach(rank -> scheduleWakeUp(rank, 0));
    threads.startThreads(
        ranks.size(), rank -> runRank(() -> results.set(rank, program.apply(ranks.get(rank)))));
    threads.activateRank(selectNextRank(null));
    threads.awaitEnd();
    rethrowFailure(firstFailure);
    return Collections.unmodifiableList(results);
  }

  /** Throws {@code failure} on this thread, unless it is null. */
  static void rethrowFailure(@Nullable Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure != null) {
      throw failure instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(failure);
    }
  }

  private void runRank(Runnable program) {
    int nextRank = RankThreads.NONE;
    try {
      try {
        program.run();
      } catch (Throwable thrown) {
        recordFailure(thrown);
      }
      nextRank = selectNextRank(null);
    } catch (Throwable thrown) {
      recordFailure(thrown);
    } finally {
      threads.activateRank(nextRank);
    }
  }

  private void recordFailure(Throwable thrown) {
    if (firstFailure == null) {
      firstFailure = thrown;
    }
  }

  SimulatedRank getRank(int rank) {
    return ranks.get(rank);
  }

  /** Blocks {@code rank} until every other rank has done all that it does before that time. */
  void sleepUntil(SimulatedRank rank, double timeNanos) {
    scheduleWakeUp(rank, timeNanos);
    suspendRank(rank);
  }

  /** Blocks until all ranks have called. They leave at the time of the last. */
  void awaitBarrier(SimulatedRank rank) {
    ranksInBarrier.set(rank.rank());
    if (++barrierRankCount == ranks.size()) {
      releaseBarrier();
    }
    suspendRank(rank);
    if (barrierError != null) {
      throw new ProbeException(ProbeException.Kind.TIMEOUT, barrierError);
    }
  }

  private void releaseBarrier() {
    double releaseNanos = events.getTimeNanos();
    for (SimulatedRank rank : ranks) {
      releaseNanos = Math.max(releaseNanos, rank.getClockNanos());
    }
    for (SimulatedRank rank : ranks) {
      if (ranksInBarrier.get(rank.rank())) {
        scheduleWakeUp(rank, releaseNanos);
      }
    }
    ranksInBarrier.clear();
    barrierRankCount = 0;
  }

  private void scheduleWakeUp(SimulatedRank rank, double timeNanos) {
    rank.advanceClock(timeNanos);
    wakeUpTimes.add(timeNanos);
    Runnable wakeUp =
        () -> {
          wakeUpTimes.remove();
          runnableRanks.push(rank);
        };
    events.scheduleEvent(new EventQueue.Event(wakeUp), timeNanos);
  }

  void requestAdvance(SimulatedRank rank) {
    ranksToAdvance.add(rank);
  }

  /** Returns whether {@code rank} must wait for another rank that wakes up at an earlier time. */
  boolean isAheadOfWakeUp(SimulatedRank rank) {
    Double wakeUpNanos = wakeUpTimes.peek();
    return wakeUpNanos != null && wakeUpNanos < rank.getClockNanos();
  }

  /** Makes a rank runnable. The last one resumed runs first, so a pair runs until it is done. */
  void resumeRank(SimulatedRank rank) {
    if (isAheadOfWakeUp(rank)) {
      events.scheduleEvent(
          new EventQueue.Event(() -> runnableRanks.push(rank)), rank.getClockNanos());
    } else {
      runnableRanks.push(rank);
    }
  }

  /** Runs events and other ranks until {@code rank}, the active one, has been resumed. */
  void suspendRank(SimulatedRank rank) {
    threads.switchRank(rank.rank(), selectNextRank(rank));
  }

  private int selectNextRank(@Nullable SimulatedRank activeRank) {
    do {
      while (!ranksToAdvance.isEmpty() && !isNextToRun(activeRank)) {
        ranksToAdvance.remove().advanceCall();
      }
      if (!runnableRanks.isEmpty()) {
        return runnableRanks.pop().rank();
      }
    } while (events.runNextEvent() || failBarrier());
    return RankThreads.NONE;
  }

  private boolean isNextToRun(@Nullable SimulatedRank rank) {
    return rank != null && runnableRanks.peek() == rank;
  }

  /** With no event left, any rank outside the barrier has ended. Returns whether ranks wait. */
  private boolean failBarrier() {
    if (barrierRankCount == 0) {
      return false;
    }
    int absentRank = ranksInBarrier.nextClearBit(0);
    barrierError = "rank " + absentRank + " ended without calling awaitBarrier";
    releaseBarrier();
    return true;
  }
}
