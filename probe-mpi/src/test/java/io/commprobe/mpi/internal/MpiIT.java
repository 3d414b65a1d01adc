package io.commprobe.mpi.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Launches this package's programs on real MPI. Each rank makes its own assertions. */
class MpiIT {
  /**
   * The only reliable sign that UCX handled a SIGSEGV; the exit status is not. UCX raises the
   * signal again, with the PID in the field of the fault address. For root, the JVM therefore takes
   * it for a null check, and survives, if the PID is below the page size.
   */
  private static final String UCX_HANDLER_OUTPUT = "Caught signal 11";

  static Shell.Exit assertAllRanksPass(int ranks, Shell.Exit exit) {
    assertThat(exit.assertStatus(0).out().split("passed", -1)).hasSize(ranks + 1);
    assertThat(exit.err()).doesNotContain(UCX_HANDLER_OUTPUT);
    assertThat(exit.out()).doesNotContain("unused env");
    return exit;
  }

  static Shell.Exit assertJobPasses(Mpi mpi, int ranks, Object... command) {
    return assertAllRanksPass(ranks, mpi.run(ranks, command));
  }

  @ParameterizedTest
  @CsvSource({
    "SHARED_MEMORY, FOREIGN, 2",
    "SHARED_MEMORY, FOREIGN, 3",
    "SHARED_MEMORY, FOREIGN, 5",
    "SHARED_MEMORY, BINDINGS, 2",
    "SHARED_MEMORY, BINDINGS, 3",
    "SHARED_MEMORY, BINDINGS, 5",
    "TCP, FOREIGN, 3",
    "TCP, BINDINGS, 2",
    "UCX, FOREIGN, 2",
    "UCX, BINDINGS, 3",
    "MPICH, FOREIGN, 3",
    "OPEN_MPI_5, FOREIGN, 3",
    "MPICH_5, FOREIGN, 2",
    "STANDARD_ABI, FOREIGN, 3",
    "MVAPICH, FOREIGN, 3",
    "INTEL_MPI, FOREIGN, 3",
    "LIBFABRIC, FOREIGN, 3",
    "MPICH_LIBFABRIC_SHM, FOREIGN, 2",
    "UCC, FOREIGN, 3",
    "SLURM_PMIX, FOREIGN, 3",
    "SLURM_PMIX, BINDINGS, 2",
    "SLURM_PMI2, FOREIGN, 3"
  })
  void satisfiesTheContract(Mpi mpi, Jvm jvm, int ranks) {
    assertJobPasses(mpi, ranks, jvm.buildCommand("Contract", jvm.path, mpi.library));
  }

  @ParameterizedTest
  @CsvSource({"SHARED_MEMORY, BINDINGS", "TCP, FOREIGN", "MPICH, FOREIGN", "STANDARD_ABI, FOREIGN"})
  void recoversFromFailures(Mpi mpi, Jvm jvm) {
    assertJobPasses(mpi, 3, jvm.buildCommand("FailureScenarios"));
  }

  @ParameterizedTest
  @EnumSource(
      names = {"SHARED_MEMORY", "UCX", "OPEN_MPI_5", "MVAPICH", "INTEL_MPI", "LIBFABRIC", "UCC"})
  @EnabledIfSystemProperty(
      named = "allMpi",
      matches = "true",
      disabledReason = "each launch waits for many timeouts; run scripts/test --all-mpi")
  void recoversFromFailuresOnOtherTransports(Mpi mpi) {
    recoversFromFailures(mpi, Jvm.FOREIGN);
  }

  @ParameterizedTest
  @EnumSource
  void attachesToAnApplicationOnTheBindings(Jvm jvm) {
    assertJobPasses(
        Mpi.SHARED_MEMORY, 4, jvm.buildCommand("OpenMpiApplication", "communicators", jvm.path));
  }

  @ParameterizedTest
  @EnumSource
  void restoresTheSignalHandlersThatUcxReplaced(Jvm jvm) {
    Shell.Exit exit = assertJobPasses(Mpi.UCX, 2, jvm.buildCommand("OpenMpiApplication", "nulls"));

    assertThat(exit.err()).doesNotContain("SIGSEGV");
  }

  @Test
  void leavesTheUsersUcxSettingAndWarns() {
    List<String> setting = List.of("env", "UCX_ERROR_SIGNALS=SEGV");
    Shell.Exit exit =
        Mpi.UCX.run(2, setting, Jvm.FOREIGN.buildCommand("OpenMpiApplication", "nulls"));

    assertThat(exit.err()).contains("has taken SIGSEGV", UCX_HANDLER_OUTPUT);
  }

