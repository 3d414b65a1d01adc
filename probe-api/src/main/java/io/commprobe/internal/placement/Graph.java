package io.commprobe.internal.placement;

import io.commprobe.placement.CommunicationGraph;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A weighted graph as adjacency arrays, which hold each edge once for each of its ends. */
final class Graph {
  final int vertexCount;

  /** The edges of vertex v have the indices from {@code offsets[v]} to {@code offsets[v + 1]}. */
  final int[] offsets;

  final int[] targets;
  final double[] weights;

  /** Each vertex's index in the last subgraph that had it. */
  private final int[] subgraphIndex;

  private Graph(int vertexCount, int edgeCapacity) {
    this.vertexCount = vertexCount;
    offsets = new int[vertexCount + 1];
    targets = new int[edgeCapacity];
    weights = new double[edgeCapacity];
    subgraphIndex = new int[vertexCount];
  }

  static Graph of(CommunicationGraph source) {
    Graph graph = new Graph(source.getVertexCount(), 2 * source.getEdgeCount());
    int[] offsets = graph.offsets;
    source.forEachEdge(
        (a, b, bytes) -> {
          offsets[a]++;
          offsets[b]++;
        });
    for (int vertex = 0; vertex < graph.vertexCount; vertex++) {
      offsets[vertex + 1] += offsets[vertex];
    }
    source.forEachEdge(
        (a, b, bytes) -> {
          graph.setEdge(--offsets[a], b, (double) bytes);
          graph.setEdge(--offsets[b], a, (double) bytes);
        });
    return graph;
  }

  private void setEdge(int edge, int target, double weight) {
    targets[edge] = target;
    weights[edge] = weight;
  }

  static int[] createRange(int count) {
    return IntStream.range(0, count).toArray();
  }

  /** Returns for each key the ascending indices at which {@code keys} has it. */
  static int[][] groupByKey(int[] keys, int keyCount) {
    int[] counts = new int[keyCount];
    for (int key : keys) {
      counts[key]++;
    }
    int[][] groups = new int[keyCount][];
    Arrays.setAll(groups, key -> new int[counts[key]]);
    for (int i = keys.length - 1; i >= 0; i--) {
      groups[keys[i]][--counts[keys[i]]] = i;
    }
    return groups;
  }

  /** Returns the total weight of the edges between two vertices, or -1 if there is none. */
  double findWeight(int from, int to) {
    double weight = -1;
    for (int edge = offsets[from]; edge < offsets[from + 1]; edge++) {
      weight = targets[edge] == to ? Math.max(weight, 0) + weights[edge] : weight;
    }
    return weight;
  }

  /** Returns the graph of these vertices, numbered by their index, and the edges among them. */
  Graph extractSubgraph(int[] vertices) {
    int capacity = 0;
    for (int i = 0; i < vertices.length; i++) {
      subgraphIndex[vertices[i]] = i;
      capacity += offsets[vertices[i] + 1] - offsets[vertices[i]];
    }
    Graph result = new Graph(vertices.length, capacity);
    for (int i = 0; i < vertices.length; i++) {
      result.offsets[i + 1] = copyEdges(vertices[i], vertices, result, result.offsets[i]);
    }
    return result;
  }

  private int copyEdges(int vertex, int[] vertices, Graph subgraph, int start) {
    int end = start;
    for (int edge = offsets[vertex]; edge < offsets[vertex + 1]; edge++) {
      int index = subgraphIndex[targets[edge]];
      if (index < vertices.length && vertices[index] == targets[edge]) {
        subgraph.setEdge(end++, index, weights[edge]);
      }
    }
    return end;
  }

  /** Returns the graph with one vertex for each group, in which parallel edges are merged. */
  Graph contractGroups(int[] groupOfVertex, int groupCount) {
    Graph result = new Graph(groupCount, offsets[vertexCount]);
    int[] edgeToGroup = new int[groupCount];
    Arrays.fill(edgeToGroup, -1);
    int edgeCount = 0;
    for (int[] members : groupByKey(groupOfVertex, groupCount)) {
      int group = groupOfVertex[members[0]];
      for (int vertex : members) {
        for (int edge = offsets[vertex]; edge < offsets[vertex + 1]; edge++) {
          int target = groupOfVertex[targets[edge]];
          if (edgeToGroup[target] >= result.offsets[group]) {
            result.weights[edgeToGroup[target]] += weights[edge];
          } else if (target != group) {
            edgeToGroup[target] = edgeCount;
            result.setEdge(edgeCount++, target, weights[edge]);
          }
        }
      }
      result.offsets[group + 1] = edgeCount;
    }
    return result;
  }
}
