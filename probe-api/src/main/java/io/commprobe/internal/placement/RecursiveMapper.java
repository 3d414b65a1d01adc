package io.commprobe.internal.placement;

import io.commprobe.internal.placement.Network.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;

/** Maps a graph onto the network level by level: bisects recursively, then refines the level. */
final class RecursiveMapper {
  private final Graph graph;
  private final Grid grid;
  private List<int[]> coordinates;
  private final Allocation allocation;
  private final Runnable heartbeat;
  private final SplittableRandom random = new SplittableRandom(0);
  private final int[] nodeOfVertex;

  /** Takes each vertex's index in the grid, and an allocation with one slot for each vertex. */
  RecursiveMapper(
      Graph graph, Grid grid, int[] gridIndices, Allocation allocation, Runnable heartbeat) {
    this.graph = graph;
    this.grid = grid;
    this.allocation = allocation;
    this.heartbeat = heartbeat;
    coordinates = grid.computeCoordinates(gridIndices);
    nodeOfVertex = new int[graph.vertexCount];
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
    Graph subgraph = graph.extractSubgraph(vertices);
    int[] sizes = Bisection.createUnitSizes(vertices.length);
    List<Bisection> attempts = new ArrayList<>();
    for (int[] dimension : coordinates) {
      int[] sides = cutDimension(dimension, vertices, firstSideSize);
      attempts.add(new Bisection(subgraph, sizes, firstSideSize, new double[sides.length], sides));
    }
    if (!grid.exact || coordinates.isEmpty()) {
      attempts.add(new MultilevelBisector(random).bisectGraph(subgraph, firstSideSize));
    }
    attempts.sort(Comparator.comparingDouble(Bisection::getCost));
    return (grid.exact ? attempts.get(0) : attempts.get(0).refineSides()).sides;
  }

  /** Returns sides such that side 0 has the vertices with the lowest coordinates. */
  private static int[] cutDimension(int[] coordinates, int[] vertices, int firstSideSize) {
    int[] keys = new int[vertices.length];
    int min = Integer.MAX_VALUE;
    int max = 0;
    for (int vertex : vertices) {
      min = Math.min(min, coordinates[vertex]);
      max = Math.max(max, coordinates[vertex]);
    }
    for (int i = 0; i < keys.length; i++) {
      keys[i] = coordinates[vertices[i]] - min;
    }
    int[] sides = new int[vertices.length];
    int assignedCount = 0;
    for (int[] plane : Graph.groupByKey(keys, max - min + 1)) {
      for (int index : plane) {
        sides[index] = assignedCount++ < firstSideSize ? 0 : 1;
      }
    }
    return sides;
  }
}
