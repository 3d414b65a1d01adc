package io.commprobe.links;

import static io.commprobe.links.TestCluster.assertOnlyFinding;
import static io.commprobe.links.TestCluster.createOptions;
import static io.commprobe.links.TestCluster.matchEitherEnd;
import static io.commprobe.links.TestCluster.matchPair;
import static io.commprobe.links.TestCluster.runTest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.ProbeOptions;
import io.commprobe.Progress;
import io.commprobe.SimulatedJob;
import io.commprobe.links.Finding.Scope;
import io.commprobe.testing.Faults.Fate;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a link test runs: schedules, limits, failures, retest time and bad input. */
class LinksTest {
  @Test
  void twoHealthyRacksAreTiersAndOnlyRankZeroHasTheMatrix() {
    List<LinkReport> all =
        SimulatedJob.run(
            new TestCluster(10, 2).withRacks(5, 3, 6e8).createNetwork(),
            probe -> probe.links(createOptions().build()));
    LinkReport report = all.get(0);
    assertThat(report.getStatus()).isEqualTo(LinkReport.Status.HEALTHY);
    assertThat(report.rounds()).hasSize(10);
    assertThat(report.tiers())
        .extracting(Tier::name)
        .containsExactly("shared memory", "network", "network tier 2");
    assertThat(report.tiers()).extracting(Tier::links).containsExactly(10L, 20L, 25L);
    assertThat((double) report.matrix().orElseThrow().link(19, 18).orElseThrow().latencyMicros())
        .isCloseTo(0.5, withinPercentage(15));
    assertThat(all.get(19).matrix()).isEmpty();
    assertThat(all.get(19)).usingRecursiveComparison().ignoringFields("matrix").isEqualTo(report);
  }

  @ParameterizedTest
  @CsvSource({"2, 0", "3, 0", "100, 1"})
  void oneDirectionOfTheOnlyLinkIsAFindingOnlyIfItStaysSlow(int slowRounds, int findingCount) {
    AtomicLong roundCount = new AtomicLong();
    TestCluster cluster =
        new TestCluster(2, 1)
            .degradeHosts((from, to) -> from == 0 && roundCount.get() < slowRounds, 1, 1.7);

    LinkReport report =
        runTest(
            cluster.createNetwork(),
            createOptions().onProgress(progress -> roundCount.incrementAndGet()));

    assertThat(report.findings()).hasSize(findingCount);
  }

  @ParameterizedTest
  @CsvSource({"2, 1", "2, 3", "1, 2"})
  void aJobWithNothingToCompareIsJudgedOnlyByLimits(int hosts, int ranksPerHost) {
    TestCluster cluster = new TestCluster(hosts, ranksPerHost);
    assertThat(cluster.runTest().getStatus()).isEqualTo(LinkReport.Status.NOT_JUDGED);
    assertThat(
            runTest(
                    cluster.createNetwork(),
                    createOptions().minBandwidthBytesPerSecond(8e8).maxLatencyMicros(2.5))
                .getStatus())
        .isEqualTo(LinkReport.Status.HEALTHY);
    LinkReport slow =
        runTest(cluster.createNetwork(), createOptions().minBandwidthBytesPerSecond(1e10));
    assertThat(slow.getFaultyHosts()).hasSize(hosts);
    assertThat(slow.findings().get(0).description())
        .contains("of the minimum bandwidth", "against 10000 MB/s");
  }

  @Test
  void aUniformlySlowClusterMissesItsLimit() {
    LinkReport report =
        runTest(new TestCluster(6, 2).createNetwork(), createOptions().maxLatencyMicros(1.8));
    assertThat(report.getFaultyHosts()).hasSize(6);
    assertThat(report.findings())
        .allMatch(finding -> finding.description().contains("the maximum latency"));
  }

  @Test
  void theToleranceSetsWhatIsSlow() {
    TestCluster cluster =
        new TestCluster(5, 1).degradeHosts(matchEitherEnd(host -> host == 3), 1, 1.4);
    assertOnlyFinding(cluster.runTest(), Scope.HOST, 3);
    assertThat(runTest(cluster.createNetwork(), createOptions().tolerance(0.5)).findings())
        .isEmpty();
  }

