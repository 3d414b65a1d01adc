package io.commprobe.placement;

import static io.commprobe.placement.Cluster.createGrid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.Probe;
import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.links.Topology;
import io.commprobe.report.HtmlReport;
import io.commprobe.report.Results;
import io.commprobe.report.TextReport;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@link Probe#computePlacement} on simulated networks whose adapters carry 1 GB/s. */
class ComputePlacementTest {
  private static final long FACE_BYTES = 1_000_000;
  private static final Cluster INTERLEAVED =
      Cluster.of(8, host -> 2, host -> List.of("rack" + host / 2 % 2));

  private static SimulatedNetwork.Builder createNetwork(Cluster cluster) {
    return SimulatedNetwork.builder(cluster.hosts().size())
        .hosts(cluster.hosts())
        .links((a, b) -> SimulatedLink.of(2, 1e9))
        .adapters(1e9)
        .noise(0.02);
  }

  private static SimulatedNetwork.Builder createRacks(Cluster cluster, double uplinkRate) {
    return createNetwork(cluster).switches(cluster.topology()::getSwitchPath, name -> uplinkRate);
  }

  /** Returns the result, which must be equal on all ranks. */
  private static <T> T runOnAllRanks(SimulatedNetwork.Builder network, Function<Probe, T> call) {
    List<T> results =
        network
            .build()
            .run(
                communicator -> {
                  try (Probe probe = Probe.over(communicator)) {
                    return call.apply(probe);
                  }
                });
    assertThat(results).allMatch(results.get(0)::equals);
    return results.get(0);
  }

  @Test
  void findsInterleavedRacksAndSavesTheResult(@TempDir Path directory) {
    CommunicationGraph graph = createGrid(false, FACE_BYTES, 4, 2, 2);

    Placement placement =
        runOnAllRanks(createRacks(INTERLEAVED, 2.5e8), probe -> probe.computePlacement(graph));

    assertThat(INTERLEAVED.computeMaxBytes(graph, placement.getHostOfEachNewRank()).get(1))
        .isEqualTo(4 * FACE_BYTES);
    assertThat(placement.predictedSpeedup()).isCloseTo(3, withinPercentage(1));
    assertThat(placement.loads())
        .hasSize(10)
        .allSatisfy(
            load ->
                assertThat(load.bytesPerSecond())
                    .isCloseTo(load.uplink() ? 2.5e8 : 1e9, withinPercentage(10)));
    Results.save(placement, directory.resolve("placement.json"));
    assertThat(Results.load(directory.resolve("placement.json"), Placement.class))
        .isEqualTo(placement);
    assertThat(TextReport.of(placement)).contains("3.00x", "uplink of", "12000000");
    assertThat(HtmlReport.of(placement)).contains("Traffic of each uplink");
  }

  @Test
  void predictsNoGainFromUplinksThatLimitNothing() {
    CommunicationGraph graph = createGrid(false, FACE_BYTES, 4, 2, 2);

    Placement placement =
        runOnAllRanks(
            createRacks(INTERLEAVED, 1e10),
            probe -> probe.computePlacement(graph, INTERLEAVED.topology()));

    assertThat(placement.predictedSpeedup()).isBetween(1.0, 1.2);
  }

  @Test
  void tellsOneSlowUplinkFromTheOthers() {
    Cluster cluster = Cluster.of(8, 1, 2);
    SimulatedNetwork.Builder network =
        createNetwork(cluster)
            .switches(cluster.topology()::getSwitchPath, name -> name.equals("rack2") ? 2e8 : 1e9);

    Placement placement =
        runOnAllRanks(
            network,
            probe -> probe.computePlacement(createGrid(false, FACE_BYTES, 8), cluster.topology()));

    assertThat(placement.predictedSpeedup()).isCloseTo(2, withinPercentage(1));
    assertThat(placement.loads())
        .filteredOn(load -> load.bytesPerSecond() < 8e8)
        .extracting(Placement.Load::name)
        .containsExactly("rack2");
  }

