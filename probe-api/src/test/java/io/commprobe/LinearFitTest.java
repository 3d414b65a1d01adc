package io.commprobe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class LinearFitTest {
  @Property(tries = 200, seed = "1")
  void recoversAnExactLine(
      @ForAll @DoubleRange(min = 0.05, max = 5000) double latency,
      @ForAll @DoubleRange(min = 1, max = 100_000) double megabytesPerSecond) {
    List<Measurement> points =
        SyntheticLink.of("", 0, latency, megabytesPerSecond).createExactTable();
    Collections.reverse(points);
    LinearFit fit = LinearFit.of(points);
    assertThat(fit.latencyMicros()).isCloseTo(latency, withinPercentage(1e-9));
    assertThat(fit.bandwidthBytesPerSecond())
        .isCloseTo(megabytesPerSecond * 1e6, withinPercentage(1e-9));
    assertThat(fit.residualError()).isLessThan(1e-6);
    assertThat(List.of(fit.fromBytes(), fit.toBytes())).containsExactly(1L, 1L << 22);
  }

  @Property(tries = 100, seed = "2")
  void aSweepRecoversAnExactLineFromAnySizes(
      @ForAll @Size(min = 2, max = 12) Set<@IntRange(max = 1 << 22) Integer> sizes) {
    int[] bytes = sizes.stream().mapToInt(size -> size).toArray();
    LinearFit fit = SweepResult.of(SyntheticLink.STRAIGHT.measureExactly(bytes)).fit();
    assertThat(fit.latencyMicros()).isCloseTo(2, withinPercentage(0.001));
    assertThat(fit.bandwidthBytesPerSecond()).isCloseTo(1e9, withinPercentage(0.001));
  }

  @Test
  void aSweepHasTheBandwidthThatARateLimiterSustainsAndIgnoresASpike() {
    List<Measurement> points =
        IntStream.of(SyntheticLink.POWERS_OF_TWO)
            .mapToObj(b -> Measurement.of(b, (b == 1 ? 60 : 25) + Math.max(0, b - 16_384) / 48.0))
            .toList();
    LinearFit fit = SweepResult.of(points).fit();
    assertThat(fit.latencyMicros()).isCloseTo(25, withinPercentage(1));
    assertThat(fit.bandwidthBytesPerSecond()).isCloseTo(48e6, withinPercentage(1));
  }

  @Test
  void keepsPrecisionWhenSizesAreCloseTogether() {
    int[] sizes = {1_000_000_000, 1_000_000_003, 1_000_000_006};
    LinearFit fit = LinearFit.of(SyntheticLink.STRAIGHT.measureExactly(sizes));
    assertThat(fit.bandwidthBytesPerSecond()).isCloseTo(1e9, withinPercentage(0.001));
  }

  @Test
  void standardErrorsMatchTheVariationBetweenRuns() {
    Random random = new Random(1);
    double latencySquares = 0;
    double slopeSquares = 0;
    for (int run = 0; run < 1000; run++) {
      LinearFit fit =
          LinearFit.of(
              SyntheticLink.STRAIGHT.measureSizes(SyntheticLink.POWERS_OF_TWO, 0.03, random));
      latencySquares += Math.pow((fit.latencyMicros() - 2) / fit.latencyErrorMicros(), 2);
      slopeSquares += Math.pow((fit.microsPerByte() - 0.001) / fit.microsPerByteError(), 2);
    }
    assertThat(Math.sqrt(latencySquares / 1000)).isBetween(0.9, 1.2);
    assertThat(Math.sqrt(slopeSquares / 1000)).isBetween(0.9, 1.2);
  }

  @Test
  void timeThatOutgrowsSizeGivesZeroLatency() {
    LinearFit fit = LinearFit.of(List.of(Measurement.of(1000, 1), Measurement.of(2000, 4)));
    assertThat(fit.latencyMicros()).isZero();
    assertThat(fit.microsPerByte()).isCloseTo(0.0012, withinPercentage(1e-9));
  }

  @Test
  void timeThatFallsGivesAFlatLineAndAFiniteBandwidth() {
    LinearFit fit = LinearFit.of(List.of(Measurement.of(1, 2), Measurement.of(12, 1)));
    assertThat(fit.microsPerByte()).isZero();
    assertThat(fit.latencyMicros()).isCloseTo(1.2, withinPercentage(1e-9));
    assertThat(fit.bandwidthBytesPerSecond()).isCloseTo(1e7, withinPercentage(1e-9));
    assertThat(fit.halfBandwidthBytes()).isEqualTo(6);
  }

  @Test
  void rejectsDegeneratePoints() {
    Measurement point = Measurement.of(8, 1);
    assertThatThrownBy(() -> LinearFit.of(List.of())).hasMessageContaining("at least 2, but is 0");
    assertThatThrownBy(() -> LinearFit.of(List.of(point, point)))
        .isInstanceOf(ProbeException.class)
        .hasMessage("the number of different sizes in a fit must be at least 2, but is 1");
    assertThatThrownBy(() -> LinearFit.of(List.of(point, Measurement.of(9, 1e-300))))
        .hasMessageContaining("the time of 9 bytes");
    assertThatThrownBy(() -> LinearFit.of(Collections.nCopies(100_001, point)))
        .hasMessageContaining("100000, but is 100001");
    assertThatThrownBy(() -> LinearFit.of(-1, 1e9)).hasMessageContaining("latencyMicros");
  }
}
