package io.commprobe.internal.monitor;

import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.internal.linktest.LinkTestRunner;
import io.commprobe.internal.monitor.OverheadLimiter.Allowance;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.protocol.CallGuard;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.protocol.Rendezvous;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Log;
import io.commprobe.links.Schedule;
import io.commprobe.monitor.LinkEvent;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.monitor.LinkSample;
import io.commprobe.monitor.MonitorOptions;
import io.commprobe.monitor.MonitorSnapshot;
import io.commprobe.monitor.MonitorSnapshot.Coverage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Counts steps, and at some of them tries to synchronize with the other ranks and measure. */
public final class DefaultLinkMonitor implements LinkMonitor {
  /** The clock is read once in this many steps, to notice that steps have become longer. */
  private static final int CLOCK_PERIOD = 8;

  /** Beside a step of this length, the clock costs nothing and is read every time. */
  private static final long LONG_STEP_NANOS = 1_000_000;

  /** The first round runs cold code, so it cannot show what a round costs. */
  private static final int TIMED_ROUNDS = 2;

  /** While the JIT compiles it, a round takes two or three times as long for about this many. */
  private static final int WARM_UP_ROUNDS = 8;

  private static final long ANALYSIS_PERIOD_NANOS = 1_500_000_000;
  private static final long WARM_UP_WAIT_NANOS = 100_000_000;

  private final Endpoint self;
  private final CallGuard guard;
  private final Schedule schedule;
  private final HostIndex hosts;
  private final Rendezvous rendezvous;
  private final SharedState state;
  private final LinkSampler sampler;

  private final RoundRunner rounds;
  private final LivenessDetector liveness;
  private final ComputeHistory history;
  private final ComputeAnalysis analysis;
  private final OverheadLimiter limiter;
  private final EventPublisher publisher;
  private final long startNanos;

  private long step;
  private long nextClockStep = 1;
  private long lastClockNanos;
  private long lastUpdateStep;
  private long lastUpdateNanos;
  private long wakeUpNanos;
  private long lastRoundNanos;
  private long lastAnalysisNanos;
  private long spentNanos;
  private long failureCount;
  private long skippedCount;
  private boolean hasRoundBegun;
  private boolean hasLoggedRejection;

  /** Measures the first rounds at once, which loads the code and shows what a round costs. */
  public static DefaultLinkMonitor start(
      Endpoint self,
      ControlPlane control,
      CallGuard guard,
      PairRunner pairs,
      Schedule schedule,
      MonitorOptions options) {
    pairs.warmUp(Mode.PING_PONG);
    pairs.warmUp(Mode.STREAM);
    String description =
        control.appendSettings(
            "monitor of "
                + LinkTestRunner.describeSchedule(schedule)
                + " with overhead "
                + options.overhead()
                + " and factor "
                + options.factor());
    DefaultLinkMonitor monitor =
        control.runOnWorkingTree(
            description,
            call -> new DefaultLinkMonitor(self, control, guard, pairs, call, schedule, options));
    monitor.warmUpSteps();
    monitor.lastUpdateNanos = self.readClock();
    monitor.history.updateBlock(0, monitor.lastUpdateNanos);
    return monitor;
  }

  private DefaultLinkMonitor(
      Endpoint self,
      ControlPlane control,
      CallGuard guard,
      PairRunner pairs,
      CollectiveCall call,
      Schedule schedule,
      MonitorOptions options) {
    this.self = self;
    this.guard = guard;
    this.schedule = schedule;
    call.setPhase("while starting the monitor");
    Checks.requireBetween("the number of pairs to monitor", 1, Long.MAX_VALUE, schedule.pairs());
    hosts = new HostIndex(self.description.hosts());
    rendezvous = control.createRendezvous(call);
    state = new SharedState(hosts);
    sampler = new LinkSampler(self, pairs, call, hosts, state, schedule, options);

    rounds = new RoundRunner(self, hosts, schedule, state, sampler);
    rounds.runInitialTest(call, pairs);
    BitSet all = new BitSet();
    all.set(0, self.size);
    long shortestNanos = Long.MAX_VALUE;
    if (self.machine.needsWarmUp()) {
      DryRun.diagnoseSlowRank(self, call, rounds, hosts);
    }
    for (int count = 0; count < TIMED_ROUNDS; count++) {
      long beginNanos = self.readClock();
      rounds.runRound(call, all);
      shortestNanos = Math.min(shortestNanos, self.readClock() - beginNanos);
    }
    limiter = new OverheadLimiter(options.overhead(), call.max(shortestNanos)[0]);
    liveness = new LivenessDetector(self, hosts, rendezvous, state);
    history = new ComputeHistory(self.rank);
    analysis = new ComputeAnalysis(hosts, self.rank, state, history);
    publisher = new EventPublisher(self.rank, hosts, options, sampler.bytes);
    rendezvous.setNoteSupplier(this::createNote);
    startNanos = self.readClock();
    lastRoundNanos = startNanos;
    lastClockNanos = startNanos;
    if (self.rank == 0 && !sampler.hostsWithoutBaseline.isEmpty()) {
      Log.LOG.warn(
          "the saved baseline lacks {} of {} hosts, whose links learn their own: {}",
          sampler.hostsWithoutBaseline.size(),
          hosts.countHosts(),
          sampler.hostsWithoutBaseline);
    }
  }

