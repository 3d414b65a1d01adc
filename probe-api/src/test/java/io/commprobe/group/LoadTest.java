package io.commprobe.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.Probe;
import io.commprobe.ProbeException;
import io.commprobe.ProbeOptions;
import io.commprobe.SimulatedJob;
import io.commprobe.links.Topology;
import io.commprobe.report.HtmlReport;
import io.commprobe.report.Results;
import io.commprobe.report.TextReport;
import io.commprobe.testing.Faults;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The network under load, on simulated fabrics whose capacities and queues are known. */
class LoadTest {
  private static final double ADAPTER_RATE = 10e9;

  /** Hosts are n0, n1 and so on. A message takes 2 us. */
  private static SimulatedNetwork.Builder createNetwork(
      int hostCount, int slotCount, double flowRate) {
    return SimulatedNetwork.builder(hostCount * slotCount)
        .hosts(
            IntStream.range(0, hostCount * slotCount)
                .mapToObj(rank -> "n" + rank / slotCount)
                .toList())
        .links((from, to) -> SimulatedLink.of(2, flowRate))
        .adapters(ADAPTER_RATE);
  }

  private static LoadResult measureLoad(SimulatedNetwork.Builder network, Topology topology) {
    List<LoadResult> results = SimulatedJob.run(network, probe -> probe.measureLoad(topology));
    assertThat(results).containsOnly(results.get(0));
    return results.get(0);
  }

  private static Function<String, List<String>> interleaveRacks(int rackCount) {
    return host -> List.of("rack" + Integer.parseInt(host.substring(1)) % rackCount);
  }

  private static Topology createTopology(int hostCount, Function<String, List<String>> pathOfHost) {
    return Topology.of(
        IntStream.range(0, hostCount)
            .mapToObj(host -> "n" + host)
            .collect(Collectors.toMap(host -> host, pathOfHost)));
  }

  private static void assertRate(double actual, double expected) {
    assertThat(actual).isBetween(0.95 * expected, expected);
  }

  @Test
  void findsHowManyRanksFillAHost() {
    LoadResult load = measureLoad(createNetwork(2, 6, 3e9), Topology.NONE);
    LoadResult.Host host = load.getHost("n1");
    assertThat(host.rates()).extracting(LoadResult.Rate::rankCount).containsExactly(1, 2, 4, 6);
    for (LoadResult.Rate rate : host.rates()) {
      assertRate(rate.bytesPerSecond(), Math.min(ADAPTER_RATE, rate.rankCount() * 3e9));
      // A window of 64 messages takes a round trip and its time on the wire.
      assertRate(rate.messagesPerSecond(), rate.rankCount() * 64 / (4e-6 + 64 * 8 / 3e9));
    }
    assertThat(host.getSaturatingRankCount()).isEqualTo(4);
    assertRate(load.bisectionBytesPerSecond(), ADAPTER_RATE);
  }

  @ParameterizedTest
  @CsvSource({"3, n0", "3, n1", "4, n1", "5, n4"})
  void slowHostDoesNotLowerItsPartner(int hostCount, String slowHost) {
    LoadResult load =
        measureLoad(
            createNetwork(hostCount, 2, 6e9)
                .adapters(host -> host.equals(slowHost) ? 5e9 : ADAPTER_RATE),
            Topology.NONE);
    assertThat(load.hosts())
        .hasSize(hostCount)
        .allSatisfy(
            host ->
                assertRate(
                    host.getBytesPerSecond(), host.name().equals(slowHost) ? 5e9 : ADAPTER_RATE));
  }

