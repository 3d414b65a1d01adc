package io.commprobe.mpi.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import org.junit.jupiter.api.Test;

/** Launches {@link MonitorScenario} on test hosts. Each rank makes its own assertions. */
class MonitorIT {
  @Test
  void namesAThrottledHostAndACutLinkButNoLateRank() {
    Shell.Exit exit =
        Mpi.runOnTestHosts(
            "--hosts 3 --rate 800 --limit 150", Jvm.FOREIGN.buildCommand("MonitorScenario"));

    assertThat(exit.assertStatus(0).out().split("passed", -1)).hasSize(4);
  }
}
