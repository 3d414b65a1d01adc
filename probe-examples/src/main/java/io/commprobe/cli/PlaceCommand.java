package io.commprobe.cli;

import io.commprobe.internal.util.Checks;
import io.commprobe.links.Topology;
import io.commprobe.placement.CommunicationGraph;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Orders the ranks of a Cartesian grid to suit the job's network. */
@Command(
    name = "place",
    description = {
      "Order a grid of ranks to suit the network (under mpirun).",
      "A text --output is a host file for srun --distribution=arbitrary or mpirun --map-by seq."
    })
final class PlaceCommand implements Runnable {
  @Mixin GridOptions grid;

  @Option(
      names = "--bytes",
      paramLabel = "N",
      split = ",",
      defaultValue = "1MiB",
      converter = Converters.Size.class,
      description = "The size of a face: one value, or one for each dimension. Default: 1MiB.")
  List<Long> bytes = new ArrayList<>();

  @Mixin TopologyOption topology;
  @Mixin MpiRunOptions job;
  @Mixin Output output;

  @Override
  public void run() {
    List<Integer> extents =
        grid.parseExtents().orElseThrow(() -> Checks.createBadInput("--grid", "given", "missing"));
    CommunicationGraph graph =
        CommunicationGraph.ofGrid(
            extents,
            bytes.size() == 1 ? Collections.nCopies(extents.size(), bytes.get(0)) : bytes,
            grid.periodic);
    job.runMeasurement(
        job.createOptionsBuilder().build(),
        output,
        output.files.isEmpty() ? Output.View.STANDARD : Output.View.HOST_FILE,
        probe ->
            probe.computePlacement(
                graph, topology.readTopology(probe.hosts()).orElse(Topology.NONE)));
  }
}
