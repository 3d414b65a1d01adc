package io.commprobe.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.monitor.MonitoredJob.Load;
import io.commprobe.monitor.MonitoredJob.Outcome;
import io.commprobe.testing.SimulatedLink;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whole jobs with the default settings. Each seed gives other rank counts and step lengths. */
class MonitorScenariosTest {
  private static final double MAX_OVERHEAD = 0.012;
  private static final double MIN_STEP_SECONDS = 0.3;
  private static final double MAX_STEP_SECONDS = 10;
  private static final double FOREVER = Double.POSITIVE_INFINITY;

  private SplittableRandom random = new SplittableRandom(0);
  private int hostCount;
  private double stepSeconds;

  /** The system property {@code monitor.seeds} widens the search. */
  static LongStream listSeeds() {
    return LongStream.range(0, Integer.getInteger("monitor.seeds", 2));
  }

  private MonitoredJob createJob(long seed, int minHostCount) {
    random = new SplittableRandom(seed);
    hostCount = random.nextInt(minHostCount, 8);
    stepSeconds =
        MIN_STEP_SECONDS * Math.pow(MAX_STEP_SECONDS / MIN_STEP_SECONDS, random.nextDouble());
    return new MonitoredJob(hostCount, seed % 2 == 0 ? 1 : random.nextInt(2, 4), seed);
  }

  private List<Outcome> runWithinBudget(
      MonitoredJob job, double seconds, boolean hasBarrier, Load load) {
    int stepCount = (int) (seconds / stepSeconds);
    List<Outcome> outcomes = job.run(stepCount, hasBarrier, load);
    assertThat(MonitoredJob.computeOverhead(outcomes, stepCount, hasBarrier, load))
        .isBetween(-1e-9, MAX_OVERHEAD);
    return outcomes;
  }

  private static void assertOneEvent(
      Outcome outcome, String expected, double fromSeconds, double withinSeconds) {
    assertThat(outcome.describeEvents()).containsExactly(expected);
    assertThat(outcome.events().get(0).seconds())
        .isBetween(fromSeconds, fromSeconds + withinSeconds);
  }

