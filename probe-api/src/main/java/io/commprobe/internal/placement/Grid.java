package io.commprobe.internal.placement;

import io.commprobe.internal.placement.Network.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** A row-major Cartesian grid, recognized from a graph's edges, and its division into blocks. */
final class Grid {
  /** The partial choices that are kept at each level. Many dimensions have too many to try all. */
  private static final int BEAM_WIDTH = 32;

  /** Cuts that ignore divisibility come no closer than this to the best real-valued block. */
  private static final double COMPACT_FACTOR = 1.2;

  private record Dimension(int stride, int extent, double bytes, boolean periodic) {
    int getCoordinate(int vertex) {
      return vertex / stride % extent;
    }
  }

  /** The block shape of each level so far, starting with the whole grid. */
  private record Nesting(List<int[]> shapes, Cost cost) {}

  /** Fastest-varying first. There are none if the graph has no such structure. */
  private final List<Dimension> dimensions = new ArrayList<>();

  private final int vertexCount;

  /** Whether the graph has exactly this grid's edges. Otherwise the grid is only a hint. */
  final boolean exact;

  /** Finds each dimension as a chain of equal edges from vertex 0. */
  Grid(Graph graph) {
    vertexCount = graph.vertexCount;
    int stride = 1;
    while (stride < vertexCount) {
      double bytes = graph.findWeight(0, stride);
      int last = stride;
      while (last + stride < vertexCount && graph.findWeight(last, last + stride) == bytes) {
        last += stride;
      }
      if (bytes < 0 || vertexCount % (last + stride) != 0) {
        dimensions.clear();
        break;
      }
      boolean periodic = last > stride && graph.findWeight(last, 0) == bytes;
      dimensions.add(new Dimension(stride, last / stride + 1, bytes, periodic));
      stride += last;
    }
    exact = !dimensions.isEmpty() && hasSameEdges(graph);
  }

  private boolean hasSameEdges(Graph graph) {
    double totalWeight = 0;
    for (Dimension dimension : dimensions) {
      for (int vertex = 0; vertex < vertexCount; vertex++) {
        boolean wraps = dimension.getCoordinate(vertex) == dimension.extent - 1;
        int next = vertex + dimension.stride * (wraps ? 1 - dimension.extent : 1);
        if (!wraps || dimension.periodic) {
          if (graph.findWeight(vertex, next) != dimension.bytes) {
            return false;
          }
          totalWeight += 2 * dimension.bytes;
        }
      }
    }
    return (float) totalWeight == (float) Arrays.stream(graph.weights).sum();
  }

  /** Returns whether a part with this volume and traffic is close to the best real-valued block. */
  boolean isCompact(int volume, double bytes) {
    double product = dimensions.stream().mapToDouble(Dimension::bytes).reduce(1, (a, b) -> a * b);
    double faceBytes = volume * StrictMath.pow(product / volume, 1.0 / dimensions.size());
    return exact && (bytes == 0 || bytes <= COMPACT_FACTOR * 2 * dimensions.size() * faceBytes);
  }

  /** Returns the coordinates of these vertices, by dimension. */
  List<int[]> computeCoordinates(int[] vertices) {
    return dimensions.stream()
        .map(dimension -> Arrays.stream(vertices).map(dimension::getCoordinate).toArray())
        .toList();
  }

  /**
   * Returns the index of each vertex's block in the best nesting, or nothing if there is no grid.
   *
   * @param levels the nodes of each level, from the top down; each level covers the grid
   */
  int[] findBlocks(List<List<Node>> levels, Network network, Comparator<Cost> comparator) {
    int[] extents = dimensions.stream().mapToInt(Dimension::extent).toArray();
    Cost zero = new Cost(new double[network.levelCount], 0);
    List<Nesting> beam = List.of(new Nesting(List.of(extents), zero));
    for (List<Node> level : levels) {
      double bandwidth =
          level.stream().mapToDouble(node -> network.bandwidths[node.index]).min().orElseThrow();
      List<Nesting> extended = new ArrayList<>();
      for (Nesting nesting : beam) {
        List<int[]> shapes = new ArrayList<>();
        int[] outer = nesting.shapes.get(nesting.shapes.size() - 1);
        collectShapes(outer, 0, vertexCount / level.size(), shapes);
        for (int[] shape : shapes) {
          extended.add(extendNesting(nesting, shape, level, bandwidth));
        }
      }
      extended.sort(Comparator.comparing(Nesting::cost, comparator));
      beam = extended.subList(0, Math.min(BEAM_WIDTH, extended.size()));
    }
    if (beam.isEmpty() || dimensions.isEmpty()) {
      return new int[0];
    }
    List<int[]> shapes = beam.get(0).shapes;
    int[] blocks = new int[vertexCount];
    Arrays.setAll(blocks, vertex -> computeBlockIndex(vertex, shapes));
    return blocks;
  }

  /** Adds each shape that divides {@code shape}, and has this volume from {@code dimension} on. */
  private static void collectShapes(int[] shape, int dimension, int volume, List<int[]> shapes) {
    if (dimension == shape.length && volume == 1) {
      shapes.add(shape);
    }
    for (int side = volume; dimension < shape.length && side > 0; side--) {
      side = Math.min(side, shape[dimension]);
      if (volume % side == 0 && shape[dimension] % side == 0) {
        int[] inner = shape.clone();
        inner[dimension] = side;
        collectShapes(inner, dimension + 1, volume / side, shapes);
      }
    }
  }

  private Nesting extendNesting(Nesting outer, int[] shape, List<Node> level, double bandwidth) {
    double[] levelTimes = outer.cost.levelTimes().clone();
    double totalTime = outer.cost.totalTime();
    double maxBytes = 0;
    for (int i = 0; i < shape.length; i++) {
      Dimension dimension = dimensions.get(i);
      int blockCount = dimension.extent / shape[i];
      int cutCount = dimension.periodic && blockCount > 1 ? blockCount : blockCount - 1;
      maxBytes += Math.min(2, cutCount) * dimension.bytes * vertexCount / level.size() / shape[i];
      totalTime += 2 * cutCount * dimension.bytes * vertexCount / dimension.extent / bandwidth;
    }
    levelTimes[level.get(0).getLevel()] = maxBytes / bandwidth;
    List<int[]> shapes = new ArrayList<>(outer.shapes);
    shapes.add(shape);
    return new Nesting(shapes, new Cost(levelTimes, totalTime));
  }

  private int computeBlockIndex(int vertex, List<int[]> shapes) {
    int index = 0;
    for (int level = 1; level < shapes.size(); level++) {
      for (int i = dimensions.size() - 1; i >= 0; i--) {
        int outer = shapes.get(level - 1)[i];
        int inner = shapes.get(level)[i];
        index = index * (outer / inner) + dimensions.get(i).getCoordinate(vertex) % outer / inner;
      }
    }
    return index;
  }
}
