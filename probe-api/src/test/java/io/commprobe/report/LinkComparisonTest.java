package io.commprobe.report;

import static io.commprobe.report.ComparisonTest.findChanges;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Topology;
import io.commprobe.links.Verdict;
import io.commprobe.report.Comparison.Outcome;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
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
    LinkReport abFailed = ResultFixtures.createAllPairsReport(List.of("a", "b"), Link::failed);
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

  @ParameterizedTest
  @CsvSource({"0.2, 145, INCONCLUSIVE", "0.2, 200, REGRESSED", "0.07, 120, REGRESSED"})
  void baselinesThatAgreeDoNotOverruleWideIntervals(float error, float micros, Outcome expected) {
    List<LinkReport> baselines = Collections.nCopies(5, createTwoHostReport(100, error));

    assertThat(Comparison.of(baselines, createTwoHostReport(micros, error)).getOutcome())
        .isEqualTo(expected);
  }

  private static LinkReport createTwoHostReport(float micros, float error) {
    return ResultFixtures.createAllPairsReport(
        List.of("a", "b"),
        (a, b) -> new Link(a, b, 1, micros, micros, 0, error, Verdict.OK, Set.of()));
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
  void oneSlowLinkIsFoundAmongMoreHostsThanAreCached() {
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
