package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Reducer;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.Tier;
import io.commprobe.links.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The reference time of each tier of links, and the time above which a link is an outlier. */
public final class TierThresholds {
  // The tiers inside hosts come first.
  private static final int IN_SOCKET = 0;
  private static final int CROSS_SOCKET = 1;
  private static final int IN_RACK = 2;

  /** Tiers are numbered below this. */
  public static final int TIER_COUNT = IN_RACK + Topology.MAX_LEVELS + 1;

  /** The distance between two cores alone changes a shared-memory time by up to this factor. */
  private static final double MIN_LOCAL_FACTOR = 1.25;

  /** The most that a healthy link between sockets takes, relative to one inside a socket. */
  private static final double MAX_SOCKET_FACTOR = 6;

  private final HostIndex hosts;
  private final Topology topology;
  private final int bytes;
  private final LinkCriteria criteria;
  private final double[] references = new double[2 * TIER_COUNT];
  private final double[] thresholds = new double[2 * TIER_COUNT];
  private final long[] linkCounts = new long[TIER_COUNT];
  private @Nullable SocketLayout sockets;

  private TierThresholds(HostIndex hosts, Topology topology, int bytes, LinkCriteria criteria) {
    this.hosts = hosts;
    this.topology = topology;
    this.bytes = bytes;
    this.criteria = criteria;
  }

  /**
   * Derives the tiers and their thresholds from the links of all participants, which all call.
   *
   * @param bytes the message size of the transfer times
   */
  public static TierThresholds compute(
      HostIndex hosts, LinkSource links, int bytes, LinkCriteria criteria, Reducer reducer) {
    TierThresholds result =
        new TierThresholds(
            hosts,
            Topology.infer(hosts, UnreliableLatency.hideIfCommon(links, reducer), reducer),
            bytes,
            criteria);
    TierHistograms histograms = TierHistograms.collect(TIER_COUNT, links, result::getTier, reducer);
    for (Metric metric : Metric.values()) {
      result.setReferences(histograms, metric);
    }
    if (result.hasOutliers(histograms, IN_SOCKET, Metric.LATENCY)
        || result.hasOutliers(histograms, IN_SOCKET, Metric.TRANSFER)) {
      result.separateSockets(links, reducer);
    }
    if (hosts.countRanks() > hosts.countHosts()
        && IntStream.range(IN_RACK, TIER_COUNT)
            .anyMatch(tier -> result.hasOutliers(histograms, tier, Metric.LATENCY))) {
      double factor = AdapterDistance.estimateLatencyFactor(hosts, links, result, reducer);
      for (int tier = IN_RACK; tier < TIER_COUNT; tier++) {
        result.thresholds[TierHistograms.toIndex(tier, Metric.LATENCY)] *= factor;
      }
    }
    return result;
  }

  private void setReferences(TierHistograms histograms, Metric metric) {
    double fartherLevel = Double.POSITIVE_INFINITY;
    for (int tier = TIER_COUNT - 1; tier >= 0; tier--) {
      if (metric == Metric.LATENCY) {
        linkCounts[tier] = histograms.countLinks(tier, metric);
      }
      double level = histograms.findBestLevel(tier, metric);
      if (level > 0) {
        double factor =
            Math.max(
                1 + criteria.tolerance(), histograms.computeScatterFactor(tier, metric, level));
        // A shorter network path is at least as fast as a longer one.
        fartherLevel = Math.min(fartherLevel, level);
        int index = TierHistograms.toIndex(tier, metric);
        references[index] = tier < IN_RACK ? level : fartherLevel;
        thresholds[index] =
            references[index] * (tier < IN_RACK ? Math.max(MIN_LOCAL_FACTOR, factor) : factor);
      }
    }
  }

  private boolean hasOutliers(TierHistograms histograms, int tier, Metric metric) {
    return histograms.getPercentile(tier, metric, 1)
        > thresholds[TierHistograms.toIndex(tier, metric)];
  }

