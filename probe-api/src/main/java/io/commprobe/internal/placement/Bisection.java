package io.commprobe.internal.placement;

import io.commprobe.internal.util.Longs;
import java.util.Arrays;
import java.util.PriorityQueue;

/** A graph's vertices on sides 0 and 1, improved by the method of Fiduccia and Mattheyses. */
final class Bisection {
  /** A pass ends after this many moves without an improvement, or after more on a large graph. */
  private static final int MIN_LOOKAHEAD = 16;

  private static final int MAX_PASSES = 8;

  final int[] sides;
  private final Graph graph;
  private final int[] sizes;
  private final double[] gains;
  private final int[] cutDegrees;
  private final int tolerance;

  /** The size of side 0 minus the size that it should have. */
  private int excess;

  private double cost;

  /**
   * Takes initial sides, which need not be balanced.
   *
   * @param sizes the size of each vertex; the sides balance to less than the largest
   * @param bias for each vertex, the cost that it adds on side 1
   */
  Bisection(Graph graph, int[] sizes, int firstSideSize, double[] bias, int[] sides) {
    this.graph = graph;
    this.sizes = sizes;
    this.sides = sides;
    gains = new double[sides.length];
    cutDegrees = new int[sides.length];
    excess = -firstSideSize;
    int maxSize = 1;
    for (int vertex = 0; vertex < sides.length; vertex++) {
      maxSize = Math.max(maxSize, sizes[vertex]);
      addVertex(vertex, bias[vertex]);
    }
    tolerance = maxSize - 1;
  }

  private void addVertex(int vertex, double bias) {
    excess += sides[vertex] == 0 ? sizes[vertex] : 0;
    cost += sides[vertex] * bias;
    double gain = sides[vertex] == 0 ? -bias : bias;
    for (int edge = graph.offsets[vertex]; edge < graph.offsets[vertex + 1]; edge++) {
      int cut = sides[vertex] ^ sides[graph.targets[edge]];
      gain += (2 * cut - 1) * graph.weights[edge];
      cost += cut * graph.weights[edge] / 2;
      cutDegrees[vertex] += cut;
    }
    gains[vertex] = gain;
  }

  static int[] createUnitSizes(int count) {
    int[] sizes = new int[count];
    Arrays.fill(sizes, 1);
    return sizes;
  }

  /** Returns the weight of the cut plus the bias of side 1. */
  double getCost() {
    return cost;
  }

  /** Balances the sides and lowers the cost. */
  Bisection refineSides() {
    int passCount = 1;
    while (runPass() && passCount < MAX_PASSES) {
      passCount++;
    }
    return this;
  }

  /** Moves each vertex at most once, and keeps the best balanced prefix of the moves. */
  private boolean runPass() {
    GainQueue[] queues = {new GainQueue(), new GainQueue()};
    for (int vertex = 0; vertex < sides.length; vertex++) {
      if (cutDegrees[vertex] > 0 || gains[vertex] >= 0) {
        queues[sides[vertex]].addVertex(vertex);
      }
    }
    int lookahead = MIN_LOOKAHEAD + (queues[0].keys.size() + queues[1].keys.size()) / 4;
    int[] moves = new int[sides.length];
    boolean[] locked = new boolean[sides.length];
    int moveCount = 0;
    int bestCount = 0;
    double bestCost = Math.abs(excess) <= tolerance ? cost : Double.MAX_VALUE;
    while (bestCost == Double.MAX_VALUE || moveCount - bestCount < lookahead) {
      int first = excess < -tolerance ? -1 : queues[0].findBest(0, locked);
      int second = excess > tolerance ? -1 : queues[1].findBest(1, locked);
      int vertex = first < 0 || (second >= 0 && gains[second] > gains[first]) ? second : first;
      if (vertex < 0) {
        break;
      }
      locked[vertex] = true;
      moves[moveCount++] = vertex;
      moveVertex(vertex);
      requeueNeighbours(vertex, queues, locked);
      if (Math.abs(excess) <= tolerance && cost < bestCost) {
        bestCost = cost;
        bestCount = moveCount;
      }
    }
    while (moveCount > bestCount) {
      moveVertex(moves[--moveCount]);
    }
    return bestCount > 0;
  }

  private void requeueNeighbours(int vertex, GainQueue[] queues, boolean[] locked) {
    for (int edge = graph.offsets[vertex]; edge < graph.offsets[vertex + 1]; edge++) {
      int target = graph.targets[edge];
      if (!locked[target]) {
        queues[sides[target]].addVertex(target);
      }
    }
  }

  private void moveVertex(int vertex) {
    excess += sides[vertex] == 0 ? -sizes[vertex] : sizes[vertex];
    cost -= gains[vertex];
    gains[vertex] = -gains[vertex];
    sides[vertex] ^= 1;
    for (int edge = graph.offsets[vertex]; edge < graph.offsets[vertex + 1]; edge++) {
      int target = graph.targets[edge];
      int change = 2 * (sides[vertex] ^ sides[target]) - 1;
      gains[target] += 2 * change * graph.weights[edge];
      cutDegrees[target] += change;
      cutDegrees[vertex] += change;
    }
  }

  /** One side's vertices by gain. It skips outdated entries instead of updating them. */
  private final class GainQueue {
    private final PriorityQueue<Long> keys = new PriorityQueue<>();
    private int scanIndex;

    /** The bits of a negative float are flipped, so that a higher gain has a lower key. */
    private long computeKey(int vertex) {
      int bits = Float.floatToRawIntBits((float) gains[vertex]);
      return ~Longs.pack(bits ^ (bits >> 31 >>> 1), vertex);
    }

    void addVertex(int vertex) {
      keys.add(computeKey(vertex));
    }

    /** Returns the unlocked vertex with the highest gain, else any on this side, else -1. */
    int findBest(int side, boolean[] locked) {
      for (; !keys.isEmpty(); keys.remove()) {
        int vertex = Longs.getLow(~keys.element());
        if (!locked[vertex] && keys.element() == computeKey(vertex)) {
          return vertex;
        }
      }
      while (scanIndex < sides.length && (locked[scanIndex] || sides[scanIndex] != side)) {
        scanIndex++;
      }
      return scanIndex < sides.length ? scanIndex : -1;
    }
  }
}
