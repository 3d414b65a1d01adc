package io.commprobe.links;

import static io.commprobe.links.TestCluster.assertOnlyFinding;
import static io.commprobe.links.TestCluster.matchEitherEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.links.Finding.Scope;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;
import java.util.function.ToDoubleBiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What real networks look like is no fault, and a test says no more than its data allow. */
class HealthyFabricsTest {
  private static SimulatedNetwork.Builder createNetwork(
      int hostCount, double bytesPerSecond, ToDoubleBiFunction<Integer, Integer> latency) {
    return SimulatedNetwork.builder(hostCount)
        .noise(0.03)
        .links(
            (from, to) ->
                SimulatedLink.of(
                    latency.applyAsDouble(Math.min(from, to), Math.max(from, to)), bytesPerSecond));
  }

  private static LinkReport runTest(SimulatedNetwork.Builder network) {
    return TestCluster.runTest(network, LinkOptions.builder());
  }

  private static int getIndex(String host) {
    return Integer.parseInt(host.substring(4));
  }

  private static void assertHealthy(LinkReport report) {
    assertThat(report.healthy()).as("%s %s", report.findings(), report.reason()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void distanceIsNoFault(int seed) {
    int[] slots = new Random(seed).ints(0, 256).distinct().limit(16).toArray();
    double[] draws = new Random(seed).doubles(16 * 16).toArray();
    List<ToDoubleBiFunction<Integer, Integer>> latencies =
        List.of(
            (a, b) ->
                slots[a] / 16 == slots[b] / 16 ? 1.1 : slots[a] / 64 == slots[b] / 64 ? 1.7 : 2.3,
            (a, b) -> slots[a] / 16 == slots[b] / 16 ? 2 : slots[a] / 64 == slots[b] / 64 ? 5 : 9,
            // A dragonfly, whose paths between groups have two to four hops.
            (a, b) ->
                1.2
                    + 0.35
                        * (a / 2 == b / 2
                            ? 0
                            : a / 6 == b / 6 ? 1 : 2 + (int) (3 * draws[a / 2 * 16 + b / 2])),
            (a, b) -> 15 + 45 * draws[a * 16 + b],
            (a, b) -> 15 + 22.5 * (draws[a] + draws[b]));
    for (ToDoubleBiFunction<Integer, Integer> latency : latencies) {
      assertHealthy(
          runTest(
              createNetwork(16, 12e9, latency)
                  .rendezvous(65536, Duration.ofNanos(5000))
                  .seed(seed)));
    }
  }

  @ParameterizedTest
  @CsvSource({"1.1, 0, 0", "1.3, 1, 0", "2.7, 1, 0", "3, 0, 1", "10, 0, 1"})
  void aHostIsDistantUpToThreeTimesTheLatency(double factor, int distantCount, int findingCount) {
    LinkReport report = runTest(createNetwork(8, 12e9, (a, b) -> b == 7 ? 1.1 * factor : 1.1));
    assertThat(report.distantHosts()).hasSize(distantCount).isSubsetOf("node7");
    assertThat(report.getHostsToExclude()).hasSize(findingCount).isSubsetOf("node7");
    assertThat(report.findings())
        .allMatch(finding -> finding.symptoms().equals(Set.of(Symptom.LATENCY)));
  }

  @ParameterizedTest
  @CsvSource({"3, 2", "4, 4", "5, 6", "9, 2"})
  void aFarSocketOnEveryHostIsTheDesign(int hostCount, int rankCount) {
    TestCluster cluster = new TestCluster(hostCount, rankCount);
    SimulatedNetwork.Builder network =
        cluster
            .createNetwork()
            .positions(position -> 2 * position < rankCount ? 1 : 0.8, position -> 0);
    assertHealthy(runTest(network));
    cluster.degradeHosts(matchEitherEnd(host -> host == 1), 1, 1.5);
    LinkReport report = runTest(network);
    assertThat(report.getFaultyHosts())
        .isEqualTo(report.getHostsToExclude())
        .containsExactly("node1");
  }

  @ParameterizedTest
  @CsvSource({"6, true", "6, false", "8, true", "8, false"})
  void twoRacksOfEqualLatencyWithNarrowUplinksAreHealthy(int hostCount, boolean interleaved) {
    IntUnaryOperator rackOf = host -> interleaved ? host % 2 : 2 * host / hostCount;
    for (int seed = 0; seed < 5; seed++) {
      assertHealthy(
          runTest(
              createNetwork(hostCount, 10e9, (a, b) -> 1)
                  .adapters(10e9)
                  .racks(host -> "rack" + rackOf.applyAsInt(getIndex(host)), rack -> 10e9)
                  .seed(seed)));
    }
  }

  @Test
  void levelsOfFewNoisyLinksAreHealthy() {
    for (int seed = 0; seed < 20; seed++) {
      SimulatedNetwork.Builder network =
          createNetwork(8, 25e9, (a, b) -> a / 2 == b / 2 ? 1.1 : a / 4 == b / 4 ? 1.7 : 2.3)
              .noise(0.05)
              .adapters(12e9)
              .racks(host -> "rack" + getIndex(host) / 4, rack -> 12e9);
      assertHealthy(runTest(network.seed(seed)));
    }
  }

  @Test
  void heavilyOversubscribedUplinksAreHealthy() {
    assertHealthy(
        runTest(
            createNetwork(32, 25e9, (a, b) -> a / 8 == b / 8 ? 1.1 : 1.7)
                .adapters(12e9)
                .racks(host -> "rack" + getIndex(host) / 8, rack -> 12e9)));
  }

  @ParameterizedTest
  @CsvSource({"3, 1.5, 25e9", "8, 1, 12e9", "16, 2, 50e9"})
  void namesAHostThatLostATenthOnAUniformFabric(int hostCount, double latency, double rate) {
    LinkReport report =
        runTest(
            createNetwork(hostCount, 1e11, (a, b) -> latency)
                .adapters(host -> host.equals("node2") ? 0.9 * rate : rate));
    assertThat(assertOnlyFinding(report, Scope.HOST, 2).slowdown())
        .isCloseTo(1.11, withinPercentage(3));
  }

  @Test
  void aSlowMajorityIsNotJudged() {
    LinkReport report =
        runTest(
            createNetwork(16, 25e9, (a, b) -> 1).adapters(host -> getIndex(host) < 2 ? 12e9 : 1e9));
    assertThat(report.getStatus()).isEqualTo(LinkReport.Status.NOT_JUDGED);
    assertThat(report.reason())
        .containsPattern("takes 1[12]\\.\\d times as long")
        .doesNotContain("node0");
  }

  @Test
  void twoSlowHostsAreNotJudged() {
    LinkReport report = runTest(createNetwork(2, 1e6, (a, b) -> 500));
    assertThat(report.healthy()).isFalse();
    assertThat(report.reason()).contains("nothing to compare with");
  }

  @Test
  void mostlyContendedLinksAreNotJudged() {
    AtomicLong roundCount = new AtomicLong();
    TestCluster cluster =
        new TestCluster(7, 1)
            .degradeHosts(
                (from, to) -> roundCount.get() < 7 && !(from / 2 == to / 2 && from < 4), 1, 3);
    LinkReport report =
        TestCluster.runTest(
            cluster.createNetwork(),
            TestCluster.createOptions().onProgress(progress -> roundCount.set(progress.done())));
    assertThat(report.counts().contended()).isEqualTo(19);
    assertThat(report.getStatus()).isEqualTo(LinkReport.Status.NOT_JUDGED);
    assertThat(
            LinkReport.diagnose(report.matrix().orElseThrow(), cluster.listHosts(), report.bytes())
                .reason())
        .isEqualTo(report.reason())
        .contains("slowed every link of node4, node5, node6");
  }

  @Test
  void aHostThatTheScheduleLeavesOutIsNotJudged() {
    Schedule schedule = Schedule.ofPairs(4, List.of(new int[] {0, 1}, new int[] {1, 2}));
    LinkReport report =
        TestCluster.runTest(
            createNetwork(4, 1e10, (a, b) -> 1), LinkOptions.builder().schedule(schedule));
    assertThat(report.reason()).isEqualTo("No link of node3 has a usable measurement.");
  }

  @ParameterizedTest
  @CsvSource({"0.1, 100", "0.3, 1000", "0.5, 3000", "0.8, 50"})
  void aRankThatWaitsForItsCpuIsNoFindingAndHidesNone(double share, int waitMicros) {
    SimulatedNetwork.Builder network =
        createNetwork(6, 3e9, (a, b) -> 2)
            .cpuWaits(rank -> rank == 1 ? share : 0, Duration.ofNanos(1000L * waitMicros));
    assertThat(runTest(network).findings()).isEmpty();
    assertOnlyFinding(
        runTest(network.adapters(host -> host.equals("node4") ? 1.5e9 : 3e9)), Scope.HOST, 4);
  }

  @Test
  void manySlowPathsAreTheNoiseOfTheNetwork() {
    LinkReport report =
        new TestCluster(12, 1)
            .degradeHosts((from, to) -> (from + to) % 12 == 5 || (from + to) % 12 == 9, 1, 2)
            .runTest();
    assertThat(report.getStatus()).isEqualTo(LinkReport.Status.NOT_JUDGED);
    assertThat(report.reason()).startsWith("Too many links differ");
  }
}
