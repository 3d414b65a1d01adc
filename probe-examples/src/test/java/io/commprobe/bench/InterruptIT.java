package io.commprobe.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A short run of {@link InterruptBench}, which fails if a rank times out or a later call fails. */
class InterruptIT {
  @ParameterizedTest
  @CsvSource({"SHARED_MEMORY, 3", "LIBFABRIC, 2", "UCC, 2"})
  void anInterruptMakesNoRankWaitForTheTimeout(Mpi mpi, int ranks) {
    String java = Shell.getScriptPath("lib/run-benchmark");

    String out = mpi.run(ranks, java, InterruptBench.class.getName(), 36, 50).assertStatus(0).out();

    // The probe's timeout is 20 s.
    assertThat(out).containsPattern("failed calls: [1-9]").doesNotContainPattern(": \\d\\d+\\.");
  }
}
