package io.commprobe;

import static io.commprobe.SyntheticLink.SHARED_MEMORY;
import static io.commprobe.SyntheticLink.STRAIGHT;
import static io.commprobe.SyntheticLink.scaleTime;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

class CostModelTest {
  private static final Percentage EXACTLY = withinPercentage(1e-6);

  @ParameterizedTest
  @FieldSource("io.commprobe.SyntheticLink#ALL")
  void reproducesExactData(SyntheticLink link) {
    CostModel model = CostModel.of(link.runSweep(0, 0));
    for (int bytes : new int[] {0, 3, 300, 9000, 25_000, 3_000_000, 1 << 30}) {
      assertThat(model.predictMicros(bytes)).isCloseTo(link.getMicros(bytes), EXACTLY);
    }
    assertThat(model.segments()).hasSameSizeAs(link.lines());
    for (int i = 0; i < link.lines().size(); i++) {
      LinearFit expected = link.lines().get(i);
      LinearFit actual = model.segments().get(i);
      assertThat(actual.latencyMicros()).isCloseTo(expected.latencyMicros(), EXACTLY);
      assertThat(actual.microsPerByte()).isCloseTo(expected.microsPerByte(), EXACTLY);
    }
  }

  @Test
  void interpolatesAcrossAJump() {
    CostModel model = CostModel.of(SHARED_MEMORY.createExactTable());
    assertThat(model.switchBytes()).containsExactly(4096L);
    assertThat(model.predictMicros(3072))
        .isCloseTo((SHARED_MEMORY.getMicros(2048) + SHARED_MEMORY.getMicros(4096)) / 2, EXACTLY);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.5, 1.4, 2, 10})
  void anOutlierIsPredictedAsMeasuredAndIsNoSwitch(double factor) {
    for (int i = 0; i <= 22; i++) {
      CostModel model = CostModel.of(scaleTime(STRAIGHT.createExactTable(), i, factor));
      assertThat(model.switchBytes()).as("outlier at %d", 1 << i).isEmpty();
      assertThat(model.predictMicros(1 << i)).isEqualTo(factor * STRAIGHT.getMicros(1 << i));
    }
  }

  @Test
  void oneSpikeDoesNotSetTheSlopeOfExtrapolation() {
    for (int i = 19; i <= 22; i++) {
      CostModel model = CostModel.of(scaleTime(STRAIGHT.createExactTable(), i, 2));
      assertThat(model.predictMicros(1 << 30))
          .isCloseTo(STRAIGHT.getMicros(1 << 30), withinPercentage(1));
    }
  }

  @Test
  void extrapolationIgnoresNoiseBetweenAdjacentSizes() {
    List<Measurement> points = STRAIGHT.measureExactly(1 << 18, 1 << 19, 1 << 20, (1 << 20) + 1);
    CostModel model = CostModel.of(scaleTime(points, 3, 0.98));
    assertThat(model.predictMicros(1 << 24))
        .isCloseTo(STRAIGHT.getMicros(1 << 24), withinPercentage(3));
  }

  @Test
  void extrapolationUsesOnlyTheLastProtocol() {
    SyntheticLink link = SyntheticLink.of("", 0, 1, 8000, 1_500_000, 1, 2500);
    assertThat(CostModel.of(link.createExactTable()).predictMicros(1 << 28))
        .isCloseTo(link.getMicros(1 << 28), EXACTLY);
  }

  @Test
  void aSmallJumpIsNoSwitch() {
    SyntheticLink link = SyntheticLink.of("", 0, 1, 1e6, 512, 1.2, 1e6);
    assertThat(CostModel.of(link.createExactTable()).switchBytes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0.22, 0.33, false", "0.55, 0.85, false", "0.1, 0.25, true", "1, 1.5, true"})
  void aJumpOfAFewCacheMissesIsASwitchOnlyIfItDoublesTheTime(
      double belowMicros, double aboveMicros, boolean expected) {
    SyntheticLink link = SyntheticLink.of("", 0, belowMicros, 1e6, 257, aboveMicros, 1e6);
    assertThat(CostModel.of(link.runSweep(0, 0)).switchBytes())
        .isEqualTo(expected ? List.of(264L) : List.of());
  }

  @Test
  void aGradualLossOfBandwidthAtACacheLimitIsNoSwitch() {
    int[] kibibytes = {64, 128, 256, 512, 528, 992, 1024, 2048, 4096};
    double[] micros = {6.4, 10.6, 19, 40, 41, 128, 132, 330, 720};
    List<Measurement> points =
        IntStream.range(0, micros.length)
            .mapToObj(i -> Measurement.of(1024 * kibibytes[i], micros[i]))
            .toList();
    assertThat(CostModel.of(points).switchBytes()).isEmpty();
  }

  @Test
  void aJumpBetweenOverlappingIntervalsIsNoSwitch() {
    List<Measurement> points = SHARED_MEMORY.runSweep(0, 0);
    assertThat(CostModel.of(addIntervals(points, 0.1)).switchBytes()).containsExactly(4096L);
    assertThat(CostModel.of(addIntervals(points, 0.3)).switchBytes()).isEmpty();
  }

  @Property(tries = 300, seed = "1")
  void twoPairsOfAdjacentSizesHaveNoSwitch(@ForAll long seed) {
    int[] sizes = {6_185_592, 6_185_593, 19_145_880, 19_145_881};
    assertThat(CostModel.of(STRAIGHT.measureSizes(sizes, 0.2, new Random(seed))).switchBytes())
        .isEmpty();
  }

  @Test
  void takesTheMedianOfARepeatedSize() {
    CostModel model =
        CostModel.of(
            List.of(
                Measurement.of(8, 90),
                Measurement.of(800, 5),
                Measurement.of(8, 2),
                Measurement.of(8, 1)));
    assertThat(model.predictMicros(8)).isEqualTo(2);
  }

  @Test
  void findsSwitchesAmongTheLargestNumberOfPoints() {
    int[] sizes = IntStream.range(0, 100_000).map(i -> 10 * i).toArray();
    CostModel model =
        CostModel.of(SyntheticLink.TWO_JUMPS.measureSizes(sizes, 0.03, new Random(1)));
    assertThat(model.switchBytes()).containsExactly(1000L, 50_000L);
  }

  @Test
  void sizesForAPercentageOfPeakFollowTheLine() {
    CostModel model = CostModel.of(STRAIGHT.createExactTable());
    assertThat(model.peakBytesPerSecond()).isCloseTo(1e9, withinPercentage(0.001));
    assertThat(model.halfPeakBytes()).isEqualTo(2000);
    assertThat(model.bytesForPercentOfPeak(90)).isEqualTo(18_000);
  }

  @Test
  void thePeakMayLieBeforeACacheLimit() {
    SyntheticLink link = SyntheticLink.of("", 0, 1, 10_000, 300_000, 1, 4000);
    CostModel model = CostModel.of(link.createExactTable());
    assertThat(model.bytesForPercentOfPeak(100)).isEqualTo(262_144);
    assertThat(model.peakBytesPerSecond()).isCloseTo(262_144e6 / link.getMicros(262_144), EXACTLY);
  }

  @Test
  void claimsNoPeakBeyondASweepOfSmallSizes() {
    CostModel model = CostModel.of(STRAIGHT.measureExactly(1, 2, 4, 8, 16));
    assertThat(model.peakBytesPerSecond()).isCloseTo(16e6 / 2.016, EXACTLY);
  }

  @Test
  void modelsOfTheSameMeasurementsAreEqual() {
    List<Measurement> points = SHARED_MEMORY.createExactTable();
    CostModel model = CostModel.of(points);
    Collections.reverse(points);
    assertThat(CostModel.of(points)).isEqualTo(model).hasSameHashCodeAs(model);
    assertThat(CostModel.of(scaleTime(points, 3, 1.01))).isNotEqualTo(model);
  }

  @Property(tries = 2000, seed = "1")
  void anyTableGivesConsistentAnswers(@ForAll long seed) {
    Random random = new Random(seed);
    double noise = Math.pow(10, random.nextInt(5) - 3) * random.nextInt(3);
    List<Measurement> points = new ArrayList<>();
    int bytes = random.nextInt(2) * random.nextInt(1 << random.nextInt(28));
    for (int count = 2 + random.nextInt(30); count > 0; count--) {
      double micros = Math.exp(noise * (random.nextDouble() - 0.5));
      points.add(Measurement.of(bytes, seed % 2 == 0 ? micros : micros * (1 + bytes / 100.0)));
      bytes += 1 + random.nextInt(1 << random.nextInt(25));
    }
    CostModel model = CostModel.of(points);
    for (Measurement point : points) {
      assertThat(model.predictMicros(point.bytes())).isEqualTo(point.oneWayMicros());
    }
    for (long size : new long[] {0, 1, bytes / 2, bytes, Long.MAX_VALUE}) {
      assertThat(model.predictMicros(size)).isPositive().isFinite();
    }
    assertThat(model.segments()).allMatch(line -> line.fromBytes() < line.toBytes());
    assertThat(LinearFit.of(points).bandwidthBytesPerSecond()).isPositive().isFinite();
    long halfPeakBytes = model.halfPeakBytes();
    double target = model.peakBytesPerSecond() / 2e6;
    assertThat(halfPeakBytes / model.predictMicros(halfPeakBytes))
        .isGreaterThan(target * (1 - 1e-9));
    assertThat((halfPeakBytes - 1) / model.predictMicros(halfPeakBytes - 1)).isLessThan(target);
    assertThat(IntStream.of(SyntheticLink.selectNextSizes(points)).boxed().toList())
        .isSorted()
        .doesNotHaveDuplicates()
        .doesNotContainAnyElementsOf(points.stream().map(Measurement::bytes).toList())
        .allMatch(size -> size > points.get(0).bytes())
        .allMatch(size -> size < points.get(points.size() - 1).bytes());
  }

  @Test
  void rejectsBadInput() {
    CostModel model = CostModel.of(STRAIGHT.createExactTable());
    assertThatThrownBy(() -> CostModel.of(List.of(Measurement.of(1, 1))))
        .isInstanceOf(ProbeException.class)
        .hasMessageContaining("different sizes");
    assertThatThrownBy(() -> model.predictMicros(-1)).hasMessageContaining("but is -1");
    for (double percent : new double[] {0, 101, Double.NaN}) {
      assertThatThrownBy(() -> model.bytesForPercentOfPeak(percent))
          .hasMessageContaining("above 0 and at most 100");
    }
  }

  private static List<Measurement> addIntervals(List<Measurement> points, double halfWidth) {
    List<Measurement> result = new ArrayList<>();
    for (Measurement point : points) {
      double micros = point.oneWayMicros();
      double low = micros * (1 - halfWidth);
      Timing timing = new Timing(micros, low, micros * (1 + halfWidth), low, micros, 8, 800);
      result.add(
          new Measurement(
              point.bytes(),
              timing,
              Optional.empty(),
              RoundTrips.none(),
              Set.of(),
              point.conditions(),
              0));
    }
    return result;
  }
}
