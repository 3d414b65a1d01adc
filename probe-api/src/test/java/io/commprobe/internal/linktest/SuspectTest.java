package io.commprobe.internal.linktest;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.internal.diagnosis.TierThresholds;
import io.commprobe.links.Link;
import io.commprobe.links.Verdict;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SuspectTest {
  private static final Suspect.Test TEST = new Suspect.Test(0.1, 1e-3, 2, 8);
  private static final TierThresholds THRESHOLDS =
      CpuStarvationTest.computeThresholds(
          List.of(Link.of(0, 2, 16, 1500), Link.of(1, 2, 16, 1500)));

  private static Link createLink(double reverseMicros, double transferError) {
    return new Link(
        0,
        1,
        16,
        1500,
        (float) reverseMicros,
        0.1f,
        (float) transferError,
        Verdict.OK,
        Set.of(Link.Flag.DIRECTIONAL));
  }

  private static Suspect retest(double cpuWait, double transferError, double... reverseMicros) {
    Suspect suspect = new Suspect(createLink(2600, transferError), THRESHOLDS);
    for (double micros : reverseMicros) {
      suspect.add(
          new Attempt(createLink(micros, transferError), false, cpuWait), Attempt.Outcome.BAD);
    }
    suspect.decide(TEST, true);
    return suspect;
  }

  @Test
  void scatteredTransfersThatLackedACpuAreNoFindingAlthoughTheLatencyHadOne() {
    assertThat(retest(0.2, 0.1, 2500, 2000, 2200, 2700).conclude().verdict())
        .isEqualTo(Verdict.CONTENDED);
  }

  @Test
  void theSameTransfersWithACpuAreAFinding() {
    assertThat(retest(0, 0.1, 2500, 2000, 2200, 2700).conclude().verdict()).isEqualTo(Verdict.SLOW);
  }

  @Test
  void aBottleneckThatRepeatsIsAFindingWithoutACpu() {
    assertThat(retest(0.2, 0.1, 2500, 2510, 2520).conclude().verdict()).isEqualTo(Verdict.SLOW);
  }

  @Test
  void aVeryWideIntervalDoesNotHideAGrossFault() {
    assertThat(retest(0, 5, 4500).conclude().verdict()).isEqualTo(Verdict.SLOW);
  }

  @ParameterizedTest
  @CsvSource({"0.1, 1, SLOW", "0.5, 1, CONTENDED", "0.5, 2, SLOW"})
  void oneRetestConfirmsOnlyIfItsIntervalIsAboveTheThreshold(
      double transferError, int attemptCount, Verdict expected) {
    double[] micros = new double[attemptCount];
    Arrays.fill(micros, 2300);

    assertThat(retest(0, transferError, micros).conclude().verdict()).isEqualTo(expected);
  }
}
