package io.commprobe.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;

import io.commprobe.Communicator;
import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import io.commprobe.Progress;
import io.commprobe.SimulatedJob;
import io.commprobe.internal.transport.NativeCollectives;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.DoubleConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Group measurements on the simulated network, whose true times are known. */
class GroupMeasurementTest {
  /** A message takes 2 us and 1 ns for each byte. */
  private static final SimulatedLink LINK = SimulatedLink.of(2, 1e9);

  private static SimulatedNetwork.Builder createNetwork(int rankCount) {
    return SimulatedNetwork.builder(rankCount).links((from, to) -> LINK);
  }

  private static GroupOptions withSizes(long... bytes) {
    return GroupOptions.builder().sizes(bytes).build();
  }

  private static <T> T getCommonResult(List<T> resultsByRank) {
    assertThat(resultsByRank).containsOnly(resultsByRank.get(0));
    return resultsByRank.get(0);
  }

  private static Operation createComputation(String name, Communicator comm, long micros) {
    return Operation.of(
        name,
        () -> SimulatedNetwork.compute(comm, Duration.ofNanos(300_000L * comm.rank())),
        () -> SimulatedNetwork.compute(comm, Duration.ofNanos(1000 * micros)));
  }

  @ParameterizedTest
  @CsvSource({
    "ALLREDUCE, 2, 3",
    "ALLREDUCE, 8, 9",
    "BARRIER, 8, 6",
    "BROADCAST, 2, 3",
    "BROADCAST, 4, 6",
    "ALLGATHER, 2, 3",
    "ALLTOALL, 2, 3",
    "REDUCE, 2, 3",
    "REDUCE, 4, 6",
    "REDUCE_SCATTER, 2, 3",
    "GATHER, 2, 3",
    "SCATTER, 2, 3"
  })
  void collectiveTakesTheTimeOfItsMessageSteps(
      Collective collective, int rankCount, double expectedMicros) {
    GroupResult result =
        getCommonResult(
            SimulatedJob.run(
                createNetwork(rankCount),
                probe -> probe.measureCollective(collective, withSizes(1000))));
    assertThat(result.predictMicros(1000)).isCloseTo(expectedMicros, withinPercentage(0.1));
    assertThat(result.collective()).contains(collective);
    assertThat(result.conditions().ranks()).hasSize(rankCount);
    assertThat(result.caveats()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"1, DIRECT", "3, JAVA_ARRAY", "5, DIRECT", "6, JAVA_ARRAY"})
  void everyCollectivePassesItsVerification(int rankCount, BufferKind kind) {
    GroupOptions options = GroupOptions.builder().sizes(0, 8, 5000).bufferKind(kind).build();
    for (Collective collective : Collective.values()) {
      GroupResult result =
          getCommonResult(
              SimulatedJob.run(
                  createNetwork(rankCount), probe -> probe.measureCollective(collective, options)));
      assertThat(result.measurements())
          .extracting(GroupMeasurement::bytes)
          .isEqualTo(collective == Collective.BARRIER ? List.of(0) : List.of(0, 8, 5000));
    }
  }

  @Test
  void defaultSweepReportsProgressOnRankZero() {
    List<Progress> updates = new ArrayList<>();
    GroupOptions options = GroupOptions.builder().onProgress(updates::add).build();
    GroupResult result =
        SimulatedJob.run(
                createNetwork(2), probe -> probe.measureCollective(Collective.BROADCAST, options))
            .get(1);
    assertThat(result.measurements()).hasSize(20);
    assertThat(result.predictMicros(3_000_000)).isCloseTo(3002, withinPercentage(0.1));
    assertThat(updates).extracting(Progress::done).isSorted().doesNotHaveDuplicates().endsWith(20L);
  }

