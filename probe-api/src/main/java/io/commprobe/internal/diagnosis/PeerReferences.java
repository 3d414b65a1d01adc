package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.Longs;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares each link with like links of the same test, and with the limits. */
final class PeerReferences implements References {
  /** Thresholds are this share of their factor, so that noise hides no fault of exactly that. */
  private static final double NOISE_MARGIN = 0.96;

  /** Healthy paths through several more switches have up to this many times the latency. */
  private static final double DISTANCE_RATIO = 3 * NOISE_MARGIN;

  /** The latencies of hosts on one switch are well within this ratio. */
  private static final double SAME_SWITCH_RATIO = 1.3 * NOISE_MARGIN;

  /** A link that retrains loses at least half of its rate, and so can a copy between sockets. */
  private static final double HALF_RATE_RATIO = 2 * NOISE_MARGIN;

  /** A large message crosses its path three times: the request, the reply and the data. */
  private static final int RENDEZVOUS_CROSSINGS = 3;

  /** A link that is slower than before in this many retests was not just interrupted. */
  static final int DRIFT_RETESTS = 3;

  /** The models of one metric. */
  private record Models(PeerModel network, PeerModel local, PeerModel positionPairs) {}

  private final Fabric fabric;
  private final LinkCriteria criteria;
  private final int bytes;
  private final Map<Metric, Models> models = new EnumMap<>(Metric.class);
  private final @Nullable PeerModel switchPairs;
  private final double repeatRatio;

  /**
   * Fits the references to a test's links.
   *
   * @param maxDistanceLevel the highest level that may differ from the one below by design
   */
  PeerReferences(
      Fabric fabric,
      int maxDistanceLevel,
      Collection<LinkHistory> links,
      int bytes,
      LinkCriteria criteria) {
    this.fabric = fabric;
    this.criteria = criteria;
    this.bytes = bytes;
    List<LinkHistory> local = new ArrayList<>();
    List<LinkHistory> network = new ArrayList<>();
    links.forEach(link -> (fabric.isLocal(link.getLink()) ? local : network).add(link));
    ToLongFunction<Link> byLevel = link -> Math.min(fabric.getLevel(link), maxDistanceLevel);
    ToLongFunction<Link> byPositions =
        link -> Longs.pack(fabric.getPosition(link.rankA()), fabric.getPosition(link.rankB()));
    for (Metric metric : Metric.values()) {
      double slowRatio =
          metric == Metric.LATENCY ? DISTANCE_RATIO : Math.pow(1 + criteria.tolerance(), 2);
      models.put(
          metric,
          new Models(
              new PeerModel(fabric, network, metric, byLevel, true, slowRatio),
              new PeerModel(fabric, local, metric, link -> 0, true, Double.POSITIVE_INFINITY),
              new PeerModel(fabric, local, metric, byPositions, false, Double.POSITIVE_INFINITY)));
    }
    switchPairs =
        fabric.getTopology().isKnown()
            ? new PeerModel(fabric, network, Metric.LATENCY, this::getLeaves, false, DISTANCE_RATIO)
            : null;
    repeatRatio = estimateRepeatRatio(network);
  }

  private long getLeaves(Link link) {
    int leafA = fabric.getLeaf(link.rankA());
    int leafB = fabric.getLeaf(link.rankB());
    return Longs.pack(Math.min(leafA, leafB), Math.max(leafA, leafB));
  }

  /**
   * Returns how much one link's transfer time varies: within a measurement, and from its round to
   * its retests. The latter is how a control shows that the machine has become slower.
   */
  private double estimateRepeatRatio(List<LinkHistory> links) {
    List<Double> spreads = new ArrayList<>();
    List<Double> drifts = new ArrayList<>();
    for (LinkHistory history : links) {
      if (history.hasValue(Metric.TRANSFER)) {
        // Beside other links, CPU waits spread the times more than the link does.
        if (history.isRetested() || !history.getBest().hasCpuWait(Metric.TRANSFER)) {
          spreads.add((double) history.getLatest().spread());
        }
        drifts.add(history.getRetests().size() < DRIFT_RETESTS ? 1 : history.getDriftFactor());
      }
    }
    drifts.removeIf(drift -> drift <= 1 + criteria.tolerance());
    return Math.max(
        spreads.isEmpty() ? 1 : PeerModel.getLowerMedian(spreads),
        drifts.isEmpty() ? 1 : PeerModel.getLowerMedian(drifts) * (1 + criteria.tolerance()));
  }

  @Override
  public Reference getReference(LinkObservation observation, Metric metric) {
    Link link = observation.link();
    boolean local = fabric.isLocal(link);
    Reference peers;
    if (metric == Metric.LATENCY && (observation.hasCpuWait(metric) || link.latencyMicros() == 0)) {
      peers = Reference.NONE;
    } else if (local) {
      peers = getLocalReference(link, metric);
    } else {
      peers =
          metric == Metric.LATENCY ? getLatencyReference(link) : getTransferReference(observation);
    }
    double limitMicros =
        metric == Metric.LATENCY
            ? criteria.maxLatencyMicros()
            : Link.toBytesPerSecond(bytes, criteria.minBandwidthBytesPerSecond());
    boolean limited = limitMicros > 0 && (!local || fabric.getHosts().countHosts() == 1);
    return limited ? peers.limitTo(limitMicros) : peers;
  }

