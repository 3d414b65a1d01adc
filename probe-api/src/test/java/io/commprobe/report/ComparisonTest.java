package io.commprobe.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.Result;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.group.Collective;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.group.OperationMeasurement;
import io.commprobe.group.OperationsResult;
import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import io.commprobe.report.Comparison.Outcome;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
  static SweepResult createSweep(IntToDoubleFunction factorAtPower) {
    return SweepResult.of(
        IntStream.rangeClosed(0, 22)
            .mapToObj(
                p -> Measurement.of(1 << p, (1 + (1 << p) / 1e4) * factorAtPower.applyAsDouble(p)))
            .toList());
  }

  static Measurement createLatency(double micros, double error) {
    return createMeasurement(1, micros, error);
  }

  private static Measurement createMeasurement(int bytes, double micros, double error) {
    return createMeasurement(
        bytes, new Timing(micros, micros * (1 - error), micros * (1 + error), 0, micros, 9, 9));
  }

  private static Measurement createMeasurement(int bytes, Timing timing) {
    return new Measurement(
        bytes,
        timing,
        Optional.empty(),
        RoundTrips.none(),
        Set.of(),
        ResultFixtures.createConditions(Mode.PING_PONG, List.of("a", "b")),
        0);
  }

  static List<String> findChanges(Outcome outcome, Result before, Result after) {
    return Comparison.of(before, after)
        .changes()
        .filter(change -> change.outcome() == outcome)
        .map(change -> change.subject() + ": " + change.figure())
        .toList();
  }

  @Test
  void aChangeMustExceedTheThresholdAndTheNoise() {
    assertThat(Comparison.of(createLatency(1, 0.01), createLatency(1.09, 0.01)).regressed())
        .isFalse();
    assertThat(Comparison.of(createLatency(1, 0.01), createLatency(1.09, 0.01), 0.05).regressed())
        .isTrue();
    assertThat(Comparison.of(createLatency(1, 0.01), createLatency(1.25, 0.01)).regressed())
        .isTrue();
    assertThat(Comparison.of(createLatency(1, 0.1), createLatency(1.25, 0.1)).regressed())
        .isFalse();
    // Packet loss widens the interval as well.
    assertThat(Comparison.of(createLatency(1, 0.1), createLatency(3, 0.9)).regressed()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"0.998, REGRESSED", "0.92, INCONCLUSIVE"})
  void theFastestSampleShowsWhetherTheWireDeterminesATime(double minFraction, Outcome expected) {
    Function<Double, Measurement> latency =
        micros ->
            createMeasurement(
                1,
                new Timing(micros, 0.9 * micros, 1.1 * micros, minFraction * micros, micros, 8, 8));
    assertThat(Comparison.of(latency.apply(3.0), latency.apply(4.0)).getOutcome())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"a", "b"})
  void theSpreadOfFiveBaselinesIsTheNoise(String peerHost) {
    Conditions conditions = ResultFixtures.createConditions(Mode.PING_PONG, List.of("a", peerHost));
    Function<Double, Measurement> latency =
        micros ->
            new Measurement(
                1,
                createLatency(micros, 0.1).timing(),
                Optional.empty(),
                RoundTrips.none(),
                Set.of(),
                conditions,
                0);
    List<Measurement> baselines = Stream.of(1.0, 1.01, 0.99, 1.005, 0.995).map(latency).toList();
    assertThat(Comparison.of(baselines, latency.apply(1.08), 0.05).regressed()).isTrue();
    // Two launches can agree by chance.
    assertThat(Comparison.of(baselines.subList(0, 2), latency.apply(1.3)).regressed()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "foreign, osu_latency, 1.2, UNCHANGED",
    "foreign, IMB PingPong, 1.33, REGRESSED",
    "osu_latency, foreign, 0.85, UNCHANGED",
    "osu_latency, foreign, 1.2, REGRESSED",
    "osu_latency, IMB PingPong, 1.12, REGRESSED"
  })
  void anotherToolsMeansMayExceedOurMedians(
      String before, String after, double micros, Outcome expected) {
    Comparison comparison =
        Comparison.of(
            Measurement.of(1, 1, Conditions.of(before)),
            Measurement.of(1, micros, Conditions.of(after)));
    assertThat(comparison.getOutcome()).isEqualTo(expected);
    assertThat(comparison.notes().toString().contains("means"))
        .isEqualTo(before.equals("foreign") || after.equals("foreign"));
  }

  @Test
  void aRegressionNeedsThreeAdjacentSizesOrMoreThanASpike() {
    SweepResult baseline = createSweep(p -> 1);
    SweepResult three = createSweep(p -> p >= 12 && p <= 14 ? 1.3 : p <= 2 ? 0.5 : 1);
    assertThat(findChanges(Outcome.REGRESSED, baseline, three))
        .containsExactly("4096: time", "8192: time", "16384: time");
    assertThat(findChanges(Outcome.IMPROVED, baseline, three))
        .containsExactly("1: time", "2: time", "4: time");
    SweepResult narrow = createSweep(p -> p == 5 ? 4 : p == 12 || p == 13 ? 2 : p == 22 ? 10 : 1);
    assertThat(findChanges(Outcome.REGRESSED, baseline, narrow))
        .containsExactly("32: time", "4096: time", "8192: time", "4194304: time");

    Comparison spikes =
        Comparison.of(baseline, createSweep(p -> p == 5 ? 2.9 : p == 12 || p == 13 ? 1.5 : 1));
    assertThat(spikes.getOutcome()).isEqualTo(Outcome.INCONCLUSIVE);
    assertThat(spikes.countChanges(Outcome.INCONCLUSIVE)).isEqualTo(3);
    assertThat(spikes.notes())
        .singleElement()
        .asString()
        .contains("adjacent sizes do not agree", "Measure again");
  }

  @Test
  void aMedianThatInterruptionsRaisedIsInconclusive() {
    Measurement interrupted = createMeasurement(1, new Timing(1400, 3, 700_000, 19, 1800, 12, 12));
    Measurement baseline = createLatency(17, 0.1);
    assertThat(Comparison.of(baseline, interrupted).getOutcome()).isEqualTo(Outcome.INCONCLUSIVE);
    assertThat(Comparison.of(Collections.nCopies(5, baseline), interrupted).regressed()).isFalse();
  }

  @Test
  void oneNoisySizeDoesNotInterruptAdjacentSizesThatAgree() {
    Function<Double, Result> sweep =
        factor ->
            SweepResult.of(
                IntStream.range(0, 5)
                    .mapToObj(i -> createMeasurement(1 << i, factor, i == 2 ? 0.5 : 0.05))
                    .toList());
    assertThat(findChanges(Outcome.REGRESSED, sweep.apply(1.0), sweep.apply(1.33)))
        .containsExactly("1: time", "2: time", "8: time", "16: time");
  }

  @Test
  void aSizeWithoutCloseSizesCanRegressAlone() {
    Function<double[], Result> sparse =
        micros ->
            SweepResult.of(
                List.of(
                    Measurement.of(1, micros[0]),
                    Measurement.of(4096, micros[1]),
                    Measurement.of(1 << 20, micros[2])));
    Result baseline = sparse.apply(new double[] {1, 2, 100});
    assertThat(findChanges(Outcome.REGRESSED, baseline, sparse.apply(new double[] {1, 2, 133})))
        .containsExactly("1048576: time");
    assertThat(findChanges(Outcome.REGRESSED, baseline, sparse.apply(new double[] {2, 2, 100})))
        .containsExactly("1: time");
    assertThat(findChanges(Outcome.REGRESSED, baseline, sparse.apply(new double[] {1, 3, 100})))
        .containsExactly("4096: time");
  }

  /**
   * Returns a sweep between two hosts whose times are all {@code factor} times the nominal ones.
   */
  static SweepResult createLaunch(double factor, String... hosts) {
    Conditions conditions = ResultFixtures.createConditions(Mode.PING_PONG, List.of(hosts));
    return SweepResult.of(
        createSweep(p -> factor).measurements().stream()
            .map(m -> Measurement.of(m.bytes(), m.oneWayMicros(), conditions))
            .toList());
  }

  private static List<SweepResult> createLaunches(String peerHost, double... factors) {
    return Arrays.stream(factors).mapToObj(factor -> createLaunch(factor, "a", peerHost)).toList();
  }

  @Test
  void singleLaunchesInsideAHostAreInconclusiveUnlessTheChangeIsGross() {
    Comparison slower = Comparison.of(createLaunch(1, "a", "a"), createLaunch(2.5, "a", "a"));
    assertThat(slower.getOutcome()).isEqualTo(Outcome.INCONCLUSIVE);
    assertThat(slower.notes())
        .singleElement()
        .asString()
        .contains("with 1 baseline,", "5 or more baseline launches");
    assertThat(Comparison.of(createLaunch(2.5, "a", "a"), createLaunch(1, "a", "a")).getOutcome())
        .isEqualTo(Outcome.INCONCLUSIVE);
    assertThat(Comparison.of(createLaunch(1, "a", "a"), createLaunch(10, "a", "a")).regressed())
        .isTrue();
    assertThat(Comparison.of(createLaunch(1, "a", "b"), createLaunch(1.33, "a", "b")).regressed())
        .isTrue();
  }

  @Test
  void fiveAgreeingBaselinesDetectAChangeInsideAHost() {
    List<SweepResult> baselines = createLaunches("a", 1, 1.02, 0.98, 1.01, 0.99);
    assertThat(Comparison.of(baselines.subList(0, 4), createLaunch(2.5, "a", "a")).getOutcome())
        .isEqualTo(Outcome.INCONCLUSIVE);
    assertThat(Comparison.of(baselines, createLaunch(2.5, "a", "a")).getOutcome())
        .isEqualTo(Outcome.REGRESSED);
    assertThat(Comparison.of(baselines, createLaunch(0.4, "a", "a")).getOutcome())
        .isEqualTo(Outcome.IMPROVED);
  }

  @Test
  void varyingBaselinesWidenTheNoise() {
    List<SweepResult> baselines = createLaunches("b", 1, 1.4, 0.9, 1.1, 1.3);
    assertThat(Comparison.of(baselines, createLaunch(1.45, "a", "b")).getOutcome())
        .isEqualTo(Outcome.UNCHANGED);
    assertThat(Comparison.of(baselines, createLaunch(1.6, "a", "b")).getOutcome())
        .isEqualTo(Outcome.INCONCLUSIVE);
    assertThat(Comparison.of(baselines, createLaunch(2.5, "a", "b")).getOutcome())
        .isEqualTo(Outcome.REGRESSED);
    assertThat(
            Comparison.of(baselines, createLaunch(1, "a", "b"))
                .changes()
                .findFirst()
                .orElseThrow()
                .beforeMicros()
                .orElseThrow())
        .isCloseTo(1.1, withinPercentage(0.1));
  }

  @Test
  void theMedianOfAnEvenCountIsTheMeanOfTheMiddleTwo() {
    Result repeated = SweepResult.of(List.of(Measurement.of(8, 1), Measurement.of(8, 2)));
    assertThat(Comparison.of(Measurement.of(8, 1.5), repeated).getOutcome())
        .isEqualTo(Outcome.UNCHANGED);
    assertThat(Comparison.of(repeated, Measurement.of(8, 1.5)).getOutcome())
        .isEqualTo(Outcome.UNCHANGED);

    LinkReport twoLinks =
        ResultFixtures.createAllPairsReport(
            List.of("a", "a", "b"), (a, b) -> Link.of(a, b, a + 1, 100));
    assertThat(Comparison.of(twoLinks, twoLinks).changes())
        .filteredOn(change -> change.subject().equals("a - b") && change.figure().equals("latency"))
        .singleElement()
        .extracting(Comparison.Change::afterMicros)
        .isEqualTo(OptionalDouble.of(1.5));
  }

  @Test
  void differentModesAreRejected() {
    Measurement pingPong = Measurement.of(4096, 2);
    assertThatThrownBy(() -> Comparison.of(pingPong, ResultFixtures.createSweep()))
        .isInstanceOfSatisfying(
            ProbeException.class,
            e -> assertThat(e.kind()).isEqualTo(ProbeException.Kind.BAD_INPUT))
        .hasMessageContaining(
            "same mode, but a baseline has ping-pong and the new result has stream");
    assertThatThrownBy(
            () -> Comparison.of(List.of(pingPong, ResultFixtures.createSweep()), pingPong))
        .hasMessageContaining("same mode");
    assertThatThrownBy(() -> Comparison.of(List.of(), pingPong))
        .hasMessageContaining("number of baselines");
  }

  @Test
  void groupResultsMatchBySizeAndOnlyForTheSameWorkload() {
    BiFunction<Collective, Double, Result> collective =
        (kind, micros) ->
            GroupResult.ofCollective(
                kind,
                IntStream.of(8, 16, 32)
                    .mapToObj(bytes -> GroupMeasurement.of(bytes, micros))
                    .toList());
    Result baseline = collective.apply(Collective.ALLREDUCE, 2.0);
    assertThat(
            findChanges(Outcome.REGRESSED, baseline, collective.apply(Collective.ALLREDUCE, 3.0)))
        .containsExactly("8: time", "16: time", "32: time");
    assertThatThrownBy(() -> Comparison.of(baseline, collective.apply(Collective.ALLTOALL, 2.0)))
        .hasMessageContaining("same operation");
    assertThatThrownBy(() -> Comparison.of(baseline, ResultFixtures.createGroupResult()))
        .hasMessageContaining("same rank count");
    Result withOverlap = ResultFixtures.createGroupResult();
    assertThat(findChanges(Outcome.UNCHANGED, withOverlap, withOverlap))
        .containsExactly("8: time", "64: time", "8: non-blocking time");
  }

  @Test
  void operationsMatchByName() {
    Result before =
        OperationsResult.of(
            List.of(
                OperationMeasurement.of("x", 1),
                OperationMeasurement.of("y", 5),
                OperationMeasurement.of("z", 5)),
            true);
    Result after =
        OperationsResult.of(
            List.of(OperationMeasurement.of("y", 5), OperationMeasurement.of("x", 2)), true);
    assertThat(findChanges(Outcome.REGRESSED, before, after)).containsExactly("x: time");
    assertThat(Comparison.of(before, after).notes())
        .containsExactly("1 operation only in the earlier run: z");
  }

  @Test
  void differingConditionsAndUnmatchedValuesAreNoted() {
    Measurement one =
        Measurement.of(4096, 2, ResultFixtures.createConditions(Mode.STREAM, List.of("a", "c")));
    assertThat(Comparison.of(ResultFixtures.createSweep(), one).notes())
        .containsExactly(
            "1 host only in the earlier run: b",
            "1 host only in the later run: c",
            "2 sizes only in the earlier run: 0 B, 64 KiB");
    LinkReport three =
        ResultFixtures.createAllPairsReport(List.of("a", "b", "c"), (a, b) -> Link.of(a, b, 1, 1));
    LinkReport two =
        ResultFixtures.createAllPairsReport(List.of("b", "a"), (a, b) -> Link.of(a, b, 1, 1));
    assertThat(Comparison.of(three, two).notes())
        .anyMatch(note -> note.startsWith("not compared: 2 links"));
  }

  @Test
  void resultsWithNothingInCommonAreRejected() {
    LinkReport elsewhere =
        ResultFixtures.createAllPairsReport(List.of("x", "y"), (a, b) -> Link.of(a, b, 1, 1));
    assertThatThrownBy(
            () ->
                Comparison.of(
                    ResultFixtures.createAllPairsReport(List.of("a", "b"), Link::failed),
                    elsewhere))
        .hasMessageContaining("host pairs");
    assertThatThrownBy(() -> Comparison.of(ResultFixtures.createSweep(), elsewhere))
        .hasMessageContaining("a link test");
    assertThatThrownBy(() -> Comparison.of(Measurement.of(8, 1), createLatency(1, 0)))
        .hasMessageContaining("message sizes");
    assertThatThrownBy(() -> Comparison.of(elsewhere, elsewhere, -1))
        .hasMessageContaining("threshold");
  }
}
