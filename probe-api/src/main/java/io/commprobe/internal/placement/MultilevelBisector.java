package io.commprobe.internal.placement;

import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Bisects any graph: contracts heavy edges, bisects the coarse graph, and refines on the way back.
 */
final class MultilevelBisector {
  private static final int COARSEST_VERTEX_COUNT = 32;

  /** A graph that contracts less than this, such as a star, is bisected as it is. */
  private static final double MAX_CONTRACTED_FRACTION = 0.9;

  /** Whenever the graph has shrunk by this factor, the best of several attempts is kept. */
  private static final int ATTEMPT_INTERVAL = 8;

  private static final int ATTEMPT_COUNT = 3;

  private final SplittableRandom random;

  MultilevelBisector(SplittableRandom random) {
    this.random = random;
  }

  Bisection bisectGraph(Graph graph, int firstSideSize) {
    int[] sizes = Bisection.createUnitSizes(graph.vertexCount);
    return bisectOnce(graph, sizes, firstSideSize, graph.vertexCount / ATTEMPT_INTERVAL);
  }

  private Bisection bisectRepeatedly(Graph graph, int[] sizes, int firstSideSize) {
    int threshold = graph.vertexCount / ATTEMPT_INTERVAL;
    Bisection best = bisectOnce(graph, sizes, firstSideSize, threshold);
    for (int attempt = 1; attempt < ATTEMPT_COUNT; attempt++) {
      Bisection other = bisectOnce(graph, sizes, firstSideSize, threshold);
      best = other.getCost() < best.getCost() ? other : best;
    }
    return best;
  }

  private Bisection bisectOnce(Graph graph, int[] sizes, int firstSideSize, int threshold) {
    int count = graph.vertexCount;
    int[] sides = new int[count];
    int[] groups = new int[count];
    int groupCount = count > COARSEST_VERTEX_COUNT ? matchVertices(graph, sizes, groups) : count;
    if (groupCount > MAX_CONTRACTED_FRACTION * count) {
      // Balancing grows side 1 from this vertex.
      sides[random.nextInt(count)] = 1;
    } else {
      int[] groupSizes = new int[groupCount];
      for (int vertex = 0; vertex < count; vertex++) {
        groupSizes[groups[vertex]] += sizes[vertex];
      }
      Graph coarse = graph.contractGroups(groups, groupCount);
      Bisection coarseBisection =
          groupCount <= Math.max(threshold, COARSEST_VERTEX_COUNT)
              ? bisectRepeatedly(coarse, groupSizes, firstSideSize)
              : bisectOnce(coarse, groupSizes, firstSideSize, threshold);
      Arrays.setAll(sides, vertex -> coarseBisection.sides[groups[vertex]]);
    }
    return new Bisection(graph, sizes, firstSideSize, new double[count], sides).refineSides();
  }

  /** Pairs vertices in random order along heavy edges, and returns the number of groups. */
  private int matchVertices(Graph graph, int[] sizes, int[] groups) {
    int[] order = new int[groups.length];
    for (int i = 0; i < order.length; i++) {
      int other = random.nextInt(i + 1);
      order[i] = order[other];
      order[other] = i;
    }
    Arrays.fill(groups, -1);
    int groupCount = 0;
    for (int vertex : order) {
      if (groups[vertex] < 0) {
        groups[findPartner(graph, sizes, groups, vertex)] = groupCount;
        groups[vertex] = groupCount++;
      }
    }
    return groupCount;
  }

  /** Prefers small neighbours, which keeps the sizes even. Returns the vertex if all are paired. */
  private static int findPartner(Graph graph, int[] sizes, int[] groups, int vertex) {
    int partner = vertex;
    double bestRating = 0;
    for (int edge = graph.offsets[vertex]; edge < graph.offsets[vertex + 1]; edge++) {
      int target = graph.targets[edge];
      double weight = graph.weights[edge];
      if (groups[target] < 0 && weight * weight > bestRating * sizes[target]) {
        bestRating = weight * weight / sizes[target];
        partner = target;
      }
    }
    return partner;
  }
}
