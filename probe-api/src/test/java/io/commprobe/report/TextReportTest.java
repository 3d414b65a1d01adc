package io.commprobe.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeOptions;
import io.commprobe.Result;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextReportTest {
  /** Returns a sweep whose size {@code i} is {@code 8 * i} bytes. */
  private static SweepResult createSweep(Mode mode, int... verifiedMessages) {
    Conditions conditions = ResultFixtures.createConditions(mode, List.of("a", "b"));
    return SweepResult.of(
        IntStream.range(0, verifiedMessages.length)
            .mapToObj(
                i ->
                    new Measurement(
                        8 * i,
                        Timing.of(1.0 + i),
                        Optional.empty(),
                        RoundTrips.none(),
                        Set.of(),
                        conditions,
                        verifiedMessages[i]))
            .toList());
  }

  @Test
  void integrityVerdictFollowsTheVerifiedMessages() {
    assertThat(TextReport.of(createSweep(Mode.PING_PONG, 0, 2, 2)))
        .contains("passed for the last timed message of every size (4 timed messages verified)");
    assertThat(TextReport.of(createSweep(Mode.PING_PONG, 0, 2, 0)))
        .contains("verified at only 1 of 2 sizes")
        .doesNotContain("passed");
    assertThat(TextReport.of(createSweep(Mode.PING_PONG, 0, 0, 0)))
        .contains("not known: the result records no verified message")
        .doesNotContain("passed");
  }

  @Test
  void bidirectionalResultsSayThatTheySumBothDirections() {
    SweepResult sweep = createSweep(Mode.BIDIRECTIONAL, 1, 1);
    for (Result result :
        List.of(sweep, sweep.measurements().get(1), ResultFixtures.createLinkReport())) {
      assertThat(TextReport.of(result)).contains("sum of both directions");
    }
    assertThat(TextReport.of(createSweep(Mode.STREAM, 1, 1))).doesNotContain("sum of both");
  }

  @Test
  void savedReportHasTheVersionAndTheDateAndNoEscapeCodes(@TempDir Path directory) {
    Instant time = Instant.parse("2026-05-06T07:08:09Z");
    Conditions conditions =
        new Conditions(
            "",
            "",
            "",
            List.of(0, 1),
            List.of("a", "b\033[2J"),
            time,
            Mode.PING_PONG,
            ProbeOptions.defaults(),
            "7.8.9");
    Path file = directory.resolve("report.txt");

    TextReport.save(Measurement.of(8, 2, conditions), file);

    assertThat(file)
        .content()
        .containsPattern("commprobe +7\\.8\\.9")
        .contains("2026-05-06T07:08:09Z")
        .doesNotContain("\033");
  }
}
