package io.commprobe.mpi.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import org.junit.jupiter.api.Test;

/** Launches {@link MonitorScenario} on test hosts. Each rank makes its own assertions. */
class MonitorIT {
  @Test
  void namesAThrottledHostAndACutLinkButNoLateRank() {
    launchScenario("failures");
  }

  /** {@code scripts/bench monitor-hosts} sets the property, and prints the times of the events. */
  @Test
  void namesAThrottledHostAndASlowRankAtTheDefaultOverhead() {
    for (String slowdowns : System.getProperty("monitor.launches", "host,rank").split(" ", -1)) {
      System.out.print(launchScenario(slowdowns));
    }
  }

  private static String launchScenario(Object... arguments) {
    Shell.Exit exit =
        Mpi.runOnTestHosts(
            "--hosts 3 --rate 800 --limit 150",
            Jvm.FOREIGN.buildCommand("MonitorScenario", arguments));
    String output = exit.assertStatus(0).out();
    assertThat(output.split("passed", -1)).hasSize(4);
    return output;
  }
}
