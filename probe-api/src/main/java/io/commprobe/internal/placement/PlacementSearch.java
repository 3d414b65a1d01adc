package io.commprobe.internal.placement;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Mode;
import io.commprobe.ProbeOptions;
import io.commprobe.internal.placement.Network.Node;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Version;
import io.commprobe.links.Topology;
import io.commprobe.placement.CommunicationGraph;
import io.commprobe.placement.Placement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Builds candidate mappings of vertices to hosts, and keeps the best, or else the present one. */
public final class PlacementSearch {
  /** The most edges that refinement visits at each level. Planar cuts leave less to refine. */
  private static final int MAX_WORK = 2_000_000;

  private static final int MAX_GRID_WORK = 400_000;
  private static final int MAX_PASSES = 50;

  /** A graph so small that its passes leave work unused is mapped up to this many times. */
  private static final int MAX_ATTEMPTS = 8;

  private final Graph graph;
  private final Grid grid;
  private final Network network;
  private final Runnable heartbeat;

  private final int[] hostOfRank;
  private final int[] presentMapping;
  private final double[] presentLoads;
  private int[] bestMapping;
  private double[] bestLoads;
  private Cost limit;

  /** Takes a heartbeat, which runs often and may throw to end the search. */
  PlacementSearch(CommunicationGraph source, Network network, Runnable heartbeat) {
    this.network = network;
    this.heartbeat = heartbeat;
    graph = Graph.of(source);
    grid = new Grid(graph);
    hostOfRank =
        IntStream.range(0, network.hosts.countRanks()).map(network.hosts::getHost).toArray();
    presentMapping = Arrays.copyOf(hostOfRank, graph.vertexCount);
    presentLoads = network.computeLoads(graph, presentMapping);
    bestMapping = presentMapping;
    bestLoads = presentLoads;
    limit = Cost.of(network, presentLoads);
  }

  /** Implements {@link Placement#compute}. */
  public static Placement computePlacement(
      CommunicationGraph graph, List<String> hosts, Topology topology) {
    requireFit(graph, Checks.requireNonNull("hostOfEachRank", hosts).size());
    Network network = new Network(hosts, Checks.requireNonNull("topology", topology));
    Conditions conditions =
        new Conditions(
            "",
            "computed",
            "",
            List.of(),
            hosts,
            Instant.EPOCH,
            Mode.BIDIRECTIONAL,
            ProbeOptions.defaults(),
            Version.CURRENT);
    long[] solution = new PlacementSearch(graph, network, () -> {}).findSolution();
    return createPlacement(solution, network, 0, Map.of(), Set.of(), conditions);
  }

  static void requireFit(CommunicationGraph graph, int rankCount) {
    if (Checks.requireNonNull("graph", graph).getVertexCount() > rankCount) {
      throw Checks.createBadInput(
          "the number of ranks in the graph",
          "at most " + rankCount + ", the number of ranks in the job",
          graph.getVertexCount());
    }
  }

  /** Returns each node's bytes before, each node's bytes after, and each rank's vertex or -1. */
  long[] findSolution() {
    Allocation all = new Allocation(network, hostOfRank);
    if (graph.vertexCount == hostOfRank.length) {
      searchAllocation(all);
    } else {
      Allocation fast = all.dropSlowHosts(graph.vertexCount).selectSlots(graph.vertexCount, true);
      Allocation compact = all.selectSlots(graph.vertexCount, false);
      searchAllocation(fast);
      if (!compact.hasSameSlots(fast)) {
        searchAllocation(compact);
      }
    }
    int nodeCount = network.nodes.size();
    long[] solution = new long[2 * nodeCount + hostOfRank.length];
    for (int node = 0; node < nodeCount; node++) {
      solution[node] = (long) presentLoads[node];
      solution[nodeCount + node] = (long) bestLoads[node];
    }
    int[][] members = Graph.groupByKey(bestMapping, nodeCount);
    int[] takenCounts = new int[nodeCount];
    for (int rank = 0; rank < hostOfRank.length; rank++) {
      int[] vertices = members[hostOfRank[rank]];
      int index = takenCounts[hostOfRank[rank]]++;
      solution[2 * nodeCount + rank] = index < vertices.length ? vertices[index] : -1;
    }
    return solution;
  }

  static Placement createPlacement(
      long[] solution,
      Network network,
      double latencySeconds,
      Map<String, String> slurmNames,
      Set<Caveat> caveats,
      Conditions conditions) {
    int nodeCount = network.nodes.size();
    List<Placement.Load> loads = new ArrayList<>();
    // An exchange that uses no link counts as one byte on the fastest, so the ratio is finite.
    double timeBefore = 1 / Arrays.stream(network.bandwidths).max().orElseThrow();
    double timeAfter = timeBefore;
    for (Node node : network.nodes) {
      double bandwidth = network.bandwidths[node.index];
      long before = solution[node.index];
      long after = solution[nodeCount + node.index];
      timeBefore = Math.max(timeBefore, before / bandwidth);
      timeAfter = Math.max(timeAfter, after / bandwidth);
      boolean uplink = !node.children.isEmpty();
      if (!uplink || before + after > 0) {
        loads.add(
            new Placement.Load(
                node.name, uplink, network.isMeasured() ? bandwidth : 0, before, after));
      }
    }
    double speedup = (latencySeconds + timeBefore) / (latencySeconds + timeAfter);
    List<Integer> newRanks =
        Arrays.stream(solution, 2 * nodeCount, solution.length).mapToObj(v -> (int) v).toList();
    return new Placement(newRanks, speedup, loads, slurmNames, caveats, conditions);
  }

