package io.commprobe.internal.diagnosis;

import io.commprobe.links.Link;
import io.commprobe.links.Symptom;
import io.commprobe.links.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** All observations of one link. It is immutable, and equal only to itself. */
public final class LinkHistory {
  private final List<LinkObservation> all;
  private final List<LinkObservation> retests;
  private final LinkObservation best;

  private LinkHistory(
      List<LinkObservation> all, List<LinkObservation> retests, LinkObservation best) {
    this.all = all;
    this.retests = retests;
    this.best = best;
  }

  /** Returns the history of a link that was measured beside others. */
  public static LinkHistory ofRound(LinkObservation observation) {
    return new LinkHistory(List.of(observation), List.of(), observation);
  }

  /** Returns the history of a link whose first measurement was in isolation. */
  static LinkHistory ofRetest(LinkObservation observation) {
    return new LinkHistory(List.of(observation), List.of(observation), observation);
  }

  /**
   * Returns the history of given values. They count as confirmed, unless the link says that other
   * traffic or the scheduler may have slowed it.
   */
  public static LinkHistory ofGiven(Link link) {
    boolean slow = link.verdict() == Verdict.SLOW;
    Link values = slow ? link : link.withFlag(Link.Flag.INTERMITTENT, false);
    float latencyWait = !slow && link.hasFlag(Link.Flag.LATENCY_CPU_WAIT) ? 1 : 0;
    LinkObservation observation = new LinkObservation(values, latencyWait, 0, 1, 1);
    boolean uncertain =
        link.verdict() == Verdict.CONTENDED
            || link.hasFlag(Link.Flag.SHARED_ADAPTER)
            || link.hasFlag(Link.Flag.TRANSFER_MINIMUM);
    List<LinkObservation> copies = Collections.nCopies(Cause.MAX_RETESTS, observation);
    return uncertain && !slow && !observation.hasFailed()
        ? ofRound(observation)
        : new LinkHistory(copies, copies, observation);
  }

  /** Returns this history with one more measurement in isolation. */
  LinkHistory addRetest(LinkObservation retest) {
    List<LinkObservation> longer = new ArrayList<>(all);
    longer.add(retest);
    return new LinkHistory(
        longer,
        longer.subList(all.size() - retests.size(), longer.size()),
        selectBest(best, retest));
  }

  // Other traffic and CPU waits only add time, so the shortest time of each kind is the truest.
  private static LinkObservation selectBest(LinkObservation earlier, LinkObservation later) {
    if (earlier.hasFailed() || later.hasFailed()) {
      return earlier.hasFailed() ? later : earlier;
    }
    LinkObservation latency = selectFaster(earlier, later, Metric.LATENCY);
    LinkObservation transfer = selectFaster(earlier, later, Metric.TRANSFER);
    Link link =
        new Link(
            later.link().rankA(),
            later.link().rankB(),
            latency.link().latencyMicros(),
            Math.min(earlier.link().transferMicros(), later.link().transferMicros()),
            Math.min(earlier.link().reverseMicros(), later.link().reverseMicros()),
            latency.link().latencyError(),
            transfer.link().transferError(),
            Verdict.OK,
            transfer.link().flags());
    return new LinkObservation(
        link.withFlag(Link.Flag.LATENCY_CPU_WAIT, latency.hasCpuWait(Metric.LATENCY))
            .withFlag(Link.Flag.SHARED_ADAPTER, false),
        latency.latencyWait(),
        transfer.transferWait(),
        transfer.spread(),
        Math.max(earlier.stallRatio(), later.stallRatio()));
  }

  private static LinkObservation selectFaster(
      LinkObservation earlier, LinkObservation later, Metric metric) {
    return metric.getMicros(earlier.link()) < metric.getMicros(later.link()) ? earlier : later;
  }

  /** Returns the first observation. */
  public LinkObservation getFirst() {
    return all.get(0);
  }

  LinkObservation getLatest() {
    return all.get(all.size() - 1);
  }

  /** Returns the measurements in isolation. */
  public List<LinkObservation> getRetests() {
    return retests;
  }

  /** Returns whether the link was measured in isolation. */
  public boolean isRetested() {
    return !retests.isEmpty();
  }

  /** Returns whether the link was retested after a round, which given values never are. */
  boolean isMeasuredAgain() {
    return isRetested() && all.size() > retests.size();
  }

  /** Returns the measurement in a round, if there is one, and then those in isolation. */
  List<LinkObservation> getObservations() {
    return all;
  }

  /** Returns the shortest time of each kind. It has failed only if every measurement has. */
  public LinkObservation getBest() {
    return best;
  }

  /** Returns the values of {@link #getBest}. */
  public Link getLink() {
    return best.link();
  }

  RankPair getPair() {
    return RankPair.of(getLink());
  }

  /** Returns the values and the verdict of this link if it has these confirmed symptoms. */
  Link getFaultyLink(Set<Symptom> symptoms) {
    Link link = getLink();
    if (best.hasFailed()) {
      return link;
    } else if (symptoms.contains(Symptom.TIMEOUT) || symptoms.contains(Symptom.CORRUPTION)) {
      return Link.failed(link.rankA(), link.rankB())
          .withFlag(Link.Flag.TIMED_OUT, symptoms.contains(Symptom.TIMEOUT))
          .withFlag(Link.Flag.CORRUPTED, symptoms.contains(Symptom.CORRUPTION));
    }
    return link.with(Verdict.SLOW)
        .withFlag(Link.Flag.INTERMITTENT, symptoms.contains(Symptom.INTERMITTENT));
  }

  /** Returns whether a metric has a value that describes the link and not the scheduler. */
  public boolean hasValue(Metric metric) {
    // The fastest transfer is close to the link's time in spite of waits; a latency is not.
    return metric.getMicros(getLink()) > 0
        && (metric == Metric.TRANSFER || !best.hasCpuWait(metric));
  }

  /** Returns how many times as long the fastest retest took as the best transfer; 1 without any. */
  double getDriftFactor() {
    return retests.stream()
        .filter(retest -> !retest.hasFailed())
        .mapToDouble(
            retest -> retest.getLowerBoundMicros(Metric.TRANSFER) / getLink().worseTransferMicros())
        .min()
        .orElse(1);
  }

  /** Returns whether a retest was much faster than the first transfer. */
  boolean wasContended() {
    return getFirst().link().worseTransferMicros()
        > PeerModel.SAME_DESIGN_RATIO * getLink().worseTransferMicros();
  }
}
