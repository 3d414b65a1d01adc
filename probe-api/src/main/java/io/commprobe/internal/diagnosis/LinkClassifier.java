package io.commprobe.internal.diagnosis;

import io.commprobe.links.Link;
import io.commprobe.links.Symptom;
import java.util.List;
import java.util.function.Predicate;

/** Tells what one link's observations say about one symptom. */
public record LinkClassifier(References references, Symptom symptom) {
  /** A mean this far above its median needs stalls of many times a message's own time. */
  public static final double STALL_RATIO = 2.5;

  /** A stall may not recur in one retest, so it takes this many more without one to clear it. */
  private static final int CLEAN_RETEST_LEAD = 2;

  /** Returns the metric that shows the symptom; the transfer time for those that have none. */
  Metric getMetric() {
    return symptom == Symptom.LATENCY ? Metric.LATENCY : Metric.TRANSFER;
  }

  boolean isTime() {
    return symptom == Symptom.LATENCY || symptom == Symptom.BANDWIDTH;
  }

  boolean isFailure() {
    return symptom == Symptom.TIMEOUT || symptom == Symptom.CORRUPTION;
  }

  Reference getReference(LinkHistory history) {
    return references.getReference(history.getBest(), getMetric());
  }

  /** Returns whether a link has the symptom by the lower of its thresholds, confirmed or not. */
  public boolean isOutlier(LinkHistory history) {
    List<LinkObservation> retests = history.getRetests();
    return switch (symptom) {
      case LATENCY, BANDWIDTH ->
          getMetric().getMicros(history.getLink()) > getReference(history).sharedThresholdMicros();
      case TIMEOUT -> hasTimedOut(history.getLatest());
      case CORRUPTION -> countMatches(history.getObservations(), LinkClassifier::isCorrupted) > 0;
      case INTERMITTENT -> {
        long stallCount = countMatches(retests, retest -> hasStalled(retest, history));
        yield (stallCount > 0 || history.getFirst().link().hasFlag(Link.Flag.INTERMITTENT))
            && retests.size() - stallCount < stallCount + CLEAN_RETEST_LEAD;
      }
    };
  }

  /** Returns whether an outlier is slow enough to count against a component. */
  boolean exceedsThreshold(LinkHistory outlier, Component component) {
    return !isTime()
        || getMetric().getMicros(outlier.getLink())
            > component.getThresholdMicros(getReference(outlier));
  }

  /** Returns whether a link would have been an outlier if it had taken {@code faultMicros}. */
  boolean canShowFault(LinkHistory history, Component component, double faultMicros) {
    if (!isTime()) {
      return !history.getBest().hasFailed();
    }
    return getMetric().getMicros(history.getLink()) > 0
        && component.getThresholdMicros(getReference(history)) < faultMicros;
  }

  /** Returns how many measurements show the symptom in a way that nothing else explains. */
  long countConfirmations(LinkHistory history, Component component) {
    return switch (symptom) {
      case LATENCY, BANDWIDTH -> {
        double threshold = component.getThresholdMicros(getReference(history));
        yield countMatches(
            history.getRetests(), retest -> retest.getLowerBoundMicros(getMetric()) > threshold);
      }
      case TIMEOUT -> countMatches(history.getObservations(), LinkClassifier::hasTimedOut);
      case CORRUPTION -> countMatches(history.getObservations(), LinkClassifier::isCorrupted);
      case INTERMITTENT ->
          countMatches(history.getRetests(), retest -> hasStalled(retest, history));
    };
  }

  /** Returns a link's time over its reference time; for stalls, its mean over its median. */
  double getSlowdown(LinkHistory history) {
    if (isTime()) {
      return getMetric().getMicros(history.getLink()) / getReference(history).micros();
    }
    return isFailure()
        ? Double.POSITIVE_INFINITY
        : Math.max(STALL_RATIO, history.getBest().stallRatio());
  }

  private static long countMatches(
      List<LinkObservation> observations, Predicate<LinkObservation> predicate) {
    long count = 0;
    for (int index = 0; index < observations.size(); index++) {
      count += predicate.test(observations.get(index)) ? 1 : 0;
    }
    return count;
  }

  private static boolean isCorrupted(LinkObservation observation) {
    return observation.link().hasFlag(Link.Flag.CORRUPTED);
  }

  private static boolean hasTimedOut(LinkObservation observation) {
    return observation.hasFailed() && !isCorrupted(observation);
  }

  /** Returns whether some messages of a retest stalled, or all, although the link can be fast. */
  private static boolean hasStalled(LinkObservation retest, LinkHistory history) {
    return retest.link().hasFlag(Link.Flag.INTERMITTENT)
        || retest.getLowerBoundMicros(Metric.TRANSFER)
            > STALL_RATIO * history.getLink().worseTransferMicros();
  }
}
