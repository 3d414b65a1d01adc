package io.commprobe.placement;

import io.commprobe.links.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;

/** The hosts node0, node1, ... of a test, and an independent count of their traffic. */
record Cluster(List<String> hosts, Topology topology) {
  static Cluster of(int hostCount, IntUnaryOperator slotCount, IntFunction<List<String>> path) {
    List<String> hosts = new ArrayList<>();
    Map<String, List<String>> paths = new HashMap<>();
    for (int host = 0; host < hostCount; host++) {
      hosts.addAll(Collections.nCopies(slotCount.applyAsInt(host), "node" + host));
      paths.put("node" + host, path.apply(host));
    }
    return new Cluster(hosts, Topology.of(paths));
  }

  static Cluster of(int hostCount, int slotCount, int hostsPerRack) {
    return of(hostCount, host -> slotCount, host -> List.of("rack" + host / hostsPerRack));
  }

  static CommunicationGraph createGrid(boolean periodic, long bytes, Integer... extents) {
    return CommunicationGraph.ofGrid(
        List.of(extents), Collections.nCopies(extents.length, bytes), periodic);
  }

  Placement computePlacement(CommunicationGraph graph) {
    return Placement.compute(graph, hosts, topology);
  }

  /** Returns the most bytes that leave one host, and one switch of the lowest level. */
  List<Long> computeMaxBytes(CommunicationGraph graph, List<String> hostOfEachVertex) {
    UnaryOperator<String> toSwitch = host -> topology.getSwitchPath(host).toString();
    return List.of(
        Collections.max(computeBytes(graph, hostOfEachVertex).values()),
        Collections.max(
            computeBytes(graph, hostOfEachVertex.stream().map(toSwitch).toList()).values()));
  }

  List<Long> computeMaxBytes(CommunicationGraph graph) {
    return computeMaxBytes(graph, computePlacement(graph).getHostOfEachNewRank());
  }

  static Map<String, Long> computeBytes(CommunicationGraph graph, List<String> ownerOfEachVertex) {
    Map<String, Long> loads = new HashMap<>();
    ownerOfEachVertex.forEach(owner -> loads.put(owner, 0L));
    graph.forEachEdge(
        (a, b, bytes) -> {
          if (!ownerOfEachVertex.get(a).equals(ownerOfEachVertex.get(b))) {
            loads.merge(ownerOfEachVertex.get(a), bytes, Long::sum);
            loads.merge(ownerOfEachVertex.get(b), bytes, Long::sum);
          }
        });
    return loads;
  }
}
