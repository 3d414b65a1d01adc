package io.commprobe.bench;

import io.commprobe.Probe;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Topology;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A simulated cluster that a seed chooses: 2 to 5 racks of 2 to 5 hosts with 1 to 8 ranks each,
 * shared adapters and uplinks, 3% noise, and 1% of messages ten times as slow.
 */
final class RandomCluster {
  /** A component that is slower by {@link #FACTOR}; in latency, by {@link #LATENCY_FACTOR}. */
  enum Fault {
    NONE,
    HOST_BANDWIDTH,
    HOST_LATENCY,
    KNOWN_HOST_LATENCY,
    HOST_DIRECTION,
    LINK_BANDWIDTH,
    LINK_LATENCY,
    LINK_DIRECTION,
    UPLINK_BANDWIDTH,
    KNOWN_UPLINK_LATENCY
  }

  private static final double FACTOR = 1.3;

  /** Without a known topology, a latency of up to three times the others is only distance. */
  private static final double LATENCY_FACTOR = 4;

  private final long seed;
  private final Fault fault;
  private final List<Integer> hostOfRank = new ArrayList<>();
  private final List<Integer> rackOfHost = new ArrayList<>();
  private final double rackLatency;
  private final double rackBandwidth;
  private final double crossLatency;
  private final double crossBandwidth;
  private final double uplinkCapacity;
  private final int faultyHost;
  private final int partnerHost;

  RandomCluster(long seed, Fault fault) {
    this.seed = seed;
    this.fault = fault;
    SplittableRandom random = new SplittableRandom(seed);
    // Two racks share their only path, so no data could tell which of their uplinks is slow.
    int rackCount = random.nextInt(isUplinkFault() ? 3 : 2, 6);
    int maxRanksPerHost = random.nextInt(1, 9);
    for (int rack = 0; rack < rackCount; rack++) {
      rackOfHost.addAll(Collections.nCopies(random.nextInt(2, 6), rack));
    }
    for (int host = 0; host < rackOfHost.size(); host++) {
      int rankCount = random.nextBoolean() ? maxRanksPerHost : 1 + random.nextInt(maxRanksPerHost);
      hostOfRank.addAll(Collections.nCopies(rankCount, host));
    }
    if (random.nextBoolean()) {
      Collections.shuffle(hostOfRank, new Random(seed));
    }
    rackLatency = random.nextDouble(1, 3);
    rackBandwidth = random.nextDouble(3e9, 12e9);
    crossLatency = rackLatency * random.nextDouble(1.2, 2);
    crossBandwidth = rackBandwidth * (random.nextBoolean() ? 1 : random.nextDouble(0.33, 0.8));
    uplinkCapacity =
        random.nextBoolean() ? Double.POSITIVE_INFINITY : rackBandwidth * random.nextDouble(1, 3);
    faultyHost = random.nextInt(rackOfHost.size());
    partnerHost = (faultyHost + random.nextInt(1, rackOfHost.size())) % rackOfHost.size();
  }

  /** Runs a link test with the default options, and for a KNOWN fault with the topology. */
  LinkReport testLinks() {
    LinkOptions.Builder options = LinkOptions.builder();
    if (fault.name().startsWith("KNOWN")) {
      options.topology(
          Topology.of(
              IntStream.range(0, rackOfHost.size())
                  .boxed()
                  .collect(
                      Collectors.toMap(
                          host -> "node" + host, host -> List.of("rack" + rackOfHost.get(host))))));
    }
    return SimulatedNetwork.builder(hostOfRank.size())
        .hosts(hostOfRank.stream().map(host -> "node" + host).toList())
        .links((from, to) -> getLink(hostOfRank.get(from), hostOfRank.get(to)))
        .adapters(rackBandwidth)
        .racks(
            host -> "rack" + rackOfHost.get(Integer.parseInt(host.substring(4))),
            rack -> uplinkCapacity)
        .noise(0.03)
        .spikes(0.01, 10)
        .seed(seed)
        .build()
        .run(communicator -> Probe.over(communicator).links(options.build()))
        .get(0);
  }

  private SimulatedLink getLink(int fromHost, int toHost) {
    if (fromHost == toHost) {
      return SimulatedLink.of(0.4, 20e9);
    }
    boolean sameRack = rackOfHost.get(fromHost).equals(rackOfHost.get(toHost));
    boolean latencyFault = fault.name().endsWith("LATENCY");
    double factor =
        !isAffected(fromHost, toHost)
            ? 1
            : latencyFault && fault != Fault.KNOWN_HOST_LATENCY ? LATENCY_FACTOR : FACTOR;
    return SimulatedLink.of(
        (sameRack ? rackLatency : crossLatency) * (latencyFault ? factor : 1),
        (sameRack ? rackBandwidth : crossBandwidth) / (latencyFault ? 1 : factor));
  }

  private boolean isAffected(int fromHost, int toHost) {
    BiPredicate<Integer, Integer> isLink = (from, to) -> from == faultyHost && to == partnerHost;
    return switch (fault) {
      case NONE -> false;
      case HOST_BANDWIDTH, HOST_LATENCY, KNOWN_HOST_LATENCY ->
          fromHost == faultyHost || toHost == faultyHost;
      case HOST_DIRECTION -> fromHost == faultyHost;
      case LINK_BANDWIDTH, LINK_LATENCY ->
          isLink.test(fromHost, toHost) || isLink.test(toHost, fromHost);
      case LINK_DIRECTION -> isLink.test(fromHost, toHost);
      case UPLINK_BANDWIDTH, KNOWN_UPLINK_LATENCY ->
          isInFaultyRack(fromHost) != isInFaultyRack(toHost);
    };
  }

  private boolean isUplinkFault() {
    return fault.name().contains("UPLINK");
  }

  private boolean isInFaultyRack(int host) {
    return rackOfHost.get(host).equals(rackOfHost.get(faultyHost));
  }

  /** Returns whether the report names the fault, with its hosts and direction, and nothing else. */
  boolean isDiagnosedBy(LinkReport report) {
    if (fault == Fault.NONE || report.findings().size() != 1) {
      return fault == Fault.NONE && report.healthy();
    }
    Finding finding = report.findings().get(0);
    boolean linkFault = fault.name().startsWith("LINK");
    Set<Scope> scopes =
        linkFault
            ? Set.of(Scope.LINK, Scope.HOST_PAIR)
            : Set.of(isUplinkFault() ? Scope.UPLINK : Scope.HOST);
    Set<String> hosts =
        IntStream.range(0, rackOfHost.size())
            .filter(
                host ->
                    isUplinkFault()
                        ? isInFaultyRack(host)
                        : host == faultyHost || (linkFault && host == partnerHost))
            .mapToObj(host -> "node" + host)
            .collect(Collectors.toSet());
    boolean senderIsFirst = finding.hosts().get(0).equals("node" + faultyHost);
    Direction oneWay = senderIsFirst ? Direction.OUTBOUND : Direction.INBOUND;
    return scopes.contains(finding.scope())
        && hosts.equals(Set.copyOf(finding.hosts()))
        && finding.direction() == (fault.name().endsWith("DIRECTION") ? oneWay : Direction.BOTH);
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "seed %d, %s at node%d (partner node%d), racks of hosts %s, %d ranks;"
            + " between racks %.2fx latency and %.2fx bandwidth, uplinks of %.2f adapters",
        seed,
        fault,
        faultyHost,
        partnerHost,
        rackOfHost,
        hostOfRank.size(),
        crossLatency / rackLatency,
        crossBandwidth / rackBandwidth,
        uplinkCapacity / rackBandwidth);
  }
}