  @Test
  void aLinkThatRecoversAloneIsContended() {
    AtomicLong finishedRounds = new AtomicLong();
    TestCluster cluster =
        new TestCluster(6, 1)
            .degradeHosts(matchPair(1, 4).and((from, to) -> finishedRounds.get() < 5), 4, 4);
    LinkReport report =
        runTest(
            cluster.createNetwork(),
            createOptions().onProgress(progress -> finishedRounds.set(progress.done())));
    assertThat(report.findings()).isEmpty();
    assertThat(report.matrix().orElseThrow().link(1, 4).orElseThrow().verdict())
        .isEqualTo(Verdict.CONTENDED);
  }

  @ParameterizedTest
  @CsvSource({"1", "12"})
  void retestsShowProgressAndTakeNoLongerThanTheRounds(int slowCount) {
    List<Progress> progress = new ArrayList<>();
    TestCluster cluster =
        new TestCluster(24, 1).degradeHosts(matchEitherEnd(host -> host < slowCount), 1, 3);
    assertThat(
            runTest(cluster.createNetwork(), createOptions().onProgress(progress::add)).findings())
        .hasSize(slowCount);
    Progress last = progress.get(progress.size() - 1);
    assertThat(last.done()).isGreaterThan(23).isEqualTo(last.total());
    assertThat(last.elapsed()).isLessThanOrEqualTo(progress.get(22).elapsed().multipliedBy(2));
  }

  @ParameterizedTest
  @CsvSource({"6, 2, 4, 0", "6, 0, 3, 0", "6, 0, 2, 300", "3, 0, 1, 0", "20, 1, 18, 0"})
  void aDeadLinkIsReportedAndTheRestAreTested(
      int ranks, int rankA, int rankB, int firstLostMessage) {
    LinkReport report =
        runTest(
            SimulatedNetwork.builder(ranks)
                .faults(
                    message ->
                        message.number() >= firstLostMessage
                                && matchPair(rankA, rankB).test(message.from(), message.to())
                            ? Fate.LOST
                            : Fate.DELIVERED),
            createOptions());
    Finding finding = assertOnlyFinding(report, Scope.LINK, rankA, rankB);
    assertThat(finding.symptoms()).containsExactly(Symptom.TIMEOUT);
    assertThat(finding.description()).endsWith("the link timed out");
    assertThat(report.counts())
        .isEqualTo(new LinkReport.Counts(ranks * (ranks - 1L) / 2 - 1, 0, 0, 1));
  }

  @Test
  void aLinkThatCorruptsDataIsReportedAsSuch() {
    LinkReport report =
        runTest(
            SimulatedNetwork.builder(5)
                .faults(
                    message ->
                        message.from() == 3
                                && message.to() == 2
                                && message.bytes() == TestCluster.BYTES
                            ? Fate.CORRUPTED
                            : Fate.DELIVERED),
            createOptions());
    Finding finding = assertOnlyFinding(report, Scope.LINK, 2, 3);
    assertThat(finding.verdict()).isEqualTo(Verdict.FAILED);
    assertThat(finding.description()).endsWith("the link corrupted data");
  }

  @Test
  void anAbsentRankFailsTheTestEverywhere() {
    SimulatedJob.run(
        SimulatedNetwork.builder(6),
        ProbeOptions.builder(),
        (probe, comm) -> {
          if (probe.rank() != 4) {
            assertThatThrownBy(probe::links)
                .isInstanceOf(ProbeException.class)
                .hasMessageContaining("rank 4 (node4)");
            assertThat(Duration.ofNanos(comm.nanoTime())).isLessThan(Duration.ofSeconds(64));
          }
          return null;
        });
  }

