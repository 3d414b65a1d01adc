package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.group.BufferKind;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import io.commprobe.report.Results;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands {@code collective}, {@code exchange} and {@code load} under mpirun. */
class GroupCommandsIT {
  private static Shell.Exit runCommand(String arguments) {
    return Mpi.SHARED_MEMORY.run(
        2, Shell.getScriptPath("commprobe"), List.of(arguments.split(" ")));
  }

  @Test
  void collectivePrintsOneTableWithTheOverlap() {
    assertThat(
            runCommand("collective reduce-scatter --sizes 8,4KiB --overlap --reps 8")
                .assertStatus(0)
                .out())
        .containsOnlyOnce("Reduce-scatter on 2 ranks")
        .doesNotContain("p99")
        .containsPattern("(?m)^ *4096( +[\\d.]+){3} +8 +[01] +[\\d.]+ +[\\d.]+%$");
  }

  @Test
  void loadFindsTheUplinkAndItsCongestion() {
    String csv =
        Mpi.runOnTestHosts(
                "--hosts 4 --racks 2 --rate 400 --uplink-rate 100",
                Shell.getScriptPath("commprobe"),
                "load",
                "--budget",
                "2",
                "--format",
                "csv")
            .assertStatus(0)
            .out();
    assertThat(readCell(csv, "bisection,", 3)).isBetween(0.9 * 11.96, 1.02 * 11.96);
    assertThat(readCell(csv, "latency,all-to-all,", 7)).isGreaterThan(2);
  }

  private static double readCell(String csv, String rowPrefix, int column) {
    String row = csv.lines().filter(line -> line.startsWith(rowPrefix)).findFirst().orElseThrow();
    return Double.parseDouble(row.split(",", -1)[column]);
  }

  @Test
  void exchangeSavesItsConditions(@TempDir Path directory) {
    Path file = directory.resolve("exchange.json");
    runCommand(
            "exchange --grid 2x1 --sizes 1KiB --buffer array --working-set 1MiB --reps 8 --output "
                + file)
        .assertStatus(0);
    GroupResult result = Results.load(file, GroupResult.class);
    assertThat(result.maxNeighbours()).isEqualTo(2);
    assertThat(result.bufferKind()).isEqualTo(BufferKind.JAVA_ARRAY);
    assertThat(result.workingSetBytes()).isEqualTo(1 << 20);
    assertThat(result.measurements()).extracting(GroupMeasurement::bytes).containsExactly(1024);
  }
}