  private Reference getLocalReference(Link link, Metric metric) {
    PeerModel.Group peers = getModels(metric).positionPairs.findGroup(link);
    PeerModel.Group all = getModels(metric).local.findGroup(link);
    if (peers == null || all == null) {
      return Reference.NONE;
    }
    // Unbound ranks move between sockets. Without other hosts, the socket is not known at all.
    double ratio = metric == Metric.LATENCY ? DISTANCE_RATIO : HALF_RATE_RATIO;
    double micros = peers.hostCount() > 1 ? peers.micros() : all.micros();
    double threshold =
        micros
            * Math.max(
                peers.hostCount() > 1 ? ratio : ratio * HALF_RATE_RATIO, 1 + criteria.tolerance());
    return new Reference(micros, threshold, threshold, false);
  }

  private Reference getLatencyReference(Link link) {
    PeerModel model = getModels(Metric.LATENCY).network;
    Reference byLevel = scaleLatency(model, link, DISTANCE_RATIO);
    // A host is at fault if even its nearest partner is far, and farther than healthy hosts are.
    double hostMicros =
        Math.max(
            model.getHealthyMicros() * Math.max(DISTANCE_RATIO, 1 + criteria.tolerance()),
            model.getLongestHealthyMicros() * SAME_SWITCH_RATIO);
    Reference byHost =
        new Reference(
            Math.min(byLevel.micros(), hostMicros / DISTANCE_RATIO),
            hostMicros,
            Math.max(hostMicros, byLevel.pathThresholdMicros()),
            false);
    if (switchPairs == null) {
      return byHost;
    }
    return Stream.of(byHost, byLevel, scaleLatency(switchPairs, link, SAME_SWITCH_RATIO))
        .min(Comparator.comparingDouble(Reference::sharedThresholdMicros))
        .orElseThrow();
  }

  private Reference scaleLatency(PeerModel model, Link link, double minRatio) {
    PeerModel.Group group = model.findGroup(link);
    if (group == null) {
      return Reference.NONE;
    }
    double ratio = Math.max(minRatio, 1 + criteria.tolerance());
    double scatter = group.scatterRatio();
    return createReference(
        model,
        link,
        group.micros(),
        Math.max(ratio, scatter),
        Math.max(ratio, scatter * scatter),
        0);
  }

  private Reference getTransferReference(LinkObservation observation) {
    Link link = observation.link();
    PeerModel model = getModels(Metric.TRANSFER).network;
    PeerModel.Group group = model.findGroup(link);
    if (group == null) {
      return Reference.NONE;
    }
    double ratio = getToleranceRatio(link);
    double latencyMicros = getMicros(link, Metric.LATENCY);
    double distanceMicros =
        latencyMicros == 0 || observation.hasCpuWait(Metric.LATENCY)
            ? 0
            : RENDEZVOUS_CROSSINGS * Math.max(0, link.latencyMicros() - latencyMicros);
    // There are many more paths than hosts, and only one link shows each, so they get more margin.
    double pathRatio =
        isScattered(link)
            ? Double.POSITIVE_INFINITY
            : ratio * Math.max(ratio, Math.pow(1 + criteria.tolerance(), 2));
    return createReference(model, link, group.micros(), ratio, pathRatio, distanceMicros);
  }

  // The slower position limits a link, but the costs of both may also add up.
  private static Reference createReference(
      PeerModel model,
      Link link,
      double micros,
      double ratio,
      double pathRatio,
      double extraMicros) {
    double factorA = model.getPositionFactor(link.rankA());
    double factorB = model.getPositionFactor(link.rankB());
    double worstMicros = micros * factorA * factorB;
    return new Reference(
        micros * Math.max(factorA, factorB),
        worstMicros * ratio + extraMicros,
        worstMicros * pathRatio + extraMicros,
        false);
  }

  /** Returns how many times its reference the transfer time of a healthy host's link can be. */
  double getToleranceRatio(Link link) {
    PeerModel.Group group = getModels(Metric.TRANSFER).network.findGroup(link);
    if (group == null) {
      return 1;
    }
    // Acknowledgements and windows make a transfer time uncertain by about one latency.
    double latencyShare = getMicros(link, Metric.LATENCY) / group.micros();
    return Math.max(
        1 + Math.max(criteria.tolerance(), Math.min(latencyShare, 1 / 2.0)),
        Math.max(group.scatterRatio(), repeatRatio));
  }

  /** Returns whether links like this one scatter too widely to show even half of the rate. */
  boolean isScattered(Link link) {
    return getToleranceRatio(link) > Math.max(HALF_RATE_RATIO, 1 + criteria.tolerance());
  }

  /** Returns the time of a healthy link of this link's level, or 0 if none was measured. */
  double getMicros(Link link, Metric metric) {
    Models ofMetric = getModels(metric);
    PeerModel.Group group =
        (fabric.isLocal(link) ? ofMetric.local : ofMetric.network).findGroup(link);
    return group == null ? 0 : group.micros();
  }

  /** Returns whether a few hosts have twice the rate of those that set the references. */
  boolean hasFasterMinority() {
    return getModels(Metric.TRANSFER).network.getFastestHostRatio() > HALF_RATE_RATIO;
  }

  private Models getModels(Metric metric) {
    return Objects.requireNonNull(models.get(metric));
  }
}