  @Test
  void aShuffledScheduleKeepsTheCrossChecks() {
    TestCluster cluster = new TestCluster(9, 2).degradeHosts(matchPair(1, 3), 1, 4);
    Schedule shuffled = Schedule.hostAware(cluster.listHosts()).shuffled(7);
    assertOnlyFinding(
        runTest(cluster.createNetwork(), createOptions().schedule(shuffled)),
        Scope.HOST_PAIR,
        1,
        3);
  }

  @Test
  void aScreenFindsASlowHost() {
    TestCluster cluster =
        new TestCluster(24, 1).degradeHosts(matchEitherEnd(host -> host == 7), 1, 4);
    assertThat(
            assertOnlyFinding(
                    runTest(
                        cluster.createNetwork(),
                        createOptions().schedule(Schedule.allPairs(24).screen(4))),
                    Scope.HOST,
                    7)
                .links())
        .isEqualTo(4);
  }

  @Test
  void aBisectionAddsUpItsLinks() {
    LinkReport report =
        runTest(
            SimulatedNetwork.builder(8).links((from, to) -> SimulatedLink.of(2, 1e9)).noise(0.03),
            createOptions().schedule(Schedule.bisection(8)).mode(Mode.BIDIRECTIONAL));
    assertThat(report.counts().total()).isEqualTo(16);
    assertThat(report.aggregateBytesPerSecond()).isCloseTo(8e9, withinPercentage(15));
    assertThat(
            report.matrix().orElseThrow().link(0, 4).orElseThrow().hasFlag(Link.Flag.DIRECTIONAL))
        .isFalse();
  }

  @Test
  void streamFindsALinkThatIsSlowOneWay() {
    TestCluster cluster =
        new TestCluster(4, 1).degradeHosts((from, to) -> from == 3 && to == 1, 1, 2);
    assertThat(
            assertOnlyFinding(
                    runTest(cluster.createNetwork(), createOptions().mode(Mode.STREAM)),
                    Scope.LINK,
                    1,
                    3)
                .direction())
        .isEqualTo(Direction.INBOUND);
  }

  @Test
  void aFixedVolumeDoesNotApplyToTheLatency() {
    assertThat(countSmallMessages(400_000)).isPositive().isLessThan(2 * countSmallMessages(40_000));
  }

  private static long countSmallMessages(long volumeBytes) {
    AtomicLong count = new AtomicLong();
    SimulatedNetwork.Builder network =
        SimulatedNetwork.builder(2)
            .faults(
                message -> {
                  count.addAndGet(message.bytes() == 1 ? 1 : 0);
                  return Fate.DELIVERED;
                });
    SimulatedJob.run(
        network,
        ProbeOptions.builder().volumeBytes(volumeBytes),
        (probe, comm) -> probe.links(createOptions().build()));
    return count.get();
  }

  @Test
  void anEmptyScheduleIsBadInputAndTheProbeWorksAfterwards() {
    LinkOptions empty = createOptions().schedule(Schedule.ofPairs(3, List.of())).build();
    List<LinkReport> reports =
        SimulatedJob.run(
            SimulatedNetwork.builder(3),
            probe -> {
              assertThatThrownBy(() -> probe.links(empty))
                  .hasMessageContaining("the number of pairs in the schedule")
                  .extracting("kind")
                  .isEqualTo(ProbeException.Kind.BAD_INPUT);
              return probe.links(createOptions().build());
            });
    assertThat(reports.get(2).counts().ok()).isEqualTo(3);
  }

  @Test
  void badOptionsNameTheSetting() {
    Map<String, Runnable> settings =
        Map.of(
            "mode",
            () -> createOptions().mode(null).build(),
            "progress listener",
            () -> createOptions().onProgress(null).build(),
            "schedule",
            () -> createOptions().schedule(null),
            "tolerance",
            () -> createOptions().tolerance(0).build(),
            "minBandwidth",
            () -> createOptions().minBandwidthBytesPerSecond(-1),
            "maxLatency",
            () -> createOptions().maxLatencyMicros(Double.NaN));
    settings.forEach(
        (name, setting) ->
            assertThatThrownBy(setting::run)
                .isInstanceOf(ProbeException.class)
                .hasMessageContaining(name));
  }
}
