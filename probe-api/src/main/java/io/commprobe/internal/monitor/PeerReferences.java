package io.commprobe.internal.monitor;

import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Link;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The time that a link should take, judging by the other links. This is the link test's reference
 * of the link's tier. Tiers are reliable only once all pairs of hosts have been measured, so until
 * then the reference is no lower than the time of most links.
 */
final class PeerReferences {
  private static final int MIN_LINKS_FOR_PERCENTILES = 16;
  private static final double TYPICAL_FRACTION = 0.8;
  private static final double TAIL_FRACTION = 0.05;

  /** The times of one metric over the network links, or over the links inside hosts. */
  private record Distribution(double fastTail, double typical, double slowTail) {}

  private record Key(Metric metric, boolean isLocal) {}

  private final HostIndex hosts;
  private final Map<Key, Distribution> initial = new HashMap<>();
  private final Map<Key, Distribution> current = new HashMap<>();
  private boolean hasAllHostPairs;

  PeerReferences(HostIndex hosts) {
    this.hosts = hosts;
  }

  /** Derives the references from the latest sample of each link. */
  void update(List<Sample> samples) {
    List<Link> links = new ArrayList<>();
    Set<Long> hostPairs = new HashSet<>();
    for (Sample sample : samples) {
      int hostA = hosts.getHost(sample.rankA());
      int hostB = hosts.getHost(sample.rankB());
      if (hostA != hostB) {
        hostPairs.add((long) Math.min(hostA, hostB) * hosts.countHosts() + Math.max(hostA, hostB));
      }
      if (!sample.hasFailed()) {
        links.add(
            Link.of(
                sample.rankA(), sample.rankB(), sample.latencyMicros(), sample.transferMicros()));
      }
    }
    hasAllHostPairs = hostPairs.size() == hosts.countHosts() * (hosts.countHosts() - 1L) / 2;
    for (Metric metric : Metric.values()) {
      updateDistribution(new Key(metric, true), links);
      updateDistribution(new Key(metric, false), links);
    }
  }

  private void updateDistribution(Key key, List<Link> links) {
    double[] times =
        links.stream()
            .filter(link -> hosts.isSameHost(link.rankA(), link.rankB()) == key.isLocal())
            .mapToDouble(key.metric()::getMicros)
            .toArray();
    if (times.length > 0) {
      double fraction = times.length < MIN_LINKS_FOR_PERCENTILES ? 0.5 : TYPICAL_FRACTION;
      Distribution distribution =
          new Distribution(
              OrderStatistics.computePercentile(times, TAIL_FRACTION),
              OrderStatistics.computePercentile(times, fraction),
              OrderStatistics.computePercentile(times, 1 - TAIL_FRACTION));
      current.put(key, distribution);
      initial.putIfAbsent(key, distribution);
    }
  }

  /** Returns the reference of a link, or infinity if no link of its kind has been measured. */
  double getMicros(Metric metric, int rankA, int rankB) {
    Key key = new Key(metric, hosts.isSameHost(rankA, rankB));
    Distribution distribution = current.get(key);
    if (distribution == null) {
      return Double.POSITIVE_INFINITY;
    }
    double tierMicros = distribution.fastTail();
    if (hasAllHostPairs && !key.isLocal() && tierMicros > 0) {
      return tierMicros;
    }
    // If nearly all links are slower than nearly all were at first, the reference must not follow.
    double drift = distribution.fastTail() / initial.getOrDefault(key, distribution).slowTail();
    return Math.max(tierMicros, distribution.typical()) / Math.max(1, drift);
  }
}
