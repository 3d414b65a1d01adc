package io.commprobe.links;

import static io.commprobe.links.TestCluster.assertOnlyFinding;
import static io.commprobe.links.TestCluster.createOptions;
import static io.commprobe.links.TestCluster.matchEitherEnd;
import static io.commprobe.links.TestCluster.matchPair;
import static io.commprobe.links.TestCluster.runTest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.links.Finding.Scope;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which component a link test names for each kind of fault. */
class LinkDiagnosisTest {
  @ParameterizedTest
  @CsvSource({"0, 1, 3, 1", "2, 5, 3, 1", "2, 5, 1, 1.5", "3, 12, 3, 1", "3, 12, 1, 1.5"})
  void allPairsFindsOneLinkInItsTier(int rankA, int rankB, double latency, double bandwidth) {
    LinkReport report =
        new TestCluster(8, 2)
            .withRacks(4, 3, 6e8)
            .degradeRanks(matchPair(rankA, rankB), latency, bandwidth)
            .runAllPairs();
    Finding finding = assertOnlyFinding(report, Scope.LINK, rankA / 2, rankB / 2);
    assertThat(finding.ranks()).containsExactly(rankA, rankB);
    assertThat(finding.symptoms())
        .containsExactly(latency > 1 ? Symptom.LATENCY : Symptom.BANDWIDTH);
    assertThat(report.matrix().orElseThrow().link(rankA, rankB).orElseThrow().verdict())
        .isEqualTo(Verdict.SLOW);
  }

  @ParameterizedTest
  @CsvSource({"3, 1, 9", "4, 1, 9", "4, 2, 9", "8, 2, 4", "5, 4, 9"})
  void namesASlowHostUnderBothSchedules(int hosts, int ranksPerHost, int hostsPerRack) {
    TestCluster cluster =
        new TestCluster(hosts, ranksPerHost)
            .withRacks(hostsPerRack, 3, 6e8)
            .degradeHosts(matchEitherEnd(host -> host == 2), 1, 4);
    assertThat(assertOnlyFinding(cluster.runTest(), Scope.HOST, 2).description())
        .matches("node2: all \\d+ links at 0\\.2\\dx of the reference bandwidth .*");
    LinkReport allPairs = cluster.runAllPairs();
    assertThat(assertOnlyFinding(allPairs, Scope.HOST, 2).links())
        .isEqualTo((hosts - 1L) * ranksPerHost * ranksPerHost)
        .isEqualTo(allPairs.counts().slow());
  }