  @Test
  void overlapIsZeroWithoutAsynchronousProgress() {
    GroupOptions options = GroupOptions.builder().sizes(8000).overlap(true).build();
    GroupMeasurement.Overlap overlap =
        SimulatedJob.run(
                createNetwork(2), probe -> probe.measureCollective(Collective.ALLREDUCE, options))
            .get(0)
            .measurements()
            .get(0)
            .overlap()
            .orElseThrow();
    assertThat(overlap.nonBlocking().medianMicros()).isCloseTo(10, withinPercentage(0.1));
    assertThat(overlap.fraction()).isLessThan(0.01);
  }

  @Test
  void exchangeAcceptsRepeatedNeighboursEmptyListsAndTheRankItself() {
    List<List<Integer>> neighbours = List.of(List.of(1, 1), List.of(0, 0), List.of(), List.of(3));
    GroupResult result =
        getCommonResult(
            SimulatedJob.run(
                createNetwork(4),
                probe ->
                    probe.measureExchange(neighbours.get(probe.rank()), withSizes(1000, 100_000))));
    assertThat(result.maxNeighbours()).isEqualTo(2);
    assertThat(result.predictMicros(50_000)).isCloseTo(102, withinPercentage(1));
  }

  @ParameterizedTest
  @CsvSource({"3, 1", "5, 1", "6, 1", "7, 1", "6, 3", "8, 2"})
  void exchangeDoesNotIncludeTheSkewOfItsBarrier(int rankCount, int slotCount) {
    SimulatedLink local = SimulatedLink.of(0.2, 1e9);
    GroupResult result =
        SimulatedJob.run(
                SimulatedNetwork.builder(rankCount)
                    .links((from, to) -> from / slotCount == to / slotCount ? local : LINK),
                probe ->
                    probe.measureExchange(
                        List.of(
                            (probe.rank() + 1) % rankCount,
                            (probe.rank() + rankCount - 1) % rankCount),
                        withSizes(8)))
            .get(0);
    assertThat(result.predictMicros(8)).isCloseTo(2.008, withinPercentage(1));
  }

  @Test
  void exchangeIncludesTheBindingsOverheadForEachNeighbour() {
    List<GroupResult> results =
        createNetwork(2)
            .build()
            .run(
                comm ->
                    Probe.over(addCallOverhead((GroupCommunicator) comm, Duration.ofMillis(1)))
                        .measureExchange(Collections.nCopies(2, 1 - comm.rank()), withSizes(8)));

    assertThat(getCommonResult(results).predictMicros(8)).isCloseTo(2002, within(3.0));
  }

  private static Communicator addCallOverhead(GroupCommunicator comm, Duration overhead) {
    NativeCollectives context =
        mock(
            NativeCollectives.class,
            delegatesTo(comm.openCollectiveContext(20_000, 1_000_000_000).orElseThrow()));
    doAnswer(
            call -> {
              SimulatedNetwork.compute(comm, overhead);
              return null;
            })
        .when(context)
        .runCallOverhead(BufferKind.DIRECT);
    GroupCommunicator wrapper = mock(GroupCommunicator.class, delegatesTo(comm));
    doReturn(Optional.of(context)).when(wrapper).openCollectiveContext(anyInt(), anyLong());
    return wrapper;
  }

  @Test
  void exchangeNamesTheRankBehindASlowLink() {
    SimulatedLink slow = SimulatedLink.of(50, 1e9);
    GroupTiming time =
        SimulatedJob.run(
                SimulatedNetwork.builder(4).links((from, to) -> from == 1 && to == 2 ? slow : LINK),
                probe ->
                    probe.measureExchange(
                        List.of((probe.rank() + 1) % 4, (probe.rank() + 3) % 4), withSizes(8)))
            .get(0)
            .measurements()
            .get(0)
            .time();
    assertThat(time.slowestRank()).isEqualTo(2);
    assertThat(time.medianMicros()).isGreaterThan(45);
  }

