package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.commprobe.IncompleteSweepException;
import io.commprobe.Measurement;
import io.commprobe.ProbeException;
import io.commprobe.ProbeOptions;
import io.commprobe.SweepResult;
import io.commprobe.report.Results;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;

class MainTest {
  private static final Measurement RESULT = Measurement.of(1, 2);

  @Test
  void helpGoesToStandardOutput() {
    assertThat(CommandResult.of("--help").out()).contains("Usage: commprobe", "bad usage or input");
    assertThat(CommandResult.runPrinting(RESULT, "--help").out()).contains("--format");
  }

  @Test
  void versionNamesTheJvm() {
    assertThat(CommandResult.of("--version").out())
        .startsWith("commprobe ")
        .contains("\nJava " + Runtime.version());
  }

  @ParameterizedTest
  @CsvSource({
    "--reps=5,true",
    "--separate-buffers,true",
    "--no-separate-buffers,false",
    "--separate-buffers=false,false"
  })
  void buffersAreSeparateUnlessTurnedOff(String argument, boolean expected) {
    PairOptions options = CommandLine.populateCommand(new PairOptions(), argument);
    assertThat(options.applyTo(ProbeOptions.builder()).build().separateBuffers())
        .isEqualTo(expected);
  }

  @Test
  void badUsageIsOneLineAndStatusTwo() {
    for (CommandResult run :
        new CommandResult[] {
          CommandResult.of(),
          CommandResult.of("nope"),
          CommandResult.runPrinting(RESULT, "--format", "xml")
        }) {
      assertThat(run.status()).isEqualTo(2);
      assertThat(run.err()).hasLineCount(1).startsWith("commprobe: ").contains("--help");
      assertThat(run.out()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"BAD_INPUT,2", "TIMEOUT,3", "CORRUPTION,3"})
  void failuresHaveTheirStatus(ProbeException.Kind kind, int status) {
    CommandResult run =
        CommandResult.runScripted(
            output -> {
              throw new ProbeException(kind, "two\n  lines");
            });
    assertThat(run).isEqualTo(new CommandResult(status, "", "commprobe: two lines\n"));
  }

  @Test
  void aSweepThatTimesOutPrintsItsFinishedSizes() {
    SweepResult partial = SweepResult.of(List.of(Measurement.of(8, 2)), List.of(), List.of(64));
    ProbeException timeout = new ProbeException(ProbeException.Kind.TIMEOUT, "rank 1 is silent");
    CommandResult run =
        CommandResult.runScripted(
            output ->
                MpiRunOptions.measureOrWritePartial(
                    () -> {
                      throw new IncompleteSweepException(timeout, partial);
                    },
                    output),
            "--format=csv");
    assertThat(run.status()).isEqualTo(3);
    assertThat(run.out()).hasLineCount(2).contains("\n8,2.00000,");
    assertThat(run.err()).contains("rank 1 is silent");
  }

  @Test
  void anErrorIsNotMistakenForABadLink() {
    CommandResult run =
        CommandResult.runScripted(
            output -> {
              throw new NoClassDefFoundError("mpi/MPI");
            });
    assertThat(run.status()).isEqualTo(3);
    assertThat(run.err()).hasLineCount(1).contains("mpi/MPI");
  }

  @ParameterizedTest
  @CsvSource({"No space left on device,1", "Broken pipe,0"})
  void aFailedWriteIsStatusThree(String reason, int lines) {
    OutputStream broken =
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            throw new IOException(reason);
          }
        };
    CommandResult run =
        CommandResult.runScripted(output -> output.writeResult(RESULT), Ansi.OFF, broken);
    assertThat(run.status()).isEqualTo(3);
    assertThat(run.err()).hasLineCount(lines);
  }

  @Test
  void theExtensionChoosesTheFormatUnlessOneIsGiven(@TempDir Path dir) {
    Path file = dir.resolve("a.CSV");
    assertThat(CommandResult.runPrinting(RESULT, "--output", file.toString()))
        .isEqualTo(CommandResult.runPrinting(RESULT));
    assertThat(file).content().startsWith("bytes,one_way_us,mb_per_s");
    CommandResult.runPrinting(RESULT, "--output", file.toString(), "--format", "text");
    assertThat(file).content().startsWith("Messages of 1 B");
  }

  @Test
  void eachOutputFileGetsItsOwnFormat(@TempDir Path dir) {
    CommandResult run =
        CommandResult.runPrinting(RESULT, "--output", dir + "/a.csv", "--output", dir + "/a.json");
    assertThat(run.out()).startsWith("Messages of 1 B");
    assertThat(dir.resolve("a.csv")).content().startsWith("bytes,one_way_us");
    assertThat(Results.load(dir.resolve("a.json"), Measurement.class).oneWayMicros()).isEqualTo(2);
  }

  @Test
  void aFormatThatContradictsOneOfSeveralFilesIsRejected(@TempDir Path dir) {
    CommandResult run =
        CommandResult.runScripted(
            Output::checkWritable,
            "--format=csv",
            "--output",
            dir + "/a.csv",
            "--output",
            dir + "/a.json");
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("--format", "a.json");
  }

  @Test
  void aFailedFileDoesNotLoseTheOtherOutputs(@TempDir Path dir) {
    CommandResult run =
        CommandResult.runPrinting(
            RESULT, "--output", dir + "/missing/a.csv", "--output", dir + "/b.csv");
    assertThat(run.status()).isNotZero();
    assertThat(run.err()).contains("a.csv");
    assertThat(run.out()).startsWith("Messages of 1 B");
    assertThat(dir.resolve("b.csv")).isNotEmptyFile();
  }

  @Test
  void checkingTheOutputChangesNothing(@TempDir Path dir) throws IOException {
    Path file = Files.writeString(dir.resolve("old.txt"), "old");
    assertThat(
            CommandResult.runScripted(Output::checkWritable, "--output", file.toString()).status())
        .isZero();
    assertThat(file).hasContent("old");
    assertThat(dir.toFile().list()).containsExactly("old.txt");
    CommandResult missing =
        CommandResult.runScripted(Output::checkWritable, "--output", dir + "/no/such.txt");
    assertThat(missing.status()).isEqualTo(2);
    assertThat(missing.err()).contains("such.txt: no such file or directory");
  }

  @ParameterizedTest
  @CsvSource({"0,0", "4kib,4096", "1.5MB,1500000", "2 kB,2000", "8GiB,8589934592", "-1,-1", "7B,7"})
  void sizesTakeUnits(String text, long bytes) {
    assertThat(new Converters.Size().convert(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1KiB..4KiB | 1024 2048 4096",
        "0..4,100 | 0 1 2 4 100",
        "1000..5kB | 1000 1024 2048 4096 5000",
        "8..8 | 8",
        "1.5KiB..2KiB,2048 | 1536 2048"
      })
  void aRangeHasItsBoundsAndThePowersOfTwoBetween(String text, String expected) {
    long[] sizes = CommandLine.populateCommand(new SizesOption(), "--sizes", text).toArray();
    assertThat(Arrays.stream(sizes).mapToObj(Long::toString)).containsExactly(expected.split(" "));
  }

  @ParameterizedTest
  @CsvSource({
    "4..1,smaller size",
    "1..,not a size or a range",
    "1..2..4,not a size or a range",
    "1..4k,not a size",
    "1..2GiB,between 0 and",
    "-1..4,between 0 and"
  })
  void aBadRangeIsRejectedBeforeMpiStarts(String text, String cause) {
    CommandResult run = CommandResult.of("sweep", "--sizes=" + text);
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "4k", "KiB", "1.5", "99999999999999GiB"})
  void otherSizesAreRejected(String text) {
    assertThatThrownBy(() -> new Converters.Size().convert(text))
        .hasMessageContaining("'" + text + "'");
  }
}
