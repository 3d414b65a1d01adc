package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import io.commprobe.placement.Placement;
import io.commprobe.report.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The place command and the example that orders its ranks, on test hosts. */
class PlacementIT {
  private static final String RACKS =
      "--hosts 4 --rate 400 --racks 2 --uplink-rate 100 --interleave-racks 1";

  @Test
  void writesAHostFileThatACProgramFollows(@TempDir Path directory) throws IOException {
    Path hostFile = directory.resolve("hosts.txt");
    Path saved = directory.resolve("placement.json");
    Path program = directory.resolve("print_host");
    String[] arguments = {
      "place", "--grid", "4", "--no-periodic", "--output=" + hostFile, "--output=" + saved
    };

    Shell.Exit exit =
        Mpi.runOnTestHosts(RACKS, Shell.getScriptPath("commprobe"), List.of(arguments));

    assertThat(exit.assertStatus(0).out()).contains("Predicted speed-up");
    assertThat(Results.load(saved, Placement.class).predictedSpeedup())
        .isCloseTo(3, withinPercentage(5));
    List<String> hosts = Files.readAllLines(hostFile);
    assertThat(hosts).containsExactly("node0", "node2", "node1", "node3");

    Path source = Shell.ROOT.resolve("probe-examples/src/test/c/print_host.c");
    String compiler = Shell.findExecutable("mpicc.openmpi", "mpicc");
    Shell.run(Map.of(), Shell.buildCommand(compiler, "-o", program, source)).assertStatus(0);
    assertThat(
            Mpi.runOnTestHosts(RACKS + " --host-file " + hostFile, program)
                .assertStatus(0)
                .out()
                .lines())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 4).mapToObj(rank -> rank + " " + hosts.get(rank)).toList());
  }

  @Test
  void theExampleKeepsItsOrderOnOneHost() {
    String out =
        Mpi.SHARED_MEMORY
            .run(2, Shell.getScriptPath("run"), "io.commprobe.examples.OpenMpiCube")
            .assertStatus(0)
            .out();

    assertThat(out)
        .contains("predicted speed-up of the exchange: 1.00")
        .containsPattern("step: [\\d.]+ ms before");
  }
}
