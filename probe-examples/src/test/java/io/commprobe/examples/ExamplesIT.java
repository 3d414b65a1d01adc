package io.commprobe.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.commprobe.Measurement;
import io.commprobe.SweepResult;
import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExamplesIT {
  private static String run(int ranks, String example, String... arguments) {
    String name = "io.commprobe.examples." + example;
    return Mpi.SHARED_MEMORY
        .run(ranks, Shell.getScriptPath("run"), name, List.of(arguments))
        .assertStatus(0)
        .out();
  }

  @Test
  void latencyListsEachRoundTrip() {
    assertThat(run(3, "Latency")).hasLineCount(1001).contains("one-way latency");
  }

  @Test
  void euroBenHasItsLengthsAndSummary() {
    List<String> lines = run(2, "EuroBen").lines().toList();
    List<Measurement> points =
        lines.stream()
            .limit(51)
            .map(line -> line.strip().split(" +"))
            .map(row -> Measurement.of(Integer.parseInt(row[0]), Double.parseDouble(row[2])))
            .toList();
    double expectedMicros =
        EuroBen.fitLatency(SweepResult.of(points)).orElseThrow().latencyMicros();

    assertThat(lines).hasSize(54).endsWith("data integrity passed at 51 of 51 sizes");
    assertThat(points.stream().mapToLong(Measurement::bytes).toArray()).isEqualTo(EuroBen.sizes());
    assertThat(Double.parseDouble(lines.get(52).split(" ")[1]))
        .as("the latency of the printed times, which have three decimals")
        .isCloseTo(expectedMicros, within(0.002));
  }

  @Test
  void linkMetricsExportsItsGauge() {
    assertThat(run(2, "LinkMetrics", "50")).contains("mpi.links.degraded");
  }

  @Test
  void theSolversResultIsBitIdenticalWithAndWithoutTheMonitor() {
    Shell.locateComponent("mpi-jar");
    String watched = run(2, "OpenMpiHeat", "20000");
    String checksum =
        run(2, "OpenMpiHeat", "20000", "--no-monitor").replaceAll("(?s).*(checksum \\w+).*", "$1");

    assertThat(checksum).matches("checksum \\w{8}");
    assertThat(watched).contains(checksum).containsPattern("monitor: \\d+ rounds");
    assertThat(run(2, "OpenMpiHeat", "99")).doesNotContain(checksum);
  }
}
