package io.commprobe.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import java.util.List;
import org.junit.jupiter.api.Test;

class PrometheusReportTest {
  @Test
  void aHostsMedianLeavesOutWhatWasNotMeasured() {
    LinkReport report =
        ResultFixtures.createAllPairsReport(
            List.of("a", "b", "c", "d"), (a, b) -> Link.of(a, b, b == 1 ? 500_000 : 0, 100));
    assertThat(PrometheusReport.of(report))
        .contains("commprobe_links_host_latency_seconds{host=\"a\"} 0.5\n")
        .doesNotContain("latency_seconds{host=\"c\"}");
  }
}
