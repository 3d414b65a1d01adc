package io.commprobe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.testing.Faults;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PingPongTest {
  private static SimulatedNetwork.Builder createPair(double micros, double bytesPerSecond) {
    SimulatedLink link = SimulatedLink.of(micros, bytesPerSecond);
    return SimulatedNetwork.builder(2).links((from, to) -> link);
  }

  @ParameterizedTest
  @CsvSource({"0.09, 40e9", "1.5, 12.5e9", "45, 117e6"})
  void theFitRecoversTheLink(double micros, double bytesPerSecond) {
    SweepResult sweep =
        SimulatedJob.run(createPair(micros, bytesPerSecond), p -> p.between(0, 1).sweep()).get(0);

    assertThat(sweep.measurements()).hasSize(23);
    assertThat(sweep.caveats()).isEmpty();
    assertThat(sweep.fit().latencyMicros()).isCloseTo(micros, withinPercentage(0.1));
    assertThat(sweep.fit().bandwidthBytesPerSecond())
        .isCloseTo(bytesPerSecond, withinPercentage(0.1));
  }

  @ParameterizedTest
  @CsvSource({"2, 1, 0", "3, 1, 2", "5, 4, 0", "40, 39, 1", "40, 17, 35"})
  void allRanksGetTheSameResult(int ranks, int a, int b) {
    List<Measurement> all =
        SimulatedJob.run(
            SimulatedNetwork.builder(ranks).noise(0.05), p -> p.between(a, b).latency());

    assertThat(all).containsOnly(all.get(0));
    assertThat(all.get(0).conditions().ranks()).containsExactly(a, b);
    assertThat(all.get(0).conditions().hosts()).containsExactly("node" + a, "node" + b);
    assertThat(all.get(0).conditions().path()).isEqualTo("simulated");
  }

  @Test
  void withInvolvesNoOtherRank() {
    Set<Integer> involved = new HashSet<>();
    Faults spy =
        message -> {
          involved.addAll(List.of(message.from(), message.to()));
          return Faults.Fate.DELIVERED;
        };
    // The probes stay open, since closing one notifies every rank.
    List<Measurement> all =
        SimulatedNetwork.builder(4)
            .faults(spy)
            .build()
            .run(
                comm ->
                    comm.rank() % 2 == 1
                        ? Probe.over(comm).with(4 - comm.rank()).measure(0)
                        : null);

    assertThat(involved).containsOnly(1, 3);
    assertThat(all.get(1)).isEqualTo(all.get(3));
    assertThat(all.get(1).oneWayMicros()).isCloseTo(1, withinPercentage(0.1));
  }

  @Test
  void theTailComesFromSingleRoundTrips() {
    SimulatedNetwork.Builder spiky = createPair(0.1, 1e10).spikes(0.02, 21);
    Measurement latency = SimulatedJob.run(spiky, p -> p.between(0, 1).latency()).get(0);

    assertThat(latency.roundTrips().count()).isEqualTo(1000);
    assertThat(latency.p99OneWayMicros().orElseThrow()).isCloseTo(1.1, withinPercentage(1));
    assertThat(SimulatedJob.run(spiky, p -> p.between(0, 1).measure(1)).get(0).p99OneWayMicros())
        .isEmpty();
  }

  @Test
  void samplesUntilPreciseAndTheIntervalContainsTheExpectedTime() {
    int covered = 0;
    for (int seed = 0; seed < 60; seed++) {
      Timing timing =
          SimulatedJob.run(
                  createPair(5, 1e10).noise(0.08).seed(seed), p -> p.between(0, 1).measure(0))
              .get(0)
              .timing();
      double expected = 5 * Math.exp(0.08 * 0.08 / 4); // the median of a mean of two log-normals
      assertThat(timing.medianMicros()).isCloseTo(expected, withinPercentage(2));
      assertThat(timing.relativeError()).isLessThan(0.1);
      covered += timing.lowMicros() <= expected && expected <= timing.highMicros() ? 1 : 0;
    }
    assertThat(covered).isGreaterThanOrEqualTo(54);
  }

  @Test
  void saysWhenThePrecisionWasMissed() {
    Measurement imprecise =
        SimulatedJob.run(
                createPair(1000, 1e9).noise(0.5),
                ProbeOptions.builder().budget(Duration.ofMillis(60)),
                (p, comm) -> p.between(0, 1).measure(8))
            .get(0);

    assertThat(imprecise.caveats()).containsExactly(Caveat.PRECISION_MISSED);
  }

  @ParameterizedTest
  @CsvSource({"PING_PONG", "STREAM", "BIDIRECTIONAL"})
  void aSlowLinkKeepsToTheBudget(Mode mode) {
    SimulatedJob.run(
        createPair(200, 1e6),
        ProbeOptions.builder(),
        (probe, comm) -> {
          SweepResult sweep = probe.between(0, 1).inMode(mode).sweep();
          assertThat(SimulatedJob.readClock(comm))
              .isBetween(Duration.ofSeconds(2), Duration.ofSeconds(5));
          assertThat(sweep.unreachedBytes()).contains(2 << 20, 4 << 20).doesNotContain(16 << 10);
          assertThat(sweep.measurements()).hasSize(23 - sweep.unreachedBytes().size());
          return null;
        });
  }

  @Test
  void aLargeSizeIsNotJudgedByATinyOne() {
    SweepResult sweep =
        SimulatedJob.run(createPair(30, 1e9), p -> p.between(0, 1).sweep(4 << 20, 1, 1)).get(0);

    assertThat(sweep.measurements()).extracting(Measurement::bytes).containsExactly(1, 4 << 20);
  }

  @ParameterizedTest
  @CsvSource({"1", "7", "1000", "1013"})
  void fixedCountsAreExact(int count) {
    Measurement latency =
        SimulatedJob.run(
                createPair(1, 1e9),
                ProbeOptions.builder().repetitions(count),
                (p, comm) -> p.between(0, 1).latency())
            .get(0);

    assertThat(latency.timing().repetitions()).isEqualTo(count);
    assertThat(latency.roundTrips().count()).isEqualTo(count);
    assertThat(latency.roundTrips().meanMicros()).isCloseTo(2.002, withinPercentage(0.1));
  }

  @Test
  void aVolumeFixesTheCountOfEachSize() {
    SweepResult sweep =
        SimulatedJob.run(
                createPair(1, 1e9),
                ProbeOptions.builder().volumeBytes(4000).separateBuffers(false),
                (p, comm) -> p.between(0, 1).sweep(4, 400, 8000))
            .get(0);

    assertThat(sweep.measurements())
        .extracting(m -> m.timing().repetitions())
        .containsExactly(1000L, 10L, 1L);
  }

  @Test
  void aMeasurementMayOutlastTheTimeout() {
    ProbeOptions.Builder options =
        ProbeOptions.builder().timeout(Duration.ofMillis(50)).repetitions(500);
    SimulatedLink link = SimulatedLink.of(1000, 1e9);
    List<Measurement> all =
        SimulatedJob.run(
            SimulatedNetwork.builder(20).links((from, to) -> link),
            options,
            (p, comm) -> p.between(1, 18).measure(0));

    assertThat(all.get(19).timing().repetitions()).isEqualTo(500);
  }

  @Test
  void streamMeasuresEachDirectionByItself() {
    SimulatedNetwork.Builder asymmetric =
        SimulatedNetwork.builder(2).links((from, to) -> SimulatedLink.of(1, from == 1 ? 4e9 : 1e9));
    Measurement stream =
        SimulatedJob.run(asymmetric, p -> p.between(1, 0).inMode(Mode.STREAM).measure(100_000))
            .get(0);

    assertThat(stream.bandwidthBytesPerSecond()).isCloseTo(4e9, withinPercentage(1));
    assertThat(stream.messagesPerSecond()).isCloseTo(40_000, withinPercentage(1));
    assertThat(stream.reverse().orElseThrow().medianMicros()).isCloseTo(100, withinPercentage(1));
  }

  @Test
  void bidirectionalCountsBothDirections() {
    Measurement both =
        SimulatedJob.run(
                createPair(1, 1e9),
                p -> p.between(0, 1).inMode(Mode.BIDIRECTIONAL).measure(100_000))
            .get(1);

    assertThat(both.bandwidthBytesPerSecond()).isCloseTo(2e9, withinPercentage(1));
  }

  @Test
  void aSweepLocatesAProtocolSwitch() {
    SimulatedLink link = SimulatedLink.of(1, 2e9).switchingAt(12_000, 12, 6e9);
    SweepResult sweep =
        SimulatedJob.run(
                SimulatedNetwork.builder(2).links((from, to) -> link).noise(0.03),
                p -> p.between(0, 1).sweep())
            .get(0);

    assertThat(sweep.model().switchBytes()).hasSize(1);
    assertThat(sweep.model().switchBytes().get(0)).isCloseTo(12_000, withinPercentage(10));
    LongStream.of(100, 10_000, 14_000, 3_000_000)
        .forEach(
            bytes ->
                assertThat(sweep.predictMicros(bytes))
                    .isCloseTo(link.oneWayMicros(bytes), withinPercentage(5)));
  }

  @Test
  void theLowerRankReportsProgress() {
    List<List<Long>> reported =
        SimulatedJob.run(
            createPair(1, 1e9),
            probe -> {
              List<Long> done = new ArrayList<>();
              probe.between(1, 0).onProgress(now -> done.add(now.done())).sweep(1, 2, 3);
              return done;
            });

    assertThat(reported).containsExactly(List.of(1L, 2L, 3L), List.of());
  }
}