  @Test
  void givesSlowHostsTheLightestParts() {
    Cluster cluster = Cluster.of(9, 2, 9);
    List<String> slowHosts = List.of("node3", "node4");
    SimulatedNetwork.Builder network =
        createNetwork(cluster).adapters(host -> slowHosts.contains(host) ? 2.5e8 : 1e9);

    Placement placement =
        runOnAllRanks(
            network, probe -> probe.computePlacement(createGrid(false, FACE_BYTES, 3, 6)));

    assertThat(placement.loads())
        .filteredOn(load -> slowHosts.contains(load.name()))
        .extracting(Placement.Load::bytesAfter)
        .containsExactly(3 * FACE_BYTES, 3 * FACE_BYTES);
    assertThat(placement.predictedSpeedup()).isCloseTo(2, withinPercentage(10));
  }

  @Test
  void makesTheRanksOfASlowOrDistantHostSpare() {
    Cluster cluster = Cluster.of(5, 2, 5);
    SimulatedNetwork.Builder slow =
        createNetwork(cluster).adapters(host -> host.equals("node1") ? 5e8 : 1e9);

    SimulatedNetwork.Builder distant =
        createNetwork(cluster)
            .links((a, b) -> SimulatedLink.of(a / 2 == 1 || b / 2 == 1 ? 3 : 2, 1e9));

    for (SimulatedNetwork.Builder network : List.of(slow, distant)) {
      Placement placement =
          runOnAllRanks(
              network, probe -> probe.computePlacement(createGrid(true, FACE_BYTES, 4, 2)));

      assertThat(placement.newRanks().subList(2, 4)).containsOnly(-1);
    }
  }

  @Test
  void takesEachRanksOwnNeighbours() {
    CommunicationGraph graph = createGrid(false, FACE_BYTES, 4, 2, 2);
    SimulatedNetwork.Builder network = createRacks(INTERLEAVED, 2.5e8);

    Placement placement =
        runOnAllRanks(
            network,
            probe -> {
              Map<Integer, Long> neighbours = new HashMap<>();
              graph.forEachEdge(
                  (a, b, bytes) -> {
                    if (a == probe.rank() || b == probe.rank()) {
                      neighbours.put(a + b - probe.rank(), bytes);
                    }
                  });
              return probe.computePlacement(neighbours);
            });

    assertThat(INTERLEAVED.computeMaxBytes(graph, placement.getHostOfEachNewRank()))
        .containsExactly(5 * FACE_BYTES, 4 * FACE_BYTES);
  }

  @Test
  void keepsTheOrderOnOneHostAndOnAnIdealLayout() {
    for (Cluster cluster : List.of(Cluster.of(1, 1, 1), Cluster.of(1, 4, 1), Cluster.of(4, 2, 2))) {
      int rankCount = cluster.hosts().size();

      Placement placement =
          runOnAllRanks(
              createRacks(cluster, 2.5e8),
              probe -> probe.computePlacement(createGrid(true, FACE_BYTES, rankCount)));

      assertThat(placement.newRanks()).isEqualTo(IntStream.range(0, rankCount).boxed().toList());
      assertThat(placement.predictedSpeedup()).isEqualTo(1);
    }
  }

  @Test
  void failsOnEveryRankOnBadInputAndWorksAfterwards() {
    CommunicationGraph ring = createGrid(true, 8, 4);
    Topology partial = Topology.of(Map.of("node0", List.of("rack")));

    runOnAllRanks(
        createNetwork(Cluster.of(2, 2, 2)),
        probe -> {
          boolean isLast = probe.rank() == 3;
          assertFails(
              Kind.BAD_INPUT, "at most 4", () -> probe.computePlacement(createGrid(true, 8, 5)));
          assertFails(Kind.BAD_INPUT, "lacking node1", () -> probe.computePlacement(ring, partial));
          assertFails(
              Kind.BAD_INPUT,
              "neighbour",
              () -> probe.computePlacement(Map.of(isLast ? 4 : 0, 8L)));
          assertFails(
              Kind.BAD_INPUT, "-8", () -> probe.computePlacement(Map.of(0, isLast ? -8L : 8L)));
          assertFails(
              Kind.MISMATCH,
              "graph",
              () -> probe.computePlacement(isLast ? createGrid(true, 9, 4) : ring));
          return probe.computePlacement(ring);
        });
  }

  private static void assertFails(Kind kind, String text, Runnable call) {
    ProbeException thrown = catchThrowableOfType(ProbeException.class, call::run);
    assertThat(thrown).hasMessageContaining(text);
    assertThat(thrown.kind()).isEqualTo(kind);
  }
}