  /** Runs the code of a step, whose first runs would overdraw a short job's budget. */
  private void warmUpSteps() {
    for (long attempt = self.machine.needsWarmUp() ? -WARM_UP_ROUNDS : -1; attempt < 0; attempt++) {
      getSnapshot();
      self.machine.awaitIdleCompilers(WARM_UP_WAIT_NANOS / 2);
      try {
        attemptRound(attempt, WARM_UP_WAIT_NANOS, self.readClock());
      } catch (CallFailure failure) {
        if (!failure.isLinkFailure()) {
          throw failure;
        }
        Log.LOG.debug("a warm-up round of the monitor failed: {}", failure.getMessage());
      }
    }
    limiter.resetCredit();
  }

  @Override
  public void step() {
    if (++step == nextClockStep) {
      checkClock();
    }
  }

  @Override
  public void step(long computeNanos) {
    if (computeNanos >= 0) {
      history.recordStep(step, computeNanos);
    }
    step();
  }

  private void checkClock() {
    if (!guard.isUsable()) {
      return;
    }
    long now = self.readClock();
    int period = now - lastClockNanos > LONG_STEP_NANOS ? 1 : CLOCK_PERIOD;
    lastClockNanos = now;
    history.updateBlock(step, now - spentNanos);
    if (step == limiter.getNextStep()
        || now - lastUpdateNanos > wakeUpNanos
        || liveness.isHeartbeatDue(now)) {
      runActiveStep(now);
    }
    nextClockStep = Math.min(limiter.getNextStep(), step + period);
  }

  private void runActiveStep(long arrivalNanos) {
    List<LinkSample> samples;
    List<LinkEvent> events;
    synchronized (this) {
      limiter.addApplicationTime(step - lastUpdateStep, arrivalNanos - lastUpdateNanos);
      communicate(arrivalNanos);
      readNotes();
      if (self.rank == 0 && arrivalNanos - lastAnalysisNanos >= ANALYSIS_PERIOD_NANOS) {
        analysis.analyzeNotes(listNotes(), arrivalNanos - startNanos);
      }
      samples = sampler.table.takeNewSamples();
      List<FaultTable.Entry> entries = new ArrayList<>(state.faults.listEntries());
      entries.addAll(liveness.updateLocalFaults(arrivalNanos - startNanos));
      events = publisher.collectEvents(entries, arrivalNanos - startNanos);
    }
    publisher.publish(samples, events);
    synchronized (this) {
      limiter.scheduleNextStep(step);
      wakeUpNanos = limiter.getWakeUpNanos();
      lastUpdateStep = step;
      lastUpdateNanos = self.readClock();
      spentNanos += lastUpdateNanos - arrivalNanos;
      limiter.chargeTime(lastUpdateNanos - arrivalNanos);
    }
  }

  private long[] createNote() {
    long delayNanos = limiter.getMaxDelayNanos(self.readClock() - lastClockNanos);
    return new Note(
            lastClockNanos - startNanos, delayNanos, history.getProfile(), state.encodeFaults())
        .encode();
  }

  private void readNotes() {
    for (Note note : listNotes()) {
      state.adoptFaults(note.faults());
      limiter.recordDelayOfNeighbour(note.delayNanos());
    }
  }

  private List<Note> listNotes() {
    return rendezvous.listNotes().stream().map(Note::decode).toList();
  }

  /** Makes the attempt and sends the heartbeats that are due. */
  private void communicate(long arrivalNanos) {
    long waitNanos = limiter.beginAttempt(step);
    boolean isComplete = false;
    long measuredRoundCount = state.getMeasuredRoundCount();
    hasRoundBegun = false;
    try {
      isComplete =
          waitNanos > 0 && guard.runCall(() -> attemptRound(step, waitNanos, arrivalNanos));
      if (liveness.isHeartbeatDue(self.readClock())) {
        guard.runCall(this::sendHeartbeats);
      }
    } catch (ProbeException failure) {
      failureCount += hasRoundBegun ? 1 : 0;
      logFailure(failure);
    }
    if (waitNanos == 0) {
      return;
    }
    liveness.countAttempt();
    skippedCount += state.getMeasuredRoundCount() == measuredRoundCount ? 1 : 0;
    if (!isComplete) {
      limiter.recordIncompleteAttempt();
    }
  }

