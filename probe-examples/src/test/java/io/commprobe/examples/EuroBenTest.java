package io.commprobe.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class EuroBenTest {
  @Test
  void fitsAnUnweightedLineToTheSmallSizesThatWereReached() {
    SweepResult sweep =
        SweepResult.of(
            List.of(
                Measurement.of(40, 2),
                Measurement.of(80, 4),
                Measurement.of(120, 3),
                Measurement.of(160, 1)));
    assertThat(formatSweep(sweep))
        .contains("latency 2.000 us, error 22.6%", "maximum bandwidth 160.0 MB/s")
        .contains("data integrity not known");
  }

  @Test
  void oneSmallSizeGivesNoLatency() {
    assertThat(formatSweep(SweepResult.of(List.of(Measurement.of(4, 2), Measurement.of(400, 3)))))
        .contains("latency not known");
  }

  @Test
  void countsOnlyTheVerifiedSizes() {
    Measurement verified =
        new Measurement(
            4, Timing.of(1), Optional.empty(), RoundTrips.none(), Set.of(), Conditions.of(""), 1);
    SweepResult sweep =
        SweepResult.of(List.of(verified, Measurement.of(8, 1)), List.of(), List.of(12));
    assertThat(formatSweep(sweep)).contains("data integrity passed at 1 of 3 sizes");
  }

  private static String formatSweep(SweepResult sweep) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    EuroBen.printSweep(sweep, new PrintStream(bytes, true, UTF_8));
    return bytes.toString(UTF_8);
  }
}