  @ParameterizedTest
  @CsvSource({"2, 4, 20e9, 2", "3, 3, 10e9, 3", "4, 2, 5e9, 4", "2, 2, 40e9, 1"})
  void uplinksLimitTheBisectionButNoHost(
      int rackCount, int rackSize, double uplinkRate, double oversubscription) {
    int hostCount = rackCount * rackSize;
    Function<String, List<String>> paths = interleaveRacks(rackCount);
    LoadResult load =
        measureLoad(
            createNetwork(hostCount, 1, 12e9).switches(paths, name -> uplinkRate),
            createTopology(hostCount, paths));
    assertThat(load.hosts()).allSatisfy(host -> assertRate(host.getBytesPerSecond(), ADAPTER_RATE));
    assertThat(load.switches())
        .hasSize(rackCount)
        .allSatisfy(
            uplink ->
                assertThat(uplink.oversubscription())
                    .isCloseTo(oversubscription, withinPercentage(5)));
    if (rackCount % 2 == 0) {
      assertRate(
          load.bisectionBytesPerSecond(),
          rackCount / 2.0 * Math.min(uplinkRate, rackSize * ADAPTER_RATE));
    }
    assertThat(load.omissions()).isEmpty();
  }

  @Test
  void infersSwitchesAndLoadsEachLevel() {
    Function<String, List<String>> paths =
        host ->
            List.of(
                "pod" + Integer.parseInt(host.substring(1)) % 2,
                "leaf" + Integer.parseInt(host.substring(1)) % 4);
    SimulatedNetwork.Builder network =
        createNetwork(12, 1, ADAPTER_RATE)
            .switches(paths, name -> 15e9)
            .uplinkLatency(Duration.ofNanos(600));
    LoadResult load = measureLoad(network, Topology.NONE);
    assertRate(load.bisectionBytesPerSecond(), 15e9);
    assertThat(load.switches())
        .extracting(uplink -> Math.round(uplink.oversubscription()))
        .containsExactlyInAnyOrder(2L, 2L, 2L, 2L, 4L, 4L);
  }

  @Test
  void distinguishesSwitchesOfOneNameBelowDifferentParents() {
    Function<String, List<String>> paths =
        host ->
            List.of(
                "pod" + Integer.parseInt(host.substring(1)) / 4,
                "leaf" + Integer.parseInt(host.substring(1)) / 2 % 2);
    Function<String, List<String>> uniquePaths =
        paths.andThen(path -> List.of(path.get(0), String.join("/", path)));
    LoadResult load =
        measureLoad(
            createNetwork(8, 1, 12e9).switches(uniquePaths, name -> 5e9), createTopology(8, paths));
    assertThat(load.switches())
        .allSatisfy(uplink -> assertRate(uplink.bytesPerSecond(), 5e9))
        .extracting(LoadResult.Switch::name)
        .containsExactly("pod0", "pod0/leaf0", "pod0/leaf1", "pod1", "pod1/leaf0", "pod1/leaf1");
  }

  @Test
  void reportHasOneDefinitionOfTheMedianHost() {
    assertThat(TextReport.of(LoadResult.of(Map.of("a", 1e9, "b", 3e9), 0, 0)))
        .contains("2000 MB/s (median)")
        .containsPattern("(?m)^ +1 +2000 +0$");
  }

  /** A timed message crosses two full uplinks, each with a queue of {@code queueBytes}. */
  @ParameterizedTest
  @CsvSource({"4, 1, 0", "4, 1, 50000", "8, 2, 20000", "8, 1, 1000000", "20, 1, 100000"})
  void congestionFactorIsThatOfTheQueues(int hostCount, int slotCount, long queueBytes) {
    Function<String, List<String>> paths = interleaveRacks(2);
    LoadResult load =
        measureLoad(
            createNetwork(hostCount, slotCount, 12e9)
                .switches(paths, name -> 5e9)
                .queues(queueBytes),
            createTopology(hostCount, paths));
    assertThat(load.congestionFactor())
        .isCloseTo((2e-6 + 2 * queueBytes / 5e9) / 2e-6, withinPercentage(5));
    assertThat(load.latencies().get(0).oneWay().medianMicros()).isCloseTo(2, withinPercentage(1));
    assertThat(load.latencies().get(0).oneWay().hasP99()).isTrue();
  }

