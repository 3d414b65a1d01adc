package io.commprobe.internal.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.commprobe.Timing;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PredictionIntervalTest {
  private static Timing summarize(double... micros) {
    return PredictionInterval.summarize(micros, micros.length);
  }

  @Test
  void driftWidensTheIntervalAndNoiseOfTheSameSizeDoesNot() {
    Timing drifting =
        summarize(IntStream.range(0, 800).mapToDouble(i -> i < 400 ? 10 : 13).toArray());
    Timing alternating =
        summarize(IntStream.range(0, 800).mapToDouble(i -> i % 2 == 0 ? 10 : 13).toArray());

    assertThat(drifting.medianMicros()).isEqualTo(alternating.medianMicros());
    assertThat(drifting.lowMicros()).isLessThan(10);
    assertThat(drifting.highMicros()).isGreaterThan(13);
    assertThat(alternating.relativeError()).isLessThan(0.1);
  }

  @Test
  void equalSamplesStillAllowForVariationBetweenCalls() {
    assertThat(summarize(2, 2, 2).relativeError()).isGreaterThan(0.02);
    assertThat(summarize(2)).isEqualTo(Timing.of(2));
  }

  @Test
  void oneInterruptionChangesTheMeanButNotTheInterval() {
    Timing timing = summarize(1, 1, 1, 81, 1, 1, 1, 1);

    assertThat(timing.meanMicros()).isCloseTo(11, within(1e-9));
    assertThat(timing.highMicros()).isEqualTo(summarize(1, 1, 1).highMicros());
  }
}
