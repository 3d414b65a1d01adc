package io.commprobe;

import static io.commprobe.SyntheticLink.POWERS_OF_TWO;
import static io.commprobe.SyntheticLink.STRAIGHT;
import static io.commprobe.SyntheticLink.findSpikeCandidates;
import static io.commprobe.SyntheticLink.scaleTime;
import static io.commprobe.SyntheticLink.selectNextSizes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Tests the planner together with {@link CostModel}, as a live sweep uses them. */
class RefinementPlannerTest {
  private static final int SEED_COUNT = 500;

  @ParameterizedTest
  @FieldSource("io.commprobe.SyntheticLink#ALL")
  void locatesKnownSwitchesUnderThreePercentNoise(SyntheticLink link) {
    int locatedCount = 0;
    int extraSizeCount = 0;
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      List<Measurement> points = link.runSweep(0.03, seed);
      extraSizeCount += points.size() - POWERS_OF_TWO.length;
      locatedCount += hasSwitchesOf(link, CostModel.of(points)) ? 1 : 0;
    }
    assertThat(locatedCount).isGreaterThanOrEqualTo(SEED_COUNT * 95 / 100);
    assertThat((double) extraSizeCount / SEED_COUNT)
        .isLessThan(link.lines().size() == 1 ? 0.1 : 12);
  }

  @Test
  void locatesAJumpAtAnySizeAndThenStops() {
    for (int bytes = 20; bytes < 1_000_000; bytes += bytes / 7) {
      SyntheticLink link = SyntheticLink.of("", 0, 1, 1000, bytes, 2 + bytes / 800.0, 2000);
      List<Measurement> points = link.runSweep(0, 0);
      assertThat(hasSwitchesOf(link, CostModel.of(points))).as("jump at %d", bytes).isTrue();
      assertThat(selectNextSizes(points)).isEmpty();
    }
  }

  @Test
  void aJumpNextToAPowerOfTwoTakesTwoExtraSizes() {
    List<Measurement> points =
        SyntheticLink.of("", 0, 1, 9000, 257, 2, 9000, 4040, 6, 10_000).runSweep(0, 0);
    assertThat(points).hasSize(POWERS_OF_TWO.length + 4);
    assertThat(CostModel.of(points).switchBytes()).containsExactly(264L, 4096L);
  }

  @Test
  void refinesASharpBendWithoutReportingASwitch() {
    SyntheticLink link = SyntheticLink.of("", 0, 1, 1000, 12_000, 11, 6000);
    CostModel model = CostModel.of(link.runSweep(0, 0));
    assertThat(model.switchBytes()).isEmpty();
    assertThat(model.predictMicros(12_000)).isCloseTo(13, withinPercentage(5));
  }

  @Test
  void selectsNoSizeAboveOneMebibyte() {
    SyntheticLink link = SyntheticLink.of("", 0, 1, 8000, 1_500_000, 1, 2500);
    assertThat(selectNextSizes(link.createExactTable())).isEmpty();
  }

  @Test
  void requestsNothingWithoutAJumpOrASpike() {
    for (int[] sizes : new int[][] {{}, {0}, {8}, {0, 1}, {1, 1 << 20}, POWERS_OF_TWO}) {
      assertThat(selectNextSizes(STRAIGHT.measureExactly(sizes))).isEmpty();
      assertThat(findSpikeCandidates(STRAIGHT.measureExactly(sizes))).isEmpty();
    }
  }

  @Test
  void aJumpThatDistantSizesCannotConfirmGetsTwoCloseOnes() {
    int[] kibibytes = {8, 16, 32, 33, 62, 64, 128, 256, 512};
    double[] micros = {10.7, 12.1, 17.1, 17.1, 21.3, 41.2, 52.2, 98.5, 135.6};
    List<Measurement> points = new ArrayList<>();
    for (int i = 0; i < micros.length; i++) {
      points.add(Measurement.of(1024 * kibibytes[i], micros[i]));
    }
    assertThat(CostModel.of(points).switchBytes()).isEmpty();
    assertThat(SyntheticLink.selectConfirmingSizes(points)).containsExactly(60 << 10, 66 << 10);

    points.addAll(List.of(Measurement.of(60 << 10, 21), Measurement.of(66 << 10, 42)));

    assertThat(CostModel.of(points).switchBytes()).containsExactly(64L << 10);
    assertThat(SyntheticLink.selectConfirmingSizes(points)).isEmpty();
  }

  @Test
  void suspectsASpikeAtAnySize() {
    for (int i = 0; i < POWERS_OF_TWO.length; i++) {
      assertThat(findSpikeCandidates(scaleTime(STRAIGHT.createExactTable(), i, 1.4)))
          .containsExactly(1 << i);
    }
  }

  @Test
  void suspectsTwoAdjacentSpikes() {
    List<Measurement> points = scaleTime(scaleTime(STRAIGHT.createExactTable(), 5, 2), 6, 2);
    assertThat(findSpikeCandidates(points)).containsExactly(32, 64);
  }

  @ParameterizedTest
  @FieldSource("io.commprobe.SyntheticLink#ALL")
  void doesNotSuspectTheEdgeOfAJump(SyntheticLink link) {
    assertThat(findSpikeCandidates(link.runSweep(0, 0))).isEmpty();
  }

  /** Returns whether the model has the link's switches, each at most 4% too high. */
  private static boolean hasSwitchesOf(SyntheticLink link, CostModel model) {
    boolean matches = model.segments().size() == link.lines().size();
    for (int i = 1; matches && i < link.lines().size(); i++) {
      double ratio = (double) model.switchBytes().get(i - 1) / link.lines().get(i).fromBytes();
      matches = ratio >= 1 && ratio <= 1.04;
    }
    return matches;
  }
}
