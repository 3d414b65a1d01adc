package io.commprobe.mpi.internal;

import static io.commprobe.mpi.internal.MpiIT.assertJobPasses;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Closing a probe and ending a job, on real MPI. The programs are in {@link CloseScenarios}. */
class CloseIT {
  @ParameterizedTest
  @CsvSource({
    "cycles, SHARED_MEMORY, BINDINGS",
    "cycles, MPICH, FOREIGN",
    "cycles, MVAPICH, FOREIGN",
    "cycles, INTEL_MPI, FOREIGN",
    "early-return, SHARED_MEMORY, BINDINGS",
    "early-return, INTEL_MPI, FOREIGN",
    "early-return, SLURM_PMIX, FOREIGN",
    "early-exit, MPICH, FOREIGN",
    "early-exit, MVAPICH, FOREIGN",
    "early-exit, SLURM_PMI2, FOREIGN",
    "session, MPICH_5, FOREIGN",
    "session, OPEN_MPI_5, FOREIGN",
    "session, MVAPICH, FOREIGN"
  })
  void endsCleanly(String scenario, Mpi mpi, Jvm jvm) {
    assertJobPasses(mpi, 2, jvm.buildCommand("CloseScenarios", scenario));
  }

  @ParameterizedTest
  @CsvSource({
    "SHARED_MEMORY, BINDINGS",
    "MPICH, FOREIGN",
    "MVAPICH, FOREIGN",
    "INTEL_MPI, FOREIGN",
    "SLURM_PMIX, FOREIGN",
    "SLURM_PMI2, FOREIGN"
  })
  void anUncaughtExceptionEndsTheJob(Mpi mpi, Jvm jvm) {
    Shell.Exit exit = mpi.run(2, jvm.buildCommand("CloseScenarios", "uncaught"));

    assertThat(exit.status()).isNotZero();
    assertThat(exit.err()).contains("IllegalStateException: thrown at");
    assertThat(exit.out()).contains("hook ran").doesNotContain(CloseScenarios.NOT_TERMINATED);
  }

  @Test
  void anExitAfterATimeoutDoesNotWaitForTheUnresponsiveRank() {
    Shell.Exit exit =
        Mpi.SHARED_MEMORY.run(2, Jvm.FOREIGN.buildCommand("CloseScenarios", "exit-after-timeout"));

    assertThat(exit.assertStatus(1).out())
        .contains("timed out")
        .doesNotContain(CloseScenarios.NOT_TERMINATED);
  }
}
