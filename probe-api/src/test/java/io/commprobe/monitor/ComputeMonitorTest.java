package io.commprobe.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.commprobe.monitor.MonitoredJob.Load;
import io.commprobe.monitor.MonitoredJob.Loop;
import io.commprobe.monitor.MonitoredJob.Outcome;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Applications that pass their compute time. */
class ComputeMonitorTest {
  static LongStream listSeeds() {
    return MonitorScenariosTest.listSeeds();
  }

  private static double getJitter(long seed, int rank, int step, double amplitude) {
    return 1
        + amplitude
            * new SplittableRandom((seed << 40) + 1_000_003L * rank + step).nextDouble(-1, 1);
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void aRankSlowedBy30PercentIsNamedAmidImbalanceAndCheckpoints(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int slots = random.nextInt(1, 3);
    MonitoredJob job = new MonitoredJob(random.nextInt(2, 6), slots, seed).passComputeTime();
    int slowRank = random.nextInt(job.hosts.size());
    double[] shares = random.doubles(job.hosts.size(), 0.6, 1.4).toArray();
    double jitter = random.nextDouble(0.15);
    int faultStep = random.nextInt(30, 60);
    Load load =
        (rank, step) ->
            shares[rank]
                    * getJitter(seed, rank, step, jitter)
                    * (rank == slowRank && step >= faultStep ? 1.3 : 1)
                + (rank == 0 && step % 40 == 39 ? 20 : 0);

    Outcome outcome = job.run(120, Loop.AFTER_BARRIER, load).get(0);

    assertThat(outcome.describeEvents())
        .containsExactly("DEGRADED CPU [node" + slowRank / slots + "]");
    assertThat(outcome.events().get(0).event().ranks()).containsExactly(slowRank);
  }

  @ParameterizedTest
  @EnumSource(Loop.class)
  void aSlowRankIsNamedOnAllRanksEvenIfItIsAlwaysLate(Loop loop) {
    for (int slowRank : new int[] {0, 3}) {
      Load load = (rank, step) -> rank == slowRank && step >= 30 ? 2.5 : 1;

      List<Outcome> outcomes = new MonitoredJob(4, 1, 1).passComputeTime().run(130, loop, load);

      for (Outcome outcome : outcomes) {
        assertThat(outcome.describeEvents()).containsExactly("DEGRADED CPU [node" + slowRank + "]");
        assertThat(outcome.snapshot().faults().get(0))
            .hasToString(
                "the computation of rank %d (node%1$d) has degraded: 2.50 times as long as before"
                    .formatted(slowRank));
      }
      assertThat(MonitoredJob.computeOverhead(outcomes, 130, loop != Loop.NO_BARRIER, load))
          .isLessThan(0.012);
    }
  }

  @Test
  void aSlowHostIsOneFaultThatSurvivesAChangeOfPhaseAndRecovers() {
    Load load =
        (rank, step) ->
            getJitter(0, rank, step, 0.05)
                * (step >= 80 && step < 130 ? 0.5 : 1)
                * (rank / 4 == 1 && step >= 40 && step < 170 ? 1.6 : 1);

    Outcome outcome =
        new MonitoredJob(3, 4, 1).passComputeTime().run(210, Loop.AFTER_BARRIER, load).get(0);

    assertThat(outcome.describeEvents())
        .containsExactly("DEGRADED CPU [node1]", "RECOVERED CPU [node1]");
    assertThat(outcome.events().get(0).event().ranks()).containsExactly(4, 5, 6, 7);
  }

  @Test
  void theSnapshotSplitsTheStepNowAndAtTheBaseline() {
    Load load = (rank, step) -> step < 60 ? 1 : rank == step % 4 ? 1.6 : 0.8;

    MonitorSnapshot snapshot =
        new MonitoredJob(4, 1, 1)
            .passComputeTime()
            .run(120, Loop.AFTER_BARRIER, load)
            .get(2)
            .snapshot();

    assertThat(snapshot.faults()).isEmpty();
    assertStep(snapshot.baselineStep().orElseThrow(), 1, 0);
    assertStep(snapshot.step().orElseThrow(), 1, 0.6);
  }

  private static void assertStep(StepTimes step, double computeSeconds, double waitSeconds) {
    assertThat(step.computeMicros() / 1e6).isCloseTo(computeSeconds, within(0.01));
    assertThat(step.waitMicros() / 1e6).isCloseTo(waitSeconds, within(0.01));
    assertThat(step.communicationMicros() / 1e6).isCloseTo(0, within(0.01));
  }

  @ParameterizedTest
  @CsvSource({"3, 31, 1.46", "4, 24, 1.94", "6, 17, 1.72"})
  void workThatMovesDuringAChangeOfPhaseIsNoFault(int size, int period, double factor) {
    Load load = (rank, step) -> (step / period % size == rank ? factor : 1) * (step < 60 ? 1 : 1.5);

    Outcome outcome =
        new MonitoredJob(size, 1, 1).passComputeTime().run(100, Loop.AFTER_BARRIER, load).get(0);

    assertThat(outcome.events()).isEmpty();
  }

  /** Adds a wave whose ranks miss many calls, and a gathering of work that is close to noise. */
  static LongStream listSeedsOfMovingWork() {
    return LongStream.concat(listSeeds(), LongStream.of(5, 9)).distinct();
  }

  @ParameterizedTest
  @MethodSource("listSeedsOfMovingWork")
  void unevenWorkThatIsSteadyOrMovesIsNoFault(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int size = random.nextInt(2, 7);
    int dwell = (int) Math.exp(random.nextDouble(Math.log(100)));
    double extra = random.nextDouble(0.15, 1.5);
    double jitter = random.nextDouble(0.2);
    Loop loop = seed % 3 == 2 ? Loop.BEFORE_BARRIER : Loop.AFTER_BARRIER;
    Map<String, Load> loads =
        Map.of(
            "rotating", (rank, step) -> step / dwell % size == rank ? 1 + extra : 1,
            "jumping",
                (rank, step) ->
                    new SplittableRandom(seed + step / dwell).nextInt(size) == rank ? 1 + extra : 1,
            "wave",
                (rank, step) ->
                    1 + extra / 3 * Math.sin(2 * Math.PI * (rank + 1.0 * step / dwell) / size),
            "gathering",
                (rank, step) ->
                    step < 40 ? 1 : rank == 1 ? 1 + extra / 2 : 1 - extra / 2 / (size - 1),
            "phases",
                (rank, step) -> (1 + rank * 0.2) * (step / dwell % 2 == 0 ? 1 : 1 + 3 * extra));

    loads.forEach(
        (name, load) -> {
          MonitoredJob job = new MonitoredJob(size, 1, seed).passComputeTime();
          Load noisy =
              (rank, step) -> load.getSeconds(rank, step) * getJitter(seed, rank, step, jitter);
          assertThat(job.run(150, loop, noisy).get(0).events())
              .as(
                  "%s on %d ranks, dwell %d, extra %.2f, jitter %.2f",
                  name, size, dwell, extra, jitter)
              .isEmpty();
        });
  }
}
