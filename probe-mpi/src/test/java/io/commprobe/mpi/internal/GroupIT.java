package io.commprobe.mpi.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.launch.Mpi;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Launches {@link GroupScenarios} on real MPI. Each rank makes its own assertions. */
class GroupIT {
  @ParameterizedTest
  @CsvSource({
    "SHARED_MEMORY, FOREIGN, 2, false",
    "SHARED_MEMORY, FOREIGN, 3, true",
    "SHARED_MEMORY, FOREIGN, 5, false",
    "SHARED_MEMORY, BINDINGS, 2, false",
    "SHARED_MEMORY, BINDINGS, 3, false",
    "MPICH, FOREIGN, 2, true",
    "MPICH, FOREIGN, 3, false",
    "STANDARD_ABI, FOREIGN, 2, false",
    "STANDARD_ABI, FOREIGN, 3, false"
  })
  void measuresAndVerifiesGroupOperations(Mpi mpi, Jvm jvm, int rankCount, boolean withFailures) {
    String output =
        mpi.run(rankCount, jvm.buildCommand("GroupScenarios", withFailures)).assertStatus(0).out();
    assertThat(output.split("passed", -1)).hasSize(rankCount + 1);
  }

  /** MPICH's ranks never yield their core, so five of them are slow on a small machine. */
  @ParameterizedTest
  @EnabledIfSystemProperty(named = "allMpi", matches = "true")
  @CsvSource({"SHARED_MEMORY, BINDINGS", "MPICH, FOREIGN", "STANDARD_ABI, FOREIGN"})
  void verifiesGroupOperationsOnFiveRanks(Mpi mpi, Jvm jvm) {
    measuresAndVerifiesGroupOperations(mpi, jvm, 5, false);
  }
}
