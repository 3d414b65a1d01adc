package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Caveat;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.links.LinkReport;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import picocli.CommandLine.Help.Ansi;

class ViewsTest {
  private static final Timing TIMING = new Timing(0.25, 0.24, 0.27, 0.2, 0.3, 20, 4000);
  private static final Measurement LATENCY =
      new Measurement(
          1,
          TIMING,
          Optional.empty(),
          RoundTrips.of(
              LongStream.range(0, 100).map(i -> i * 1000).toArray(),
              LongStream.range(0, 100).map(i -> i * 1000 + 501 + 2 * i).toArray()),
          Set.of(Caveat.GARBAGE_COLLECTION),
          ResultFixtures.conditions(Mode.PING_PONG, "a", "b"),
          0);

  @Test
  void aMeasurementShowsEveryFigure() {
    assertThat(CommandResult.runPrinting(LATENCY).words())
        .contains(
            "between rank 0 (a) and rank 1 (b)",
            "one-way time 0.2500 us",
            "95% interval 0.2400 to 0.2700 us",
            "minimum 0.2000 us",
            "mean 0.3000 us",
            "samples 20 (4000 round trips)",
            "p99 0.3485 us",
            "bandwidth 4.000 MB/s",
            "a garbage collection",
            "path foreign");
  }

  @Test
  void aStreamShowsBothDirectionsAndTheirRates() {
    Measurement stream =
        new Measurement(
            1000,
            TIMING,
            Optional.of(new Timing(2, 1, 3, 1, 2, 3, 3)),
            RoundTrips.none(),
            Set.of(),
            ResultFixtures.conditions(Mode.STREAM, "a", "b"),
            0);
    assertThat(CommandResult.runPrinting(stream).words())
        .containsSubsequence(
            "Rank 0 to rank 1",
            "4000 MB/s",
            "4000000 messages/s",
            "Rank 1 to rank 0",
            "range 1.000 to 3.000",
            "500.0 MB/s")
        .doesNotContain("p99");
  }

  @Test
  void eachRoundTripIsListed() {
    assertThat(CommandResult.runScripted(o -> o.writeResult(LATENCY, Output.View.EACH)).words())
        .contains("100 0.000099000 0.000099699 0.699", "round trip 0.600 us", "latency 0.300 us");
    assertThat(
            CommandResult.runScripted(
                    o -> o.writeResult(LATENCY, Output.View.EACH), "--format", "csv")
                .out())
        .hasLineCount(101)
        .startsWith("rep,start_s,end_s,round_trip_us\n1,0.000000000,0.000000501,0.501\n");
  }

  @Test
  void aSweepShowsItsTableFitAndGaps() {
    SweepResult sweep =
        SweepResult.of(
            ResultFixtures.sweep(2, 0, 1000, 8000, 98_000).measurements(),
            List.of(),
            List.of(1 << 20));
    assertThat(CommandResult.runPrinting(sweep).words())
        .contains(
            "8000 10.00 800.0", "latency 2.000 us", "bandwidth 1000 MB/s", "Not reached: 1 MiB")
        .contains("switches at none", "half of peak at", "data integrity not known");
  }

  @Test
  void aSweepOfOneSizeStillShowsItsTable() {
    CommandResult run = CommandResult.runPrinting(SweepResult.of(List.of(Measurement.of(8, 2))));
    assertThat(run.words()).contains("8 2.000 4.000", "No fit: ").doesNotContain("integrity");
    assertThat(run.status()).isZero();
  }

  @Test
  void euroBenFitsAnUnweightedLineToSmallMessages() {
    SweepResult sweep =
        SweepResult.of(
            List.of(
                Measurement.of(40, 2),
                Measurement.of(80, 4),
                Measurement.of(120, 3),
                Measurement.of(160, 1)));
    assertThat(CommandResult.runScripted(o -> o.writeResult(sweep, Output.View.EUROBEN)).words())
        .contains(
            "latency 2.000 us, error 22.6%", "maximum bandwidth 160.0 MB/s", "integrity not known");
  }

  @Test
  void aLinkTestLeadsWithItsFindingsAndKeepsTheWorstRound() {
    assertThat(CommandResult.runPrinting(ResultFixtures.links(100, "a", "b", "c")).words())
        .containsSubsequence(
            "c: bad",
            ". : a",
            "# X c",
            "1 ok, 0 contended, 1 slow, 1 failed",
            "8 of 100",
            "70 1 2.000 250.0");
  }

  @Test
  void linksAsCsvGiveTheWorseDirectionAndKeepHostsAsText() {
    assertThat(
            CommandResult.runPrinting(
                    ResultFixtures.links(3, "=1+1", "b,c", "@d"), "--format", "csv")
                .out())
        .isEqualTo(
            """
            rank_a,rank_b,host_a,host_b,one_way_us,mb_per_s,verdict,bytes,a_to_b_mb_per_s,b_to_a_mb_per_s,note,direction,flags,switch_a,switch_b,reference_us,reference_mb_per_s
            0,1,'=1+1,"b,c",2.00000,1000.00,ok,100000,,,,round-trip,,,,2.00000,1000.00
            0,2,'=1+1,'@d,2.50000,250.000,slow,100000,1000.00,250.000,,b-to-a,directional,,,2.00000,1000.00
            1,2,"b,c",'@d,,,slow,100000,,,failed: timed out or corrupted its data,,,,,2.00000,1000.00
            """);
  }

  @Test
  void onlyATerminalGetsEscapeCodesAndNeverAHostsOwn() {
    LinkReport report = ResultFixtures.links(3, "a", "b", "c\033[2J");
    assertThat(CommandResult.runPrinting(report).out())
        .doesNotContain("\033")
        .contains("c\\u001b[2J");
    assertThat(
            CommandResult.runScripted(
                    o -> o.writeResult(report), Ansi.ON, new ByteArrayOutputStream())
                .out())
        .contains("\033[30;48;5;")
        .doesNotContain("\033[2J");
  }

  @ParameterizedTest
  @EnumSource(Output.Format.class)
  void outputIsTheSameInEveryLocale(Output.Format format) {
    Locale original = Locale.getDefault();
    for (var result :
        List.of(
            LATENCY,
            ResultFixtures.sweep(2.5, 1, 64, 4096),
            ResultFixtures.links(3, "a", "b", "c"))) {
      CommandResult expected = CommandResult.runPrinting(result, "--format", format.name());
      try {
        for (String tag : List.of("de-DE", "tr-TR", "ar-EG")) {
          Locale.setDefault(Locale.forLanguageTag(tag));
          assertThat(CommandResult.runPrinting(result, "--format", format.name()))
              .isEqualTo(expected);
        }
      } finally {
        Locale.setDefault(original);
      }
    }
  }
}
