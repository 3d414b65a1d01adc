package io.commprobe.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Measures a halo exchange on a Cartesian grid of ranks. */
@Command(
    name = "exchange",
    description = {
      "Measure a halo exchange on a grid of ranks (under mpirun).",
      "The default grid has one dimension, and the default sizes are 8..4MiB for each neighbour."
    })
final class ExchangeCommand implements Runnable {
  @Mixin GridOptions grid;
  @Mixin GroupRunOptions group;

  @Override
  public void run() {
    grid.parseExtents(); // rejects a malformed grid before MPI starts
    group.runMeasurement(
        false,
        (probe, options) ->
            probe.measureExchange(grid.findNeighbours(probe.rank(), probe.size()), options));
  }
}
