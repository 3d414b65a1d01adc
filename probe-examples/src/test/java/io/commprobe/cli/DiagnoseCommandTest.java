package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Measurement;
import io.commprobe.SharedData;
import io.commprobe.links.Finding;
import io.commprobe.links.LinkReport;
import io.commprobe.report.Results;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiagnoseCommandTest {
  private static final Path SAVED =
      Path.of(System.getProperty("root.dir"), "probe-api/src/test/resources/io/commprobe/report");

  @TempDir Path directory;

  /** Writes a table of all pairs of eight hosts. */
  private Path writeTable(String valueColumn, BiFunction<Integer, Integer, Double> value)
      throws IOException {
    StringBuilder text = new StringBuilder("src,dst," + valueColumn + "\n");
    for (int b = 1; b < 8; b++) {
      for (int a = 0; a < b; a++) {
        text.append("n" + a + ",n" + b + "," + value.apply(a, b) + "\n");
      }
    }
    return Files.writeString(directory.resolve("pairs.csv"), text);
  }

  private static LinkReport diagnose(Object... args) throws IOException {
    CommandResult run =
        CommandResult.of(
            Stream.concat(Stream.of("diagnose", "--format=json"), Stream.of(args)).toArray());
    assertThat(run.err()).isEmpty();
    LinkReport report = (LinkReport) Results.read(new StringReader(run.out()));
    assertThat(run.status()).isEqualTo(report.findings().isEmpty() ? Main.OK : Main.FAULT_FOUND);
    return report;
  }

  @ParameterizedTest
  @CsvSource({"bandwidth_mb_per_s, 1000, 250, ' us'", "latency_us, 2, 8, MB/s"})
  void aTableOfOneQuantityShowsNothingElse(String column, double healthy, double slow, String unit)
      throws IOException {
    Path table = writeTable(column, (a, b) -> a == 3 || b == 3 ? slow : healthy);
    CommandResult run = CommandResult.of("diagnose", table);
    assertThat(run.status()).isEqualTo(Main.FAULT_FOUND);
    assertThat(run.words())
        .contains("Link test of 8 hosts", "4.00x n3", "--exclude=n3\n", "source pairs.csv")
        .doesNotContain("rank", "message size", "ping-pong", "1970", "timeout", "NaN")
        .doesNotContainPattern("\\d ?" + unit);
  }

  @Test
  void ourCsvOfATableGivesTheSameDiagnosis() throws IOException {
    Path table = writeTable("MB/s", (a, b) -> a == 3 || b == 3 ? 250.0 : 1000.0);
    Path csv = directory.resolve("links.csv");
    CommandResult.of("diagnose", table, "--output", csv);
    assertThat(Files.readAllLines(csv).get(3)).startsWith(",,n0,n3,,250.000,slow,,,,,,");
    assertThat(diagnose(csv).getHostsToExclude()).containsExactly("n3");
  }

  @Test
  void aKnownTopologyTurnsADistantHostIntoAFinding() throws IOException {
    Path table = writeTable("latency_us", (a, b) -> b == 7 ? 2.0 : 1.0);
    Path topology =
        Files.writeString(directory.resolve("topology.conf"), "SwitchName=leaf Nodes=n[0-99]");
    assertThat(diagnose(table).distantHosts()).containsExactly("n7");
    assertThat(diagnose(table).findings()).isEmpty();
    LinkReport report = diagnose(table, "--topology", topology);
    assertThat(report.getHostsToExclude()).containsExactly("n7");
    assertThat(report.topology().getSwitchPath("n7")).containsExactly("leaf");
  }

  @Test
  void aSavedTestAndItsCsvAreDiagnosedAgain() throws IOException {
    Path json = SAVED.resolve("v2/links.json");
    LinkReport saved = Results.load(json, LinkReport.class);
    LinkReport report = diagnose(json);
    assertThat(report.getHostsToExclude()).containsExactly("node1");
    assertThat(report.topology().switchPaths()).hasSize(4);
    assertThat(report.conditions()).isEqualTo(saved.conditions());
    assertThat(report.rounds()).isEqualTo(saved.rounds());
    assertThat(diagnose(json, "--max-latency=1us").getFaultyHosts()).hasSize(4);

    Path csv = directory.resolve("links.csv");
    CommandResult.of("report", json, "--output", csv);
    assertThat(diagnose(csv).findings())
        .extracting(Finding::description)
        .containsExactly(report.findings().get(0).description());
    assertThat(CommandResult.of("diagnose", csv).words())
        .contains("8 ranks on 4 hosts", "message size 1 MiB")
        .doesNotContain("timeout", "ping-pong");
  }

  @Test
  void whatCannotBeDiagnosedHasStatus2() {
    Path measurement = directory.resolve("latency.json");
    Results.save(Measurement.of(8, 2), measurement);
    CommandResult other = CommandResult.of("diagnose", measurement);
    assertThat(other.status()).isEqualTo(Main.BAD_INPUT);
    assertThat(other.err()).contains("latency.json", "must be a link test");

    Path withoutMatrix = SAVED.resolve("v2/links-not-judged.json");
    assertThat(CommandResult.of("diagnose", withoutMatrix).out()).contains("Not judged");
    CommandResult limited = CommandResult.of("diagnose", withoutMatrix, "--max-latency=1us");
    assertThat(limited.status()).isEqualTo(Main.BAD_INPUT);
    assertThat(limited.err()).contains("keepMatrix");
  }

  @ParameterizedTest
  @CsvSource({
    "one-rack-ib, 56",
    "one-rack-roce, 56",
    "two-switches-ib, 7 9",
    "aws-three-levels,",
    "aws-eks,",
    "azure-ib-1,",
    "azure-ib-2,",
    "google-gke,",
    "torus-compact,"
  })
  void realHealthyClustersAreHealthy(String name, String groupSizes) throws IOException {
    LinkReport report = diagnose(SharedData.resolve("matrices/" + name + ".csv"));
    assertThat(report.getStatus()).isEqualTo(LinkReport.Status.HEALTHY);
    if (groupSizes != null) {
      List<List<String>> paths = List.copyOf(report.topology().switchPaths().values());
      assertThat(paths.stream().distinct().map(path -> "" + Collections.frequency(paths, path)))
          .containsExactlyInAnyOrder(groupSizes.split(" ", -1));
    }
  }

  @Test
  void realFaultsAreNamedFirst() throws IOException {
    LinkReport loaded = diagnose(SharedData.resolve("matrices/five-switches-loaded.csv"));
    assertThat(loaded.findings().stream().limit(2).flatMap(finding -> finding.hosts().stream()))
        .containsExactlyInAnyOrder("node0013", "node0041");
    LinkReport firmware = diagnose(SharedData.resolve("matrices/firmware-fault.csv"));
    assertThat(Stream.concat(firmware.getFaultyHosts().stream(), firmware.distantHosts().stream()))
        .containsExactlyInAnyOrder("node0017", "node0018");
  }
}
