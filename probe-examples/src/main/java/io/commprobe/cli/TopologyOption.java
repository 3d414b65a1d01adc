package io.commprobe.cli;

import io.commprobe.cli.input.SlurmTopology;
import io.commprobe.links.Topology;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that names the switches of the hosts. */
final class TopologyOption {
  @Option(
      names = "--topology",
      paramLabel = "FILE",
      description = "The switches of the hosts, in the format of Slurm's topology.conf.")
  @Nullable Path file;

  /** Returns the topology of {@code hosts} if the option is given, or throws {@code BAD_INPUT}. */
  Optional<Topology> readTopology(List<String> hosts) {
    return Optional.ofNullable(file)
        .map(path -> Topology.of(SlurmTopology.readSwitchPaths(path, hosts)));
  }
}
