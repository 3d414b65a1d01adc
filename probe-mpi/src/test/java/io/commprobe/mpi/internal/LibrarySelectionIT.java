package io.commprobe.mpi.internal;

import static io.commprobe.mpi.internal.MpiIT.assertAllRanksPass;
import static io.commprobe.mpi.internal.MpiIT.assertJobPasses;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which libmpi a probe loads under real launchers, with several libraries installed. */
class LibrarySelectionIT {
  private static List<String> createCommand(Jvm jvm, String expectedLibrary) {
    return jvm.buildCommand("MpiScenarios", "library", expectedLibrary);
  }

  /** Returns a command prefix that sets the search paths as an environment module does. */
  private static List<String> selectInstallation(String name, String variables) {
    Path prefix = Mpi.locateCondaFile(name);
    return Shell.buildCommand(
        "env",
        "PATH=" + (variables.contains("bin") ? prefix + "/bin:" : "") + System.getenv("PATH"),
        "LD_LIBRARY_PATH=" + (variables.contains("lib") ? prefix + "/lib" : ""));
  }

  @Test
  void hydrasPmiPortSelectsMpich() {
    assertJobPasses(Mpi.MPICH, 2, "-pmi-port", createCommand(Jvm.FOREIGN, "MPICH"));
  }

  @Test
  void aWorldOfOneIsRejectedUnderHydrasPmiPort() {
    List<String> override = List.of("env", "COMMPROBE_LIBMPI=libmpi.so.40");
    Shell.Exit exit = Mpi.MPICH.run(2, "-pmi-port", override, createCommand(Jvm.FOREIGN, "MPI"));

    assertThat(exit.assertStatus(1).err()).contains("2 as the launcher says", "Open MPI");
  }

  @Test
  void aLoadedLibraryIsRecognisedUnderAnyName(@TempDir Path directory) throws IOException {
    Path renamed = directory.resolve("libmpi_gnu_123.so");
    Files.copy(Mpi.locateCondaFile("mpich5/lib/libmpi.so.12"), renamed);
    List<String> dependencies = selectInstallation("mpich5", "lib");

    assertJobPasses(
        Mpi.MPICH_5,
        2,
        dependencies,
        Jvm.FOREIGN.buildCommand("MpiScenarios", "loaded-library", renamed));
  }

  // As Spack builds it: PRRTE's prefix has its libraries, and no libmpi.
  @Test
  void openMpi5IsFoundIfPrterunIsInAnotherPrefix(@TempDir Path directory) throws IOException {
    Path prterun = Files.createDirectory(directory.resolve("bin")).resolve("prterun");
    Files.copy(Mpi.locateCondaFile("openmpi5/bin/prte"), prterun);
    Path libraries = Files.createDirectory(directory.resolve("lib"));
    try (Stream<Path> files = Files.list(Mpi.locateCondaFile("openmpi5/lib"))) {
      for (Path file : files.toList()) {
        if (!file.getFileName().toString().startsWith("libmpi")) {
          Files.createSymbolicLink(libraries.resolve(file.getFileName()), file);
        }
      }
    }

    assertAllRanksPass(
        2,
        Shell.run(
            Map.of("OMPI_PRTERUN", prterun.toString()),
            Shell.buildCommand(
                Mpi.OPEN_MPI_5.getLauncher(2), createCommand(Jvm.FOREIGN, "Open MPI v5"))));
  }

  @Test
  void aLauncherWithoutALibrarySelectsThatOfThePath() {
    Path prefix = Mpi.locateCondaFile("mpich5");
    Optional<File> launcher = Optional.of(new File("/nonexistent/hydra/bin/hydra_pmi_proxy"));

    assertThat(LibraryLocator.listCandidates(Map.of("PATH", prefix + "/bin"), launcher))
        .containsExactly(prefix + "/lib/libmpi.so.12");
  }

  @Test
  void java17RejectsALauncherOfAnotherFamily() {
    Shell.Exit exit = Mpi.MPICH.run(1, createCommand(Jvm.BINDINGS, "MPI"));

    assertThat(exit.assertStatus(1).err()).contains("the MPICH family", "Java 22 or later");
  }

  @ParameterizedTest
  @CsvSource({"mvapich, bin, MVAPICH", "mvapich, lib, MVAPICH", "impi, bin and lib, Intel"})
  void theEnvironmentSelectsTheLibraryUnderSlurmPmi2(
      String name, String variables, String library) {
    assertAllRanksPass(
        2,
        Mpi.runOnSlurm(
            "pmi2", selectInstallation(name, variables), createCommand(Jvm.FOREIGN, library)));
  }

  @Test
  void theEnvironmentSelectsTheLibraryUnderSlurmPmix() {
    assertAllRanksPass(
        2,
        Mpi.runOnSlurm(
            "pmix",
            selectInstallation("openmpi5", "bin"),
            createCommand(Jvm.FOREIGN, "Open MPI v5")));
  }

  // This MPICH has no PMIx client. The system's Open MPI has one, but must not be used instead.
  @ParameterizedTest
  @CsvSource({"FOREIGN, unsupported PMI version", "BINDINGS, the MPICH family"})
  void slurmPmixNeverReplacesTheSelectedMpich(Jvm jvm, String message) {
    Shell.Exit exit =
        Mpi.runOnSlurm(
            "pmix", selectInstallation("mpich5", "bin and lib"), createCommand(jvm, "MPI"));

    assertThat(exit.status()).isNotZero();
    assertThat(exit.err()).contains(message);
  }

  // Debian's MPICH has no PMIx client either, but starts each process as a world of one.
  @Test
  void debiansMpichRunsUnderPmi2AndIsRejectedUnderPmix(@TempDir Path directory) throws IOException {
    Files.createSymbolicLink(
        directory.resolve("mpiexec"), Path.of(Shell.findExecutable("mpiexec.mpich")));
    List<String> command =
        Shell.buildCommand(
            "env",
            "PATH=" + directory + ":" + System.getenv("PATH"),
            createCommand(Jvm.FOREIGN, "MPICH 4"));

    assertAllRanksPass(2, Mpi.runOnSlurm("pmi2", command));
    assertThat(Mpi.runOnSlurm("pmix", command).assertStatus(1).err())
        .contains("2 as the launcher says", "MPICH 4", "--mpi");
  }
}
