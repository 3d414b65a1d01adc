package io.commprobe.internal.diagnosis;

import static io.commprobe.internal.diagnosis.GroupedValues.LOWER_QUARTILE;
import static io.commprobe.internal.diagnosis.GroupedValues.MEDIAN;
import static io.commprobe.internal.diagnosis.GroupedValues.computePercentile;

import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;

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

  /** The links of a level that the model is fitted to. They give each of 1,024 hosts 32 values. */
  private static final int SAMPLE_SIZE = 1 << 14;

  /**
   * The healthy times of one metric.
   *
   * @param localMicros the time inside a host
   * @param microsOfPositions the same for each pair of positions that several hosts have
   */
  private record Peers(
      PeerModel network, double localMicros, Map<RankPair, Double> microsOfPositions) {}

  private final Fabric fabric;
  private final LinkCriteria criteria;
  private final int bytes;
  private final double minRatio;
  private final Peers latencies;
  private final Peers transfers;

  /** In a known topology, the latency between each pair of the hosts' switches. */
  private final Map<RankPair, Double> latencyOfLeaves;

  private final double repeatRatio;

  /** Fits the references to a test's links. */
  PeerReferences(Fabric fabric, Collection<LinkHistory> links, int bytes, LinkCriteria criteria) {
    this.fabric = fabric;
    this.criteria = criteria;
    this.bytes = bytes;
    minRatio = 1 + criteria.tolerance();
    List<LinkHistory> local = new ArrayList<>();
    List<LinkHistory> network = new ArrayList<>();
    links.forEach(link -> (fabric.isLocal(link.getLink()) ? local : network).add(link));
    List<LinkHistory> sample = sampleEachLevel(network);
    latencies = fitPeers(sample, local, Metric.LATENCY, DISTANCE_RATIO);
    transfers = fitPeers(sample, local, Metric.TRANSFER, minRatio * minRatio);
    latencyOfLeaves =
        fabric.getTopology().isKnown()
            ? groupTimes(network, Metric.LATENCY, this::getLeaves)
                .computePercentiles(PeerModel.FASTEST_FRACTION, 1)
            : Map.of();
    repeatRatio = estimateRepeatRatio(sample);
  }

  /** Returns the retested links, and about {@link #SAMPLE_SIZE} others of each level at most. */
  private List<LinkHistory> sampleEachLevel(List<LinkHistory> links) {
    Map<Integer, List<LinkHistory>> linksOfLevel =
        links.stream().collect(Collectors.groupingBy(link -> fabric.getLevel(link.getPair())));
    SplittableRandom random = new SplittableRandom(0);
    List<LinkHistory> sample = new ArrayList<>();
    for (List<LinkHistory> level : linksOfLevel.values()) {
      for (LinkHistory link : level) {
        if (random.nextInt(level.size()) < SAMPLE_SIZE || link.isMeasuredAgain()) {
          sample.add(link);
        }
      }
    }
    return sample;
  }

  private Peers fitPeers(
      List<LinkHistory> network, List<LinkHistory> local, Metric metric, double slowHostRatio) {
    return new Peers(
        new PeerModel(fabric, network, metric, slowHostRatio),
        groupTimes(local, metric, link -> 0)
            .computePercentiles(LOWER_QUARTILE, 1)
            .getOrDefault(0, 0.0),
        groupTimes(local, metric, this::getPositions).computePercentiles(LOWER_QUARTILE, 2));
  }

  private static <K> GroupedValues<K> groupTimes(
      List<LinkHistory> links, Metric metric, Function<Link, K> grouping) {
    GroupedValues<K> times = new GroupedValues<>();
    for (LinkHistory history : links) {
      if (history.hasValue(metric)) {
        times.add(grouping.apply(history.getLink()), metric.getFasterMicros(history.getLink()));
      }
    }
    return times;
  }

  private RankPair getPositions(Link link) {
    return RankPair.of(fabric.getPosition(link.rankA()), fabric.getPosition(link.rankB()));
  }

  private RankPair getLeaves(Link link) {
    return RankPair.of(fabric.getLeaf(link.rankA()), fabric.getLeaf(link.rankB()));
  }

  /**
   * Returns how much one link's transfer time varies: within a measurement, and from its round to
   * its retests. The latter is how a control shows that the machine has become slower.
   */
  private double estimateRepeatRatio(List<LinkHistory> links) {
    // Beside other links, CPU waits spread the times more than the link does.
    double spread =
        computePercentile(
            links.stream()
                .filter(link -> link.hasValue(Metric.TRANSFER))
                .filter(link -> link.isRetested() || !link.getBest().hasCpuWait(Metric.TRANSFER))
                .mapToDouble(link -> link.getLatest().spread()),
            MEDIAN);
    double drift =
        computePercentile(
            links.stream()
                .filter(
                    link ->
                        link.hasValue(Metric.TRANSFER) && link.getRetests().size() >= DRIFT_RETESTS)
                .mapToDouble(LinkHistory::getDriftFactor)
                .filter(factor -> factor > minRatio),
            MEDIAN);
    return Math.max(spread, drift * minRatio);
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
    double limitMicros = metric.getLimitMicros(criteria, bytes);
    boolean limited = limitMicros > 0 && (!local || fabric.getHosts().countHosts() == 1);
    return limited ? peers.limitTo(limitMicros) : peers;
  }

  // Unbound ranks move between sockets. Without other hosts, the socket is not known at all.
  private Reference getLocalReference(Link link, Metric metric) {
    Double peerMicros = getPeers(metric).microsOfPositions.get(getPositions(link));
    double ratio =
        (metric == Metric.LATENCY ? DISTANCE_RATIO : HALF_RATE_RATIO)
            * (peerMicros == null ? HALF_RATE_RATIO : 1);
    double micros = peerMicros == null ? getPeers(metric).localMicros : peerMicros;
    double threshold = micros * Math.max(ratio, minRatio);
    return micros == 0 ? Reference.NONE : new Reference(micros, threshold, threshold, false);
  }

  private Reference getLatencyReference(Link link) {
    PeerModel model = latencies.network;
    RankPair leaves = getLeaves(link);
    Reference byLevel =
        scaleLatency(link, model.getMicros(fabric.getLevel(RankPair.of(link))), DISTANCE_RATIO);
    if (fabric.getTopology().isKnown()) {
      // The only two hosts of a switch have no peers on it.
      boolean hasPeers =
          leaves.rankA() != leaves.rankB() || fabric.countLeafHosts(link.rankA()) > 2;
      Reference byLeaves =
          scaleLatency(
              link, hasPeers ? latencyOfLeaves.getOrDefault(leaves, 0.0) : 0, SAME_SWITCH_RATIO);
      return byLeaves.sharedThresholdMicros() < byLevel.sharedThresholdMicros()
          ? byLeaves
          : byLevel;
    }
    // A host is at fault if even its nearest partner is far, and farther than healthy hosts are.
    double hostMicros =
        Math.max(
            model.getHealthyMicros() * Math.max(DISTANCE_RATIO, minRatio),
            model.getLongestHealthyMicros() * SAME_SWITCH_RATIO);
    return new Reference(
        Math.min(byLevel.micros(), hostMicros / DISTANCE_RATIO),
        hostMicros,
        Math.max(hostMicros, byLevel.pathThresholdMicros()),
        false);
  }

  private Reference scaleLatency(Link link, double micros, double faultRatio) {
    double ratio = Math.max(faultRatio, minRatio);
    double scatter = latencies.network.getScatterRatio();
    return createReference(
        latencies.network,
        link,
        micros,
        Math.max(ratio, scatter),
        Math.max(ratio, scatter * scatter),
        0);
  }

  private Reference getTransferReference(LinkObservation observation) {
    Link link = observation.link();
    int level = fabric.getLevel(RankPair.of(link));
    double micros = getMicros(level, Metric.TRANSFER);
    double latencyMicros = getMicros(level, Metric.LATENCY);
    // Acknowledgements and windows make a transfer time uncertain by about one latency.
    double ratio =
        Math.max(
            getToleranceRatio(),
            Math.min(1 + latencyMicros / micros, PeerModel.MIN_HALF_RATE_RATIO));
    double distanceMicros =
        latencyMicros == 0 || observation.hasCpuWait(Metric.LATENCY)
            ? 0
            : RENDEZVOUS_CROSSINGS * Math.max(0, link.latencyMicros() - latencyMicros);
    double pathRatio = isScattered() ? Double.POSITIVE_INFINITY : getPathRatio(ratio);
    return createReference(transfers.network, link, micros, ratio, pathRatio, distanceMicros);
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
    return micros == 0
        ? Reference.NONE
        : new Reference(
            micros * Math.max(factorA, factorB),
            worstMicros * ratio + extraMicros,
            worstMicros * pathRatio + extraMicros,
            false);
  }

  /** Returns how many times its reference the transfer time of a healthy host's link can be. */
  private double getToleranceRatio() {
    return Math.max(minRatio, Math.max(transfers.network.getScatterRatio(), repeatRatio));
  }

  // There are many more paths than hosts, and only one link shows each, so they get more margin.
  private double getPathRatio(double hostRatio) {
    return hostRatio * Math.max(hostRatio, minRatio * minRatio);
  }

  /** Returns whether the links scatter too widely to show even half of the rate. */
  private boolean isScattered() {
    return getToleranceRatio() > Math.max(HALF_RATE_RATIO, minRatio);
  }

  /**
   * Returns whether that is so, or a link is as much faster than its peers as a bad one is slower.
   */
  boolean isMisfit() {
    return isScattered()
        || transfers.network.computeFastestLinkRatio() > getPathRatio(getToleranceRatio());
  }

  /** Returns the time of a healthy link of a level, or 0 if none was measured. */
  double getMicros(int level, Metric metric) {
    return level == 0 ? getPeers(metric).localMicros : getPeers(metric).network.getMicros(level);
  }

  Fabric getFabric() {
    return fabric;
  }

  private Peers getPeers(Metric metric) {
    return metric == Metric.LATENCY ? latencies : transfers;
  }
}
