package io.commprobe.placement;

import static io.commprobe.placement.Cluster.createGrid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.commprobe.ProbeException;
import io.commprobe.links.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class PlacementTest {
  private static List<Integer> createRange(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  @Test
  void dividesAGridIntoTheBestNestedBlocks() {
    assertThat(Cluster.of(64, 64, 8).computeMaxBytes(createGrid(true, 1, 16, 16, 16)))
        .containsExactly(96L, 384L);
    assertThat(Cluster.of(72, 48, 6).computeMaxBytes(createGrid(false, 1, 24, 12, 12)))
        .containsExactly(80L, 168L);
  }

  @Test
  void avoidsCuttingTheDimensionWithTheLargestFaces() {
    CommunicationGraph graph = CommunicationGraph.ofGrid(List.of(8, 8), List.of(100L, 1L), true);

    assertThat(Cluster.of(8, 8, 4).computeMaxBytes(graph)).containsExactly(16L, 16L);
  }

  @Test
  void recognizesAGridThatIsGivenByItsEdges() {
    CommunicationGraph.Builder builder = CommunicationGraph.builder(12 * 12 * 12);
    createGrid(true, 1, 12, 12, 12).forEachEdge((a, b, bytes) -> builder.addEdge(b, a, bytes));

    assertThat(Cluster.of(64, 27, 8).computeMaxBytes(builder.build())).containsExactly(54L, 216L);
  }

  @Test
  void keepsBlocksOnHostsWhenRacksDiffer() {
    Cluster cluster = Cluster.of(64, host -> 64, host -> List.of("rack" + host / 11));

    assertThat(cluster.computeMaxBytes(createGrid(true, 1, 16, 16, 16)).get(0)).isEqualTo(96L);
  }

  @Test
  void leavesNestedBlocksWhenOnlySlabsDivide() {
    List<Long> bytes = Cluster.of(24, 16, 8).computeMaxBytes(createGrid(true, 1, 4, 6, 16));

    assertThat(bytes.get(0)).isEqualTo(32);
    assertThat(bytes.get(1)).as("the best block has 128").isLessThanOrEqualTo(80);
  }

  @Test
  void comesCloseToCubesWhenSizesDoNotDivide() {
    List<Long> bytes = Cluster.of(53, 64, 8).computeMaxBytes(createGrid(true, 1, 15, 15, 15));

    assertThat(bytes.get(0)).as("a cube has 96").isLessThanOrEqualTo(120);
    assertThat(bytes.get(1)).as("a cube has 384").isLessThanOrEqualTo(420);
  }

  @Test
  void findsTheStructureOfARenumberedGrid() {
    List<Integer> names = new ArrayList<>(createRange(1024));
    Collections.shuffle(names, new Random(1));
    CommunicationGraph.Builder builder = CommunicationGraph.builder(1024);
    createGrid(true, 1, 32, 32)
        .forEachEdge((a, b, bytes) -> builder.addEdge(names.get(a), names.get(b), bytes));

    List<Long> bytes = Cluster.of(16, 64, 4).computeMaxBytes(builder.build());

    assertThat(bytes.get(0)).as("a square has 32").isLessThanOrEqualTo(38);
    assertThat(bytes.get(1)).as("a square has 64").isLessThanOrEqualTo(72);
  }

  @Test
  void followsEveryLevelOfSwitches() {
    Cluster cluster =
        Cluster.of(16, host -> 4, host -> List.of("spine" + host % 2, "leaf" + host % 4));

    Placement placement = cluster.computePlacement(createGrid(false, 1, 8, 8));

    assertThat(placement.loads())
        .filteredOn(Placement.Load::uplink)
        .hasSize(6)
        .allMatch(load -> load.bytesAfter() == 8);
    assertThat(placement.predictedSpeedup()).isEqualTo(4);
  }

  @Test
  void regroupsInterleavedRacks() {
    Cluster cluster = Cluster.of(8, host -> 2, host -> List.of("rack" + host / 2 % 2));

    assertThat(cluster.computePlacement(createGrid(false, 1, 4, 2, 2)).predictedSpeedup())
        .as("12 faces on an uplink before, 5 on an adapter after")
        .isEqualTo(2.4);
  }

  @Test
  void predictsAGainWhenNoTrafficLeavesAHost() {
    CommunicationGraph pairs =
        CommunicationGraph.builder(4).addEdge(0, 2, 1000).addEdge(1, 3, 1000).build();

    Placement placement = Cluster.of(2, 2, 2).computePlacement(pairs);

    assertThat(placement.loads()).allMatch(load -> load.bytesAfter() == 0);
    assertThat(placement.predictedSpeedup()).isEqualTo(2000);
  }

  @Test
  void keepsAnOrderThatCannotBeImproved() {
    for (Cluster cluster : List.of(Cluster.of(4, 4, 2), Cluster.of(1, 16, 1))) {
      Placement placement = cluster.computePlacement(createGrid(true, 1, 16));

      assertThat(placement.newRanks()).isEqualTo(createRange(16));
      assertThat(placement.predictedSpeedup()).isEqualTo(1);
    }
    assertThat(Cluster.of(4, 4, 2).computePlacement(createGrid(true, 0, 4, 4)).newRanks())
        .isEqualTo(createRange(16));
  }

  @Test
  void makesTheRanksOfADistantHostSpare() {
    Cluster cluster = Cluster.of(5, host -> 2, host -> List.of(host == 1 ? "far" : "near"));

    Placement placement = cluster.computePlacement(createGrid(true, 1, 4, 2));

    assertThat(placement.newRanks().subList(2, 4)).containsOnly(-1);
    assertThat(placement.getHostOfEachNewRank()).hasSize(8).doesNotContain("node1");
  }

  @Test
  void isDeterministicCompleteAndNeverWorseOnRandomInputs() {
    Random random = new Random(7);
    for (int trial = 0; trial < 150; trial++) {
      int rackCount = 1 + random.nextInt(4);
      int depth = random.nextInt(4);
      int slotCount = 1 << random.nextInt(3);
      int spread = 1 + 3 * random.nextInt(2);
      Cluster cluster =
          Cluster.of(
              1 + random.nextInt(12),
              host -> slotCount + random.nextInt(spread),
              host ->
                  Collections.nCopies(
                      depth == 3 ? random.nextInt(3) : depth, "rack" + random.nextInt(rackCount)));
      CommunicationGraph graph = createRandomGraph(cluster.hosts().size(), random);
      List<String> hostsBefore = cluster.hosts().subList(0, graph.getVertexCount());

      Placement placement = cluster.computePlacement(graph);

      assertThat(placement).isEqualTo(cluster.computePlacement(graph));
      assertThat(placement.newRanks())
          .filteredOn(rank -> rank >= 0)
          .containsExactlyInAnyOrderElementsOf(createRange(graph.getVertexCount()));
      List<Long> before = cluster.computeMaxBytes(graph, hostsBefore);
      List<Long> after = cluster.computeMaxBytes(graph, placement.getHostOfEachNewRank());
      if (depth < 3) {
        assertThat(Collections.max(after)).isLessThanOrEqualTo(Collections.max(before));
      }
      assertThat(placement.predictedSpeedup()).isGreaterThanOrEqualTo(1);
      Map<String, Long> bytes = Cluster.computeBytes(graph, placement.getHostOfEachNewRank());
      assertThat(placement.loads())
          .allMatch(
              load -> load.uplink() || load.bytesAfter() == bytes.getOrDefault(load.name(), 0L));
    }
  }

  /** Returns a grid, a star, or a graph that may have isolated vertices and huge edges. */
  private static CommunicationGraph createRandomGraph(int rankCount, Random random) {
    int kind = random.nextInt(3);
    if (kind == 0) {
      int extent = 1 + random.nextInt(Math.min(5, rankCount));
      return createGrid(random.nextBoolean(), 8, rankCount / extent, extent);
    }
    int count = random.nextBoolean() ? rankCount : 1 + random.nextInt(rankCount);
    CommunicationGraph.Builder builder = CommunicationGraph.builder(count);
    for (int i = random.nextInt(4 * count); i > 0; i--) {
      int rankA = kind == 1 ? 0 : random.nextInt(count);
      builder.addEdge(rankA, random.nextInt(count), random.nextLong(1L << random.nextInt(40)));
    }
    return builder.build();
  }

  @Test
  void rejectsBadInput() {
    CommunicationGraph graph = createGrid(true, 1, 2, 2);
    Topology partial = Topology.of(Map.of("a", List.of("rack")));

    assertBadInput(() -> Cluster.of(3, 1, 1).computePlacement(graph), "at most 3");
    assertBadInput(
        () -> Placement.compute(graph, List.of("a", "a", "b", "b"), partial), "lacking b");
    assertBadInput(() -> createGrid(true, -1, 2), "bytesPerFace");
    assertBadInput(() -> createGrid(true, 1, 2, 0), "extent");
    assertBadInput(() -> createGrid(true, 1, 65536, 65536), "product of the extents");
    assertBadInput(() -> CommunicationGraph.ofGrid(List.of(2, 2), List.of(1L), true), "one value");
    assertBadInput(() -> CommunicationGraph.builder(0), "rankCount");
    assertBadInput(() -> CommunicationGraph.builder(4).addEdge(0, 4, 1), "ranks 0 and 4");
    assertBadInput(() -> CommunicationGraph.builder(4).addEdge(0, 1, -5), "-5 bytes");
    assertBadInput(() -> Placement.of(List.of(0, 0), 1), "unique");
    assertBadInput(() -> Placement.of(List.of(1, 0), 1).getNewRank(2), "rank");
  }

  private static void assertBadInput(ThrowingCallable call, String text) {
    assertThatThrownBy(call)
        .hasMessageContaining(text)
        .isInstanceOfSatisfying(
            ProbeException.class,
            thrown -> assertThat(thrown.kind()).isEqualTo(ProbeException.Kind.BAD_INPUT));
  }
}
