package io.commprobe.internal.placement;

import io.commprobe.Conditions;
import io.commprobe.Mode;
import io.commprobe.internal.linktest.NetworkSurvey;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CallGuard;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.Topology;
import io.commprobe.placement.CommunicationGraph;
import io.commprobe.placement.Placement;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Computes a placement in a job: all ranks measure, and rank 0 searches. All ranks call. */
public final class PlacementRunner {
  private final Endpoint self;
  private final ControlPlane control;
  private final CallGuard guard;
  private final PairRunner pairs;

  /** Creates the runner of one probe. */
  public PlacementRunner(Endpoint self, ControlPlane control, CallGuard guard, PairRunner pairs) {
    this.self = self;
    this.control = control;
    this.guard = guard;
    this.pairs = pairs;
  }

  /** Takes a graph that all ranks have, and a topology or {@link Topology#NONE}. */
  public Placement computePlacement(CommunicationGraph graph, Topology topology) {
    return runCall(
        "a graph of " + graph.getVertexCount() + " ranks (digest " + computeDigest(graph) + ")",
        topology,
        call -> {
          PlacementSearch.requireFit(graph, self.size);
          return graph;
        });
  }

  /** Takes what this rank sends. An edge carries the larger of its two directions. */
  public Placement computePlacement(Map<Integer, Long> bytesByNeighbour) {
    return runCall(
        "its own neighbours", Topology.NONE, call -> gatherGraph(call, bytesByNeighbour));
  }

  /** Returns a digest that does not depend on the order of the edges or of their ends. */
  private static String computeDigest(CommunicationGraph graph) {
    long[] sum = {0};
    graph.forEachEdge(
        (a, b, bytes) -> sum[0] += bytes * (new SplittableRandom(packEdge(a, b)).nextLong() | 1));
    return Long.toHexString(sum[0]);
  }

  private static long packEdge(int rankA, int rankB) {
    return Longs.pack(Math.min(rankA, rankB), Math.max(rankA, rankB));
  }

  /** Returns the whole graph on rank 0, and one without edges on the others. */
  private CommunicationGraph gatherGraph(CollectiveCall call, Map<Integer, Long> bytesByNeighbour) {
    LongStream.Builder local = LongStream.builder();
    bytesByNeighbour.forEach(
        (neighbour, bytes) -> {
          Checks.requireBetween(
              "each neighbour",
              0,
              self.size - 1L,
              Checks.requireNonNull("each neighbour", neighbour));
          Checks.requireNonNegative(
              "the bytes for neighbour " + neighbour, Checks.requireNonNull("bytes", bytes));
          local.add(packEdge(self.rank, neighbour)).add(bytes);
        });
    Map<Long, Long> edges = new TreeMap<>();
    call.gather(
        local.build().toArray(),
        row -> {
          for (int i = 0; i < row.length; i += 2) {
            edges.merge(row[i], row[i + 1], Math::max);
          }
        });
    CommunicationGraph.Builder graph = CommunicationGraph.builder(self.size);
    edges.forEach((edge, bytes) -> graph.addEdge(Longs.getHigh(edge), Longs.getLow(edge), bytes));
    return graph.build();
  }

  private Placement runCall(
      String graphName, Topology given, Function<CollectiveCall, CommunicationGraph> graphSource) {
    String description =
        "computePlacement with "
            + graphName
            + " in topology "
            + Integer.toHexString(given.switchPaths().hashCode());
    return guard.runCall(
        () -> {
          pairs.warmUp(Mode.PING_PONG);
          return control.runOnWorkingTree(
              control.appendSettings(description),
              call -> measureAndSearch(call, graphSource.apply(call), given));
        });
  }

  private Placement measureAndSearch(
      CollectiveCall call, CommunicationGraph graph, Topology given) {
    NetworkSurvey survey = NetworkSurvey.run(self, pairs, call, given);
    Network network = new Network(self.description.hosts(), survey.topology());
    if (network.hosts.countHosts() > 1) {
      new BandwidthMeter(network, pairs.createLoadMeter(call), self.rank)
          .measureBandwidths(survey, graph.getVertexCount() < self.size);
    }
    long[] solution =
        call.reduce(
            self.rank == 0
                ? new PlacementSearch(graph, network, call::checkAlive).findSolution()
                : new long[0],
            Longs::concat);
    long epochMillis = call.max(System.currentTimeMillis())[0];
    Conditions conditions =
        self.createConditions(
            IntStream.range(0, self.size).boxed().toList(), Mode.BIDIRECTIONAL, epochMillis);
    return PlacementSearch.createPlacement(
        solution,
        network,
        survey.latencyMicrosOfHost().stream().mapToDouble(Double::doubleValue).average().orElse(0)
            / 1e6,
        survey.slurmNames(),
        survey.caveats(),
        conditions);
  }
}