  @Test
  void budgetOmitsOnlyTheSizesThatDoNotFit() {
    ProbeOptions.Builder options = ProbeOptions.builder().budget(Duration.ofMillis(10));
    SimulatedJob.run(
        createNetwork(2),
        options,
        (probe, comm) -> {
          GroupResult result =
              probe.measureCollective(Collective.BROADCAST, withSizes(8, 1_000_000, 20_000_000));
          assertThat(result.unreachedBytes()).containsExactly(20_000_000);
          assertThat(result.predictMicros(1_000_000)).isCloseTo(1002, withinPercentage(0.1));
          assertThat(comm.nanoTime()).isLessThan(10_500_000);
          return result;
        });
  }

  @Test
  void budgetAllowsForAllFormsOfAnOverlappedCollective() {
    GroupOptions options =
        GroupOptions.builder().sizes(8, 200_000, 2_000_000).overlap(true).build();
    SimulatedJob.run(
        createNetwork(2),
        ProbeOptions.builder().budget(Duration.ofMillis(15)),
        (probe, comm) -> {
          GroupResult result = probe.measureCollective(Collective.ALLREDUCE, options);
          assertThat(result.unreachedBytes()).containsExactly(2_000_000);
          return assertThat(comm.nanoTime()).isLessThan(15_500_000);
        });
  }

  @Test
  void fixedRepetitionsAreExactAndGiveTheTail() {
    GroupTiming time =
        SimulatedJob.run(
                createNetwork(2).spikes(0.05, 10),
                ProbeOptions.builder().repetitions(333),
                (probe, comm) -> probe.measureCollective(Collective.ALLREDUCE, withSizes(1000)))
            .get(0)
            .measurements()
            .get(0)
            .time();
    assertThat(time.timing().repetitions()).isEqualTo(333);
    assertThat(time.medianMicros()).isCloseTo(3, withinPercentage(1));
    assertThat(time.p99Micros()).isGreaterThan(25);
  }

  @Test
  void operationsExcludeTheSetupAndCountTheSlowestRank() {
    OperationsResult result =
        getCommonResult(
            SimulatedJob.run(
                createNetwork(3),
                ProbeOptions.builder(),
                (probe, comm) ->
                    probe.measureOperations(
                        List.of(
                            createComputation("uneven", comm, comm.rank() == 1 ? 90 : 10),
                            createComputation("even", comm, 50)))));
    assertThat(result.getMedianMicros("uneven")).isCloseTo(90, withinPercentage(0.1));
    assertThat(result.getSlowestRank("uneven")).isEqualTo(1);
    assertThat(result.getFastestName()).isEqualTo("even");
    assertThat(result.leadSignificant()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"1.0, false", "1.3, true"})
  void leadIsJudgedAgainstNoiseAndDrift(double factor, boolean expectedSignificant) {
    for (int seed = 0; seed < 5; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      OperationsResult result =
          SimulatedJob.run(
                  createNetwork(1),
                  ProbeOptions.builder(),
                  (probe, comm) -> {
                    DoubleConsumer compute =
                        scale -> {
                          double drift = 1 + comm.nanoTime() / 5e7;
                          double nanos = 1e5 * scale * drift * random.nextDouble(0.8, 1.2);
                          SimulatedNetwork.compute(comm, Duration.ofNanos((long) nanos));
                        };
                    return probe.measureOperations(
                        List.of(
                            Operation.of("a", () -> compute.accept(factor)),
                            Operation.of("b", () -> compute.accept(1))));
                  })
              .get(0);
      assertThat(result.leadSignificant()).as("seed %d", seed).isEqualTo(expectedSignificant);
    }
  }

  @Test
  void slowOperationsStayInsideTheBudget() {
    SimulatedJob.run(
        createNetwork(2),
        ProbeOptions.builder(),
        (probe, comm) -> {
          OperationsResult result =
              probe.measureOperations(
                  List.of(
                      createComputation("a", comm, 600_000),
                      createComputation("b", comm, 300_000)));
          assertThat(comm.nanoTime()).isBetween(4_000_000_000L, 5_000_000_000L);
          assertThat(result.leadSignificant()).isTrue();
          return result;
        });
  }
}
