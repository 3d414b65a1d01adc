package io.commprobe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.commprobe.group.Collective;
import io.commprobe.group.GroupOptions;
import io.commprobe.group.Operation;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.Topology;
import io.commprobe.monitor.MonitorOptions;
import io.commprobe.placement.CommunicationGraph;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A null argument on one rank is bad input on all ranks, at once, and leaves the probe usable. */
class NullArgumentTest {
  private static final int RANK_COUNT = 3;
  private static final GroupOptions GROUP_OPTIONS = GroupOptions.defaults();
  private static final CommunicationGraph GRAPH =
      CommunicationGraph.ofGrid(List.of(RANK_COUNT), List.of(8L), true);
  private static final List<Operation> OPERATIONS = List.of(Operation.of("idle", () -> {}));

  /** Passes on a valid argument, except on the rank that makes the mistake. */
  private record Argument(boolean isNull) {
    <T> T pass(T value) {
      return isNull ? null : value;
    }
  }

  private record Call(String name, BiFunction<Probe, Argument, Object> body) {
    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Call> listCalls() {
    return Stream.of(
        new Call("links", (p, a) -> p.links(a.pass(LinkOptions.builder().build()))),
        new Call("monitor", (p, a) -> p.monitor(a.pass(MonitorOptions.builder().build()))),
        new Call("collective", (p, a) -> p.measureCollective(a.pass(Collective.ALLREDUCE))),
        new Call(
            "collective options",
            (p, a) -> p.measureCollective(Collective.ALLREDUCE, a.pass(GROUP_OPTIONS))),
        new Call("neighbours", (p, a) -> p.measureExchange(a.pass(List.of()))),
        new Call(
            "a neighbour",
            (p, a) -> p.measureExchange(a.isNull() ? Collections.singletonList(null) : List.of())),
        new Call("exchange options", (p, a) -> p.measureExchange(List.of(), a.pass(GROUP_OPTIONS))),
        new Call("operations", (p, a) -> p.measureOperations(a.pass(OPERATIONS))),
        new Call(
            "an operation",
            (p, a) -> p.measureOperations(Collections.singletonList(a.pass(OPERATIONS.get(0))))),
        new Call(
            "operations listener",
            (p, a) -> p.measureOperations(OPERATIONS, a.pass(progress -> {}))),
        new Call("load topology", (p, a) -> p.measureLoad(a.pass(Topology.NONE))),
        new Call("graph", (p, a) -> p.computePlacement(a.pass(GRAPH))),
        new Call("placement topology", (p, a) -> p.computePlacement(GRAPH, a.pass(Topology.NONE))),
        new Call("edges", (p, a) -> p.computePlacement(a.pass(Map.<Integer, Long>of()))),
        new Call(
            "bytes of an edge",
            (p, a) ->
                p.computePlacement(
                    Collections.singletonMap((p.rank() + 1) % RANK_COUNT, a.pass(8L)))),
        new Call("sizes", (p, a) -> p.between(0, 1).sweep(a.pass(new long[] {8}))),
        new Call("mode", (p, a) -> p.between(0, 1).inMode(a.pass(Mode.STREAM)).latency(8)),
        new Call(
            "sweep listener",
            (p, a) -> p.between(0, 1).onProgress(a.pass(progress -> {})).latency(8)));
  }

  @ParameterizedTest
  @MethodSource("listCalls")
  void nullOnOneRankIsBadInputOnAllRanks(Call call) {
    for (int nullRank : List.of(0, RANK_COUNT - 1)) {
      List<Object> outcomes =
          SimulatedJob.run(
              SimulatedNetwork.builder(RANK_COUNT),
              ProbeOptions.builder(),
              (probe, comm) -> {
                Argument argument = new Argument(probe.rank() == nullRank);
                Object outcome =
                    SimulatedJob.captureOutcome(() -> call.body().apply(probe, argument));
                assertThat(SimulatedJob.readClock(comm)).isLessThan(Duration.ofSeconds(1));
                assertThat(probe.between(0, 1).latency(8).oneWayMicros()).isPositive();
                return outcome;
              });
      assertThat(outcomes).hasSize(RANK_COUNT).allSatisfy(NullArgumentTest::assertBadInput);
    }
  }

  @Test
  void probeNeedsACommunicatorAndOptions() {
    assertThatThrownBy(() -> Probe.over(null)).satisfies(NullArgumentTest::assertBadInput);
    assertThat(
            SimulatedNetwork.builder(2)
                .build()
                .run(comm -> SimulatedJob.captureOutcome(() -> Probe.over(comm, null))))
        .hasSize(2)
        .allSatisfy(NullArgumentTest::assertBadInput);
  }

  private static void assertBadInput(Object outcome) {
    assertThat(outcome)
        .isInstanceOfSatisfying(
            ProbeException.class,
            failure -> {
              assertThat(failure).hasMessageContaining("null");
              assertThat(failure.kind()).isEqualTo(ProbeException.Kind.BAD_INPUT);
            });
  }
}
