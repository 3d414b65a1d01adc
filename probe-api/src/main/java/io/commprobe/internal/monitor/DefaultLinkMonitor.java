package io.commprobe.internal.monitor;

import io.commprobe.Mode;
import io.commprobe.ProbeException;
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
import io.commprobe.links.Finding;
import io.commprobe.links.Schedule;
import io.commprobe.monitor.LinkEvent;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.monitor.MonitorOptions;
import io.commprobe.monitor.MonitorSnapshot;
import io.commprobe.monitor.MonitorSnapshot.Coverage;
import io.commprobe.monitor.MonitorSnapshot.HostState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Counts steps, and at some of them tries to synchronize with the other ranks and measure. */
public final class DefaultLinkMonitor implements LinkMonitor {
  /** The clock is read once in this many steps, to notice that steps have become longer. */
  private static final int CLOCK_PERIOD = 8;

  private static final long WARM_UP_WAIT_NANOS = 100_000_000;

  private final Endpoint self;
  private final CallGuard guard;
  private final PairRunner pairs;
  private final Schedule schedule;
  private final HostIndex hosts;
  private final Rendezvous rendezvous;
  private final SharedState state;
  private final LinkSampler sampler;
  private final RoundRunner rounds;
  private final LivenessDetector liveness;
  private final OverheadLimiter limiter;
  private final EventPublisher publisher;
  private final long startNanos;

