package io.commprobe.internal.placement;

import io.commprobe.internal.placement.Network.Node;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Relieves the busiest links of a mapping by exchanging vertices between two nodes at a time. A
 * bisection minimizes a sum; this minimizes the sum of the links' times to the power of 8, in which
 * the busiest dominate.
 */
final class LoadBalancer {
  private static final int EXPONENT = 8;

  /** The busiest of this many random nodes is refined next. */
  private static final int TOURNAMENT_SIZE = 8;

  private final Graph graph;
  private final Network network;
  private final int[] nodeOfVertex;
  private final Runnable heartbeat;
  private final int[][] members;
  private final int[] usedNodes;
  private final double[] loads;

  /** For each link, the factor from its bytes to a time that is 1 for the busiest link. */
  private final double[] scales;

  private final SplittableRandom random;

  /** Takes a mapping, which it changes in place. */
  LoadBalancer(
      Graph graph,
      Network network,
      int[] nodeOfVertex,
      Runnable heartbeat,
      SplittableRandom random) {
    this.random = random;
    this.graph = graph;
    this.network = network;
    this.nodeOfVertex = nodeOfVertex;
    this.heartbeat = heartbeat;
    members = Graph.groupByKey(nodeOfVertex, network.nodes.size());
    usedNodes = IntStream.range(0, members.length).filter(n -> members[n].length > 0).toArray();
    loads = network.computeLoads(graph, nodeOfVertex);
    scales = new double[loads.length];
    Cost cost = Cost.of(network, loads);
    double maxTime = cost.getMaxTime();
    for (Node node : network.nodes) {
      double time = network.isMeasured() ? maxTime : cost.levelTimes()[node.getLevel()];
      scales[node.index] = 1 / Math.max(1, time * network.bandwidths[node.index]);
    }
  }

  /** Improves the mapping until it has visited {@code work} edges. */
  void refineMapping(int work) {
    swapSlowNodes();
    int remainingWork = work;
    while (remainingWork > 0 && usedNodes.length > 1) {
      heartbeat.run();
      int node = usedNodes[random.nextInt(usedNodes.length)];
      for (int i = 1; i < TOURNAMENT_SIZE; i++) {
        int other = usedNodes[random.nextInt(usedNodes.length)];
        node = getTime(other) > getTime(node) ? other : node;
      }
      remainingWork -= refinePair(node, selectNeighbour(node));
    }
  }

  /** Gives each slow node the lightest part of its size that improves the mapping. */
  private void swapSlowNodes() {
    double[] bandwidths = network.bandwidths;
    double typical = network.computeMedianBandwidth(usedNodes);
    for (int slow : usedNodes) {
      for (int i = 0; bandwidths[slow] < typical && i < usedNodes.length; i++) {
        int other = usedNodes[i];
        int size = members[slow].length;
        if (loads[other] < loads[slow] && members[other].length == size) {
          heartbeat.run();
          int[] sides = new int[2 * size];
          Arrays.fill(sides, 0, size, 1);
          applyIfBetter(slow, other, concatMembers(slow, other), sides);
        }
      }
    }
  }

  private double getTime(int node) {
    return loads[node] * scales[node];
  }

  /** Returns a node with a probability that grows with its number of edges to {@code node}. */
  private int selectNeighbour(int node) {
    for (int attempt = 0; attempt < members[node].length; attempt++) {
      int vertex = members[node][random.nextInt(members[node].length)];
      int start = graph.offsets[vertex];
      int end = graph.offsets[vertex + 1];
      int other = start == end ? node : nodeOfVertex[graph.targets[random.nextInt(start, end)]];
      if (other != node) {
        return other;
      }
    }
    int other = usedNodes[random.nextInt(usedNodes.length - 1)];
    return other == node ? usedNodes[usedNodes.length - 1] : other;
  }

  private int[] concatMembers(int first, int second) {
    int[] vertices = Arrays.copyOf(members[first], members[first].length + members[second].length);
    System.arraycopy(members[second], 0, vertices, members[first].length, members[second].length);
    return vertices;
  }

  /** Bisects the vertices of two nodes again, and returns the work done. */
  private int refinePair(int first, int second) {
    int[] vertices = concatMembers(first, second);
    int[] sides = new int[vertices.length];
    Arrays.fill(sides, members[first].length, sides.length, 1);
    // The bias moves traffic with third nodes to the less busy node. The objective's gradient
    // would overshoot, so the price of a byte uses a random lower power of the time.
    int power = random.nextInt(EXPONENT);
    double firstPrice = scales[first] * raiseToPower(getTime(first) + scales[first], power);
    double secondPrice = scales[second] * raiseToPower(getTime(second) + scales[second], power);
    double tilt = (secondPrice - firstPrice) / (secondPrice + firstPrice);
    double[] bias = new double[vertices.length];
    int work = vertices.length;
    for (int i = 0; i < vertices.length; i++) {
      for (int edge = graph.offsets[vertices[i]]; edge < graph.offsets[vertices[i] + 1]; edge++) {
        int target = nodeOfVertex[graph.targets[edge]];
        bias[i] += target == first || target == second ? 0 : tilt * graph.weights[edge];
        work++;
      }
    }
    int[] sizes = Bisection.createUnitSizes(vertices.length);
    new Bisection(graph.extractSubgraph(vertices), sizes, members[first].length, bias, sides)
        .refineSides();
    applyIfBetter(first, second, vertices, sides);
    return work;
  }

  /** Unlike {@link Math#pow}, this gives the same result on every JVM. */
  private static double raiseToPower(double base, int exponent) {
    return exponent == 0 ? 1 : base * raiseToPower(base, exponent - 1);
  }

  private void applyIfBetter(int first, int second, int[] vertices, int[] sides) {
    double before = computePenalty(first, second);
    int firstSize = members[first].length;
    for (int i = 0; i < vertices.length; i++) {
      moveVertex(vertices[i], sides[i] == 0 ? first : second);
    }
    if (computePenalty(first, second) > before) {
      for (int i = 0; i < vertices.length; i++) {
        moveVertex(vertices[i], i < firstSize ? first : second);
      }
    } else {
      int[] counts = new int[2];
      for (int i = 0; i < vertices.length; i++) {
        members[sides[i] == 0 ? first : second][counts[sides[i]]++] = vertices[i];
      }
    }
  }

  /**
   * Returns the objective's terms for the links between two nodes. No other link's load changes.
   */
  private double computePenalty(int first, int second) {
    Node[] pair = {network.nodes.get(first), network.nodes.get(second)};
    double penalty = 0;
    for (Node node : pair) {
      for (int depth = pair[0].findDivergence(pair[1]); depth < node.path.length; depth++) {
        penalty += raiseToPower(getTime(node.path[depth].index), EXPONENT);
      }
    }
    return penalty;
  }

  private void moveVertex(int vertex, int to) {
    int from = nodeOfVertex[vertex];
    for (int edge = graph.offsets[vertex]; from != to && edge < graph.offsets[vertex + 1]; edge++) {
      int target = nodeOfVertex[graph.targets[edge]];
      network.addLoad(loads, from, target, -graph.weights[edge]);
      network.addLoad(loads, target, from, -graph.weights[edge]);
      network.addLoad(loads, to, target, graph.weights[edge]);
      network.addLoad(loads, target, to, graph.weights[edge]);
    }
    nodeOfVertex[vertex] = to;
  }
}
