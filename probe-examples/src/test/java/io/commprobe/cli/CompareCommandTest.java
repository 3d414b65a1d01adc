package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeOptions;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.report.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompareCommandTest {
  @TempDir Path directory;

  /** Saves a sweep of 150 sizes from rank 0 on host "a" to rank 1 on {@code peerHost}. */
  private Path saveSweep(
      String name, Mode mode, String peerHost, double micros, double reverseMicros) {
    Conditions conditions =
        new Conditions(
            "",
            "foreign",
            "",
            List.of(0, 1),
            List.of("a", peerHost),
            Instant.EPOCH,
            mode,
            ProbeOptions.defaults(),
            "");
    Optional<Timing> reverse =
        Optional.of(Timing.of(reverseMicros)).filter(unused -> mode == Mode.STREAM);
    List<Measurement> measurements =
        IntStream.range(0, 150)
            .mapToObj(
                bytes ->
                    new Measurement(
                        bytes,
                        Timing.of(micros),
                        reverse,
                        RoundTrips.none(),
                        Set.of(),
                        conditions,
                        0))
            .toList();
    Path file = directory.resolve(name + ".json");
    Results.save(SweepResult.of(measurements), file);
    return file;
  }

  private Path saveSharedMemorySweep(double micros) {
    return saveSweep("launch-" + micros, Mode.PING_PONG, "a", micros, micros);
  }

  @Test
  void inconclusiveComparisonExitsWithZeroAndMoreBaselinesDetectTheChange() {
    Path slow = saveSharedMemorySweep(3);
    CommandResult single = CommandResult.of("compare", saveSharedMemorySweep(1), slow);
    assertThat(single.status()).isZero();
    assertThat(single.out()).startsWith("Inconclusive: ").contains("5 or more baseline launches");

    CommandResult several =
        CommandResult.of(
            "compare",
            saveSharedMemorySweep(1),
            saveSharedMemorySweep(1.01),
            saveSharedMemorySweep(0.99),
            saveSharedMemorySweep(1.02),
            saveSharedMemorySweep(0.98),
            slow);
    assertThat(several.status()).isEqualTo(1);
    assertThat(several.out()).startsWith("Regression: 150 worse");
  }

  @Test
  void tablesWithASharedMemoryLatencyAreInconclusiveLikeSavedLaunches() throws IOException {
    assertThat(CommandResult.of("compare", writeTable(0.2), writeTable(0.4)).out())
        .startsWith("Inconclusive: ");
    assertThat(CommandResult.of("compare", writeTable(2), writeTable(4)).out())
        .startsWith("Regression: ");
  }

  private Path writeTable(double micros) throws IOException {
    return Files.write(
        directory.resolve(micros + ".csv"),
        List.of("bytes,one_way_us", "1," + micros, "2," + micros, "4," + micros));
  }

  @Test
  void repeatedFilesAndTheNewFileDoNotCountAsBaselines() {
    Path fast = saveSharedMemorySweep(1);
    Path slow = saveSharedMemorySweep(3);
    assertThat(CommandResult.of("compare", fast, fast, slow, slow).out())
        .startsWith("Inconclusive: ")
        .contains("with 1 baseline,");
    assertThat(CommandResult.of("compare", slow, slow).out()).startsWith("No regression: ");
  }

  @Test
  void aCopyOfTheNewFileDoesNotCountAsABaseline() throws IOException {
    Path slow = writeTable(4);
    Path latest = Files.copy(slow, directory.resolve("latest.csv"));
    assertThat(CommandResult.of("compare", writeTable(2), slow, latest).status()).isEqualTo(1);
  }

  @Test
  void differentModesAndASingleFileAreBadInput() {
    Path stream = saveSweep("stream", Mode.STREAM, "a", 1, 1);
    CommandResult mixed = CommandResult.of("compare", saveSharedMemorySweep(3), stream);
    assertThat(mixed.status()).isEqualTo(2);
    assertThat(mixed.err()).contains("same mode", "ping-pong", "stream");
    CommandResult single = CommandResult.of("compare", stream);
    assertThat(single.status()).isEqualTo(2);
    assertThat(single.err()).contains("OLD... NEW");
  }

  @Test
  void sizeColumnIsHeadedBytesWhenOnlyTheReverseDirectionRegressed() {
    CommandResult result =
        CommandResult.of(
            "compare",
            saveSweep("old", Mode.STREAM, "b", 1, 1),
            saveSweep("new", Mode.STREAM, "b", 1, 2));
    assertThat(result.out())
        .containsPattern("bytes +metric")
        .contains("reverse time")
        .doesNotContain("links");
  }
}
