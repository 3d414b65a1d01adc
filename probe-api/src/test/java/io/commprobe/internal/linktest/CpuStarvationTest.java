package io.commprobe.internal.linktest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.commprobe.Timing;
import io.commprobe.internal.diagnosis.TierThresholds;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Reducer;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.Verdict;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CpuStarvationTest {
  @Test
  void explainsAShortTransferThatAFewTimeSlicesMultiplied() {
    List<Link> healthy = List.of(Link.of(0, 2, 10, 1300), Link.of(1, 2, 10, 1300));
    Attempt slow =
        Attempt.of(new Link(0, 1, 10, 1300, 6500, 1, 0, Verdict.OK, Set.of(Link.Flag.DIRECTIONAL)));

    assertThat(CpuStarvation.explains(List.of(slow, slow), computeThresholds(healthy))).isTrue();
    assertThat(CpuStarvation.explains(List.of(slow, slow, slow), computeThresholds(healthy)))
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "28743, 33000, 28726, 0.07", // both directions agree
    "28743, 29000, 21600, 0.07", // the median agrees
    "28743, 33000, 21600, 0.3", // nothing repeats the time
    "1450, 1460, 1450, 0.3" // the scheduler can multiply so short a time
  })
  void aLongFastestTimeThatRepeatsIsPreciseDespiteAWideInterval(
      double minMicros, double medianMicros, double reverseMinMicros, double expectedError) {
    Timing slower = createWideTiming(minMicros, medianMicros);
    Timing faster = createWideTiming(reverseMinMicros, medianMicros);

    assertThat(CpuStarvation.estimateErrorOfFastest(slower, faster))
        .isCloseTo(expectedError, within(1e-9))
        .isEqualTo(CpuStarvation.estimateErrorOfFastest(faster, slower));
  }

  private static Timing createWideTiming(double minMicros, double medianMicros) {
    return new Timing(
        medianMicros, 0.7 * medianMicros, 1.3 * medianMicros, minMicros, medianMicros, 6, 6);
  }

  static TierThresholds computeThresholds(List<Link> links) {
    return TierThresholds.compute(
        new HostIndex(List.of("a", "b", "c")),
        links::forEach,
        1 << 20,
        LinkCriteria.DEFAULT,
        Reducer.LOCAL);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 13000, 16000, true", // scattered
    "1, 10000, 10100, true", // repeats, but is not slow
    "1, 12500, 12550, true", // marginal, and repeats only once
    "1, 15000, 15100, false", // repeats
    "1, 30000, 40000, false", // too slow for the scheduler
    "0.05, 13000, 16000, false" // the ranks had a CPU
  })
  void explainsOnlyScatteredTimesOfRanksWithoutCpu(
      float latencyError, float firstMicros, float secondMicros, boolean expected) {
    List<Link> healthy = List.of(Link.of(0, 2, 10, 10000), Link.of(1, 2, 10, 10000));
    TierThresholds thresholds = computeThresholds(healthy);
    List<Attempt> measurements =
        List.of(
            Attempt.of(
                new Link(
                    0,
                    1,
                    10,
                    10000,
                    firstMicros,
                    latencyError,
                    0,
                    Verdict.OK,
                    Set.of(Link.Flag.DIRECTIONAL))),
            Attempt.of(
                new Link(
                    0,
                    1,
                    10,
                    10000,
                    secondMicros,
                    latencyError,
                    0,
                    Verdict.OK,
                    Set.of(Link.Flag.DIRECTIONAL))));

    assertThat(CpuStarvation.explains(measurements, thresholds)).isEqualTo(expected);
  }
}
