package io.commprobe.links;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Conditions;
import io.commprobe.Mode;
import io.commprobe.ProbeOptions;
import io.commprobe.links.Finding.Scope;
import io.commprobe.report.HtmlReport;
import io.commprobe.report.TextReport;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the text and HTML reports of a link test say. */
class LinkReportRenderingTest {
  private static final int BYTES = 1_000_000;

  private static LinkMatrix createMatrix(int rankCount, BiFunction<Integer, Integer, Link> link) {
    LinkMatrix.Builder matrix = LinkMatrix.builder(rankCount);
    for (int b = 1; b < rankCount; b++) {
      for (int a = 0; a < b; a++) {
        matrix.add(link.apply(a, b));
      }
    }
    return matrix.build();
  }

  /** Diagnoses links with a latency of 2 us and the given transfer times. */
  private static LinkReport diagnose(
      List<String> hosts, ToDoubleBiFunction<Integer, Integer> micros) {
    LinkMatrix matrix =
        createMatrix(
            hosts.size(),
            (a, b) -> Link.of(a, b, 2, micros.applyAsDouble(a, b), micros.applyAsDouble(b, a)));
    return LinkReport.diagnose(matrix, hosts, BYTES);
  }

  /** Returns a latency table of hosts whose two switches alternate. */
  private static LinkReport createTwoSwitchReport() {
    List<String> hosts = List.of("a", "b", "c", "d");
    List<String> first = List.of("top", "leaf2");
    List<String> second = List.of("top", "leaf10");
    return new LinkReport(
        "",
        0,
        List.of(),
        List.of(new Tier("network", 1, 2, 1, 0), new Tier("network tier 2", 2, 4, 1.6, 0)),
        new LinkReport.Counts(6, 0, 0, 0),
        List.of(),
        Optional.of(createMatrix(4, (a, b) -> Link.of(a, b, b - a == 2 ? 1 : 1.6, 0))),
        Set.of(),
        new Conditions(
            "",
            "x.csv",
            "",
            List.of(),
            hosts,
            Instant.EPOCH,
            Mode.PING_PONG,
            ProbeOptions.defaults(),
            ""),
        LinkCriteria.DEFAULT,
        false,
        "The spread is 60%.",
        Topology.of(Map.of("a", second, "b", first, "c", second, "d", first)),
        List.of("c"),
        Map.of());
  }

  private static String renderText(LinkReport report) {
    return TextReport.of(report).replaceAll(" +", " ");
  }

  @Test
  void theVerdictComesFirstAndTheDirectionIsShownEverywhere() {
    LinkReport report = diagnose(List.of("a", "b", "c", "d"), (from, to) -> from == 2 ? 400 : 100);
    assertThat(renderText(report))
        .containsSubsequence(
            "Faulty: 1 finding among 6 links",
            "when sending",
            "sbatch --exclude=c\n",
            " . . . b 10000 MB/s 2.000 us",
            " # # # c 2500 MB/s 2.000 us",
            "rank 2 (c) rank 0 (a) this way only bandwidth 2500 MB/s 10000 MB/s");
    assertThat(HtmlReport.of(report))
        .contains(
            "rank 2 (c) to rank 0 (a): 2500 MB/s, 4.00x the reference time, slow",
            "rank 0 (a) to rank 2 (c): 10000 MB/s, 1.00x the reference time, ok",
            "rank 2 (c) and rank 0 (a): 2.000 us, 1.00x the reference time, ok");
  }

  @Test
  void theHeatMapHasOneRowForEachHost() {
    LinkReport report =
        diagnose(
            List.of("a", "a", "b", "b", "c", "c"),
            (from, to) -> (from / 2 == 1) != (to / 2 == 1) ? 300 : 100);
    assertThat(renderText(report)).containsSubsequence(" . # . a ", " # . # b ", " . # . c ");
  }

  @Test
  void aRowOfSeveralHostsIsNamedAfterItsFaultyHost() {
    List<String> hosts = IntStream.range(0, 64).mapToObj(host -> "n" + host).toList();
    assertThat(renderText(diagnose(hosts, (from, to) -> from == 13 ? 400 : 100)))
        .containsSubsequence(" . n10 +1 ", " # n13 +1 ", " . n14 +1 ");
  }

  @Test
  void hostsAreGroupedBySwitchAndCellsShowAbsoluteValues() {
    assertThat(renderText(createTwoSwitchReport()))
        .containsSubsequence(
            " . | . . b 1.600 us leaf2\n . | . . d 1.600 us\n . . | . a 1.600 us leaf10\n",
            "2 groups, as given",
            "top / leaf2 2 b, d",
            "top / leaf10 2 a, c");
    assertThat(HtmlReport.of(createTwoSwitchReport()))
        .contains("class=\"switch\"", ">leaf10</text>", ">1.60</text>", "1.500 us (1.5x)")
        .containsPattern("class=\"s3\"[^>]*><title>b and a: 1.600 us, 1.00x the reference time");
  }

  @Test
  void theReasonAndDistantHostsAreShownAndNothingThatWasNotMeasured() {
    assertThat(renderText(createTwoSwitchReport()))
        .containsSubsequence("Link test of 4 hosts", "Not judged", "60%", "Distant hosts\n c\n")
        .doesNotContainIgnoringCase("healthy", "rank", "message size", "0 MB/s", "ping-pong");
    assertThat(HtmlReport.of(createTwoSwitchReport())).doesNotContain("Bandwidth", "1970");
  }

  @Test
  void findingsHaveTheirSlowdownAndOnlyHostsAtFaultAreExcluded() {
    Finding path = Finding.of(Scope.HOST_PAIR, List.of("a", "b"), Double.POSITIVE_INFINITY);
    Finding host = Finding.of(Scope.HOST, List.of("train.v2-worker-2"), 1.111);
    assertThat(renderText(LinkReport.of(List.of(path, host))))
        .containsSubsequence(
            "failed a, b: slow", "1.11x train", "sbatch --exclude=train.v2-worker-2\n");
    assertThat(renderText(LinkReport.of(List.of(path)))).contains("None").doesNotContain("sbatch");
    assertThat(renderText(LinkReport.of(List.of()))).contains("Healthy").doesNotContain("exclude");
  }

  @Test
  void theShellReadsTheExcludeListAsOneWord() throws Exception {
    String name = "x'; echo $(id) `id` \"y\" *.z";
    String line =
        TextReport.of(LinkReport.of(List.of(Finding.of(Scope.HOST, List.of(name), 4))))
            .lines()
            .filter(text -> text.contains("sbatch"))
            .findFirst()
            .orElseThrow();
    Process shell =
        new ProcessBuilder("sh", "-c", "sbatch() { printf '%s|' \"$@\"; }; " + line).start();
    assertThat(shell.getInputStream()).hasContent("--exclude=" + name + "|");
  }
}
