package io.commprobe.report;

import static io.commprobe.report.ComparisonTest.createLatency;
import static io.commprobe.report.ComparisonTest.createSweep;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.report.Comparison.Outcome;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoiseModelTest {
  @Test
  void anErraticFaultIsNotItsOwnNoise() {
    Random random = new Random(5);
    for (int run = 0; run < 50; run++) {
      SweepResult erratic = createSweep(p -> Math.exp(random.nextDouble(1, 7)));
      assertThat(Comparison.of(createSweep(p -> 1), erratic).countChanges(Outcome.REGRESSED))
          .isEqualTo(23);
    }
  }

  @ParameterizedTest
  @CsvSource({"a", "b"})
  void eachAgreeingBaselineLowersTheNoise(String peerHost) {
    Conditions conditions = ResultFixtures.createConditions(Mode.PING_PONG, List.of("a", peerHost));
    Measurement latency =
        new Measurement(
            1,
            createLatency(1, 0.1).timing(),
            Optional.empty(),
            RoundTrips.none(),
            Set.of(),
            conditions,
            0);
    List<Double> noises =
        IntStream.rangeClosed(1, 5)
            .mapToObj(count -> Comparison.of(Collections.nCopies(count, latency), latency))
            .map(comparison -> comparison.changes().findFirst().orElseThrow().noise())
            .toList();
    assertThat(noises.get(4)).isLessThan(1e-9);
    assertThat(noises).doesNotHaveDuplicates().isSortedAccordingTo(Comparator.reverseOrder());
  }

  @Test
  void scatterBetweenRunsRarelyAlarmsAndDoesNotHideASlowRange() {
    Random random = new Random(1);
    int falseAlarmCount = 0;
    int detectionCount = 0;
    for (int run = 0; run < 200; run++) {
      SweepResult before = createSweep(p -> 1 + 0.05 * random.nextGaussian());
      falseAlarmCount +=
          Comparison.of(before, createSweep(p -> 1 + 0.05 * random.nextGaussian())).regressed()
              ? 1
              : 0;
      SweepResult slower = createSweep(p -> (p > 16 ? 1.5 : 1) + 0.05 * random.nextGaussian());
      detectionCount += Comparison.of(before, slower).regressed() ? 1 : 0;
    }
    assertThat(falseAlarmCount).isLessThanOrEqualTo(4);
    assertThat(detectionCount).isGreaterThanOrEqualTo(190);
  }
}
