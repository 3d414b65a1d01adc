package io.commprobe.internal.placement;

import io.commprobe.internal.linktest.NetworkSurvey;
import io.commprobe.internal.placement.Network.Node;
import io.commprobe.internal.sampling.LoadMeter;
import io.commprobe.internal.sampling.LoadMeter.Role;
import java.util.List;

/** Gives a network its bandwidths: the adapters' from a survey, the uplinks' from a full load. */
final class BandwidthMeter {
  /** A value within this ratio of its level's median counts as equal to it. */
  private static final double NOISE_RATIO = 1.15;

  /** Sorts a distant host just below its equals, so that its ranks are the next to be spare. */
  private static final double DISTANT_FACTOR = 0.999;

  private static final long MAX_TRIAL_NANOS = 60_000_000;

  private final Network network;
  private final LoadMeter meter;
  private final int rank;

  BandwidthMeter(Network network, LoadMeter meter, int rank) {
    this.network = network;
    this.meter = meter;
    this.rank = rank;
  }

  /** Sets the same bandwidths on every rank. All ranks call. */
  void measureBandwidths(NetworkSurvey survey, boolean hasSpareRanks) {
    List<Node> hosts = network.nodes.subList(0, network.root.index);
    // A host without a working link gets the lowest bandwidth that times can be divided by.
    hosts.forEach(
        host ->
            network.setBandwidth(host, Math.max(1, survey.bytesPerSecondOfHost().get(host.index))));
    removeNoise(hosts);
    List<Double> latencies = survey.latencyMicrosOfHost();
    double medianLatency = latencies.stream().sorted().toList().get((hosts.size() - 1) / 2);
    for (Node host : hosts) {
      if (hasSpareRanks
          && medianLatency > 0
          && latencies.get(host.index) > NOISE_RATIO * medianLatency) {
        network.setBandwidth(host, DISTANT_FACTOR * network.bandwidths[host.index]);
      }
    }
    for (int depth = 1; depth < network.levelCount; depth++) {
      int level = depth;
      measureUplinks(network.nodes.stream().filter(node -> node.getLevel() == level).toList());
    }
  }

  private void measureUplinks(List<Node> switches) {
    // One slow uplink also slows its partner's, unless a second pairing gives that another one.
    double[] rates = measurePairs(switches.get(0).path.length, false);
    double[] mirrored =
        switches.size() > 2 ? measurePairs(switches.get(0).path.length, true) : rates;
    for (Node node : switches) {
      double rate = Math.max(rates[node.index], mirrored[node.index]);
      // A switch without a sibling carries only its parent's traffic, and limits nothing further.
      double adapterSum =
          node.listHosts().stream().mapToDouble(host -> network.bandwidths[host.index]).sum();
      network.setBandwidth(node, rate > 0 ? rate : adapterSum);
    }
    removeNoise(switches);
  }

  /** Streams between the first and second half of the hosts below each parent of a level. */
  private double[] measurePairs(int depth, boolean mirrored) {
    Role role = Role.IDLE;
    boolean hasPair = false;
    for (Node parent : network.nodes) {
      List<Node> hosts = parent.path.length == depth - 1 ? parent.listHosts() : List.of();
      for (int i = 0; i < hosts.size() / 2; i++) {
        Node hostA = hosts.get(i);
        Node hostB = hosts.get(mirrored ? hosts.size() - 1 - i : (hosts.size() + 1) / 2 + i);
        int rankA = network.hosts.getRanks(hostA.index).get(0);
        int rankB = network.hosts.getRanks(hostB.index).get(0);
        if (hostA.findDivergence(hostB) < depth) {
          hasPair = true;
          int group = (rank == rankA ? hostA : hostB).path[depth - 1].index;
          role =
              rank == rankA || rank == rankB
                  ? new Role(rankA + rankB - rank, true, true, List.of(group))
                  : role;
        }
      }
    }
    if (!hasPair) {
      return new double[network.nodes.size()];
    }
    double[] rates =
        meter.measureRates(role, network.nodes.size(), LoadMeter.LARGE_BYTES, MAX_TRIAL_NANOS);
    meter.throwLinkFailure();
    return rates;
  }

  private void removeNoise(List<Node> nodes) {
    double median =
        network.computeMedianBandwidth(nodes.stream().mapToInt(node -> node.index).toArray());
    for (Node node : nodes) {
      double ratio = network.bandwidths[node.index] / median;
      if (ratio < NOISE_RATIO && ratio > 1 / NOISE_RATIO) {
        network.setBandwidth(node, median);
      }
    }
  }
}
