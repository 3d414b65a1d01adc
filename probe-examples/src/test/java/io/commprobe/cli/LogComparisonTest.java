package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.SharedData;
import io.commprobe.group.Collective;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.report.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs with several tables, through the command line. */
class LogComparisonTest {
  private static final String OSU_LATENCY =
      "# OSU MPI Latency Test v7.5\n# Size  Avg Latency(us)\n";

  @TempDir Path directory;

  private Path write(String text) throws IOException {
    return Files.writeString(Files.createTempFile(directory, "", ".log"), text);
  }

  private CommandResult compare(String before, String after, Object... options) throws IOException {
    return CommandResult.of(
        Stream.concat(Stream.of("compare", write(before), write(after)), Stream.of(options))
            .toArray());
  }

  /** Returns three rows, in whose template S stands for the size and T for {@code value}. */
  private static String createRows(String template, double value) {
    StringBuilder rows = new StringBuilder();
    for (int bytes = 8; bytes <= 32; bytes *= 2) {
      rows.append(template.replace("S", "" + bytes).replace("T", "" + value)).append('\n');
    }
    return rows.toString();
  }

  private static String createImbTable(String benchmark, int processCount, double micros) {
    return ("# Benchmarking " + benchmark + "\n# #processes = " + processCount + "\n")
        + "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n"
        + createRows("S 1000 0.5 99 T", micros);
  }

  @Test
  void everySharedCaseGivesItsExpectedResult() throws IOException {
    // By the last file of a case: the status, and what the output contains.
    Map<String, List<String>> expected =
        Map.of(
            "latency-and-bandwidth-new.txt", List.of("1", "osu_bw Regression: 7 worse"),
            "host-pairs-new.csv", List.of("1", "hosta - hostc Regression: 11 worse"),
            "narrow-regression-new.txt", List.of("1", "16384 time 3.020 30.25 +901.7%"),
            "mpich-p2p-latency.txt", List.of("0", "65536,7.29900,", ",ping-pong,"),
            "mpich-p2p-bw.txt", List.of("0", "65536,5.94900,", ",stream,"),
            "mpich-p2p-bw-no-sigma.txt", List.of("0", "65536,5.94900,", ",stream,"),
            "osu-transmit-size.txt", List.of("0", "32768,4.45000,", ",ping-pong,"),
            "imb-p2p-pingpong.txt", List.of("0", "65536,14.6000,", "32 pairs ran concurrently"),
            "labelled-rows.txt", List.of("0", "65536,7.29900,", ",ping-pong,"));
    Path cases = SharedData.resolve("log-cases");
    List<String> rows = Files.readAllLines(cases.resolve("expected.csv"));
    assertThat(rows).hasSize(expected.size() + 1);
    for (String row : rows.subList(1, rows.size())) {
      String command = row.substring(0, row.indexOf(','));
      List<String> parts = expected.get(command.replaceAll(" --.*", "").replaceAll(".* ", ""));
      CommandResult result =
          CommandResult.of(
              Stream.of(command.split(" "))
                  .map(word -> word.contains(".") ? cases.resolve(word) : word)
                  .toArray());
      assertThat(result.status()).as(command).hasToString(parts.get(0));
      assertThat(result.words() + result.err())
          .as(command)
          .contains(parts.subList(1, parts.size()));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "src,dst,bytes,us~a,b,S,T~a,c,S,T~b,c,S,T",
        "rank0;rank1;bytes;us~0;1;S;T~0;2;S;T~1;2;S;T",
        "bytes,us,peer~S,T,10.0.0.1~S,T,10.0.0.2~S,T,10.0.0.3",
        "bytes,us~S,T~S,T~S,T"
      })
  void oneSlowPairInATableRegresses(String lines) throws IOException {
    String[] parts = lines.split("~");
    String others = parts[0] + "\n" + createRows(parts[1], 2) + createRows(parts[2], 2);
    String healthy = others + createRows(parts[3], 2);
    assertThat(compare(healthy, others + createRows(parts[3], 3)).out())
        .startsWith("Regression: 3 worse, 0 better, 6 unchanged");
    assertThat(compare(healthy, healthy).status()).isZero();
  }

