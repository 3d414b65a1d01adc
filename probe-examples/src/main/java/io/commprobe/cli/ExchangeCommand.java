package io.commprobe.cli;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures a halo exchange on a Cartesian grid of ranks. */
@Command(
    name = "exchange",
    description = {
      "Measure a halo exchange on a grid of ranks (under mpirun).",
      "The default sizes are 8..4MiB, for each neighbour."
    })
final class ExchangeCommand implements Runnable {
  @Option(
      names = "--grid",
      paramLabel = "AxB[xC]",
      description =
          "The ranks in each dimension, such as 4x4; the last dimension varies fastest. Default: all ranks in one dimension.")
  @Nullable String grid;

  @Option(
      names = "--periodic",
      negatable = true,
      defaultValue = "true",
      fallbackValue = "true",
      description = "Whether the grid wraps around at its edges (default).")
  boolean periodic;

  @Mixin GroupRunOptions group;

  @Override
  public void run() {
    Optional<RankGrid> given = Optional.ofNullable(grid).map(RankGrid::parseGrid);
    group.runMeasurement(
        false,
        (probe, options) -> {
          RankGrid ranks = given.orElse(new RankGrid(List.of(probe.size())));
          ranks.requireRankCount(probe.size());
          return probe.measureExchange(ranks.findNeighbours(probe.rank(), periodic), options);
        });
  }
}