  private void logFailure(ProbeException failure) {
    // A rejection, such as that of a forbidden thread, would recur at every attempt.
    boolean isRejection = failure.kind() == ProbeException.Kind.BAD_INPUT;
    if (failure.kind() == ProbeException.Kind.BROKEN
        || (isRejection && !hasLoggedRejection)
        || (hasRoundBegun && self.rank == 0)) {
      Log.LOG.warn("a round of the monitor failed: {}", failure.getMessage());
    } else {
      Log.LOG.debug("the monitor skips a round: {}", failure.getMessage());
    }
    hasLoggedRejection |= isRejection;
  }

  private boolean sendHeartbeats() {
    liveness.sendHeartbeats(step);
    return true;
  }

  /** Returns whether all ranks took part. An attempt's number is its step, or negative before. */
  private boolean attemptRound(long attempt, long waitNanos, long arrivalNanos) {
    Boolean isComplete =
        rendezvous.tryRun(
            attempt,
            StepSequence.computeHash(attempt),
            () -> {
              readNotes();
              return limiter.addLead(waitNanos);
            },
            call -> runRound(call, attempt, arrivalNanos));
    return isComplete != null && isComplete;
  }

  private boolean runRound(CollectiveCall call, long attempt, long arrivalNanos) {
    call.setTimeout(2 * rounds.getTimeoutNanos());
    call.setPhase("in a round of the monitor");
    long beginNanos = self.readClock();
    long waitedNanos = beginNanos - arrivalNanos;
    Allowance allowance = limiter.agreeOnBudget(call, waitedNanos, beginNanos - lastRoundNanos);
    hasRoundBegun = true;
    boolean isAnalysisDue =
        history.getProfile() != null && beginNanos - lastAnalysisNanos >= ANALYSIS_PERIOD_NANOS;
    List<Integer> silent = rendezvous.takeUnresponsiveNeighbours();
    List<Integer> corrupted = rendezvous.takeCorruptedNeighbours();
    long digest = state.computeDigest();
    long[] agreed =
        call.max(
            beginNanos - startNanos,
            isAnalysisDue ? 1 : 0,
            silent.size() + corrupted.size(),
            digest,
            -digest);
    state.beginCall(call, agreed[3] != -agreed[4], agreed[0]);
    BitSet present = liveness.updatePresence(call, agreed[0]);
    if (agreed[1] != 0) {
      lastAnalysisNanos = beginNanos;
      analysis.analyze(call, present, listNotes());
    }
    if (agreed[2] != 0) {
      rounds.addControlFailures(call, present, silent, corrupted);
    }
    long retestNanos = -self.readClock();
    FaultDetector detector =
        new FaultDetector(
            self, call, rounds, state, sampler::measureAlone, present, allowance.retestNanos());
    detector.retestFault();
    long outliersNanos = self.readClock();
    long remainingNanos = detector.retestOutliers();
    limiter.refundRetests(self.readClock() - outliersNanos);
    retestNanos += self.readClock();
    boolean isComplete = present.cardinality() == self.size;
    // The absent ranks assume that the others measure one round.
    long maxCount = isComplete ? allowance.roundCount() : 1;
    long roundCount =
        rounds.runRounds(
            call, present, Math.min(maxCount, remainingNanos / allowance.roundNanos()));
    if (roundCount > 0) {
      lastRoundNanos = self.readClock();
      limiter.setRoundNanos((lastRoundNanos - beginNanos - retestNanos) / roundCount);
    }
    if (isComplete) {
      limiter.planNextCall(
          call, attempt, self.readClock() - arrivalNanos, detector.estimateRetestNanos());
    }
    return isComplete;
  }

  @Override
  public synchronized Statistics statistics() {
    return new Statistics(
        state.getMeasuredRoundCount(), failureCount, Duration.ofNanos(spentNanos));
  }

  @Override
  public synchronized MonitorSnapshot getSnapshot() {
    long now = self.readClock();
    return new MonitorSnapshot(
        sampler.bytes,
        publisher.listOpenFaults(),
        sampler.table.listHosts(now),
        sampler.table.listLinks(now),
        new Coverage(
            sampler.table.countMeasuredHosts(),
            hosts.countHosts(),
            rounds.getMeasuredLinkCount(),
            schedule.pairs(),
            skippedCount,
            Duration.ofNanos(now - lastRoundNanos)),
        sampler.hostsWithoutBaseline,
        statistics(),
        Duration.ofNanos(now - startNanos),
        publisher.getTimeline(),
        analysis.getStep(),
        analysis.getBaselineStep(),
        sampler.getCaveats(),
        self.createConditions(
            IntStream.range(0, self.size).boxed().toList(),
            Mode.PING_PONG,
            System.currentTimeMillis()));
  }
}
