package io.commprobe.report;

import static io.commprobe.report.ComparisonTest.createLaunch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringWriter;
import java.time.temporal.ChronoUnit;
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
    assertThatThrownBy(() -> Results.write(comparison, new StringWriter()))
        .hasMessageContaining("cannot be saved");
  }
}
