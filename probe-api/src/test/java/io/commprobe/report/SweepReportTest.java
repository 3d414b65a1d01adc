package io.commprobe.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Measurement;
import io.commprobe.SweepResult;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SweepReportTest {
  /** The latency rises from 1 to 5 µs at 8 KiB; the bandwidth is 10,000 MB/s throughout. */
  private static final SweepResult SWEEP =
      SweepResult.of(
          IntStream.rangeClosed(0, 22)
              .map(exponent -> 1 << exponent)
              .mapToObj(bytes -> Measurement.of(bytes, (bytes < 8192 ? 1 : 5) + bytes / 1e4))
              .toList());

  @Test
  void eachPlotShowsTwoSegmentsAndTheSwitchSize() {
    String[] plots = HtmlReport.of(SWEEP).split("<figure");
    assertThat(plots).hasSize(3);
    for (int i = 1; i < plots.length; i++) {
      String plot = plots[i].substring(0, plots[i].indexOf("</figure>"));
      assertThat(plot.split("<polyline")).hasSize(3);
      assertThat(plot.split("class=\"marker\"")).hasSize(2);
      assertThat(plot).containsPattern("class=\"marker\"[^>]*>(</line>)?\\s*<text[^>]*>8 KiB<");
    }
  }

  @Test
  void theTextGivesEachSegmentAndTheSwitchSize() {
    assertThat(TextReport.of(SWEEP).replaceAll("\\s+", " "))
        .containsSubsequence("switches at 8 KiB", "1 4096 1.000 10000", "8192 4194304 5.000 10000");
  }
}
