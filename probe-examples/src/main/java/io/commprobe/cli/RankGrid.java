package io.commprobe.cli;

import io.commprobe.internal.util.Checks;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * A Cartesian grid of ranks in row-major order, as in {@code MPI_Cart_create}.
 *
 * @param extents the number of ranks in each dimension
 */
record RankGrid(List<Integer> extents) {
  private static final String EXTENT = "0*[1-9]\\d{0,5}";

  static RankGrid parseGrid(String text) {
    String compact = text.toLowerCase(Locale.ROOT).strip().replaceAll("\\s*x\\s*", "x");
    if (!compact.matches(EXTENT + "(x" + EXTENT + "){0,7}")) {
      throw Checks.createBadInput(
          "--grid", "one to eight extents from 1 to 999999, such as 4x4", text);
    }
    return new RankGrid(Arrays.stream(compact.split("x")).map(Integer::valueOf).toList());
  }

  void requireRankCount(int rankCount) {
    BigInteger product =
        extents.stream().map(BigInteger::valueOf).reduce(BigInteger.ONE, BigInteger::multiply);
    if (!product.equals(BigInteger.valueOf(rankCount))) {
      throw Checks.createBadInput(
          "the product of the extents in --grid", rankCount + ", the number of ranks", product);
    }
  }

  /** Returns the ranks before and after {@code rank} in each dimension with an extent above 1. */
  List<Integer> findNeighbours(int rank, boolean periodic) {
    List<Integer> neighbours = new ArrayList<>();
    int stride = 1;
    for (int dimension = extents.size() - 1; dimension >= 0; dimension--) {
      int extent = extents.get(dimension);
      int coordinate = rank / stride % extent;
      for (int other : new int[] {coordinate - 1, coordinate + 1}) {
        if (extent > 1 && (periodic || (other >= 0 && other < extent))) {
          neighbours.add(rank + (Math.floorMod(other, extent) - coordinate) * stride);
        }
      }
      stride *= extent;
    }
    return neighbours;
  }
}