  private double getJitter(int rank, int step, double amplitude) {
    return 1
        + new SplittableRandom(1_000_003L * rank + step + hostCount)
            .nextDouble(-amplitude, amplitude);
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void aHostThatIsSlowFromTheStartIsOneEvent(long seed) {
    MonitoredJob job = createJob(seed, 3);
    int host = random.nextInt(hostCount);
    Load load = (rank, step) -> stepSeconds * getJitter(rank, step, seed % 3 * 0.1 + 1e-9);

    for (Outcome outcome : runWithinBudget(job.slowHost(host, 4, 0), 100, true, load)) {
      assertOneEvent(outcome, "DEGRADED HOST [node" + host + "]", 0, 60);
    }
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void aHostThatLosesHalfItsBandwidthIsConfirmedWithinFourSteps(long seed) {
    MonitoredJob job = createJob(seed, 3);
    int host = random.nextInt(hostCount);

    for (Outcome outcome :
        runWithinBudget(job.slowHost(host, 2, 40), 90, true, (rank, step) -> stepSeconds)) {
      assertOneEvent(outcome, "DEGRADED HOST [node" + host + "]", 40, 5 * Math.max(1, stepSeconds));
    }
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void aDeadLinkIsNamedAndRoundsContinue(long seed) {
    MonitoredJob job = createJob(seed, 3);
    int first = seed % 3 == 2 ? 1 : 0;
    int second = random.nextInt(first + 1, hostCount);
    job.dropMessages(
        (from, to) ->
            (from == first && to == second) || (seed % 5 != 4 && from == second && to == first),
        20,
        FOREVER);

    for (Outcome outcome : runWithinBudget(job, 340, seed % 4 != 3, (rank, step) -> stepSeconds)) {
      String scope = job.hosts.size() == hostCount ? "LINK" : "HOST_PAIR";
      assertOneEvent(
          outcome, "DEGRADED " + scope + " [node" + first + ", node" + second + "]", 20, 300);
      assertThat(outcome.snapshot().coverage().sinceLastRound())
          .isLessThan(Duration.ofSeconds(100));
    }
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void aHostThatDegradesBesideADeadLinkOrHostIsFound(long seed) {
    MonitoredJob job = createJob(seed, 5).slowHost(2, 4, 200);
    boolean isHostDead = seed % 2 == 0;
    job.dropMessages(
        (from, to) -> isHostDead ? from == 0 || to == 0 : from + to == 1,
        isHostDead ? 10 : 0,
        FOREVER);

    List<Outcome> outcomes = runWithinBudget(job, 300, true, (rank, step) -> stepSeconds);

    assertThat(outcomes.get(outcomes.size() - 1).describeEvents())
        .containsExactlyInAnyOrder(
            isHostDead
                ? "DEGRADED HOST [node0]"
                : "DEGRADED "
                    + (job.hosts.size() == hostCount ? "LINK" : "HOST_PAIR")
                    + " [node0, node1]",
            "DEGRADED HOST [node2]");
  }

  /** Adds a job in which the dead host hears from some peers before others when it recovers. */
  static LongStream listSeedsOfDeadHosts() {
    return LongStream.concat(listSeeds(), LongStream.of(13)).distinct();
  }

  @ParameterizedTest
  @MethodSource("listSeedsOfDeadHosts")
  void aDeadHostIsNamedAndRecovers(long seed) {
    MonitoredJob job = createJob(seed, 3);
    int host = seed % 3 == 0 ? 0 : random.nextInt(hostCount);
    job.dropMessages((from, to) -> to == host || (seed % 5 != 4 && from == host), 20, 320);

    for (Outcome outcome : runWithinBudget(job, 460, true, (rank, step) -> stepSeconds)) {
      assertThat(outcome.describeEvents())
          .containsExactly("DEGRADED HOST [node" + host + "]", "RECOVERED HOST [node" + host + "]");
      assertThat(outcome.events().get(0).seconds()).isLessThan(320);
    }
  }

  @Test
  void aHostThatSendsButReceivesNothingIsNamedByAllRanks() {
    stepSeconds = 7;
    MonitoredJob job = new MonitoredJob(5, 2, 1).dropMessages((from, to) -> to == 0, 20, FOREVER);

    for (Outcome outcome : runWithinBudget(job, 320, true, (rank, step) -> stepSeconds)) {
      assertOneEvent(outcome, "DEGRADED HOST [node0]", 20, 300);
    }
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void bothEndsOfTheOnlyLinkReportItsDeath(long seed) {
    stepSeconds = 2;
    MonitoredJob job =
        new MonitoredJob(2, 1 + (int) seed % 3, seed).dropMessages((from, to) -> true, 20, FOREVER);

    for (Outcome outcome : runWithinBudget(job, 320, true, (rank, step) -> stepSeconds)) {
      assertOneEvent(
          outcome,
          "DEGRADED " + (job.hosts.size() == 2 ? "LINK" : "HOST_PAIR") + " [node0, node1]",
          20,
          300);
    }
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void checkpointsNeitherPauseTheMonitorNorCountAsFaults(long seed) {
    MonitoredJob job = createJob(seed, 4);
    int host = random.nextInt(1, hostCount);
    boolean hasBarrier = seed % 2 == 0;
    double faultSeconds = 100 * stepSeconds + 100;
    Load load = (rank, step) -> rank == 0 && step % 100 == 99 ? 90 : stepSeconds;

    List<Outcome> outcomes =
        runWithinBudget(job.slowHost(host, 4, faultSeconds), faultSeconds + 200, hasBarrier, load);

    assertOneEvent(
        outcomes.get(outcomes.size() - 1),
        "DEGRADED HOST [node" + host + "]",
        faultSeconds - 90,
        200);
    assertThat(outcomes)
        .allSatisfy(outcome -> assertThat(outcome.snapshot().statistics().failures()).isZero());
    assertThat(outcomes.get(0).describeEvents()).hasSizeLessThan(2);
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void alternatingLoadWithoutABarrierStaysWithinTheBudgetAndAFaultIsFound(long seed) {
    MonitoredJob job = createJob(seed, 3).slowHost(1, 4, 30 * stepSeconds);
    Load load = (rank, step) -> stepSeconds * (step % 2 == rank % 2 ? 1.5 : 0.5);

    for (Outcome outcome : runWithinBudget(job, 100 * stepSeconds, false, load)) {
      assertOneEvent(outcome, "DEGRADED HOST [node1]", 29 * stepSeconds, 30 * stepSeconds);
      assertThat(outcome.snapshot().coverage().sinceLastRound().toMillis() / 1e3)
          .isLessThan(30 * Math.max(1, stepSeconds));
    }
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void randomImbalanceStaysWithinTheBudgetAndAFaultIsFound(long seed) {
    MonitoredJob job = createJob(seed, 3);
    stepSeconds = 1;
    Load load = (rank, step) -> getJitter(rank, step, 0.1);

    for (Outcome outcome : runWithinBudget(job.slowHost(1, 3, 200), 500, true, load)) {
      assertOneEvent(outcome, "DEGRADED HOST [node1]", 200, 300);
    }
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void aChangeOfStepLengthNeitherSilencesTheMonitorNorBreaksTheBudget(long seed) {
    stepSeconds = 1;
    boolean slowsDown = seed % 2 == 0;
    Load load = (rank, step) -> (slowsDown ? step < 4000 : step >= 40) ? 0.001 : 1;
    MonitoredJob job = new MonitoredJob(3, 1, seed).slowHost(2, 4, slowsDown ? 5 : 40.5);

    for (Outcome outcome : runWithinBudget(job, 4040, false, load)) {
      assertOneEvent(outcome, "DEGRADED HOST [node2]", slowsDown ? 5 : 40.5, 30);
    }
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void aRankThatMissesTheRetestsReportsTheRecoveryInItsNextRound(long seed) {
    stepSeconds = 1;
    MonitoredJob job = new MonitoredJob(8, 1, seed);
    SimulatedLink slow = SimulatedLink.of(1.5, 3e9);
    job.setLinks(
        (from, to) -> from + to == 1 && job.getClockSeconds() < 10 ? slow : MonitoredJob.FAST);
    Load load = (rank, step) -> rank == 7 && step >= 8 && step < 24 ? 1.5 : 1;

    List<Outcome> outcomes = runWithinBudget(job, 30, true, load);

    assertThat(outcomes.get(7).describeEvents())
        .containsExactly("DEGRADED LINK [node0, node1]", "RECOVERED LINK [node0, node1]");
    assertThat(outcomes.get(7).events().get(1).seconds())
        .isGreaterThan(outcomes.get(0).events().get(1).seconds());
    assertThat(outcomes.get(7).events().get(1).event())
        .isEqualTo(outcomes.get(0).events().get(1).event());
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void slowDriftDoesNotBecomeTheBaseline(long seed) {
    MonitoredJob job = createJob(seed, 3);
    job.setLinks(
        (from, to) ->
            SimulatedLink.of(
                1.5, 12e9 / (from == 1 || to == 1 ? 1 + job.getClockSeconds() / 100 : 1)));

    for (Outcome outcome : runWithinBudget(job, 120, true, (rank, step) -> stepSeconds)) {
      assertOneEvent(outcome, "DEGRADED HOST [node1]", 60, 50);
    }
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void ranksThatLoseTheMajorityNameTheLinksThatDoNotAnswer(long seed) {
    stepSeconds = 5;
    MonitoredJob job =
        new MonitoredJob(4, 1, seed).dropMessages((from, to) -> from < 2 || to < 2, 20, FOREVER);

    List<Outcome> outcomes = runWithinBudget(job, 320, true, (rank, step) -> stepSeconds);

    assertThat(outcomes.get(0).describeEvents()).containsExactly("DEGRADED HOST [node0]");
    assertThat(outcomes.get(3).describeEvents())
        .containsExactly("DEGRADED LINK [node0, node3]", "DEGRADED LINK [node1, node3]");
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void slowerLinksBetweenRacksAreNoFault(long seed) {
    stepSeconds = 2;
    SimulatedLink crossRack = SimulatedLink.of(4.5, 5e9);
    MonitoredJob job = new MonitoredJob(10, 1, seed);
    int rackSize = 3 + (int) seed % 3;
    job.setLinks((from, to) -> from < rackSize == to < rackSize ? MonitoredJob.FAST : crossRack);

    for (Outcome outcome : runWithinBudget(job, 60, true, (rank, step) -> stepSeconds)) {
      assertThat(outcome.events()).isEmpty();
      assertThat(outcome.snapshot().coverage().measuredLinks()).isEqualTo(45);
    }
  }
}
