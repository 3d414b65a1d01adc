package io.commprobe.cli;

import io.commprobe.internal.util.Checks;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a Cartesian grid of ranks in row-major order, as in {@code MPI_Cart_create}. */
final class GridOptions {
  private static final String EXTENT = "0*[1-9]\\d{0,5}";

  @Option(
      names = "--grid",
      paramLabel = "AxB[xC]",
      description = "The ranks in each dimension, such as 4x4; the last dimension varies fastest.")
  @Nullable String grid;

  @Option(
      names = "--periodic",
      negatable = true,
      defaultValue = "true",
      fallbackValue = "true",
      description = "Whether the grid wraps around at its edges (default).")
  boolean periodic;

  /** Returns the number of ranks in each dimension, if {@code --grid} is given. */
  Optional<List<Integer>> parseExtents() {
    if (grid == null) {
      return Optional.empty();
    }
    String compact = grid.toLowerCase(Locale.ROOT).strip().replaceAll("\\s*x\\s*", "x");
    if (!compact.matches(EXTENT + "(x" + EXTENT + "){0,7}")) {
      throw Checks.createBadInput(
          "--grid", "one to eight extents from 1 to 999999, such as 4x4", grid);
    }
    return Optional.of(Arrays.stream(compact.split("x")).map(Integer::valueOf).toList());
  }

  /**
   * Returns the ranks before and after {@code rank} in each dimension with an extent above 1. The
   * default grid has all ranks in one dimension.
   */
  List<Integer> findNeighbours(int rank, int rankCount) {
    List<Integer> extents = parseExtents().orElse(List.of(rankCount));
    BigInteger product =
        extents.stream().map(BigInteger::valueOf).reduce(BigInteger.ONE, BigInteger::multiply);
    if (!product.equals(BigInteger.valueOf(rankCount))) {
      throw Checks.createBadInput(
          "the product of the extents in --grid", rankCount + ", the number of ranks", product);
    }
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
