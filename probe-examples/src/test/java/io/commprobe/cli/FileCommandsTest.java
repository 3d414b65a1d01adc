package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Caveat;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.Result;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.report.PrometheusReport;
import io.commprobe.report.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileCommandsTest {
  @TempDir Path dir;

  private Path saved(String name, Result result) {
    Results.save(result, dir.resolve(name));
    return dir.resolve(name);
  }

  private Path sweep(double latencyMicros) {
    return saved(
        latencyMicros + ".json", ResultFixtures.sweep(latencyMicros, 0, 1000, 8000, 98_000));
  }

  @Test
  void fitPredictsInEveryFormat() {
    assertThat(
            CommandResult.of("fit", sweep(2), "--predict", "3kB,998000", "--format", "csv").out())
        .isEqualTo(
            "bytes,one_way_us,mb_per_s,note\n3000,5.00000,600.000,\n998000,1000.00,998.000,extrapolated\n");
    assertThat(CommandResult.of("fit", sweep(2), "--predict", "3000").words())
        .contains("latency 2.000 us", "3000 5.000 600.0");
    assertThat(CommandResult.of("fit", sweep(2), "--format", "json").out())
        .contains("\"latency_us\": 2.00000");
    assertThat(CommandResult.of("fit", sweep(2), "--format", "html").out()).contains("<polyline");
  }

  @Test
  void onlyALinkTestIsWrittenForPrometheus() {
    Path links = saved("links.json", ResultFixtures.links(1, "a", "b", "c"));
    Path metrics = dir.resolve("links.prom");
    CommandResult.of("report", links, "--output", metrics);
    assertThat(metrics).hasContent(PrometheusReport.of(Results.load(links)));
    assertRejected(CommandResult.of("fit", sweep(2), "--format", "prom"), "json or html for fit");
  }

  @Test
  void badInputIsStatusTwoAndOneLine() throws IOException {
    Path oneRow = Files.writeString(dir.resolve("one.txt"), "8 2\n");
    Path large = Files.write(dir.resolve("large.txt"), new byte[(16 << 20) + 1]);
    Path cut =
        Files.writeString(dir.resolve("cut.json"), Files.readString(sweep(2)).substring(0, 99));
    Path links = saved("links.json", ResultFixtures.links(1, "a", "b", "c"));
    assertRejected(CommandResult.of("fit", oneRow), "sizes");
    assertRejected(CommandResult.of("fit", large), "at most 16 MiB");
    assertRejected(CommandResult.of("fit", links), "must be a sweep");
    assertRejected(CommandResult.of("fit", sweep(2), "--predict", "-1"), "between 0 and");
    assertRejected(CommandResult.of("report", cut), "truncated");
    assertRejected(CommandResult.of("report", dir), "cannot read");
    assertRejected(CommandResult.of("compare", links, sweep(2)), "a link test");
    assertRejected(
        CommandResult.of("compare", links, links, "--threshold", "0.2"), "written with %");
    assertRejected(CommandResult.of("compare", links, links, "--threshold", "-5"), "a percentage");
  }

  private static void assertRejected(CommandResult run, String cause) {
    assertThat(run.err()).hasLineCount(1).contains(cause);
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
  }

  @Test
  void reportShowsASavedResultAsItWasFirstShown() {
    Result links = ResultFixtures.links(3, "a", "b", "c");
    for (String format : List.of("text", "csv", "json", "html")) {
      assertThat(CommandResult.of("report", saved("links.json", links), "--format", format))
          .isEqualTo(CommandResult.runPrinting(links, "--format", format));
    }
  }

  @Test
  void aSweepsOwnCsvReadsBackWithItsModeAndIntervals() {
    SweepResult sweep =
        SweepResult.of(
            IntStream.of(0, 64)
                .mapToObj(
                    bytes ->
                        new Measurement(
                            bytes,
                            new Timing(2, 1.5, 2.5, 1, 2.25, 9, 900),
                            Optional.of(Timing.of(4)),
                            RoundTrips.none(),
                            Set.of(Caveat.SHARED_CORE, Caveat.PRECISION_MISSED),
                            ResultFixtures.conditions(Mode.STREAM, "a", "b"),
                            0))
                .toList());
    Path csv = dir.resolve("sweep.csv");
    CommandResult.runPrinting(sweep, "--output", csv.toString());
    assertThat(csv).hasContent(CommandResult.of("report", csv, "--format", "csv").out());
  }

  @Test
  void compareExitsWithOneOnlyOnARegression() {
    CommandResult worse = CommandResult.of("compare", sweep(2), sweep(2.5));
    assertThat(worse.status()).isEqualTo(1);
    assertThat(worse.words())
        .contains("Regression: 2 worse", "0 time 2.000 2.500 +25.0% 0.0% regressed");
    assertThat(CommandResult.of("compare", sweep(2), sweep(2.5), "--threshold", "30%").status())
        .isZero();
    assertThat(CommandResult.of("compare", sweep(2.5), sweep(2)).status()).isZero();
    assertThat(CommandResult.of("compare", sweep(2.5), sweep(2), "--format", "csv").out())
        .contains("\n0,time,2.50000,2.00000,-20.0000,0,improved\n");
  }

  @Test
  void compareKeepsHostsAsTextAndNotesOutOfTheCsv() {
    Path before = saved("old.json", ResultFixtures.links(1, "=a", "b", "c"));
    Path after = saved("new.json", ResultFixtures.links(1, "c", "b", "=a"));
    CommandResult run = CommandResult.of("compare", before, after, "--format", "csv");
    assertThat(run.out())
        .contains("'=a - b,\"failed links: 0 of 1 before, 1 of 1 now\",,,,,regressed");
    assertThat(run.err()).contains("note: later run: ranks shared a core");
    assertThat(run.status()).isEqualTo(1);
  }

  @Test
  void aLongComparisonListsItsLargestChangesFirst() {
    int[] sizes = IntStream.range(0, 300).toArray();
    CommandResult run =
        CommandResult.of(
            "compare",
            saved("a.json", ResultFixtures.sweep(1, sizes)),
            saved("b.json", ResultFixtures.sweep(2, sizes)));
    assertThat(run.words())
        .contains("300 worse", "outcome\n 0 time", " 99 time")
        .doesNotContain(" 100 time");
  }
}
