package io.commprobe.cli;

import io.commprobe.group.Collective;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures a collective on all ranks. */
@Command(
    name = "collective",
    description = {
      "Measure a collective on all ranks (under mpirun).",
      "The default sizes are 8..4MiB."
    })
final class CollectiveCommand implements Runnable {
  @Parameters(
      paramLabel = "NAME",
      description =
          "allreduce, barrier, broadcast, allgather, alltoall, reduce, reduce-scatter, gather or scatter.")
  Collective collective;

  @Option(
      names = "--overlap",
      description = "Also measure the non-blocking form, and its overlap with computation.")
  boolean overlap;

  @Mixin GroupRunOptions group;

  @Override
  public void run() {
    group.runMeasurement(overlap, (probe, options) -> probe.measureCollective(collective, options));
  }
}