  private void separateSockets(LinkSource links, Reducer reducer) {
    sockets =
        SocketLayout.infer(
            hosts, links, link -> isLocal(link) && !exceedsLocalThreshold(link, false), reducer);
    TierHistograms histograms =
        TierHistograms.collect(
            IN_RACK,
            links,
            (metric, link) -> getTier(metric, link) == CROSS_SOCKET ? CROSS_SOCKET : -1,
            reducer);
    linkCounts[CROSS_SOCKET] = histograms.countLinks(CROSS_SOCKET, Metric.LATENCY);
    linkCounts[IN_SOCKET] -= linkCounts[CROSS_SOCKET];
    for (Metric metric : Metric.values()) {
      int index = TierHistograms.toIndex(CROSS_SOCKET, metric);
      int inSocket = TierHistograms.toIndex(IN_SOCKET, metric);
      thresholds[index] = Math.max(thresholds[inSocket], MAX_SOCKET_FACTOR * references[inSocket]);
      double median = histograms.getPercentile(CROSS_SOCKET, metric, 0.5);
      references[index] = median > thresholds[index] ? references[inSocket] : median;
    }
  }

  private boolean exceedsLocalThreshold(Link link, boolean allowSockets) {
    return Metric.LATENCY.getMicros(link) > getLocalThreshold(Metric.LATENCY, allowSockets)
        || Metric.TRANSFER.getMicros(link) > getLocalThreshold(Metric.TRANSFER, allowSockets);
  }

  private double getLocalThreshold(Metric metric, boolean allowSockets) {
    double crossSocket =
        allowSockets ? references[TierHistograms.toIndex(CROSS_SOCKET, metric)] : 0;
    return Math.max(
        thresholds[TierHistograms.toIndex(IN_SOCKET, metric)], MIN_LOCAL_FACTOR * crossSocket);
  }

  /** Returns whether a link is inside a host, and slower than sockets explain on other hosts. */
  public boolean isSlowLocalLink(Link link) {
    return isLocal(link) && exceedsLocalThreshold(link, sockets != null && sockets.isCommon());
  }

  /** Returns whether both ranks of a link are on one host. */
  public boolean isLocal(Link link) {
    return hosts.isSameHost(link.rankA(), link.rankB());
  }

  /** Returns the racks. */
  public Topology getTopology() {
    return topology;
  }

  /** Returns a number that the links of one tier share. */
  public int getTier(Metric metric, Link link) {
    if (isLocal(link)) {
      return sockets != null && sockets.crossesSockets(link.rankA(), link.rankB())
          ? CROSS_SOCKET
          : IN_SOCKET;
    }
    return IN_RACK
        + topology.getTier(metric, hosts.getHost(link.rankA()), hosts.getHost(link.rankB()));
  }

  /** Returns the time of a healthy link of this link's tier, or 0 if none has been measured. */
  public double getReferenceMicros(Metric metric, Link link) {
    return references[TierHistograms.toIndex(getTier(metric, link), metric)];
  }

  /** Returns the time above which this link is an outlier in its tier, or misses a limit. */
  public double getThresholdMicros(Metric metric, Link link) {
    int tier = getTier(metric, link);
    // Two ranks without a fast link may be on different sockets, if other hosts have sockets.
    double relative =
        tier == IN_SOCKET && sockets != null && !sockets.isSameSocket(link.rankA(), link.rankB())
            ? getLocalThreshold(metric, true)
            : thresholds[TierHistograms.toIndex(tier, metric)];
    return Math.min(
        relative > 0 ? relative : Double.POSITIVE_INFINITY, getLimitMicros(metric, link));
  }

  /** Returns the absolute limit for this link, or infinity. */
  public double getLimitMicros(Metric metric, Link link) {
    double limit =
        metric == Metric.LATENCY
            ? criteria.maxLatencyMicros()
            : bytes * 1e6 / criteria.minBandwidthBytesPerSecond();
    return limit > 0 && (!isLocal(link) || hosts.countHosts() == 1)
        ? limit
        : Double.POSITIVE_INFINITY;
  }

