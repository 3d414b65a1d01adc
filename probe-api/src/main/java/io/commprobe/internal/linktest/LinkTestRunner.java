package io.commprobe.internal.linktest;

import io.commprobe.Caveat;
import io.commprobe.Mode;
import io.commprobe.Progress;
import io.commprobe.internal.diagnosis.Diagnosis;
import io.commprobe.internal.diagnosis.LinkAnalysis;
import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.diagnosis.ObservationSet;
import io.commprobe.internal.diagnosis.RankPair;
import io.commprobe.internal.diagnosis.Summary;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.sampling.LoadMeter;
import io.commprobe.internal.sampling.SamplingLimits;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.LinkReport;
import io.commprobe.links.RoundSummary;
import io.commprobe.links.Schedule;
import io.commprobe.links.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a schedule, retests its outliers and reports. All ranks call. */
public final class LinkTestRunner {
  private static final int MAX_ROUND_SUMMARIES = 65_536;

  /** The sampler's bound on the standard error, which its fewest samples reach on a quiet link. */
  private static final double PRECISION = 0.05;

  /** A link gets this fraction of the probe's budget, so that slow links do not prolong a round. */
  private static final int LINK_BUDGET_DIVISOR = 20;

  /** A link gets this long for a message, plus 1 us a byte, unless the probe's timeout is less. */
  private static final long LINK_TIMEOUT_NANOS = 3_000_000_000L;

  /** Optional retests get this fraction of the probe's budget, or as long as the rounds took. */
  private static final int RETEST_BUDGET_DIVISOR = 5;

  /** A bisection's total is measured in this many rounds, and that of other schedules in one. */
  private static final int LOADED_ROUND_COUNT = 16;

  /** A total takes about four trials, which should add little more than a tenth to a test. */
  private static final int TOTAL_TRIAL_DIVISOR = 32;

  private final Endpoint self;
  private final CollectiveCall call;
  private final Schedule schedule;
  private final LinkOptions options;
  private final HostIndex hosts;
  private final LinkMeter meter;
  private final LoadMeter loadMeter;
  private final long linkBudgetNanos;
  private final long startNanos;
  private final List<RoundSummary> summaries = new ArrayList<>();
  private final Coordinator coordinator;
  private LinkMatrix.@Nullable Builder matrix;
  private long finishedSteps;

  /**
   * Prepares a test inside a call whose root is rank 0. Of {@code options}, the schedule is unused.
   */
  public LinkTestRunner(
      Endpoint self,
      PairRunner pairs,
      CollectiveCall call,
      Schedule schedule,
      LinkOptions options,
      SamplingLimits limits) {
    this.self = self;
    this.call = call;
    this.schedule = schedule;
    this.options = options;
    hosts = new HostIndex(self.description.hosts());
    meter = new LinkMeter(self, pairs, call, options.mode(), options.bytes(), limits);
    loadMeter = pairs.createLoadMeter(call);
    linkBudgetNanos = limits.budgetNanos();
    coordinator = new Coordinator(self.rank, call, meter);
    startNanos = self.readClock();
  }

  /** Returns the same report on every rank, except for the matrix. */
  public static LinkReport run(
      Endpoint self,
      ControlPlane control,
      PairRunner pairs,
      Schedule schedule,
      LinkOptions options) {
    pairs.warmUp(Mode.PING_PONG);
    pairs.warmUp(Mode.STREAM);
    String description =
        control.appendSettings(
            "links of "
                + options.bytes()
                + " B as "
                + options.mode()
                + " over "
                + describeSchedule(schedule)
                + " against "
                + options.criteria()
                + " in topology "
                + Integer.toHexString(options.topology().switchPaths().hashCode())
                + (options.keepMatrix() ? ", keeping the matrix" : ""));
    SamplingLimits full = SamplingLimits.of(self.options);
    SamplingLimits limits =
        new SamplingLimits(
            full.budgetNanos() / LINK_BUDGET_DIVISOR,
            Math.max(PRECISION, full.precision()),
            0,
            full.fixed());
    return control.runOnWorkingTree(
        description,
        call ->
            self.runWithTimeout(
                LINK_TIMEOUT_NANOS + 1000L * options.bytes(),
                new LinkTestRunner(self, pairs, call, schedule, options, limits)::runTest));
  }

  /** Returns the text by which ranks check that they have the same schedule. */
  public static String describeSchedule(Schedule schedule) {
    return schedule.description() + " (digest " + Long.toHexString(schedule.fingerprint()) + ")";
  }