  private long step;
  private long nextAttemptStep = 1;
  private long lastUpdateStep;
  private long lastUpdateNanos;
  private long overdueNanos;
  private long lastRoundNanos;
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
    pairs.warmUp(Mode.STREAM);
    String description =
        control.appendSettings(
            "monitor of "
                + schedule.description()
                + " (digest "
                + Long.toHexString(schedule.fingerprint())
                + ")"
                + " with overhead "
                + options.overhead()
                + " and factor "
                + options.factor());
    DefaultLinkMonitor monitor =
        control.runOnWorkingTree(
            description,
            call -> new DefaultLinkMonitor(self, control, guard, pairs, call, schedule, options));
    monitor.warmUpRound();
    monitor.lastUpdateNanos = self.readClock();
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
    this.pairs = pairs;
    this.schedule = schedule;
    call.setPhase("while starting the monitor");
    Checks.requireBetween("the number of pairs to monitor", 1, Long.MAX_VALUE, schedule.pairs());
    hosts = new HostIndex(self.description.hosts());
    rendezvous = control.createRendezvous(call);
    state = new SharedState(hosts);
    sampler =
        new LinkSampler(self, pairs, call, hosts, state, options, rendezvous.isRootCandidate());
    rounds = new RoundRunner(self, hosts, schedule, state, sampler);
    limiter =
        new OverheadLimiter(
            options.overhead(), rounds.runInitialRounds(call, rendezvous.isRootCandidate()));
    liveness = new LivenessDetector(self, hosts, rendezvous, state);
    publisher = new EventPublisher(self, hosts, options, sampler.bytes);
    startNanos = self.readClock();
    lastRoundNanos = startNanos;
    if (self.rank == 0 && !sampler.hostsWithoutBaseline.isEmpty()) {
      Log.LOG.warn(
          "the saved baseline lacks {} of {} hosts, whose links learn their own: {}",
          sampler.hostsWithoutBaseline.size(),
          hosts.countHosts(),
          sampler.hostsWithoutBaseline);
    }
  }

  /** Runs the code of a step's round once, whose first run would overdraw a short job's budget. */
  private void warmUpRound() {
    try {
      attemptRound(WARM_UP_WAIT_NANOS, self.readClock());
    } catch (CallFailure failure) {
      if (!failure.isLinkFailure()) {
        throw failure;
      }
      Log.LOG.debug("the monitor's warm-up round failed: {}", failure.getMessage());
    }
    limiter.resetCredit();
  }

  @Override
  public void step() {
    if (++step == nextAttemptStep || (step % CLOCK_PERIOD == 0 && isOverdue())) {
      runActiveStep();
    }
  }

  private boolean isOverdue() {
    if (!guard.isUsable()) {
      return false;
    }
    long now = self.readClock();
    return now - lastUpdateNanos > overdueNanos || liveness.isHeartbeatDue(now);
  }

  private void runActiveStep() {
    if (!guard.isUsable()) {
      return;
    }
    long arrivalNanos = self.readClock();
    List<Sample> samples;
    List<LinkEvent> events;
    synchronized (this) {
      limiter.addApplicationTime(step - lastUpdateStep, arrivalNanos - lastUpdateNanos);
      communicate(arrivalNanos);
      samples = sampler.takeNewSamples();
      List<Sample> candidates = new ArrayList<>(samples);
      candidates.addAll(state.listRecoveries());
      events = publisher.collectEvents(listOpenFaults(), candidates);
    }
    publisher.publish(samples, events);
    synchronized (this) {
      nextAttemptStep = limiter.findNextStep(step);
      overdueNanos = limiter.getOverdueNanos();
      lastUpdateStep = step;
      lastUpdateNanos = self.readClock();
      spentNanos += lastUpdateNanos - arrivalNanos;
      limiter.charge(lastUpdateNanos - arrivalNanos);
    }
  }

  /** Makes the attempt and sends the heartbeats that are due. */
  private void communicate(long arrivalNanos) {
    long waitNanos = step == nextAttemptStep ? limiter.beginAttempt(step) : 0;
    boolean isComplete = false;
    long measuredRoundCount = state.getMeasuredRoundCount();
    hasRoundBegun = false;
    try {
      isComplete = waitNanos > 0 && guard.runCall(() -> attemptRound(waitNanos, arrivalNanos));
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
    skippedCount += state.getMeasuredRoundCount() == measuredRoundCount ? 1 : 0;
    if (isComplete) {
      limiter.recordCompleteAttempt();
    } else {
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

  /** Returns whether all ranks took part. */
  private boolean attemptRound(long waitNanos, long arrivalNanos) {
    // A deoptimized loop must not confirm a fault. Compiling is too costly for every round.
    if (!state.listSuspects().isEmpty()) {
      pairs.warmUp(Mode.STREAM);
    }
    Boolean isComplete =
        rendezvous.tryRun(
            step, StepSequence.computeHash(step), waitNanos, call -> runRound(call, arrivalNanos));
    return isComplete != null && isComplete;
  }

  private boolean runRound(CollectiveCall call, long arrivalNanos) {
    call.setTimeout(2 * rounds.getTimeoutNanos());
    call.setPhase("in a round of the monitor");
    long beginNanos = self.readClock();
    long waitedNanos = beginNanos - arrivalNanos;
    limiter.agree(call, waitedNanos);
    hasRoundBegun = true;
    long affordable = limiter.countAffordableRounds(waitedNanos, beginNanos - lastRoundNanos);
    long[] agreed = call.max(beginNanos - startNanos, -affordable);
    state.synchronize(call);
    BitSet present = liveness.updatePresence(call, agreed[0]);
    long retestNanos = -self.readClock();
    rounds.runRetests(call, present, rendezvous.listSuspectNeighbours());
    retestNanos += self.readClock();
    boolean isComplete = present.cardinality() == self.size;
    // The absent ranks assume that the others measure one round.
    long roundCount = rounds.runRounds(call, present, isComplete ? -agreed[1] : 1);
    if (roundCount > 0) {
      lastRoundNanos = self.readClock();
      limiter.setRoundNanos((lastRoundNanos - beginNanos - retestNanos) / roundCount);
    }
    rounds.retestFailedLinks(call, present);
    return isComplete;
  }

  private List<Fault> listOpenFaults() {
    List<Fault> faults = new ArrayList<>(state.listFaults());
    faults.addAll(liveness.listLocalFaults());
    return faults;
  }

  @Override
  public synchronized Statistics statistics() {
    return new Statistics(
        state.getMeasuredRoundCount(), failureCount, Duration.ofNanos(spentNanos));
  }

  @Override
  public synchronized MonitorSnapshot getSnapshot() {
    List<Fault> faults = publisher.listPublishedFaults();
    List<HostState> hostStates = listHostStates(faults);
    return new MonitorSnapshot(
        sampler.bytes,
        faults.stream()
            .map(fault -> publisher.createEvent(LinkEvent.Change.DEGRADED, fault, fault.sample()))
            .toList(),
        hostStates,
        sampler.table.listSamples().stream()
            .sorted(Comparator.comparingLong(Sample::getPair))
            .map(sample -> sample.toLinkSample(self.description.hosts(), sampler.bytes))
            .toList(),
        new Coverage(
            hostStates.size(),
            hosts.countHosts(),
            rounds.getMeasuredLinkCount(),
            schedule.pairs(),
            skippedCount,
            Duration.ofNanos(self.readClock() - lastRoundNanos)),
        sampler.hostsWithoutBaseline,
        statistics(),
        Duration.ofNanos(self.readClock() - startNanos),
        List.of(),
        java.util.Optional.empty(),
        java.util.Optional.empty(),
        sampler.getCaveats(),
        self.createConditions(
            IntStream.range(0, self.size).boxed().toList(),
            Mode.PING_PONG,
            System.currentTimeMillis()));
  }

  private List<HostState> listHostStates(List<Fault> faults) {
    Set<Integer> deadHosts =
        faults.stream()
            .filter(fault -> fault.isDead() && fault.scope() == Finding.Scope.HOST)
            .map(fault -> hosts.getHost(fault.rank()))
            .collect(Collectors.toSet());
    List<HostState> states = new ArrayList<>();
    new TreeMap<>(sampler.table.getLatestOfHosts())
        .forEach(
            (host, sample) ->
                states.add(
                    new HostState(
                        hosts.getName(host),
                        deadHosts.contains(host)
                            ? new LinkEvent.Speed(0, 0)
                            : sample.getSpeed(sampler.bytes),
                        sample.getReferenceSpeed(sampler.bytes),
                        sample.round(),
                        Duration.ZERO,
                        false)));
    return states;
  }
}
