package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.Caveat;
import io.commprobe.SweepResult;
import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import io.commprobe.report.Results;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The launcher script under real launchers. */
class CommandLineIT {
  private static List<String> createCommand(String arguments) {
    return Shell.buildCommand(Shell.getScriptPath("commprobe"), List.of(arguments.split(" ")));
  }

  private static Shell.Exit run(int ranks, String arguments) {
    return Mpi.SHARED_MEMORY.run(ranks, createCommand(arguments));
  }

  private static List<String> selectJava17() {
    Shell.locateComponent("mpi-jar");
    return List.of("env", "COMMPROBE_JAVA_HOME=" + Shell.locateComponent("jdk", "17", "21"));
  }

  @Test
  void latencyListsEachRepetitionFromOneRank() {
    assertThat(run(3, "latency --pair 2,1 --reps 1000 --each --format csv").assertStatus(0).out())
        .startsWith("rep,start_s,end_s,round_trip_us")
        .hasLineCount(1001);
  }

  @Test
  void aSavedSweepHasTheSwitchNear4KiB(@TempDir Path directory) {
    Path file = directory.resolve("sweep.json");
    // Above this limit, Open MPI's rendezvous protocol adds a round trip.
    List<String> eagerLimit = List.of("env", "OMPI_MCA_btl_tcp_eager_limit=4096");
    Shell.Exit exit = Mpi.TCP.run(2, eagerLimit, createCommand("sweep --output " + file));
    assertThat(exit.assertStatus(0).err()).as("no bar in a file").isEmpty();
    SweepResult sweep = Results.load(file, SweepResult.class);

    assertThat(sweep.measurements()).hasSize(23);
    assertThat(sweep.caveats()).doesNotContain(Caveat.NOT_COMPILED);
    assertThat(sweep.model().switchBytes()).anyMatch(bytes -> bytes > 3600 && bytes < 4600);
  }

  @Test
  void euroBenRunsOnJava17UnderUcx() {
    assertThat(
            Mpi.UCX
                .run(2, selectJava17(), createCommand("sweep --preset euroben --budget 2"))
                .assertStatus(0)
                .out())
        .contains("4000000", "maximum bandwidth", "error", "data integrity", "bindings");
  }

  @Test
  void aTerminalGetsAProgressBar() {
    String job =
        String.join(
            " ",
            Shell.buildCommand(
                Mpi.SHARED_MEMORY.getLauncher(2), createCommand("sweep --sizes 1,2,3")));
    Shell.Exit exit =
        Shell.run(Map.of(), List.of(Shell.findExecutable("script"), "-qec", job, "/dev/null"));

    assertThat(exit.assertStatus(0).out()).contains("] 2/3 sizes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 | latency | at least 2",
        "3 | latency --pair 0,3 | between 0 and 2, but is 3",
        "2 | sweep --unknown | Unknown option",
        "2 | sweep --pair 1,1 | with itself",
        "2 | sweep --output /nonexistent/a.csv | /nonexistent",
        "2 | sweep --bindings --libmpi libmpi.so | which load their own",
        "2 | links --group-by-host | number of hosts"
      })
  void badInputEndsTheJobWithStatus2(int ranks, String arguments, String cause) {
    assertThat(run(ranks, arguments).assertStatus(2).err()).contains(cause);
  }

  @Test
  void badUsageAfterTheStartOfMpiIsNoCrash() {
    Shell.Exit exit = Mpi.MPICH.run(2, createCommand("sweep --pair x")).assertStatus(2);

    assertThat(exit.err().lines()).isNotEmpty().allMatch(line -> line.contains("--pair must be"));
    assertThat(exit.out()).isEmpty();
  }

  @Test
  void aLibraryFromTheEnvironmentThatDoesNotLoadIsNamed() {
    Shell.locateComponent("jdk", "22");
    List<String> setting = List.of("env", "COMMPROBE_LIBMPI=/nonexistent/libmpi.so");

    assertThat(Mpi.SHARED_MEMORY.run(2, setting, createCommand("sweep")).assertStatus(2).err())
        .contains("Tried /nonexistent/libmpi.so");
  }

  @Test
  void aLibraryThatDoesNotLoadIsNamed() {
    Shell.locateComponent("jdk", "22");
    assertThat(run(2, "sweep --libmpi /nonexistent/libmpi.so").assertStatus(2).err())
        .contains("Tried /nonexistent/libmpi.so");
  }

  @ParameterizedTest
  @EnumSource(names = {"SHARED_MEMORY", "MPICH", "OPEN_MPI_5", "MPICH_5"})
  void oneRankThatFailsEndsTheJobWithStatus3(Mpi mpi) {
    String rank = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}";
    String script =
        "exec " + Shell.getScriptPath("commprobe") + " latency --bytes 1$((" + rank + " / 2))";

    assertThat(mpi.run(3, List.of("sh", "-c", script)).assertStatus(3).err()).contains("[11] B");
  }

  // Without MPI_Abort, a third of these launches end with the signal that killed another rank.
  @RepeatedTest(5)
  void mpichReportsTheStatusOfTheOnlyRankThatFailed() {
    Shell.Exit exit = Mpi.MPICH.run(3, createCommand("sweep --output /nonexistent/sweep.json"));

    assertThat(exit.assertStatus(2).err()).contains("cannot write /nonexistent/sweep.json");
  }

  @Test
  void aLibraryOfAnotherLauncherIsAnError() {
    Shell.Exit exit = Mpi.MPICH.run(2, createCommand("latency --libmpi libmpi.so.40"));

    assertThat(exit.assertStatus(2).err()).contains("2 as the launcher says", "Open MPI");
  }

  @Test
  void classpathHasWhatAnApplicationNeeds() {
    Shell.locateComponent("mpi-jar");

    assertThat(Shell.run(Map.of(), createCommand("classpath")).assertStatus(0).out())
        .contains("probe-api.jar", "probe-mpi.jar", "/mpi.jar")
        .doesNotContain("picocli", "probe-foreign");
  }

  @Test
  void findsTheTrueRateOfAShapedLink() {
    String row =
        Mpi.runOnTestHosts("--hosts 2 --rate 200", createCommand("sweep --sizes 1MiB --format csv"))
            .assertStatus(0)
            .out();

    assertThat(Double.parseDouble(row.lines().toList().get(1).split(",")[2]))
        .isCloseTo(23.9, withinPercentage(4));
  }

  @Test
  void aSweepThatTimesOutWritesItsFinishedSizes(@TempDir Path directory) {
    Path file = directory.resolve("partial.json");
    // At 10 Mbit/s, one message of 16 MiB takes 13 s.
    String arguments =
        "sweep --sizes 1,2,16MiB --reps 10 --timeout 2 --budget 900 --output " + file;
    Shell.Exit exit =
        Mpi.runOnTestHosts("--hosts 2 --rate 10", createCommand(arguments)).assertStatus(3);

    SweepResult sweep = Results.load(file, SweepResult.class);
    assertThat(sweep.measurements()).extracting("bytes").containsExactly(1, 2);
    assertThat(sweep.unreachedBytes()).containsExactly(16 << 20);
    assertThat(exit.err()).contains("timeout of 2.0 s");
  }
}
