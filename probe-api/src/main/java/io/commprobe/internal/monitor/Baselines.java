package io.commprobe.internal.monitor;

import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.diagnosis.Reference;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.HostIndex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The normal times of this rank's links, and the thresholds that follow from them. A link without a
 * history is compared with another one between its hosts, or else with their slowest links.
 */
final class Baselines {
  /** A link's baseline is the median of its first healthy samples, and does not follow a drift. */
  private static final int SAMPLE_COUNT = 5;

  /**
   * Below the factor, since the fixed cost of a transfer and noise hide a part of a halved rate.
   */
  private static final double OUTLIER_SHARE = 0.75;

  private static final double NORMAL_SHARE = 0.5;

  private static final class History {
    private final List<Sample> recent = new ArrayList<>(1);
    private double latencyMicros;
    private double transferMicros;
    private boolean isLearned;
    private boolean isSaved;
  }

  private final HostIndex hosts;
  private final int rank;
  private final double factor;
  private final Map<Integer, History> historyOfPartner = new HashMap<>();
  private final Map<Integer, Sample> sampleOfOtherHost = new HashMap<>();
  private final float[] maxLatencyOfHost;
  private final float[] maxTransferOfHost;

  Baselines(HostIndex hosts, int rank, double factor) {
    this.hosts = hosts;
    this.rank = rank;
    this.factor = factor;
    maxLatencyOfHost = new float[hosts.countHosts()];
    maxTransferOfHost = new float[hosts.countHosts()];
  }

  /** Returns a sample of one of this rank's links with its baseline. */
  Sample applyTo(Sample sample) {
    int partner = sample.rankA() + sample.rankB() - rank;
    History history = historyOfPartner.get(partner);
    if (history != null) {
      return sample.withBaseline(history.latencyMicros, history.transferMicros, true);
    }
    int host = hosts.getHost(rank);
    int otherHost = hosts.getHost(partner);
    Sample like = sampleOfOtherHost.get(otherHost);
    if (like != null) {
      return sample.withBaseline(
          like.baselineLatencyMicros(), like.baselineTransferMicros(), false);
    }
    return host == otherHost || Math.min(maxTransferOfHost[host], maxTransferOfHost[otherHost]) == 0
        ? sample
        : sample.withBaseline(
            Math.max(maxLatencyOfHost[host], maxLatencyOfHost[otherHost]),
            Math.max(maxTransferOfHost[host], maxTransferOfHost[otherHost]),
            false);
  }

  /** Notes the baseline of any rank's link. */
  void recordShared(Sample sample) {
    int hostA = hosts.getHost(sample.rankA());
    int hostB = hosts.getHost(sample.rankB());
    if (!sample.isOwnBaseline() || hostA == hostB) {
      return;
    }
    for (int host : new int[] {hostA, hostB}) {
      maxLatencyOfHost[host] = Math.max(maxLatencyOfHost[host], sample.baselineLatencyMicros());
      maxTransferOfHost[host] = Math.max(maxTransferOfHost[host], sample.baselineTransferMicros());
      if (host == hosts.getHost(rank)) {
        sampleOfOtherHost.put(hostA + hostB - host, sample);
      }
    }
  }

  /** Fixes the baseline of one of this rank's links at the sample's, which is a saved one. */
  void setSaved(Sample sample) {
    History history = getHistory(sample);
    history.latencyMicros = sample.baselineLatencyMicros();
    history.transferMicros = sample.baselineTransferMicros();
    history.isSaved = true;
  }

  /** Takes a healthy sample. A link that has become much faster learns its baseline anew. */
  void learn(Sample sample) {
    History history = getHistory(sample);
    history.recent.add(sample);
    if (history.recent.size() > SAMPLE_COUNT) {
      history.recent.remove(0);
    }
    double transferMicros = computeMedian(history.recent, Metric.TRANSFER);
    boolean isFaster = getRatio(NORMAL_SHARE) * transferMicros < history.transferMicros;
    if (!history.isSaved && (!history.isLearned || isFaster)) {
      history.latencyMicros = computeMedian(history.recent, Metric.LATENCY);
      history.transferMicros = transferMicros;
      history.isLearned = history.recent.size() == SAMPLE_COUNT;
    }
  }

  private History getHistory(Sample sample) {
    return historyOfPartner.computeIfAbsent(
        sample.rankA() + sample.rankB() - rank, partner -> new History());
  }

  private static double computeMedian(List<Sample> samples, Metric metric) {
    return OrderStatistics.computeMedian(
        samples.stream().mapToDouble(sample -> sample.getMicros(metric)).toArray());
  }

  private double getRatio(double share) {
    return 1 + share * (factor - 1);
  }

  /**
   * Returns a sample's thresholds. A link above the higher one is an outlier. One above the lower
   * is not normal, and counts against a host or an uplink that has outliers.
   */
  Reference getReference(Sample sample, Metric metric) {
    double micros = sample.getBaselineMicros(metric);
    // The latency of shared memory changes by a factor of its own when a rank moves to another
    // core.
    double scale =
        metric == Metric.LATENCY && hosts.isSameHost(sample.rankA(), sample.rankB()) ? factor : 1;
    return micros == 0
        ? Reference.NONE
        : new Reference(
            micros,
            micros * scale * getRatio(NORMAL_SHARE),
            micros * scale * getRatio(OUTLIER_SHARE),
            false);
  }

  /** Returns whether a sample has failed, or is slower than waits for a CPU can explain. */
  boolean isOutlier(Sample sample) {
    return sample.hasFailed()
        || isOutlier(sample, Metric.LATENCY)
        || isOutlier(sample, Metric.TRANSFER);
  }

  boolean isOutlier(Sample sample, Metric metric) {
    return sample.observation().getLowerBoundMicros(metric)
        > getReference(sample, metric).pathThresholdMicros();
  }

  boolean isNormal(Sample sample, Metric metric) {
    return !sample.hasFailed()
        && sample.getMicros(metric) <= getReference(sample, metric).sharedThresholdMicros();
  }
}
