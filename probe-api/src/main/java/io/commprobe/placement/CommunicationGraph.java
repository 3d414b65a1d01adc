package io.commprobe.placement;

import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Longs;
import java.util.Arrays;
import java.util.List;

/**
 * The bytes that an application's ranks exchange in one step. A vertex is a rank as the application
 * numbers it, from 0, and an edge carries its bytes in each direction. A graph is immutable.
 */
public final class CommunicationGraph {
  /** Receives the edges of a graph. */
  @FunctionalInterface
  public interface EdgeConsumer {
    /** Receives one edge between two different vertices. */
    void accept(int rankA, int rankB, long bytes);
  }

  /** The most vertices. A larger grid is refused before its edges take memory. */
  public static final int MAX_RANKS = 1 << 22;

  private final int vertexCount;

  /** Two elements for each edge: both ranks, then the bytes. */
  private final long[] edges;

  private CommunicationGraph(int vertexCount, long[] edges) {
    this.vertexCount = vertexCount;
    this.edges = edges;
  }

  /**
   * Returns a Cartesian grid whose last dimension varies fastest, as in {@code MPI_Cart_create}.
   *
   * @param extents the number of ranks in each dimension
   * @param bytesPerFace for each dimension, what a rank sends to each of its two neighbours in it
   * @param periodic whether the grid wraps around at its edges
   */
  public static CommunicationGraph ofGrid(
      List<Integer> extents, List<Long> bytesPerFace, boolean periodic) {
    Checks.requireNonNull("extents", extents);
    if (Checks.requireNonNull("bytesPerFace", bytesPerFace).size() != extents.size()) {
      throw Checks.createBadInput("bytesPerFace", "one value for each of " + extents, bytesPerFace);
    }
    long count = 1;
    for (Integer extent : extents) {
      count *=
          Checks.requireBetween("extent", 1, MAX_RANKS, Checks.requireNonNull("extent", extent));
      Checks.requireBetween("the product of the extents " + extents, 1, MAX_RANKS, count);
    }
    Builder builder = new Builder((int) count);
    int stride = (int) count;
    for (int dimension = 0; dimension < extents.size(); dimension++) {
      int extent = extents.get(dimension);
      long bytes = Checks.requireNonNull("bytesPerFace", bytesPerFace.get(dimension));
      Checks.requireNonNegative("bytesPerFace", (double) bytes);
      stride /= extent;
      for (int rank = 0; rank < count; rank++) {
        boolean wraps = rank / stride % extent == extent - 1;
        if (periodic || !wraps) {
          builder.addEdge(rank, rank + stride * (wraps ? 1 - extent : 1), bytes);
        }
      }
    }
    return builder.build();
  }

  /** Returns a builder of a graph with this many vertices and no edges. */
  public static Builder builder(int rankCount) {
    return new Builder((int) Checks.requireBetween("rankCount", 1, MAX_RANKS, rankCount));
  }

  /** Returns the number of vertices. */
  public int getVertexCount() {
    return vertexCount;
  }

  /** Returns the number of edges. */
  public int getEdgeCount() {
    return edges.length / 2;
  }

  /** Passes each edge to the consumer. Several edges may join the same two vertices. */
  public void forEachEdge(EdgeConsumer consumer) {
    for (int i = 0; i < edges.length; i += 2) {
      consumer.accept(Longs.getHigh(edges[i]), Longs.getLow(edges[i]), edges[i + 1]);
    }
  }

  /** Collects the edges of any graph. */
  public static final class Builder {
    private final int rankCount;
    private long[] edges = new long[16];
    private int length;

    private Builder(int rankCount) {
      this.rankCount = rankCount;
    }

    /**
     * Adds an exchange in which each of two ranks sends {@code bytes} to the other. Repeated edges
     * add up, and an edge from a rank to itself has no effect.
     */
    public Builder addEdge(int rankA, int rankB, long bytes) {
      if (Math.min(rankA, rankB) < 0 || Math.max(rankA, rankB) >= rankCount || bytes < 0) {
        throw Checks.createBadInput(
            "an edge",
            "between ranks from 0 to " + (rankCount - 1) + ", with at least 0 bytes",
            "between ranks " + rankA + " and " + rankB + ", with " + bytes + " bytes");
      }
      if (rankA != rankB) {
        edges = length < edges.length ? edges : Arrays.copyOf(edges, 2 * length);
        edges[length++] = Longs.pack(rankA, rankB);
        edges[length++] = bytes;
      }
      return this;
    }

    /** Returns the graph of the edges added so far. */
    public CommunicationGraph build() {
      return new CommunicationGraph(rankCount, Arrays.copyOf(edges, length));
    }
  }
}
