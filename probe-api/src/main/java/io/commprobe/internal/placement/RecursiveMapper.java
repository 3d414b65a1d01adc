package io.commprobe.internal.placement;

import io.commprobe.internal.placement.Network.Node;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Maps a graph onto the network level by level: bisects recursively, then refines the level. */
final class RecursiveMapper {
  /** Above the bits of the dimensions, of which a grid has at most 22. */
  private static final int MEMBER_BIT = 1 << 30;

  private final Graph graph;
  private final Grid grid;
  private List<int[]> coordinates;
  private final Allocation allocation;
  private final Runnable heartbeat;
  private final SplittableRandom random = new SplittableRandom(0);
  private final int[] nodeOfVertex;

  /** For each vertex that is being bisected, its side in each dimension's cut; otherwise 0. */
  private final int[] sideBits;

  /** Takes each vertex's index in the grid, and an allocation with one slot for each vertex. */
  RecursiveMapper(
      Graph graph, Grid grid, int[] gridIndices, Allocation allocation, Runnable heartbeat) {
    this.graph = graph;
    this.grid = grid;
    this.allocation = allocation;
    this.heartbeat = heartbeat;
    coordinates = grid.computeCoordinates(gridIndices);
    nodeOfVertex = new int[graph.vertexCount];
    sideBits = new int[graph.vertexCount];
  }

  /** Returns the host of each vertex. Only the first call cuts along the grid's dimensions. */
  int[] mapVertices(Network network, int work) {
    Arrays.fill(nodeOfVertex, network.root.index);
    for (int level = 0; level < network.levelCount; level++) {
      int[][] members = Graph.groupByKey(nodeOfVertex, network.nodes.size());
      boolean divided = false;
      for (Node node : network.nodes) {
        List<Node> children = allocation.getChildren(node);
        if (members[node.index].length > 0 && !children.isEmpty()) {
          assignVertices(members[node.index], children);
          divided |= children.size() > 1;
        }
      }
      if (divided) {
        new LoadBalancer(graph, network, nodeOfVertex, heartbeat, random).refineMapping(work);
      }
    }
    coordinates = List.of();
    return nodeOfVertex.clone();
  }

  private void assignVertices(int[] vertices, List<Node> nodes) {
    if (nodes.size() == 1 || nodes.size() == vertices.length) {
      for (int i = 0; i < vertices.length; i++) {
        nodeOfVertex[vertices[i]] = nodes.get(i % nodes.size()).index;
      }
      return;
    }
    heartbeat.run();
    int nodeCount = 1;
    int size = allocation.getSlotCount(nodes.get(0));
    while (2 * size + allocation.getSlotCount(nodes.get(nodeCount)) < vertices.length) {
      size += allocation.getSlotCount(nodes.get(nodeCount++));
    }
    int[][] halves = Graph.groupByKey(bisectVertices(vertices, size), 2);
    for (int[] half : halves) {
      Arrays.setAll(half, i -> vertices[half[i]]);
    }
    assignVertices(halves[0], nodes.subList(0, nodeCount));
    assignVertices(halves[1], nodes.subList(nodeCount, nodes.size()));
  }

  private int[] bisectVertices(int[] vertices, int firstSideSize) {
    if (grid.exact && !coordinates.isEmpty()) {
      return cutBestDimension(vertices, firstSideSize);
    }
    Graph subgraph = graph.extractSubgraph(vertices);
    Bisection best = new MultilevelBisector(random).bisectGraph(subgraph, firstSideSize);
    if (!coordinates.isEmpty()) {
      int[] sides = cutBestDimension(vertices, firstSideSize);
      int[] sizes = Bisection.createUnitSizes(sides.length);
      Bisection planar =
          new Bisection(subgraph, sizes, firstSideSize, new double[sides.length], sides);
      best = planar.getCost() <= best.getCost() ? planar : best;
    }
    return (grid.exact ? best : best.refineSides()).sides;
  }

  /** Returns the sides of the lightest planar cut. One pass over the edges weighs all cuts. */
  private int[] cutBestDimension(int[] vertices, int firstSideSize) {
    for (int dimension = 0; dimension < coordinates.size(); dimension++) {
      markSides(dimension, vertices, firstSideSize);
    }
    double[] weights = new double[coordinates.size()];
    for (int vertex : vertices) {
      addCutWeights(vertex, weights);
    }
    int best = 0;
    for (int dimension = 1; dimension < weights.length; dimension++) {
      best = weights[dimension] < weights[best] ? dimension : best;
    }
    int[] sides = new int[vertices.length];
    for (int i = 0; i < vertices.length; i++) {
      sides[i] = sideBits[vertices[i]] >> best & 1;
      sideBits[vertices[i]] = 0;
    }
    return sides;
  }

  /** Puts the vertices with the lowest coordinates on side 0 of a dimension's cut. */
  private void markSides(int dimension, int[] vertices, int firstSideSize) {
    int[] coordinate = coordinates.get(dimension);
    int min = Integer.MAX_VALUE;
    int max = 0;
    for (int vertex : vertices) {
      min = Math.min(min, coordinate[vertex]);
      max = Math.max(max, coordinate[vertex]);
    }
    int[] planeStarts = new int[max - min + 2];
    for (int vertex : vertices) {
      planeStarts[coordinate[vertex] - min + 1]++;
    }
    for (int plane = 1; plane < planeStarts.length; plane++) {
      planeStarts[plane] += planeStarts[plane - 1];
    }
    for (int vertex : vertices) {
      int side = planeStarts[coordinate[vertex] - min]++ < firstSideSize ? 0 : 1;
      sideBits[vertex] |= MEMBER_BIT | side << dimension;
    }
  }

  private void addCutWeights(int vertex, double[] weights) {
    for (int edge = graph.offsets[vertex]; edge < graph.offsets[vertex + 1]; edge++) {
      int other = sideBits[graph.targets[edge]];
      for (int cut = other == 0 ? 0 : other ^ sideBits[vertex]; cut != 0; cut &= cut - 1) {
        weights[Integer.numberOfTrailingZeros(cut)] += graph.weights[edge];
      }
    }
  }
}
