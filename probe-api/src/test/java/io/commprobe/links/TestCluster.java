package io.commprobe.links;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.SimulatedJob;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A simulated cluster of equal hosts, whose links a test degrades. Hosts are node0, node1, .... */
final class TestCluster {
  static final int BYTES = 32 << 10;

  private record Fault(
      BiPredicate<Integer, Integer> affects, double latencyFactor, double bandwidthFactor) {}

  private final int hostCount;
  private final int ranksPerHost;
  private final List<Fault> faults = new ArrayList<>();
  private int hostsPerRack = Integer.MAX_VALUE;
  private double crossRackLatency;
  private double crossRackBandwidth;

  TestCluster(int hostCount, int ranksPerHost) {
    this.hostCount = hostCount;
    this.ranksPerHost = ranksPerHost;
  }

  /** A rack has 2 us and 1 GB/s inside. */
  TestCluster withRacks(int size, double latencyMicros, double bytesPerSecond) {
    hostsPerRack = size;
    crossRackLatency = latencyMicros;
    crossRackBandwidth = bytesPerSecond;
    return this;
  }

  /** Multiplies the latency and divides the bandwidth of messages from one rank to another. */
  TestCluster degradeRanks(
      BiPredicate<Integer, Integer> fromTo, double latencyFactor, double bandwidthFactor) {
    faults.add(new Fault(fromTo, latencyFactor, bandwidthFactor));
    return this;
  }

  /** The same for messages from one host to another. */
  TestCluster degradeHosts(
      BiPredicate<Integer, Integer> fromTo, double latencyFactor, double bandwidthFactor) {
    return degradeRanks(
        (from, to) ->
            from / ranksPerHost != to / ranksPerHost
                && fromTo.test(from / ranksPerHost, to / ranksPerHost),
        latencyFactor,
        bandwidthFactor);
  }

  static BiPredicate<Integer, Integer> matchEitherEnd(IntPredicate end) {
    return (from, to) -> end.test(from) || end.test(to);
  }

  static BiPredicate<Integer, Integer> matchPair(int first, int second) {
    return (from, to) -> Math.min(from, to) == first && Math.max(from, to) == second;
  }

  List<String> listHosts() {
    return IntStream.range(0, hostCount * ranksPerHost)
        .mapToObj(rank -> "node" + rank / ranksPerHost)
        .toList();
  }

  SimulatedNetwork.Builder createNetwork() {
    return SimulatedNetwork.builder(hostCount * ranksPerHost)
        .hosts(listHosts())
        .noise(0.03)
        .spikes(0.01, 10)
        .links(this::getLink);
  }

  private SimulatedLink getLink(int from, int to) {
    boolean local = from / ranksPerHost == to / ranksPerHost;
    boolean sameRack = from / ranksPerHost / hostsPerRack == to / ranksPerHost / hostsPerRack;
    double latency = local ? 0.5 : sameRack ? 2 : crossRackLatency;
    double bandwidth = local ? 8e9 : sameRack ? 1e9 : crossRackBandwidth;
    for (Fault fault : faults) {
      if (fault.affects.test(from, to)) {
        latency *= fault.latencyFactor;
        bandwidth /= fault.bandwidthFactor;
      }
    }
    return SimulatedLink.of(latency, bandwidth);
  }

  static LinkOptions.Builder createOptions() {
    return LinkOptions.builder().bytes(BYTES).keepMatrix(true);
  }

  static LinkReport runTest(SimulatedNetwork.Builder network, LinkOptions.Builder options) {
    return SimulatedJob.run(network, probe -> probe.links(options.build())).get(0);
  }

  LinkReport runTest() {
    return runTest(createNetwork(), createOptions());
  }

  /** Returns the racks as a known topology. */
  Topology createTopology() {
    return Topology.of(
        IntStream.range(0, hostCount)
            .boxed()
            .collect(
                Collectors.toMap(
                    host -> "node" + host, host -> List.of("rack" + host / hostsPerRack))));
  }

  LinkReport runTestWithTopology() {
    return runTest(createNetwork(), createOptions().topology(createTopology()));
  }

  LinkReport runAllPairs() {
    return runTest(
        createNetwork(), createOptions().schedule(Schedule.allPairs(hostCount * ranksPerHost)));
  }

  /** Asserts that there is one finding, with this scope and these hosts, and returns it. */
  static Finding assertOnlyFinding(LinkReport report, Finding.Scope scope, int... hosts) {
    assertThat(report.findings()).hasSize(1);
    Finding finding = report.findings().get(0);
    assertThat(finding.scope()).as(finding.description()).isEqualTo(scope);
    assertThat(finding.hosts())
        .isEqualTo(IntStream.of(hosts).mapToObj(host -> "node" + host).toList());
    assertThat(report.getStatus()).isEqualTo(LinkReport.Status.FAULTY);
    return finding;
  }
}
