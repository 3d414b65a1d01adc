package io.commprobe.links;

import static io.commprobe.links.TestCluster.assertOnlyFinding;
import static io.commprobe.links.TestCluster.createOptions;
import static io.commprobe.links.TestCluster.matchEitherEnd;
import static io.commprobe.links.TestCluster.matchPair;
import static io.commprobe.links.TestCluster.runTest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.links.Finding.Scope;
import io.commprobe.testing.SimulatedNetwork;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a link test tells a slow uplink from slow hosts, and from the design of the racks. */
class RackDiagnosisTest {
  @ParameterizedTest
  @CsvSource({
    "16, 4, 3, 6e8, 1, 3",
    "9, 3, 3, 1e9, 1, 1.4",
    "6, 2, 2, 1e9, 1, 3",
    "6, 2, 2, 6e8, 1, 3"
  })
  void namesTheRackOfASlowUplink(
      int hosts,
      int rackSize,
      double crossLatency,
      double crossBandwidth,
      double latency,
      double bandwidth) {
    TestCluster cluster =
        new TestCluster(hosts, 1).withRacks(rackSize, crossLatency, crossBandwidth);
    assertThat(cluster.runTest().getStatus()).isEqualTo(LinkReport.Status.HEALTHY);
    cluster.degradeHosts(
        (from, to) -> (from / rackSize == 1) != (to / rackSize == 1), latency, bandwidth);
    assertOnlyFinding(
        cluster.runTest(), Scope.UPLINK, IntStream.range(rackSize, 2 * rackSize).toArray());
  }

  @ParameterizedTest
  @CsvSource({"1.5e9", "3e9"})
  void comparesUplinksThatLinksShare(double uplinkRate) {
    SimulatedNetwork.Builder network =
        new TestCluster(16, 1).withRacks(4, 3, 1e9).createNetwork().adapters(1e9);
    Function<String, String> rackOfHost = host -> "rack" + Integer.parseInt(host.substring(4)) / 4;
    assertThat(runTest(network.racks(rackOfHost, rack -> uplinkRate), createOptions()).findings())
        .isEmpty();
    network.racks(rackOfHost, rack -> rack.equals("rack2") ? uplinkRate / 3 : uplinkRate);
    assertOnlyFinding(runTest(network, createOptions()), Scope.UPLINK, 8, 9, 10, 11);
  }

  @Test
  void linksThatContendForUplinksHideNoFaultAndAreNone() {
    TestCluster cluster = new TestCluster(12, 1).withRacks(4, 3, 1e9);
    SimulatedNetwork.Builder network =
        cluster
            .degradeHosts(matchPair(5, 7), 1, 1.3)
            .createNetwork()
            .racks(host -> "rack" + Integer.parseInt(host.substring(4)) / 4, rack -> 1.5e9);
    assertOnlyFinding(runTest(network, createOptions()), Scope.LINK, 5, 7);
  }

  @ParameterizedTest
  @CsvSource({"2.5", "3"})
  void namesAHostThatRunsAtTheCrossRackBandwidth(double crossLatency) {
    TestCluster cluster =
        new TestCluster(10, 1)
            .withRacks(5, crossLatency, 1e9 / 3)
            .degradeHosts((from, to) -> from < 5 && to < 5 && (from == 3 || to == 3), 1, 3);
    assertThat(assertOnlyFinding(cluster.runTest(), Scope.HOST, 3).description())
        .startsWith("node3: 4 of 9 links");
  }

  @ParameterizedTest
  @CsvSource({"7, 3, 1e9", "7, 3, 4e8", "9, 4, 6e8", "5, 2, 6e8"})
  void aHostAloneInItsRackIsHealthy(int hosts, int rackSize, double crossBandwidth) {
    assertThat(
            new TestCluster(hosts, 1).withRacks(rackSize, 3, crossBandwidth).runTest().findings())
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"2.4, 5e8", "2.6, 5e8", "2.6, 1e9", "4, 1e9"})
  void aHostWhoseLatencyResemblesAnotherRackIsAFindingOnlyInAKnownTopology(
      double crossLatency, double crossBandwidth) {
    TestCluster cluster =
        new TestCluster(12, 2)
            .withRacks(3, crossLatency, crossBandwidth)
            .degradeHosts(matchEitherEnd(host -> host == 4), 1.3, 1);
    assertThat(cluster.runTest().healthy()).isTrue();
    assertThat(assertOnlyFinding(cluster.runTestWithTopology(), Scope.HOST, 4).slowdown())
        .isCloseTo(1.3, withinPercentage(3));
  }

  @Test
  void aRackOfSlowHostsIsNoUplink() {
    LinkReport report =
        new TestCluster(9, 1)
            .withRacks(3, 3, 1e9)
            .degradeHosts(matchEitherEnd(host -> host < 3), 1, 2)
            .runTest();
    assertThat(report.findings()).extracting(Finding::scope).containsOnly(Scope.HOST);
    assertThat(report.getFaultyHosts()).containsExactlyInAnyOrder("node0", "node1", "node2");
  }

  @ParameterizedTest
  @CsvSource({"6, 2, 1.08", "6, 2, 1.15", "9, 3, 1.1", "16, 4, 1.15"})
  void slightlySlowLinksBelowASlowUplinkDoNotExplainIt(int hosts, int rackSize, double slowdown) {
    TestCluster cluster =
        new TestCluster(hosts, 1)
            .degradeHosts((from, to) -> (from / rackSize == 1) != (to / rackSize == 1), 1, 3)
            .degradeHosts((from, to) -> from / rackSize == 1 && to / rackSize == 1, 1, slowdown);
    List<String> rack = cluster.listHosts().subList(rackSize, 2 * rackSize);
    List<Finding> findings = cluster.runTest().findings();
    assertThat(findings.get(0)).returns(Scope.UPLINK, Finding::scope).returns(rack, Finding::hosts);
    // A host with two slow links on its switch is a finding too, of that smaller size.
    assertThat(findings.subList(1, findings.size()))
        .hasSize(rackSize > 2 ? rackSize : 0)
        .allMatch(host -> rack.containsAll(host.hosts()) && host.slowdown() < 1.03 * slowdown);
  }

  @ParameterizedTest
  @CsvSource({"6, 4", "8, 4", "7, 4"})
  void slowHostsOfOneRackAreNoFaultOfTheOtherRack(int hosts, int rackSize) {
    LinkReport report =
        new TestCluster(hosts, 1)
            .withRacks(rackSize, 3, 1e9)
            .degradeHosts(matchEitherEnd(host -> host >= rackSize), 1, 2)
            .runTestWithTopology();
    assertThat(report.findings()).extracting(Finding::scope).containsOnly(Scope.HOST);
    assertThat(report.getFaultyHosts())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(rackSize, hosts).mapToObj(host -> "node" + host).toList());
  }
}