  private void searchAllocation(Allocation allocation) {
    List<Node> hosts = allocation.listHosts(network.root);
    int hostSize = graph.vertexCount / hosts.size();
    if (hosts.stream().allMatch(host -> allocation.getSlotCount(host) == hostSize)) {
      boolean hasRacks =
          hosts.stream().anyMatch(host -> host.findDivergence(hosts.get(0)) < host.path.length - 1);
      boolean hasBlocks = searchNestedBlocks(allocation, hosts);
      hasBlocks |= (hasRacks || !hasBlocks) && hostSize > 1 && searchHostBlocks(hosts);
      // In a small grid, whole blocks are too coarse for the best division among racks.
      boolean isCoarse = hasRacks && graph.targets.length < MAX_GRID_WORK / MAX_PASSES;
      if (hasBlocks
          && !isCoarse
          && network.nodes.stream()
              .allMatch(
                  node -> grid.isCompact(allocation.getSlotCount(node), bestLoads[node.index]))) {
        return;
      }
    }
    searchPartitions(graph, Graph.createRange(graph.vertexCount), allocation, mapping -> mapping);
  }

  /** Gives each switch and host a block of its parent's, and returns whether the sizes allow it. */
  private boolean searchNestedBlocks(Allocation allocation, List<Node> hosts) {
    List<List<Node>> levels = new ArrayList<>();
    List<Node> level = List.of(network.root);
    while (levels.size() < network.levelCount) {
      level = level.stream().flatMap(node -> allocation.getChildren(node).stream()).toList();
      int nodeCount = level.size();
      if (nodeCount == 0
          || level.stream()
              .anyMatch(node -> allocation.getSlotCount(node) * nodeCount != graph.vertexCount)) {
        return false;
      }
      levels.add(level);
    }
    int[] blocks = grid.findBlocks(levels, network, Cost.createComparator(network, limit));
    if (blocks.length > 0) {
      int[] mapping = Arrays.stream(blocks).map(block -> hosts.get(block).index).toArray();
      new LoadBalancer(graph, network, mapping, heartbeat, new SplittableRandom(0))
          .refineMapping(0);
      offerMapping(mapping);
      limit = Cost.of(network, bestLoads);
    }
    return blocks.length > 0;
  }

  /** Maps one block for each host as a smaller graph, and returns whether the sizes allow it. */
  private boolean searchHostBlocks(List<Node> hosts) {
    int[] blocks = grid.findBlocks(List.of(hosts), network, Cost.createComparator(network, limit));
    if (blocks.length > 0) {
      searchPartitions(
          graph.contractGroups(blocks, hosts.size()),
          Arrays.stream(Graph.groupByKey(blocks, hosts.size()))
              .mapToInt(block -> block[0])
              .toArray(),
          new Allocation(network, hosts.stream().mapToInt(host -> host.index).toArray()),
          hostOfBlock -> Arrays.stream(blocks).map(block -> hostOfBlock[block]).toArray());
    }
    return blocks.length > 0;
  }

  private void searchPartitions(
      Graph source, int[] gridIndices, Allocation allocation, UnaryOperator<int[]> expand) {
    RecursiveMapper mapper = new RecursiveMapper(source, grid, gridIndices, allocation, heartbeat);
    int maxWork = grid.exact ? MAX_GRID_WORK : MAX_WORK;
    int work = (int) Math.min(maxWork, MAX_PASSES * (source.offsets[source.vertexCount] + 1L));
    for (int attempt = 0; attempt < Math.min(MAX_ATTEMPTS, maxWork / work); attempt++) {
      offerMapping(expand.apply(mapper.mapVertices(network, work)));
    }
  }

  private void offerMapping(int[] mapping) {
    double[] loads = network.computeLoads(graph, mapping);
    Cost cost = Cost.of(network, loads);
    Cost present = Cost.of(network, presentLoads);
    boolean better =
        Cost.createComparator(network, limit).compare(cost, Cost.of(network, bestLoads)) < 0;
    // If nothing improves on the present order at every level, a clear net gain still counts.
    boolean netGain =
        !network.isMeasured() && bestMapping == presentMapping && cost.outweighs(present);
    if ((better || netGain) && cost.getMaxTime() <= present.getMaxTime()) {
      bestMapping = mapping;
      bestLoads = loads;
    }
  }
}
