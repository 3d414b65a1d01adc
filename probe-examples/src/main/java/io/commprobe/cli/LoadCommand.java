package io.commprobe.cli;

import io.commprobe.links.Topology;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Measures the network under load. */
@Command(
    name = "load",
    description =
        "Measure each host's capacity, the bisection, uplinks and congestion (under mpirun).")
final class LoadCommand implements Runnable {
  @Mixin TopologyOption topology;
  @Mixin MpiRunOptions job;
  @Mixin Output output;

  @Override
  public void run() {
    job.runMeasurement(
        job.createOptionsBuilder().build(),
        output,
        Output.View.STANDARD,
        probe -> probe.measureLoad(topology.readTopology(probe.hosts()).orElse(Topology.NONE)));
  }
}
