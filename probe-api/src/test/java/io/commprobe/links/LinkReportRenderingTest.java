package io.commprobe.links;

import static io.commprobe.links.TestCluster.matchEitherEnd;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.report.HtmlReport;
import io.commprobe.report.TextReport;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleBiFunction;
import org.junit.jupiter.api.Test;

/** What the text and HTML reports of a link test say. */
class LinkReportRenderingTest {
  private static final int BYTES = 1_000_000;

  /** Diagnoses one rank per host, with a latency of 2 us and the given transfer times. */
  private static LinkReport diagnose(
      List<String> hosts, ToDoubleBiFunction<Integer, Integer> microsFromTo) {
    LinkMatrix.Builder matrix = LinkMatrix.builder(hosts.size());
    for (int b = 1; b < hosts.size(); b++) {
      for (int a = 0; a < b; a++) {
        float forward = (float) microsFromTo.applyAsDouble(a, b);
        float reverse = (float) microsFromTo.applyAsDouble(b, a);
        matrix.add(
            new Link(a, b, 2, forward, reverse, 0, 0, Verdict.OK, Set.of(Link.Flag.DIRECTIONAL)));
      }
    }
    return LinkReport.diagnose(matrix.build(), hosts, BYTES);
  }

  private static String renderText(LinkReport report) {
    return TextReport.of(report).replaceAll(" +", " ");
  }

  @Test
  void theVerdictComesFirstAndTheDirectionIsShownEverywhere() {
    LinkReport report =
        diagnose(List.of("a", "b", "c.example.org", "d"), (from, to) -> from == 2 ? 400 : 100);
    assertThat(renderText(report))
        .containsSubsequence(
            "Faulty: 1 finding among 6 links",
            "when sending",
            "rank 2 (c.example.org) rank 0 (a) this way only bandwidth 2500 MB/s 10000 MB/s",
            "sbatch --exclude=c\n",
            " . . . b\n # # # c.example.org\n . . . d\n");
    assertThat(HtmlReport.of(report))
        .contains(
            "rank 2 (c.example.org) to rank 0 (a): 2.000 us, 2500 MB/s, 4.00x the reference time, slow",
            "rank 0 (a) to rank 2 (c.example.org): 2.000 us, 10000 MB/s, 1.00x the reference time, ok");
  }

  @Test
  void theHeatMapUsesTheReferenceOfTheDiagnosis() {
    LinkReport report =
        diagnose(List.of("a", "b", "c"), (from, to) -> from == 0 || to == 0 ? 400 : 100);
    assertThat(HtmlReport.of(report))
        .contains("0.25x of the reference bandwidth", "4.00x the reference time, slow")
        .doesNotContain("0.25x the reference time", "1.00x the reference time, slow");
  }

  @Test
  void theHeatMapHasOneRowForEachHost() {
    LinkReport report =
        new TestCluster(3, 4).degradeHosts(matchEitherEnd(host -> host == 1), 1, 3).runTest();
    assertThat(renderText(report)).contains(" . # . node0\n # . # node1\n . # . node2\n");
  }

  @Test
  void twoHostsAreNotCalledHealthy() {
    assertThat(renderText(diagnose(List.of("a", "b"), (from, to) -> 100)))
        .contains("Not judged")
        .doesNotContainIgnoringCase("healthy");
    assertThat(renderText(diagnose(List.of("a", "b", "c"), (from, to) -> 100)))
        .contains("Healthy")
        .doesNotContain("sbatch");
  }

  @Test
  void theShellReadsTheExcludeListAsOneWord() throws Exception {
    String hostile = "x'; echo $(id) `id` \"y\" *.z";
    String line =
        TextReport.of(
                diagnose(List.of(hostile, "b", "c"), (from, to) -> from * to == 0 ? 400 : 100))
            .lines()
            .filter(text -> text.contains("sbatch"))
            .findFirst()
            .orElseThrow();
    Process shell =
        new ProcessBuilder("sh", "-c", "sbatch() { printf '%s|' \"$@\"; }; " + line).start();
    assertThat(shell.getInputStream()).hasContent("--exclude=" + hostile + "|");
  }
}
