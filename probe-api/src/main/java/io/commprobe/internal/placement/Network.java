package io.commprobe.internal.placement;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The tree of a job's switches and hosts. Each node stands for the link to its parent too. */
final class Network {
  /** The level of the hosts. A switch's level is its depth. */
  static final int HOST_LEVEL = 0;

  /** A host, a switch or the root. */
  static final class Node {
    final int index;
    final String name;
    final List<Node> children = new ArrayList<>();

    /** The nodes from the top level down to this one; empty for the root. */
    final Node[] path;

    private Node(int index, String name, @Nullable Node parent) {
      this.index = index;
      this.name = name;
      path = parent == null ? new Node[0] : Arrays.copyOf(parent.path, parent.path.length + 1);
      if (parent != null) {
        path[parent.path.length] = this;
        parent.children.add(this);
      }
    }

    int getLevel() {
      return children.isEmpty() ? HOST_LEVEL : path.length;
    }

    /** Returns the hosts at or below this node, depth first. */
    List<Node> listHosts() {
      return children.isEmpty()
          ? List.of(this)
          : children.stream().flatMap(child -> child.listHosts().stream()).toList();
    }

    /** Returns the index in both paths from which the links carry the traffic between two nodes. */
    int findDivergence(Node other) {
      int depth = 0;
      while (depth < path.length && depth < other.path.length && path[depth] == other.path[depth]) {
        depth++;
      }
      return depth;
    }
  }

  final HostIndex hosts;

  /** The hosts, as {@link #hosts} numbers them, then the root, then the switches. */
  final List<Node> nodes = new ArrayList<>();

  final Node root;
  final int levelCount;

  /** The bytes per second of each node's link. All are 1 until they are measured. */
  final double[] bandwidths;

  private boolean measured;

  Network(List<String> hostOfEachRank, Topology topology) {
    hosts = new HostIndex(hostOfEachRank);
    root = new Node(hosts.countHosts(), "", null);
    List<Node> switches = new ArrayList<>(List.of(root));
    Map<List<String>, Node> switchByPath = new HashMap<>();
    for (int host = 0; host < hosts.countHosts(); host++) {
      List<String> path = topology.getSwitchPath(hosts.getName(host));
      Node parent = root;
      for (int depth = 1; depth <= path.size(); depth++) {
        List<String> prefix = path.subList(0, depth);
        Node node = switchByPath.get(prefix);
        if (node == null) {
          node = new Node(root.index + switches.size(), String.join("/", prefix), parent);
          switchByPath.put(prefix, node);
          switches.add(node);
        }
        parent = node;
      }
      nodes.add(new Node(host, hosts.getName(host), parent));
    }
    nodes.addAll(switches);
    levelCount = nodes.stream().mapToInt(node -> node.path.length).max().orElseThrow();
    bandwidths = new double[nodes.size()];
    Arrays.fill(bandwidths, 1);
  }

  void setBandwidth(Node node, double bytesPerSecond) {
    bandwidths[node.index] = bytesPerSecond;
    measured = true;
  }

  boolean isMeasured() {
    return measured;
  }

  /** Returns the upper median of some nodes' bandwidths, so that one of two can be below it. */
  double computeMedianBandwidth(int[] indices) {
    return Arrays.stream(indices)
        .mapToDouble(i -> bandwidths[i])
        .sorted()
        .toArray()[indices.length / 2];
  }

  /** Returns the bytes that leave each node. */
  double[] computeLoads(Graph graph, int[] nodeOfVertex) {
    double[] loads = new double[nodes.size()];
    for (int vertex = 0; vertex < graph.vertexCount; vertex++) {
      for (int edge = graph.offsets[vertex]; edge < graph.offsets[vertex + 1]; edge++) {
        int target = nodeOfVertex[graph.targets[edge]];
        addLoad(loads, nodeOfVertex[vertex], target, graph.weights[edge]);
      }
    }
    return loads;
  }

  /** Adds bytes to each link that they pass on their way up from one node towards another. */
  void addLoad(double[] loads, int from, int to, double bytes) {
    if (from != to) {
      Node source = nodes.get(from);
      for (int depth = source.findDivergence(nodes.get(to)); depth < source.path.length; depth++) {
        loads[source.path[depth].index] += bytes;
      }
    }
  }
}
