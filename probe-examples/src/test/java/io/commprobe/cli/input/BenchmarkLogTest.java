package io.commprobe.cli.input;

import static io.commprobe.cli.input.TableReaderTest.read;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.group.GroupResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Line prefixes, modes, repeated runs and logs of several benchmarks. */
class BenchmarkLogTest {
  private static final String NETPIPE_ROWS =
      "0: 1024 bytes 9 times --> 7812.50 Mbps in 1.00 usec\n1: 2048 bytes 9 times --> 7812.50 Mbps in 2.00 usec\n";

  private final List<String> notes = new ArrayList<>();

  private static String createOsuLog(String benchmark, String column, double... values) {
    return "# OSU MPI "
        + benchmark
        + " Test v7.5\n# Size    "
        + column
        + "\n# Datatype: MPI_CHAR.\n"
        + IntStream.range(0, values.length)
            .mapToObj(i -> 1000 * (i + 1) + "    " + values[i] + "\n")
            .collect(Collectors.joining());
  }

  private static String createLatencyLog(double... micros) {
    return createOsuLog("Latency", "Latency (us)", micros);
  }

  private static List<Double> getMicros(Result sweep) {
    return ((SweepResult) sweep).measurements().stream().map(Measurement::oneWayMicros).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "> > ",
        "N: ",
        "[N] ",
        "[1,0]<stdout>:",
        "   N\t",
        "job.out:N:",
        "1799999N.25 ",
        "[ N.120] ",
        "2027-01-04T10:00:N.123Z ",
        "Mon Jan  4 10:00:N 2027[1,0]<stdout>:",
        "mpi-worker-1  | ",
        "bench\tRun tests\t2027-01-04T10:00:NZ ",
        "2027-01-04 10:00:N,123 - INFO - ",
        "node07: ",
        "INFO:root:",
        "\u001b[32m[rank N]\u001b[0m "
      })
  void anyLinePrefixIsRemoved(String prefix) {
    assertThat(getMicros(read(addPrefix(prefix, createLatencyLog(2, 3, 4)))))
        .containsExactly(2.0, 3.0, 4.0);
    assertThat(getMicros(read(addPrefix(prefix, "size time\n8 2\n16 3\n"))))
        .containsExactly(2.0, 3.0);
    assertThat(getMicros(read(addPrefix(prefix, NETPIPE_ROWS)))).containsExactly(1.0, 2.0);
    String collective = addPrefix(prefix, createOsuLog("Broadcast Latency", "Latency (us)", 2, 3));
    assertThat(read(collective, notes::add)).isInstanceOf(GroupResult.class);
  }

  /** Replaces N in {@code prefix} with a number that grows from one to two digits. */
  private static String addPrefix(String prefix, String text) {
    List<String> lines = text.lines().toList();
    return IntStream.range(0, lines.size())
        .mapToObj(i -> prefix.replaceAll("(?<!I)N", "" + (7 + i)) + lines.get(i) + "\n")
        .collect(Collectors.joining());
  }

  @Test
  void aPrefixIsFoundAcrossManyWarnings() {
    String log = createLatencyLog(2, 3).replace("# Datatype", "no device\n".repeat(60) + "#");
    assertThat(getMicros(read(addPrefix("(pid=N) ", log)))).containsExactly(2.0, 3.0);
  }

  @Test
  void aLogInsideACommentIsRead() {
    assertThat(getMicros(read(addPrefix("# ", createLatencyLog(2, 3, 4)))))
        .containsExactly(2.0, 3.0, 4.0);
  }

  @Test
  void anotherProgramsNumbersAreNotRows() {
    String text = "warning\n".repeat(3);
    String log = createLatencyLog(2, 3) + text + "4000 5\n" + text + "304 atoms\n8\n1000 56.5\n";
    assertThat(getMicros(read(log))).containsExactly(2.0, 3.0, 5.0);
  }

  @Test
  void deviceAndHostBuffersAreNeverCombined() {
    String device =
        createLatencyLog(20, 30)
            .replace(
                "# Size", "# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)\n# Size");
    assertThat(getMicros(read(device + createLatencyLog(2, 3)))).containsExactly(2.0, 3.0);
    assertThat(read(device).conditions().path()).isEqualTo("osu_latency; send buffer on device");
  }

  @Test
  void aPrefixAppliesOnlyToItsOwnTable() {
    String log = addPrefix("N ", createLatencyLog(2, 3)) + createLatencyLog(4, 5);
    assertThat(getMicros(read(log))).containsExactly(3.0, 4.0);
  }

  @Test
  void osuBandwidthsBecomeTimesPerMessage() {
    SweepResult stream = read(createOsuLog("Bandwidth", "Bandwidth (MB/s)", 0, 500, 1000));
    assertThat(stream.conditions().mode()).isEqualTo(Mode.STREAM);
    assertThat(getMicros(stream)).containsExactly(4.0, 3.0);
    SweepResult both = read(createOsuLog("Bi-Directional Bandwidth", "Bi-Bandwidth (MB/s)", 500));
    assertThat(both.conditions().mode()).isEqualTo(Mode.BIDIRECTIONAL);
    assertThat(both.maxBandwidthBytesPerSecond()).isEqualTo(500e6);
  }

  @Test
  void repeatedRunsGiveTheirMedianAndRange() {
    SweepResult sweep =
        (SweepResult)
            read(
                createLatencyLog(2, 5) + createLatencyLog(3.5, 7) + createLatencyLog(2.5),
                notes::add);
    assertThat(getMicros(sweep)).containsExactly(2.5, 6.0);
    assertThat(sweep.measurements().get(0).timing())
        .extracting(Timing::lowMicros, Timing::highMicros, Timing::samples)
        .containsExactly(2.0, 3.5, 3);
    assertThat(notes).containsExactly("the median of 3 runs");
    assertThat(sweep.conditions().path()).isEqualTo("osu_latency; the median of 3 runs");
  }

  @Test
  void runsThatDisagreeAreFlagged() {
    read(createLatencyLog(2, 3) + createLatencyLog(20, 30), notes::add);
    assertThat(notes).singleElement().asString().contains("differ by a factor of 10.0");
  }

  @Test
  void differentBenchmarksAreNeverCombined() {
    String log =
        createOsuLog("Bandwidth", "Bandwidth (MB/s)", 100, 200)
            + createOsuLog("Multi Latency", "Latency (us)", 8, 9)
            + createLatencyLog(2, 3)
            + "MPI_Allreduce\n# Size    Latency (us)\n1000 50\n2000 60\n";
    assertThat(getMicros(read(log, notes::add))).containsExactly(2.0, 3.0);
    assertThat(notes).singleElement().asString().contains("osu_latency", "skipped 3 tables");
  }

  @Test
  void concurrentPairsAreNoted() {
    String log =
        """
        # Benchmarking Multi-PingPong
        # ( 4 groups of 2 processes each running simultaneous )
        #bytes #repetitions t_min[usec] t_max[usec] t_avg[usec] Mbytes/sec
        1000 9 1.00 4.00 2.00 250.00
        """;
    assertThat(getMicros(read(log, notes::add))).containsExactly(2.0);
    assertThat(notes).containsExactly("4 pairs ran concurrently");
  }

  @Test
  void netPipesModeNoticeCountsBeforeOrAfterItsRows() {
    String notice = "Streaming in one direction only.\n";
    assertThat(read(notice + NETPIPE_ROWS).conditions().mode()).isEqualTo(Mode.STREAM);
    assertThat(read(NETPIPE_ROWS + notice).conditions().mode()).isEqualTo(Mode.STREAM);
    SweepResult mixed = read(notice + NETPIPE_ROWS + NETPIPE_ROWS);
    assertThat(mixed.conditions().path()).isEqualTo("NetPIPE");
  }

  @Test
  void osuVersion7IsRead() {
    Path file =
        Path.of(
            System.getProperty("root.dir"), "probe-examples/src/test/resources/osu_latency_7.txt");
    assertThat(getMicros((SweepResult) InputFile.read(file))).hasSize(23).startsWith(0.171);
  }
}