  @Test
  void smallJobSaysWhatItLeavesOut() {
    LoadResult load = measureLoad(createNetwork(1, 3, 8e9), Topology.NONE);
    assertRate(load.getBytesPerSecond("n0"), 8e9);
    assertThat(load.bisectionBytesPerSecond()).isZero();
    assertThat(load.congestionFactor()).isZero();
    assertThat(TextReport.of(load)).contains("no bisection", "No uplink", "needs 4 ranks");
    assertThatThrownBy(() -> load.getBytesPerSecond("n1")).hasMessageContaining("n1");
    assertThatThrownBy(() -> SimulatedJob.run(createNetwork(1, 1, 1e9), Probe::measureLoad))
        .isInstanceOf(ProbeException.class)
        .hasMessageContaining("at least 2");
  }

  @Test
  void slowNetworkStaysWithinTheBudget() {
    SimulatedJob.run(
        createNetwork(2, 4, 1e9).adapters(12e6),
        ProbeOptions.builder(),
        (probe, comm) -> {
          assertRate(probe.measureLoad().getBytesPerSecond("n0"), 12e6);
          return assertThat(comm.nanoTime()).isLessThan(5_000_000_000L);
        });
  }

  @Test
  void exhaustedBudgetStillGivesTrueRates() {
    LoadResult load =
        SimulatedJob.run(
                createNetwork(4, 1, 1e9).adapters(12e6),
                ProbeOptions.builder().budget(Duration.ofMillis(1)),
                (probe, comm) -> probe.measureLoad())
            .get(0);
    assertThat(load.hosts()).allSatisfy(host -> assertRate(host.getBytesPerSecond(), 12e6));
    assertRate(load.bisectionBytesPerSecond(), 2 * 12e6);
    assertThat(load.latencies()).hasSize(3);
    assertThat(load.congestionFactor()).isPositive();
  }

  @Test
  void loadStopsWhenARankDies() {
    AtomicLong bytesAfterDeath = new AtomicLong(-1);
    Faults faults =
        message -> {
          // Of the large messages, only the load's go from a host to the one before it.
          if (bytesAfterDeath.get() < 0
              && message.from() == 5
              && message.to() == 2
              && message.bytes() > 8000
              && message.bytes() < 200_000) {
            bytesAfterDeath.set(0);
            return Faults.Fate.SENDER_DIES;
          }
          bytesAfterDeath.updateAndGet(bytes -> bytes < 0 ? bytes : bytes + message.bytes());
          return Faults.Fate.DELIVERED;
        };
    assertThatThrownBy(
            () -> SimulatedJob.run(createNetwork(6, 1, 12e9).faults(faults), Probe::measureLoad))
        .isInstanceOf(ProbeException.class)
        .hasMessageContaining("under load");
    assertThat(bytesAfterDeath.get()).isBetween(0L, 2_000_000L);
  }

  @Test
  void resultIsSavedAndRendered(@TempDir Path directory) {
    Function<String, List<String>> paths =
        host -> List.of("<b>" + interleaveRacks(2).apply(host).get(0));
    LoadResult load =
        measureLoad(
            createNetwork(4, 2, 6e9).switches(paths, name -> 5e9).queues(50_000),
            createTopology(4, paths));
    Results.save(load, directory.resolve("load.json"));
    assertThat(Results.load(directory.resolve("load.json"), LoadResult.class)).isEqualTo(load);
    assertThat(TextReport.of(load))
        .containsPattern("congestion factor +1[01]\\.\\d\\d")
        .containsPattern("<b>rack1 +2 +49\\d\\d +3\\.9\\d");
    assertThat(HtmlReport.of(load).split("<figure>", -1)).hasSize(5);
    assertThat(HtmlReport.of(load)).doesNotContain("<b>rack");
    assertThat(TextReport.of(LoadResult.of(Map.of("a", 1e9), 0, 0))).contains("1000 MB/s");
  }
}
