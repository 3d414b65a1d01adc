package io.commprobe.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Measurement;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.links.Link;
import io.commprobe.links.Verdict;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class HtmlReportTest {
  @ParameterizedTest
  @FieldSource("io.commprobe.report.ResultsTest#KINDS")
  void aPageIsCompleteAndLoadsNothing(Result result, @TempDir Path dir) {
    HtmlReport.save(result, dir.resolve("r.html"));
    assertThat(dir.resolve("r.html"))
        .content(StandardCharsets.UTF_8)
        .startsWith("<!DOCTYPE html>")
        .endsWith("</html>\n")
        .contains("Some MPI 1.0")
        .doesNotContain("<script", "src=", "href=", "url(", "//", "NaN");
  }

  @Test
  void aSweepWithoutAFitKeepsItsTable() {
    for (int bytes : new int[] {0, 8}) {
      assertThat(HtmlReport.of(SweepResult.of(List.of(Measurement.of(bytes, 2)))))
          .contains(">2.000</td>", "No fit: ")
          .doesNotContain("<polyline");
    }
  }

  @Test
  void aLatencyShowsItsDistribution() {
    assertThat(HtmlReport.of(ResultFixtures.createMeasurement()))
        .contains("3 round trips, timed one by one", "class=\"bar\"");
  }

  @Test
  void findingsComeBeforeTheHeatMap() {
    assertThat(HtmlReport.of(ResultFixtures.createLinkReport()))
        .containsSubsequence("a host", "Heat map", "rank 1 (a) and rank 2 (b): 2383 MB/s");
  }

  @Test
  void hostNamesStayText() {
    String page =
        HtmlReport.of(
            ResultFixtures.createAllPairsReport(
                List.of("<script>", "\"'><b>&"), (a, b) -> Link.of(a, b, 1, 1)));
    assertThat(page).contains("&lt;script&gt;", "&lt;b&gt;&amp;").doesNotContain("<script>", "<b>");
  }

  @Test
  void aBinnedMapIsSmallAndKeepsItsWorstLinks() {
    List<String> hosts =
        ResultFixtures.createHostNames(512, 1).stream()
            .map(host -> host + ".x".repeat(100))
            .toList();
    String page =
        HtmlReport.of(
            ResultFixtures.createAllPairsReport(
                hosts,
                (a, b) -> {
                  Link link =
                      Link.of(a, b, a == 9 && b == 77 ? 3 : 1, a == 100 && b == 301 ? 400 : 100);
                  return a == 100 && b == 301 ? link.with(Verdict.SLOW) : link;
                }));
    assertThat(page.getBytes(StandardCharsets.UTF_8).length).isLessThan(5_000_000);
    assertThat(page).contains("2500 MB/s, slow", "3.000 us, ok", "class=\"ring\"");
  }
}