  @Test
  void aPairIsNamedByBothHosts() throws IOException {
    String first = "src,dst,bytes,us\n" + createRows("a,b,S,T", 2);
    assertThat(compare(first + createRows("a,c,S,T", 2), first + createRows("A,C,S,T", 3)).words())
        .contains("a - c Regression: 3 worse");
  }

  @Test
  void numberedTrialsAreSamplesOfOneRun() throws IOException {
    String trials = "trial,bytes,us\n" + createRows("1,S,T", 2) + createRows("2,S,T", 2);
    assertThat(compare(trials, trials + createRows("3,S,T", 9)).out())
        .startsWith("No regression: 0 worse, 0 better, 3 unchanged");
  }

  @Test
  void runsAreMatchedByTheLineAboveThem() throws IOException {
    String far = "node1 node9\n" + OSU_LATENCY + createRows("S T", 5);
    String near = "node1 node2\n" + OSU_LATENCY;
    CommandResult result =
        compare(near + createRows("S T", 2) + far, far + near + createRows("S T", 4));
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.words()).contains("osu_latency; node1 node2; line 10 Regression: 3 worse");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Allreduce", "Allgatherv", "Sendrecv"})
  void everyTableOfAnImbLogIsCompared(String benchmark) throws IOException {
    String others = createImbTable("Bcast", 4, 2) + createImbTable(benchmark, 2, 9);
    CommandResult result =
        compare(
            others + createImbTable(benchmark, 4, 3),
            others + createImbTable(benchmark, 4, 4),
            "--format",
            "csv");
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out().lines().filter(line -> line.endsWith("regressed")))
        .hasSize(3)
        .allMatch(line -> line.contains("; 4 processes: time,3.00000,4.00000"));
  }

  @Test
  void aTableThatIsMissingOrUnreadableIsBadInputUnlessOthersAreSelected() throws IOException {
    String broadcast = createImbTable("Bcast", 4, 2);
    String both = broadcast + createImbTable("Reduce", 4, 2);
    String unknown = broadcast + "# Acme Wavefront Test\nsize  time (us)\n4 2\n";
    for (CommandResult result : List.of(compare(both, broadcast), compare(broadcast, both))) {
      assertThat(result.status()).isEqualTo(2);
      assertThat(result.err()).contains("'IMB reduce; 4 processes'", "--table");
    }
    assertThat(compare(unknown, unknown).err()).contains("an unknown benchmark");
    assertThat(compare(both, unknown, "--table", "broadcast").status()).isZero();
    assertThat(compare(both, both, "--table", "gather").err())
        .contains("matches none of 'IMB broadcast");
    assertThat(compare(broadcast, createImbTable("Bcast", 8, 2)).status()).isEqualTo(2);
  }

  @Test
  void aCollectiveLogIsReportedButNotComparedWithAnotherDefinitionOfTime() throws IOException {
    Path log = write(createImbTable("Allreduce", 2, 3) + createImbTable("Allreduce", 4, 5));
    Path saved = directory.resolve("log.json");
    assertThat(CommandResult.of("report", log).words()).contains("IMB", "16 5.000");
    assertThat(CommandResult.of("report", log, "--table", "2", "--output", saved).words())
        .contains("16 3.000");
    assertThat(CommandResult.of("compare", saved, log, "--table", "2").status()).isZero();

    Path own = directory.resolve("own.json");
    Results.save(
        GroupResult.ofCollective(Collective.ALLREDUCE, List.of(GroupMeasurement.of(8, 3))), own);
    CommandResult result = CommandResult.of("compare", own, log, "--table", "2");
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("same definition of time", "slowest rank", "IMB");
  }
}