  /** Returns whether a link is between two racks, whose uplinks it shares with other links. */
  public boolean crossesRacks(Link link) {
    return topology.countLevels() > 0
        && topology.getGroup(0, hosts.getHost(link.rankA()))
            != topology.getGroup(0, hosts.getHost(link.rankB()));
  }

  /** Returns whether other links of its round can be the reason that a link is an outlier. */
  public boolean mayBeContended(Link link) {
    return link.hasFlag(Link.Flag.SHARED_ADAPTER)
        || (crossesRacks(link) && link.verdict() != Verdict.FAILED && !hasLatencySymptom(link));
  }

  /** Returns whether a link's latency or transfer time is above an absolute limit. */
  public boolean missesLimit(Link link) {
    return link.latencyMicros() > getLimitMicros(Metric.LATENCY, link)
        || link.worseTransferMicros() > getLimitMicros(Metric.TRANSFER, link);
  }

  /** Returns whether a link's time is above its threshold. */
  public boolean isSlow(Metric metric, Link link) {
    return metric.getMicros(link) > getThresholdMicros(metric, link);
  }

  /** Returns whether a link failed, is intermittent, or has a time above its threshold. */
  public boolean isOutlier(Link link) {
    return link.verdict() == Verdict.FAILED
        || link.hasFlag(Link.Flag.INTERMITTENT)
        || isSlow(Metric.LATENCY, link)
        || isSlow(Metric.TRANSFER, link);
  }

  /** Returns whether a link's latency misses the limit, or is reliably above its threshold. */
  boolean hasLatencySymptom(Link link) {
    return UnreliableLatency.isMarked(link)
        ? link.latencyMicros() > getLimitMicros(Metric.LATENCY, link)
        : isSlow(Metric.LATENCY, link);
  }

  /** Returns whether a link is an outlier by more than an unreliable latency. */
  public boolean hasSymptom(Link link) {
    return link.verdict() == Verdict.FAILED
        || link.hasFlag(Link.Flag.INTERMITTENT)
        || hasLatencySymptom(link)
        || isSlow(Metric.TRANSFER, link);
  }

  /** Returns the larger ratio of a link's times to their thresholds; infinity if it failed. */
  public double computeSeverity(Link link) {
    if (link.verdict() == Verdict.FAILED) {
      return Double.POSITIVE_INFINITY;
    }
    double severity = link.worseTransferMicros() / getThresholdMicros(Metric.TRANSFER, link);
    if (UnreliableLatency.isMarked(link)) {
      return severity;
    }
    severity = Math.max(severity, link.latencyMicros() / getThresholdMicros(Metric.LATENCY, link));
    return link.hasFlag(Link.Flag.INTERMITTENT) ? Math.max(2, severity) : severity;
  }

  /** Returns the tiers that have links, nearest first, with their references. */
  public List<Tier> listTiers() {
    List<Tier> tiers = new ArrayList<>();
    int ordinal = 0;
    double transferMicros = 0;
    for (int tier = 0; tier < TIER_COUNT; tier++) {
      ordinal = tier == IN_RACK ? 0 : ordinal;
      // A tier that only latency separates has the bandwidth of the tier below it.
      double ownMicros = references[TierHistograms.toIndex(tier, Metric.TRANSFER)];
      transferMicros = ownMicros > 0 ? ownMicros : transferMicros;
      if (linkCounts[tier] > 0) {
        String name =
            (tier < IN_RACK ? "shared memory" : "network")
                + (++ordinal > 1 ? " tier " + ordinal : "");
        tiers.add(
            new Tier(
                name,
                1,
                linkCounts[tier],
                references[TierHistograms.toIndex(tier, Metric.LATENCY)],
                Link.toBytesPerSecond(bytes, transferMicros)));
      }
    }
    return tiers;
  }
}
