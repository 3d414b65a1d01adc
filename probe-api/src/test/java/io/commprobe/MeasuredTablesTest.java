package io.commprobe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.internal.stats.OrderStatistics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the model on other tools' measurements, which are not part of this repository. */
class MeasuredTablesTest {
  @ParameterizedTest
  @CsvSource({
    "ib-csd3-imb, 1.0, 12000",
    "slingshot-archer2-imb, 2.68, 11400",
    "osu-azure-2node, 1.6, 23700",
    "efa-p5-osu, 20.6, 2020",
    "imb-juno-internode, 155, 114",
    "ompi-c-tcp, 12.5, 1920",
    "pingpong-beskow-intranode, 0.59, 5820"
  })
  void theFitHasTheLatencyAndTheSustainedBandwidth(String name, double micros, double megabytes)
      throws IOException {
    LinearFit fit =
        SweepResult.of(readTable(SharedData.resolve("tables/" + name + ".csv"), 1, 1)).fit();
    assertThat(fit.latencyMicros()).isCloseTo(micros, withinPercentage(3));
    assertThat(fit.bandwidthBytesPerSecond()).isCloseTo(megabytes * 1e6, withinPercentage(3));
  }

  @Test
  void predictsPublishedTables() throws IOException {
    List<Path> files;
    try (Stream<Path> listing = Files.list(SharedData.resolve("tables"))) {
      files = listing.toList();
    }
    assertThat(files).isNotEmpty();
    double[] errors = new double[files.size()];
    for (int i = 0; i < errors.length; i++) {
      List<Measurement> points = readTable(files.get(i), 1, 1);
      CostModel model = CostModel.of(points);
      for (Measurement point : points) {
        assertThat(model.predictMicros(point.bytes()))
            .as("%d bytes in %s", point.bytes(), files.get(i))
            .isCloseTo(point.oneWayMicros(), withinPercentage(1e-9));
      }
      errors[i] = computeLeaveOneOutError(points);
    }
    assertThat(OrderStatistics.computeMedian(errors)).isLessThanOrEqualTo(0.025);
  }

  @ParameterizedTest
  @CsvSource({
    "osu_latency.txt, 1, 1",
    "ombj_latency.txt, 1, 1",
    "imb_pingpong_pingping.txt, 2, 1",
    "netpipe.out, 2, 1e6"
  })
  void findsTheSharedMemorySwitch(String name, int column, double microsPerUnit)
      throws IOException {
    Path file = SharedData.resolve("peer-output").resolve(name);
    assertThat(CostModel.of(readTable(file, column, microsPerUnit)).switchBytes())
        .hasSizeLessThanOrEqualTo(3)
        .anyMatch(size -> size > 4000 && size <= 4096);
  }

  /** Reads the first run of ascending sizes. */
  private static List<Measurement> readTable(Path file, int column, double microsPerUnit)
      throws IOException {
    List<Measurement> points = new ArrayList<>();
    for (String line : Files.readAllLines(file)) {
      String[] fields = line.strip().split("[,\\s]+");
      if (fields[0].matches("\\d+") && fields.length > column) {
        int bytes = Integer.parseInt(fields[0]);
        if (!points.isEmpty() && bytes <= points.get(points.size() - 1).bytes()) {
          break;
        }
        points.add(Measurement.of(bytes, Double.parseDouble(fields[column]) * microsPerUnit));
      }
    }
    return points;
  }

  private static double computeLeaveOneOutError(List<Measurement> points) {
    double[] errors = new double[points.size() - 2];
    for (int i = 0; i < errors.length; i++) {
      List<Measurement> remaining = new ArrayList<>(points);
      Measurement omitted = remaining.remove(i + 1);
      double predicted = CostModel.of(remaining).predictMicros(omitted.bytes());
      errors[i] = Math.abs(predicted / omitted.oneWayMicros() - 1);
    }
    return OrderStatistics.computeMedian(errors);
  }
}
