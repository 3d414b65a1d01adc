package io.commprobe.report;

import static io.commprobe.report.ComparisonTest.createLaunch;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Result;
import io.commprobe.links.LinkReport;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;

class ComparisonReportTest {
  @Test
  void theReportsHaveBothSidesAndPlots() {
    Comparison comparison = Comparison.of(createLaunch(1, "a", "b"), createLaunch(2, "a", "<c>"));
    String sides =
        "old %1$s a, b %2$s new %1$s a, <c> %2$s"
            .formatted(
                comparison.conditions().time().truncatedTo(ChronoUnit.SECONDS),
                comparison.conditions().library());
    assertThat(TextReport.of(comparison).replaceAll("\\s+", " "))
        .startsWith("Regression: 23 worse")
        .contains("1 time 1.000 2.000 +100.0%", sides);
    assertThat(HtmlReport.of(comparison))
        .contains(
            "aria-label=\"Time\"", "aria-label=\"Change\"", "<title>1, time: 2.00x", "&lt;c&gt;")
        .doesNotContain("<c>");
  }

  @Test
  void aSavedComparisonLoadsWithItsChanges() throws IOException {
    LinkReport links = ResultFixtures.createLinkReport();
    for (Comparison comparison :
        List.of(
            Comparison.of(
                List.of(createLaunch(1, "a", "b"), createLaunch(1.01, "a", "b")),
                createLaunch(2, "a", "c"),
                0.05),
            Comparison.of(ResultFixtures.removeMatrix(links, List.of()), links),
            Comparison.of(
                ResultFixtures.createMeasurement(), ResultFixtures.createMeasurement()))) {
      Result loaded = ResultsTest.readJson(ResultsTest.toJson(comparison));
      assertThat(loaded).isEqualTo(comparison);
      assertThat(TextReport.of(loaded)).isEqualTo(TextReport.of(comparison));
    }
  }
}