  private LinkReport runTest() {
    long maxPairs = options.keepMatrix() ? LinkMatrix.MAX_LINKS : Long.MAX_VALUE;
    Checks.requireBetween("the number of pairs in the schedule", 1, maxPairs, schedule.pairs());
    matrix = options.keepMatrix() && self.rank == 0 ? LinkMatrix.builder(self.size) : null;
    SlurmEnvironment slurm = SlurmEnvironment.collect(self, hosts, call);
    Topology topology = slurm.selectTopology(options.topology(), self.description.hosts());
    Summary summary = testLinks(topology, schedule.rounds(), unused -> {});
    call.setPhase("while measuring the capacity");
    measureTotals(summary);
    if (summary.reason().isEmpty()) {
      double tolerance = options.criteria().tolerance();
      summary =
          summary.addFindings(
              new CapacityCheck(hosts, summary, loadMeter, linkBudgetNanos, tolerance).run());
    }
    reportProgress(0);
    Set<Caveat> caveats = meter.collectCaveats();
    long epochMillis = call.max(System.currentTimeMillis())[0];
    return summary.createReport(
        schedule.description(),
        options.bytes(),
        summaries,
        Optional.ofNullable(matrix).map(LinkMatrix.Builder::build),
        caveats,
        self.createConditions(
            IntStream.range(0, self.size).boxed().toList(), options.mode(), epochMillis),
        options.criteria(),
        slurm.nodeNames());
  }

  /**
   * Measures and diagnoses the schedule's first rounds, with Slurm's or an inferred topology.
   *
   * @param sink receives each link of this rank in those rounds
   */
  public Summary testFirstRounds(long roundCount, Consumer<LinkObservation> sink) {
    Topology topology = SlurmEnvironment.collect(self, hosts, call).topology();
    return testLinks(topology, Math.min(roundCount, schedule.rounds()), sink);
  }

  private Summary testLinks(Topology topology, long roundCount, Consumer<LinkObservation> sink) {
    RoundRunner rounds = new RoundRunner(self.rank, hosts, call, meter, options.bytes());
    for (long index = 0; index < roundCount; index++) {
      long round = index;
      call.setPhase("in round " + round + " of the link test");
      RoundSummary summary =
          rounds.runRound(
              round, rank -> schedule.partner(round, rank), sink.andThen(coordinator::addLink));
      if (round < MAX_ROUND_SUMMARIES) {
        summaries.add(summary);
      }
      reportProgress(roundCount - round);
    }
    call.setPhase("while retesting and diagnosing the links");
    LinkAnalysis analysis = new LinkAnalysis(hosts, topology, options.bytes(), options.criteria());
    return coordinator.runOnRoot(Summary.class, () -> diagnose(analysis));
  }

  /** Loads all links of a round at once, since their rates from different moments do not add up. */
  private void measureTotals(Summary summary) {
    int half = schedule.getHalf(self.rank);
    // A dead link would cost its timeout again.
    int count =
        summary.counts().failed() > 0
            ? 0
            : Math.min(summaries.size(), half < 0 ? 1 : LOADED_ROUND_COUNT);
    boolean both = options.mode() == Mode.BIDIRECTIONAL;
    // A bisection is run for its total, so that may take as long as accuracy needs.
    long maxTrialNanos =
        half < 0
            ? call.max(self.readClock() - startNanos)[0] / TOTAL_TRIAL_DIVISOR
            : self.options.budget().toNanos() / RETEST_BUDGET_DIVISOR;
    for (int round = 0; round < count; round++) {
      int partner = schedule.partner(round, self.rank);
      LoadMeter.Role role = LoadMeter.Role.IDLE;
      if (partner >= 0) {
        boolean sends = half < 0 ? self.rank < partner : half == 0;
        role = new LoadMeter.Role(partner, sends || both, !sends || both, List.of(0));
      }
      double total = loadMeter.measureRates(role, 1, options.bytes(), maxTrialNanos)[0];
      RoundSummary old = summaries.get(round);
      summaries.set(
          round,
          new RoundSummary(
              round, old.links(), old.maxLatencyMicros(), old.minBytesPerSecond(), total));
    }
  }

  private Summary diagnose(LinkAnalysis analysis) {
    ObservationSet observations = analysis.collect(coordinator);
    long retestStartNanos = self.readClock();
    long roundsNanos = retestStartNanos - startNanos;
    long budgetNanos = self.options.budget().toNanos();
    Diagnosis diagnosis =
        Retester.run(
            observations,
            all -> {
              call.checkAlive();
              return analysis.diagnose(all);
            },
            new Retester.Network() {
              @Override
              public LinkObservation measure(RankPair pair) {
                LinkObservation observation = coordinator.measureAlone(pair);
                reportProgress(1);
                return observation;
              }

              @Override
              public boolean isUsable(RankPair pair) {
                return true;
              }

              @Override
              public boolean hasTime(boolean essential) {
                return self.readClock() - retestStartNanos
                    < (essential
                        ? 2 * (roundsNanos + budgetNanos)
                        : Math.max(roundsNanos, budgetNanos / RETEST_BUDGET_DIVISOR));
              }
            });
    return analysis.summarize(diagnosis, coordinator, matrix == null ? link -> {} : matrix::add);
  }

  private void reportProgress(long remainingSteps) {
    finishedSteps++;
    if (self.rank == 0) {
      Duration elapsed = Duration.ofNanos(self.readClock() - startNanos);
      options
          .progress()
          .accept(new Progress(finishedSteps, finishedSteps + remainingSteps, elapsed));
    }
  }
}
