package io.commprobe.bench;

import io.commprobe.placement.CommunicationGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Seeded communication graphs for the placement benchmark. */
final class SampleGraphs {
  private SampleGraphs() {}

  /**
   * Creates "torus:8x8x8" or "grid:8x8x8", optionally with ":1x2x4" for the bytes of each
   * dimension; "mesh3:N" or "mesh2:N", random points joined to their nearest neighbours;
   * "weighted:N", a 3-D mesh with bytes from 1 to 20; or "random:N", with 6 neighbours on average.
   */
  static CommunicationGraph createGraph(String name) {
    String[] parts = name.split(":", -1);
    List<Integer> sizes = parseSizes(parts[1]);
    return switch (parts[0]) {
      case "torus", "grid" ->
          CommunicationGraph.ofGrid(
              sizes,
              parts.length > 2
                  ? parseSizes(parts[2]).stream().map(Long::valueOf).toList()
                  : Collections.nCopies(sizes.size(), 1L),
              parts[0].equals("torus"));
      case "mesh2" -> createMesh(sizes.get(0), 2, 6, 1);
      case "mesh3" -> createMesh(sizes.get(0), 3, 10, 1);
      case "weighted" -> createMesh(sizes.get(0), 3, 10, 20);
      case "random" -> createRandomGraph(sizes.get(0));
      default -> throw new IllegalArgumentException("unknown graph " + name);
    };
  }

  static List<Integer> parseSizes(String text) {
    return Arrays.stream(text.split("x")).map(Integer::valueOf).toList();
  }

  private static CommunicationGraph createRandomGraph(int count) {
    Random random = new Random(count);
    CommunicationGraph.Builder graph = CommunicationGraph.builder(count);
    for (int i = 0; i < 3 * count; i++) {
      graph.addEdge(random.nextInt(count), random.nextInt(count), 1);
    }
    return graph.build();
  }

  private static CommunicationGraph createMesh(
      int count, int dimensionCount, int neighbourCount, int maxBytes) {
    Random random = new Random(count);
    int side = (int) Math.max(1, Math.pow(count / 4.0, 1.0 / dimensionCount));
    double[][] points = new double[count][3];
    Map<Integer, List<Integer>> cells = new HashMap<>();
    for (int vertex = 0; vertex < count; vertex++) {
      for (int i = 0; i < dimensionCount; i++) {
        points[vertex][i] = random.nextDouble() * side;
      }
      cells.computeIfAbsent(findCell(points[vertex], 13), cell -> new ArrayList<>()).add(vertex);
    }
    CommunicationGraph.Builder graph = CommunicationGraph.builder(count);
    Set<Integer> empty = Set.of();
    List<Set<Integer>> selected = new ArrayList<>(Collections.nCopies(count, empty));
    for (int vertex = 0; vertex < count; vertex++) {
      selected.set(vertex, new HashSet<>());
      for (int other : findNearest(points, cells, vertex, neighbourCount)) {
        if (other != vertex && !selected.get(other).contains(vertex)) {
          graph.addEdge(vertex, other, 1 + random.nextInt(maxBytes));
          selected.get(vertex).add(other);
        }
      }
    }
    return graph.build();
  }

  /** Returns one of the 27 cells around a point; 13 is its own. */
  private static int findCell(double[] point, int offset) {
    return ((int) point[0] + offset % 3)
        + (((int) point[1] + offset / 3 % 3) << 10)
        + (((int) point[2] + offset / 9) << 20);
  }

  /** Returns the vertex and its nearest neighbours in the surrounding cells. */
  private static int[] findNearest(
      double[][] points, Map<Integer, List<Integer>> cells, int vertex, int neighbourCount) {
    long[] nearest = new long[neighbourCount + 1];
    Arrays.fill(nearest, (long) Integer.MAX_VALUE << 32 | vertex);
    for (int offset = 0; offset < 27; offset++) {
      for (int other : cells.getOrDefault(findCell(points[vertex], offset), List.of())) {
        double distance = 0;
        for (int i = 0; i < 3; i++) {
          double difference = points[vertex][i] - points[other][i];
          distance += difference * difference;
        }
        long key = (long) Float.floatToIntBits((float) distance) << 32 | other;
        for (int i = neighbourCount; i >= 0 && nearest[i] > key; i--) {
          nearest[i] = i > 0 ? Math.max(nearest[i - 1], key) : key;
        }
      }
    }
    return Arrays.stream(nearest).mapToInt(key -> (int) key).toArray();
  }
}
