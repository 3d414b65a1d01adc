package io.commprobe.report;

import static io.commprobe.report.ComparisonTest.findChanges;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.commprobe.links.Finding;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Tier;
import io.commprobe.links.Topology;
import io.commprobe.links.Verdict;
import io.commprobe.report.Comparison.Outcome;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LinkComparisonTest {
  @Test
  void eachLinkIsComparedWithTheBaselinesThatTestedIt() {
    LinkReport ab =
        ResultFixtures.createAllPairsReport(List.of("a", "b"), (a, b) -> Link.of(a, b, 1, 100));
    LinkReport bc =
        ResultFixtures.createAllPairsReport(List.of("b", "c"), (a, b) -> Link.of(a, b, 1, 200));
    LinkReport abFailed =
        LinkReport.diagnose(
            LinkMatrix.builder(2).add(Link.failed(0, 1)).build(), List.of("a", "b"), ab.bytes());
    LinkReport abc =
        ResultFixtures.createAllPairsReport(
            List.of("a", "b", "c"), (a, b) -> Link.of(a, b, 1, 200));
    assertThat(Comparison.of(List.of(ab, bc), abc).changes())
        .filteredOn(change -> change.outcome() != Outcome.UNCHANGED)
        .extracting(Comparison.Change::subject)
        .containsExactly("a - b");
    assertThat(Comparison.of(List.of(ab, ab), abFailed).regressed()).isTrue();
    assertThat(Comparison.of(List.of(ab, abFailed), abFailed).regressed()).isFalse();
  }

  private static LinkReport createTwoHostReport(float latency, float transfer, Link.Flag... flags) {
    return ResultFixtures.createAllPairsReport(
        List.of("a", "b"),
        (a, b) -> new Link(a, b, latency, transfer, transfer, 0, 0, Verdict.OK, Set.of(flags)));
  }

  @Test
  void aValueThatWasNotMeasuredIsNotCompared() {
    LinkReport before = createTwoHostReport(1, 100);
    for (LinkReport after :
        List.of(
            createTwoHostReport(0, 100),
            createTwoHostReport(1, 0),
            createTwoHostReport(50, 100, Link.Flag.LATENCY_CPU_WAIT))) {
      for (Comparison comparison :
          List.of(Comparison.of(before, after), Comparison.of(after, before))) {
        assertThat(comparison.changes())
            .extracting(Comparison.Change::outcome)
            .containsExactly(Outcome.UNCHANGED);
        assertThat(comparison.notes()).anyMatch(note -> note.contains("only one result"));
      }
    }
    assertThatThrownBy(() -> Comparison.of(createTwoHostReport(0, 100), createTwoHostReport(1, 0)))
        .hasMessageContaining("values measured in both results");
  }

  @ParameterizedTest
  @CsvSource({"120, UNCHANGED, UNCHANGED", "133, REGRESSED, IMPROVED"})
  void aMedianMayExceedAMinimum(float medianMicros, Outcome forward, Outcome backward) {
    LinkReport minimum = createTwoHostReport(1, 100, Link.Flag.TRANSFER_MINIMUM);
    LinkReport median = createTwoHostReport(1, medianMicros);
    assertThat(Comparison.of(minimum, median).getOutcome()).isEqualTo(forward);
    assertThat(Comparison.of(median, minimum).getOutcome()).isEqualTo(backward);
    assertThat(Comparison.of(minimum, median).notes()).anyMatch(note -> note.contains("minima"));
  }

  private static LinkReport replaceDiagnosis(
      LinkReport report, List<Finding> findings, List<Tier> tiers, Optional<LinkMatrix> matrix) {
    return new LinkReport(
        report.schedule(),
        report.bytes(),
        findings,
        tiers,
        report.counts(),
        report.rounds(),
        matrix,
        report.caveats(),
        report.conditions(),
        report.criteria(),
        true,
        "",
        Topology.NONE,
        List.of(),
        Map.of());
  }

  @ParameterizedTest
  @CsvSource({
    "HOST, a, 1.2, false",
    "LINK, a b, 1.2, false",
    "HOST, a, 2, true",
    "HOST, b, 1.2, true",
    "HOST, unknown, 1.2, true",
    "UPLINK, a b, 1.2, true"
  })
  void aNewFindingIsARegressionWhateverTheTimes(
      Finding.Scope scope, String hosts, double slowdown, boolean isNew) {
    LinkReport times = createTwoHostReport(1, 100);
    Function<List<Finding>, LinkReport> report =
        findings -> replaceDiagnosis(times, findings, times.tiers(), times.matrix());
    LinkReport known = report.apply(List.of(Finding.of(Finding.Scope.HOST, List.of("a"), 1.2)));
    LinkReport after =
        report.apply(List.of(Finding.of(scope, List.of(hosts.split(" ")), slowdown)));
    assertThat(Comparison.of(report.apply(List.of()), after).regressed()).isTrue();
    assertThat(Comparison.of(known, after).regressed()).isEqualTo(isNew);
    assertThat(Comparison.of(after, report.apply(List.of())).regressed()).isFalse();
  }

  @Test
  void aKnownFindingWithoutASlowdownIsNotNew() {
    LinkReport times = createTwoHostReport(1, 100);
    Function<Double, LinkReport> report =
        slowdown ->
            replaceDiagnosis(
                times,
                List.of(Finding.of(Finding.Scope.HOST, List.of("a"), slowdown)),
                times.tiers(),
                times.matrix());
    assertThat(Comparison.of(report.apply(0.0), report.apply(2.0)).regressed()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"0, 1.33, false", "0, 10, true", "1, 1.33, true"})
  void everyTierInsideAHostHasTheNoiseOfOne(int level, double slowdown, boolean regressed) {
    Function<Double, LinkReport> report =
        factor ->
            replaceDiagnosis(
                createTwoHostReport(1, 100),
                List.of(),
                List.of(
                    new Tier("shared memory", 0, 9, 1, 1e9),
                    new Tier("second", level, 9, 2, 1e9 / factor)),
                Optional.empty());
    assertThat(Comparison.of(report.apply(1.0), report.apply(slowdown)).regressed())
        .isEqualTo(regressed);
  }

  @Test
  void contentionThatAnotherScheduleAddsIsNoRegression() {
    List<String> hosts = ResultFixtures.createHostNames(4, 2);
    LinkReport alone = ResultFixtures.createAllPairsReport(hosts, (a, b) -> Link.of(a, b, 1, 100));
    LinkReport shared =
        ResultFixtures.createAllPairsReport(
            hosts, (a, b) -> Link.of(a, b, 1, 200).withFlag(Link.Flag.SHARED_ADAPTER, true));
    LinkReport otherSchedule =
        new LinkReport(
            "by host",
            alone.bytes(),
            List.of(),
            List.of(),
            alone.counts(),
            List.of(),
            alone.matrix(),
            Set.of(),
            alone.conditions(),
            LinkCriteria.DEFAULT,
            true,
            "",
            Topology.NONE,
            List.of(),
            Map.of());

    assertThat(Comparison.of(otherSchedule, shared).regressed()).isFalse();
    assertThat(Comparison.of(otherSchedule, shared).notes())
        .anyMatch(note -> note.contains("shared adapters"));
    assertThat(Comparison.of(alone, shared).regressed()).isTrue();
  }

  @Test
  void oneSlowLinkIsFoundAmongManyHosts() {
    List<String> hosts = ResultFixtures.createHostNames(300, 1);
    LinkReport before = ResultFixtures.createAllPairsReport(hosts, (a, b) -> Link.of(a, b, 1, 100));
    LinkReport after =
        ResultFixtures.createAllPairsReport(
            hosts, (a, b) -> Link.of(a, b, 1, a == 280 && b == 299 ? 133 : 100));
    assertThat(findChanges(Outcome.REGRESSED, before, after))
        .containsExactly("node280 - node299: transfer time");
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 330}) // 330 hosts have more differences than a comparison stores
  void theCountsAndTheDifferencesAgreeWithTheChanges(int hostCount) {
    List<String> hosts = ResultFixtures.createHostNames(hostCount, 1);
    Comparison comparison =
        Comparison.of(
            ResultFixtures.createAllPairsReport(hosts, (a, b) -> Link.of(a, b, 1, 100)),
            ResultFixtures.createAllPairsReport(
                hosts, (a, b) -> a == 0 ? Link.of(a, b, 1.05, 50) : Link.of(a, b, 2, 200)));
    long pairCount = hostCount * (hostCount - 1L) / 2;

    assertThat(comparison.countChanges(Outcome.UNCHANGED)).isEqualTo(hostCount - 1);
    assertThat(comparison.countChanges(Outcome.IMPROVED)).isEqualTo(hostCount - 1);
    assertThat(comparison.changes().count()).isEqualTo(2 * pairCount);
    assertThat(comparison.streamDifferences().toList())
        .isEqualTo(comparison.changes().filter(c -> c.outcome() != Outcome.UNCHANGED).toList());
  }

  @Test
  void linksFollowTheirHostsWhenRanksMove() {
    LinkReport before =
        ResultFixtures.createAllPairsReport(
            List.of("a", "b", "c"), (a, b) -> Link.of(a, b, 1, b == 1 ? 400 : 100));
    LinkReport moved =
        ResultFixtures.createAllPairsReport(
            List.of("c", "b", "a"), (a, b) -> Link.of(a, b, 1, a == 1 ? 400 : 100));
    LinkReport worse =
        ResultFixtures.createAllPairsReport(
            List.of("c", "b", "a"), (a, b) -> Link.of(a, b, 1, b == 1 ? 400 : 100));
    assertThat(Comparison.of(before, moved).regressed()).isFalse();
    assertThat(Comparison.of(before, moved).notes()).isEmpty();
    assertThat(findChanges(Outcome.REGRESSED, before, worse))
        .containsExactly("b - c: transfer time");
  }

  @Test
  void interleavedRanksGiveTheSameValuesAsBlocks() {
    Function<List<String>, LinkReport> report =
        hosts ->
            ResultFixtures.createAllPairsReport(
                hosts, (a, b) -> Link.of(a, b, 1, hosts.get(a).charAt(0) * hosts.get(b).charAt(0)));
    Comparison comparison =
        Comparison.of(
            report.apply(List.of("a", "a", "b", "b", "c", "c")),
            report.apply(List.of("c", "a", "b", "c", "a", "b")),
            0);
    assertThat(comparison.changes())
        .hasSize(3 * 2 + 3 * 4)
        .allMatch(c -> c.outcome() == Outcome.UNCHANGED);
    assertThat(comparison.notes()).isEmpty();
  }

  @Test
  void oneBadLinkAmongManyBetweenTwoHostsIsFound() {
    List<String> hosts = ResultFixtures.createHostNames(8, 4);
    LinkReport before = ResultFixtures.createAllPairsReport(hosts, (a, b) -> Link.of(a, b, 1, 100));
    LinkReport slow =
        ResultFixtures.createAllPairsReport(
            hosts, (a, b) -> Link.of(a, b, a == 1 && b == 6 ? 2 : 1, 100));
    LinkReport failed =
        ResultFixtures.createAllPairsReport(
            hosts, (a, b) -> b == 1 ? Link.failed(a, b) : Link.of(a, b, 1, 100));
    assertThat(findChanges(Outcome.REGRESSED, before, slow))
        .containsExactly("node0 - node1: worst latency");
    assertThat(findChanges(Outcome.REGRESSED, before, failed))
        .containsExactly("inside node0: failed links: 0 of 6 before, 1 of 6 now");
    assertThat(Comparison.of(failed, failed).regressed()).isFalse();
    assertThat(findChanges(Outcome.IMPROVED, failed, before)).hasSize(1);
  }

  @Test
  void aSlowHostStandsOutAmongThousandsOfNoisyLinks() {
    Random random = new Random(2);
    List<String> hosts = ResultFixtures.createHostNames(64, 1);
    LinkReport before =
        ResultFixtures.createAllPairsReport(
            hosts, (a, b) -> Link.of(a, b, 1, 100 + 5 * random.nextGaussian()));
    LinkReport after =
        ResultFixtures.createAllPairsReport(
            hosts, (a, b) -> Link.of(a, b, 1, (a == 0 ? 200 : 100) + 5 * random.nextGaussian()));
    assertThat(findChanges(Outcome.REGRESSED, before, after))
        .hasSize(63)
        .allMatch(s -> s.startsWith("node0 - "));
  }

  @Test
  void withoutAMatrixANewFindingIsARegression() {
    LinkReport bad = ResultFixtures.createLinkReport();
    LinkReport healthy = ResultFixtures.removeMatrix(bad, List.of());
    assertThat(findChanges(Outcome.REGRESSED, healthy, bad)).contains("b: new: a host");
    assertThat(Comparison.of(bad, ResultFixtures.removeMatrix(bad, bad.findings())).regressed())
        .isFalse();
    assertThat(Comparison.of(bad, healthy).regressed()).isFalse();
    assertThat(Comparison.of(bad, healthy).notes()).anyMatch(note -> note.contains("no matrix"));
  }
}
