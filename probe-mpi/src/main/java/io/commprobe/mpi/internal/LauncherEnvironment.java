package io.commprobe.mpi.internal;

import java.io.File;
import java.util.List;
import java.util.Optional;

/** What the process tree and the environment show of the launcher. */
public final class LauncherEnvironment {
  // An MPI launcher may run inside a resource manager's task, so its variables come first.
  private static final List<String> RANK_VARIABLES =
      List.of(
          "OMPI_COMM_WORLD_RANK",
          "PMI_RANK",
          "PMI_ID",
          "PMIX_RANK",
          "PALS_RANKID",
          "FLUX_TASK_RANK",
          "SLURM_PROCID");
  private static final List<String> SIZE_VARIABLES =
      List.of(
          "OMPI_COMM_WORLD_SIZE",
          "PMI_SIZE",
          "MPI_LOCALNRANKS",
          "FLUX_JOB_SIZE",
          "SLURM_STEP_NUM_TASKS");
  private static final List<String> LAUNCHERS =
      List.of("mpirun", "mpiexec", "orterun", "orted", "prte", "hydra_");
  private static final int MAX_ANCESTORS = 8;

  private LauncherEnvironment() {}

  /** Returns how many ranks the launcher has started at least: 1 without a launcher. */
  public static int getMinimumRankCount() {
    return Math.max(readFirstNumber(SIZE_VARIABLES), readFirstNumber(RANK_VARIABLES) + 1);
  }

  /** Returns whether the launcher calls this process rank 0, or there is no launcher. */
  public static boolean isFirstRank() {
    return readFirstNumber(RANK_VARIABLES) == 0;
  }

  /** Returns whether the launcher is Hydra, that of MPICH and its derivatives. */
  static boolean isHydra() {
    return System.getenv("HYDI_CONTROL_FD") != null;
  }

  private static int readFirstNumber(List<String> variables) {
    for (String name : variables) {
      String value = System.getenv(name);
      if (value != null) {
        try {
          return Integer.parseInt(value);
        } catch (NumberFormatException notALaunchersValue) {
          return 0;
        }
      }
    }
    return 0;
  }

  /** Returns the outermost MPI launcher or launch daemon that this process descends from. */
  public static Optional<ProcessHandle> findLauncher() {
    Optional<ProcessHandle> found = Optional.empty();
    Optional<ProcessHandle> process = ProcessHandle.current().parent();
    for (int i = 0; i < MAX_ANCESTORS && process.isPresent(); i++) {
      String name = getExecutable(process.get()).getName();
      for (String launcher : LAUNCHERS) {
        found = name.startsWith(launcher) ? process : found;
      }
      process = process.get().parent();
    }
    return found;
  }

  static Optional<File> findLauncherExecutable() {
    Optional<ProcessHandle> launcher = findLauncher();
    return launcher.isPresent() ? Optional.of(getExecutable(launcher.get())) : Optional.empty();
  }

  private static File getExecutable(ProcessHandle process) {
    return new File(process.info().command().orElse(""));
  }
}
