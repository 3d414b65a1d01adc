package io.commprobe.cli.input;

import static io.commprobe.cli.input.TableReaderTest.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.SharedData;
import io.commprobe.SweepResult;
import io.commprobe.internal.util.Formats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reads what the real tools printed. */
class RealOutputTest {
  private static final Map<String, UnaryOperator<String>> VARIANTS =
      Map.ofEntries(
          Map.entry("CRLF", text -> text.replace("\n", "\r\n")),
          Map.entry("CR", text -> text.replace("\n", "\r")),
          Map.entry("upper case", text -> text.toUpperCase(Locale.ROOT)),
          Map.entry("lower case", text -> text.toLowerCase(Locale.ROOT)),
          Map.entry("single spaces", text -> text.replaceAll("\\h+", " ")),
          Map.entry("no-break spaces", text -> text.replace(' ', '\u00a0')),
          Map.entry("tabs between columns", text -> text.replaceAll("\\h{2,}", "\t")),
          Map.entry("commas between columns", text -> text.replaceAll("\\h{2,}", ",")),
          Map.entry("semicolons between columns", text -> text.replaceAll("\\h{2,}", ";")),
          Map.entry("tabs between words", text -> text.replaceAll("\\h+", "\t")),
          Map.entry("commas between words", text -> text.replaceAll("\\h+", ",")),
          Map.entry("semicolons between words", text -> text.replaceAll("\\h+", ";")),
          Map.entry("blank lines", text -> text.replace("\n", "\n\n")));

  @ParameterizedTest
  @CsvSource({
    "osu_latency.txt,osu_latency,24,0.158",
    "ombj_latency.txt,OMB-J,23,0.57",
    "imb_pingpong_pingping.txt,IMB PingPong,24,0.42",
    "netpipe.out,NetPIPE,118,0.16565"
  })
  void eachToolIsRecognized(String name, String tool, int sizeCount, double firstMicros) {
    SweepResult sweep =
        (SweepResult) InputFile.read(SharedData.resolve("peer-output").resolve(name));
    assertThat(sweep.conditions().path()).isEqualTo(tool);
    assertThat(sweep.measurements()).hasSize(sizeCount);
    assertThat(sweep.measurements().get(0).oneWayMicros())
        .isCloseTo(firstMicros, withinPercentage(0.01));
  }

  @Test
  void osuBandwidthIsAStreamUnlessItsHeaderIsLost() throws IOException {
    String text = Files.readString(SharedData.resolve("peer-output/osu_bw.txt"));
    assertThat(read(text).conditions().mode()).isEqualTo(Mode.STREAM);
    assertThat(read(text).measurements().get(0).bandwidthBytesPerSecond())
        .isCloseTo(7.49e6, withinPercentage(0.01));
    assertThatThrownBy(() -> read(text.replaceAll("#.*", ""))).hasMessageContaining("bandwidth");
  }

  @Test
  void everyLogAndItsVariantsGiveTheExpectedResult() throws IOException {
    Path directory = SharedData.resolve("benchmark-logs");
    List<String> rows = Files.readAllLines(directory.resolve("expected.csv"));
    assertThat(rows).hasSizeGreaterThan(25);
    SoftAssertions softly = new SoftAssertions();
    for (String row : rows.subList(1, rows.size())) {
      String[] cells = row.split(",", 5);
      String text = Files.readString(directory.resolve(cells[0]));
      String outcome = describeOutcome(text, cells[2]);
      String expected = cells[1].replace("-or-rejected", "") + " " + cells[3];
      softly
          .assertThat(outcome)
          .as(cells[0])
          .matches(
              cells[1].equals("other")
                  ? "rejected|collective|(stream|bidirectional) .*"
                  : Pattern.quote(expected) + (cells[1].endsWith("rejected") ? "|rejected" : ""));
      VARIANTS.forEach(
          (name, variant) ->
              softly
                  .assertThat(describeOutcome(variant.apply(text), cells[2]))
                  .as(cells[0] + ", " + name)
                  .isEqualTo(outcome));
    }
    softly.assertAll();
  }

  private static String describeOutcome(String text, String bytes) {
    try {
      if (!(read(text, note -> {}) instanceof SweepResult sweep)) {
        return "collective";
      }
      return Formats.formatConstant(sweep.conditions().mode())
          + " "
          + sweep.measurements().stream()
              .filter(m -> bytes.equals("" + m.bytes()))
              .map(m -> Formats.formatFixed(m.oneWayMicros(), 2))
              .findFirst()
              .orElse("");
    } catch (ProbeException e) {
      return "rejected";
    }
  }

  @Test
  void timesAreReadEvenWithoutTheirHeader() throws IOException {
    List<Path> tables;
    try (Stream<Path> files = Files.list(SharedData.resolve("tables"))) {
      tables = files.toList();
    }
    assertThat(tables).isNotEmpty();
    for (Path table : tables) {
      String rows = Files.readString(table).replaceFirst(".*", "");
      assertThat(read(rows)).isEqualTo(InputFile.read(table));
    }
  }
}
