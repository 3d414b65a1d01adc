package io.commprobe.links;

import static io.commprobe.links.TestCluster.assertOnlyFinding;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.links.Finding.Scope;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What many ranks move together. {@code -Dseeds=N} runs more random clusters. */
class CapacityTest {
  private static final int SEED_COUNT = Integer.getInteger("seeds", 6);

  private static LinkReport runTest(SimulatedNetwork.Builder network) {
    return TestCluster.runTest(network, LinkOptions.builder());
  }

  @Test
  void namesOnlyAHostThatIsShortOfCapacity() {
    List<String> falseAlarms = new ArrayList<>();
    List<String> misses = new ArrayList<>();
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      int hostCount = random.nextInt(3, 9);
      int rankCount = 4 * random.nextInt(1, 3);
      int faulty = random.nextInt(hostCount);
      double rate = random.nextDouble(3e9, 25e9);
      SimulatedNetwork.Builder network =
          new TestCluster(hostCount, rankCount)
              .createNetwork()
              .links(
                  (from, to) ->
                      SimulatedLink.of(from / rankCount == to / rankCount ? 0.4 : 1.5, rate))
              .seed(seed);
      LinkReport healthy = runTest(network.rails(4, (host, rail) -> rate));
      if (!healthy.healthy()) {
        falseAlarms.add("seed " + seed + ": " + healthy.findings() + healthy.reason());
      }
      network.rails(4, (host, rail) -> host.equals("node" + faulty) && rail == 2 ? 0 : rate);
      LinkReport deadRail = runTest(network);
      if (deadRail.findings().isEmpty()) {
        misses.add("seed " + seed + ", dead rail, " + deadRail.schedule());
      } else {
        assertThat(assertOnlyFinding(deadRail, Scope.HOST, faulty).slowdown())
            .isCloseTo(4 / 3.0, withinPercentage(12));
      }
      network.adapters(host -> host.equals("node" + faulty) ? 2 * rate : 4 * rate);
      Finding half = assertOnlyFinding(runTest(network), Scope.HOST, faulty);
      // The spikes cost a stream 0 to 18% on a rail of its own, and nothing in a shared adapter.
      assertThat(half.slowdown()).isBetween(1.65, 2.1);
      assertThat(half.description()).contains("ranks together at 0.", "of the reference capacity");
    }
    System.out.printf(
        "false alarms %s and misses %s in %d seeds%n", falseAlarms, misses, SEED_COUNT);
    assertThat(falseAlarms).hasSizeLessThanOrEqualTo(SEED_COUNT / 100);
    assertThat(misses).hasSizeLessThanOrEqualTo(SEED_COUNT / 100);
  }

  @Test
  void hostsWithFewerRanksOrBehindNarrowUplinksAreNotShort() {
    List<String> hosts = IntStream.range(0, 22).mapToObj(rank -> "node" + rank / 4).toList();
    SimulatedNetwork.Builder network =
        SimulatedNetwork.builder(hosts.size())
            .hosts(hosts)
            .noise(0.03)
            .adapters(40e9)
            .racks(host -> host.compareTo("node3") < 0 ? "left" : "right", rack -> 20e9)
            .uplinkLatency(Duration.ofNanos(200));
    assertThat(runTest(network).findings()).isEmpty();
  }

  @Test
  void aNarrowUplinkDoesNotHideAShortHostAtTheEndOfItsRack() {
    SimulatedNetwork.Builder network =
        new TestCluster(8, 4)
            .withRacks(4, 3, 1e9)
            .createNetwork()
            .adapters(host -> host.equals("node3") ? 2e9 : 4e9)
            .racks(host -> host.compareTo("node4") < 0 ? "left" : "right", rack -> 2e9);
    assertOnlyFinding(TestCluster.runTest(network, TestCluster.createOptions()), Scope.HOST, 3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBisectionCarriesNoMoreThanTheAdapterThatItsLinksShare(boolean roundRobin) {
    List<String> hosts =
        IntStream.range(0, 6)
            .mapToObj(rank -> "node" + (roundRobin ? rank % 2 : rank / 3))
            .toList();
    LinkReport report =
        TestCluster.runTest(
            SimulatedNetwork.builder(6).hosts(hosts).adapters(1e9).noise(0.03),
            LinkOptions.builder().schedule(Schedule.bisectionByHost(hosts)));
    assertThat(report.rounds())
        .hasSize(3)
        .allSatisfy(round -> assertThat(round.totalBytesPerSecond()).isBetween(0.95e9, 1.02e9));
    assertThat(report.aggregateBytesPerSecond()).isBetween(0.95e9, 1.02e9);
  }
}