  @ParameterizedTest
  @CsvSource({
    "handles, SHARED_MEMORY, FOREIGN",
    "handles, MPICH, FOREIGN",
    "handles, STANDARD_ABI, FOREIGN",
    "mpi-error, SHARED_MEMORY, FOREIGN",
    "mpi-error, SHARED_MEMORY, BINDINGS",
    "mpi-error, MPICH_5, FOREIGN",
    "owner, UCX, FOREIGN",
    "owner, UCX, BINDINGS",
    "owner, MPICH_5, FOREIGN",
    "owner, MVAPICH, FOREIGN",
    "owner, INTEL_MPI, FOREIGN"
  })
  void passesScenario(String name, Mpi mpi, Jvm jvm) {
    assertJobPasses(mpi, 2, jvm.buildCommand("MpiScenarios", name));
  }

  @ParameterizedTest
  @EnumSource(names = {"MPICH", "OPEN_MPI_5", "STANDARD_ABI", "UCC", "LIBFABRIC"})
  void attachWaitsForALateRankAndLogsWhy(Mpi mpi) {
    Shell.Exit exit =
        assertJobPasses(mpi, 2, Jvm.FOREIGN.buildCommand("MpiScenarios", "late-attach"));

    assertThat(exit.err()).contains("rank 0 (", "MPI cannot cancel");
  }

  @Test
  void startsLibrariesThatNeedSpecialHardware(@TempDir Path directory) {
    List<String> environment =
        List.of(
            "env",
            "COMMPROBE_LIBMPI=" + Mpi.buildWrapperLibrary(directory),
            "MPICH_GPU_SUPPORT_ENABLED=1",
            "WRAPPER_TAKES_SIGSEGV=1",
            "UCX_UD_TIMEOUT=7s");

    Shell.Exit exit =
        assertJobPasses(
            Mpi.SHARED_MEMORY, 2, environment, Jvm.FOREIGN.buildCommand("MpiScenarios", "owner"));

    assertThat(exit.err()).contains("RC 30s, UD 7s").doesNotContain("SIGSEGV");
  }

  @Test
  void restoresTheSignalHandlersThatLibfabricReplaced() {
    Shell.Exit exit =
        assertJobPasses(
            Mpi.MPICH_LIBFABRIC_SHM, 2, Jvm.FOREIGN.buildCommand("MpiScenarios", "handles"));

    assertThat(exit.err()).doesNotContain("SIGSEGV");
  }

  @ParameterizedTest
  @ValueSource(strings = {"late-rank", "computing-rank"})
  void neverWaitsForAComputingRankToAcceptAConnection(String name) {
    assertJobPasses(Mpi.LIBFABRIC, 4, Jvm.FOREIGN.buildCommand("ContactScenarios", name));
  }

  // The first link is in the control tree, and neither is one that MPI_Comm_idup uses.
  @Test
  void attachAvoidsDeadLinks() {
    assertAllRanksPass(
        6,
        Mpi.runOnTestHosts(
            "--hosts 6 --drop-link 0-3 --drop-link 2-5 --limit 60",
            Jvm.FOREIGN.buildCommand("ContactScenarios", "sockets")));
  }

  @Test
  @EnabledIfSystemProperty(
      named = "allMpi",
      matches = "true",
      disabledReason = "it starts 16 JVMs; run scripts/test --all-mpi")
  void attachAddsAtMostEightSocketsOnTheMedianOfSixteenHosts() {
    assertAllRanksPass(
        16,
        Mpi.runOnTestHosts(
            "--hosts 16 --limit 100", Jvm.FOREIGN.buildCommand("ContactScenarios", "sockets")));
  }

  @Test
  @EnabledIfSystemProperty(
      named = "allMpi",
      matches = "true",
      disabledReason = "it outlasts a TCP timeout; run scripts/test --all-mpi")
  void aConnectionAttemptOverADeadLinkDoesNotAbortTheApplication() {
    assertAllRanksPass(
        4,
        Mpi.runOnTestHosts(
            "--hosts 4 --drop-link 1-2 --limit 60",
            Jvm.FOREIGN.buildCommand("ContactScenarios", "connect-timeout")));
  }

  @Test
  void reportsASharedCore() {
    assertJobPasses(
        Mpi.SHARED_MEMORY,
        2,
        List.of("taskset", "-c", "0"),
        Jvm.FOREIGN.buildCommand("MpiScenarios", "shared-core"));
  }

  @ParameterizedTest
  @CsvSource({"cut, 2", "dead-link, 3"})
  void passesScenarioOnTestHosts(String name, int hosts) {
    assertAllRanksPass(
        hosts,
        Mpi.runOnTestHosts(
            "--hosts " + hosts + " --rate 400", Jvm.FOREIGN.buildCommand("MpiScenarios", name)));
  }
}