  @ParameterizedTest
  @CsvSource({"4, 3", "3, 5"})
  void sharedAdaptersHideNoSlowHost(int hosts, int ranksPerHost) {
    TestCluster cluster = new TestCluster(hosts, ranksPerHost);
    for (Schedule schedule :
        List.of(
            Schedule.hostAware(cluster.listHosts()),
            Schedule.allPairs(hosts * ranksPerHost),
            Schedule.byHost(cluster.listHosts()))) {
      LinkOptions.Builder options = createOptions().schedule(schedule);
      assertOnlyFinding(
          runTest(
              cluster.createNetwork().adapters(host -> host.equals("node1") ? 6e8 : 1e9), options),
          Scope.HOST,
          1);
      assertThat(runTest(cluster.createNetwork().adapters(1e9), options).findings()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"4, 2, 1, 1", "4, 2, 3, 1", "8, 4, 1, 1", "8, 4, 2, 2", "12, 9, 1, 1"})
  void namesWidespreadSlowHosts(int hosts, int slowCount, int ranksPerHost, double latency) {
    LinkReport report =
        new TestCluster(hosts, ranksPerHost)
            .degradeHosts(matchEitherEnd(host -> host < slowCount), latency, 3)
            .runTest();
    assertThat(report.findings())
        .extracting(Finding::scope)
        .hasSize(slowCount)
        .containsOnly(Scope.HOST);
    assertThat(report.getFaultyHosts())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, slowCount).mapToObj(host -> "node" + host).toList());
    Tier network = report.tiers().get(report.tiers().size() - 1);
    assertThat(network.bandwidthBytesPerSecond()).isCloseTo(0.94e9, withinPercentage(5));
  }

  @Test
  void namesTheSlowDirection() {
    Finding sender =
        assertOnlyFinding(
            new TestCluster(6, 2).degradeHosts((from, to) -> from == 2, 1, 1.5).runTest(),
            Scope.HOST,
            2);
    assertThat(sender.direction()).isEqualTo(Direction.OUTBOUND);
    assertThat(sender.description()).endsWith("when sending");
    assertThat(
            assertOnlyFinding(
                    new TestCluster(6, 2).degradeHosts((from, to) -> to == 2, 1, 1.5).runTest(),
                    Scope.HOST,
                    2)
                .direction())
        .isEqualTo(Direction.INBOUND);
    Finding link =
        assertOnlyFinding(
            new TestCluster(6, 1)
                .degradeHosts((from, to) -> from == 4 && to == 1, 1, 1.5)
                .runTest(),
            Scope.LINK,
            1,
            4);
    assertThat(link.description()).endsWith("from node4 to node1 only");
    Link values = link.badLinks().get(0).link();
    assertThat((double) values.transferMicros()).isCloseTo(2 + 32.768, withinPercentage(5));
    assertThat((double) values.reverseMicros()).isCloseTo(2 + 1.5 * 32.768, withinPercentage(5));
  }

  @Test
  void twoHostsOnOneSwitchMakeTheOthersNoSlower() {
    assertThat(
            new TestCluster(9, 1)
                .degradeHosts((from, to) -> from > 1 || to > 1, 1.6, 1)
                .runTest()
                .findings())
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"2, 4", "3, 2", "3, 5", "4, 4", "9, 2"})
  void namesEachRankOnABadSecondAdapter(int hosts, int ranksPerHost) {
    for (int rank : new int[] {ranksPerHost, 2 * ranksPerHost - 1}) {
      TestCluster cluster =
          new TestCluster(hosts, ranksPerHost)
              .degradeRanks(
                  (from, to) ->
                      (from == rank || to == rank) && from / ranksPerHost != to / ranksPerHost,
                  1,
                  2);
      assertThat(assertOnlyFinding(cluster.runTest(), Scope.RANK, 1).ranks()).containsExactly(rank);
    }
  }

  @ParameterizedTest
  @CsvSource({"2", "4"})
  void aRankWithSlowSharedMemoryTooHasACpuProblem(int ranksPerHost) {
    LinkReport report =
        new TestCluster(4, ranksPerHost)
            .degradeRanks(matchEitherEnd(rank -> rank == 5), 3, 2)
            .runTest();
    assertThat(assertOnlyFinding(report, Scope.CPU, 5 / ranksPerHost).ranks()).containsExactly(5);
  }

  @ParameterizedTest
  @CsvSource({"1, 4, 3", "4, 4, 3", "3, 7, 5", "4, 2, 1"})
  void socketsOfAnySizesAreHealthy(int hosts, int ranksPerHost, int firstSocketSize) {
    IntPredicate onSecondSocket = rank -> rank % ranksPerHost >= firstSocketSize;
    TestCluster cluster =
        new TestCluster(hosts, ranksPerHost)
            .degradeRanks(
                (from, to) ->
                    from / ranksPerHost == to / ranksPerHost
                        && onSecondSocket.test(from) != onSecondSocket.test(to),
                2.5,
                1.8)
            .degradeRanks(
                (from, to) -> from / ranksPerHost != to / ranksPerHost && onSecondSocket.test(from),
                1.25,
                1);
    assertThat(cluster.runTest().getStatus()).isEqualTo(LinkReport.Status.HEALTHY);
  }

  @ParameterizedTest
  @CsvSource({"4", "9"})
  void namesASlowPairOfHosts(int hosts) {
    assertOnlyFinding(
        new TestCluster(hosts, 2).degradeHosts(matchPair(1, 3), 1, 4).runTest(),
        Scope.HOST_PAIR,
        1,
        3);
  }

  @Test
  void namesSlowSharedMemory() {
    LinkReport report =
        new TestCluster(3, 3).degradeRanks((from, to) -> from < 3 && to < 3, 1, 4).runTest();
    assertThat(assertOnlyFinding(report, Scope.HOST, 0).description())
        .startsWith("node0, shared memory: all 3 links");
  }

  @Test
  void separatesTwoCauses() {
    LinkReport report =
        new TestCluster(9, 1)
            .degradeHosts(matchEitherEnd(host -> host == 0), 1, 3)
            .degradeHosts(matchPair(3, 7), 1, 2)
            .runTest();
    assertThat(report.findings())
        .extracting(Finding::scope)
        .containsExactly(Scope.HOST, Scope.LINK);
    assertThat(report.findings())
        .extracting(Finding::hosts)
        .containsExactly(List.of("node0"), List.of("node3", "node7"));
  }

  @ParameterizedTest
  @CsvSource({"0.05", "0.2"})
  void namesALinkThatStalls(double chance) {
    SimulatedNetwork.Builder network =
        new TestCluster(6, 1)
            .createNetwork()
            .stalls(
                (from, to) -> matchPair(1, 4).test(from, to) ? chance : 0, Duration.ofMillis(2));
    assertThat(assertOnlyFinding(runTest(network, createOptions()), Scope.LINK, 1, 4).symptoms())
        .containsExactly(Symptom.INTERMITTENT);
  }

  @Test
  void namesALinkThatIsSlowInSomeMeasurements() {
    AtomicLong finishedRounds = new AtomicLong();
    TestCluster cluster =
        new TestCluster(6, 1)
            .degradeHosts(
                matchPair(1, 4)
                    .and((from, to) -> finishedRounds.get() < 5 || finishedRounds.get() % 2 == 0),
                1,
                3);
    LinkReport report =
        runTest(
            cluster.createNetwork(),
            createOptions().onProgress(progress -> finishedRounds.set(progress.done())));
    assertThat(assertOnlyFinding(report, Scope.LINK, 1, 4).description())
        .endsWith("stalled intermittently");
  }

  @Test
  void aMatrixIsDiagnosedWithoutANetwork() {
    LinkReport live =
        new TestCluster(8, 2)
            .withRacks(4, 3, 6e8)
            .degradeHosts(matchEitherEnd(host -> host == 6), 1, 5)
            .runTest();
    LinkMatrix.Builder plain = LinkMatrix.builder(16);
    live.matrix()
        .orElseThrow()
        .forEach(link -> plain.add(link.with(Verdict.OK).withFlag(Link.Flag.INTERMITTENT, false)));
    assertThat(
            assertOnlyFinding(
                    LinkReport.diagnose(
                        plain.build(), live.conditions().hosts(), TestCluster.BYTES),
                    Scope.HOST,
                    6)
                .links())
        .isEqualTo(7);
  }

  @Test
  void aDeadLinkOfASlowHostIsAFindingOfItsOwn() {
    LinkMatrix.Builder matrix = LinkMatrix.builder(5);
    for (int b = 1; b < 5; b++) {
      for (int a = 0; a < b; a++) {
        matrix.add(b == 1 ? Link.failed(a, b) : Link.of(a, b, 1, a == 0 ? 30 : 10));
      }
    }
    assertThat(
            LinkReport.diagnose(matrix.build(), List.of("a", "b", "c", "d", "e"), 1024).findings())
        .extracting(Finding::hosts, Finding::verdict)
        .containsExactly(
            tuple(List.of("a", "b"), Verdict.FAILED), tuple(List.of("a"), Verdict.SLOW));
  }

  @Test
  void aGivenSlowVerdictOnNormalValuesIsDropped() {
    LinkMatrix matrix =
        LinkMatrix.builder(3)
            .add(Link.of(0, 1, 1, 10).with(Verdict.SLOW))
            .add(Link.of(0, 2, 1, 10))
            .add(Link.of(1, 2, 1, 10))
            .build();
    assertThat(LinkReport.diagnose(matrix, List.of("a", "b", "c"), 1024).counts())
        .isEqualTo(new LinkReport.Counts(3, 0, 0, 0));
  }
}
