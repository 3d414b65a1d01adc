package io.commprobe.internal.diagnosis;

import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Link;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.BinaryOperator;

/**
 * Finds few components that explain the outliers of one symptom. A component's score is its
 * outliers less three times the links that contradict it, and the best one takes its outliers
 * first. The outliers that are left are single links.
 */
final class RootCauseAnalysis {
  /** A faulty component may have a quarter of good links, such as those inside its switch. */
  private static final int CONTRADICTION_WEIGHT = 3;

  /** Retests that confirm a single path. A shared component needs two, on different paths. */
  private static final int PATH_CONFIRMATIONS = 3;

  /** Stalls confirm a cause if the other links' stall rate gives them this probability at most. */
  private static final double SIGNIFICANCE = 0.001;

  /** The order among components of equal score. */
  private static final List<Scope> PREFERENCE =
      List.of(Scope.HOST, Scope.UPLINK, Scope.HOST_PAIR, Scope.CPU, Scope.RANK);

  /** A component with its links, and for a failed uplink also those that fail with its switch. */
  private record Candidate(Component component, List<LinkHistory> links, List<LinkHistory> inner) {}

  private record Rating(Candidate candidate, List<LinkHistory> outliers, int score) {}

  private final Fabric fabric;
  private final LinkClassifier classifier;
  private final Collection<LinkHistory> links;

  /** The slowdown of each outlier, in a deterministic order. */
  private final Map<LinkHistory, Double> slowdowns = new LinkedHashMap<>();

  /** The least slow of each host's links that cross the fewest switches; filled when needed. */
  private final Map<Integer, LinkHistory> nearestLinkOfHost = new HashMap<>();

  private final Map<LinkHistory, Scope> explained = new HashMap<>();
  private final List<Cause> causes = new ArrayList<>();

  private RootCauseAnalysis(
      Fabric fabric, LinkClassifier classifier, Collection<LinkHistory> links) {
    this.fabric = fabric;
    this.classifier = classifier;
    this.links = links;
  }

  static List<Cause> findCauses(
      Fabric fabric, LinkClassifier classifier, Collection<LinkHistory> links) {
    RootCauseAnalysis analysis = new RootCauseAnalysis(fabric, classifier, links);
    for (LinkHistory history : links) {
      if (classifier.isOutlier(history)) {
        analysis.slowdowns.put(history, classifier.getSlowdown(history));
      }
    }
    if (!analysis.slowdowns.isEmpty()) {
      analysis.selectComponents();
      analysis.addSingleLinks();
    }
    return analysis.causes;
  }

  private void selectComponents() {
    PriorityQueue<Rating> queue =
        new PriorityQueue<>(
            Comparator.<Rating>comparingInt(rating -> -rating.score)
                .thenComparingInt(rating -> PREFERENCE.indexOf(rating.candidate.component.scope()))
                .thenComparingInt(rating -> fabric.listHosts(rating.candidate.component).size()));
    collectCandidates().forEach(candidate -> queue.add(rate(candidate)));
    while (!queue.isEmpty() && queue.element().score > 0) {
      Rating stale = queue.remove();
      Rating rating = rate(stale.candidate);
      if (rating.score < stale.score) {
        queue.add(rating);
      } else {
        Candidate candidate = rating.candidate;
        addCause(
            candidate.component,
            rating.outliers,
            Math.max(candidate.links.size(), rating.outliers.size()));
      }
    }
  }

  private Collection<Candidate> collectCandidates() {
    Map<Component, Candidate> candidates = new LinkedHashMap<>();
    for (LinkHistory outlier : slowdowns.keySet()) {
      for (Component component : fabric.listComponents(outlier.getPair())) {
        candidates.computeIfAbsent(
            component, key -> new Candidate(key, new ArrayList<>(), new ArrayList<>()));
      }
    }
    for (LinkHistory history : links) {
      RankPair pair = history.getPair();
      for (Component component : fabric.listComponents(pair)) {
        Candidate candidate = candidates.get(component);
        if (candidate != null) {
          candidate.links.add(history);
        }
      }
      if (classifier.isFailure() && !fabric.isLocal(history.getLink())) {
        fabric.listEnclosingUplinks(pair).stream()
            .filter(candidates::containsKey)
            .map(candidates::get)
            .forEach(candidate -> candidate.inner.add(history));
      }
    }
    return candidates.values();
  }

  private Rating rate(Candidate candidate) {
    Component component = candidate.component;
    List<LinkHistory> outliers = new ArrayList<>();
    List<LinkHistory> others = new ArrayList<>();
    for (LinkHistory history : candidate.links) {
      boolean bad =
          slowdowns.containsKey(history) && classifier.exceedsThreshold(history, component);
      (bad ? outliers : others).add(history);
    }
    List<LinkHistory> contradictions = findContradictions(component, outliers, others);
    // Two slow hosts share the link between them. Without that, the last of many would have none.
    boolean sharesLinks = component.scope() == Scope.HOST && contradictions.isEmpty();
    outliers.removeIf(
        link -> explained.containsKey(link) && !(sharesLinks && explained.get(link) == Scope.HOST));
    if (component.scope() == Scope.UPLINK && !classifier.isFailure()) {
      removeLinksOfSlowHosts(component, outliers);
    }
    if (!isDiverse(component, outliers)) {
      return new Rating(candidate, outliers, 0);
    }
    candidate.inner.stream()
        .filter(link -> slowdowns.containsKey(link) && !explained.containsKey(link))
        .forEach(outliers::add);
    return new Rating(
        candidate, outliers, outliers.size() - CONTRADICTION_WEIGHT * contradictions.size());
  }

  /**
   * Removes the links whose slowdown a host at either end also has without the uplink. Contention
   * only adds time, so the least slow link has the fault's size, and a host must have half of that.
   */
  private void removeLinksOfSlowHosts(Component uplink, List<LinkHistory> outliers) {
    double minSlowdown = Math.sqrt(outliers.stream().mapToDouble(slowdowns::get).min().orElse(1));
    if (nearestLinkOfHost.isEmpty()) {
      findNearestLinks();
    }
    outliers.removeIf(
        outlier ->
            fabric.listHosts(outlier.getPair()).stream()
                .map(host -> nearestLinkOfHost.getOrDefault(host, outlier))
                .anyMatch(
                    nearest ->
                        slowdowns.getOrDefault(nearest, 0.0) > minSlowdown
                            && !fabric.contains(uplink, nearest.getPair())));
  }

  private void findNearestLinks() {
    BinaryOperator<LinkHistory> selectNearer =
        BinaryOperator.minBy(
            Comparator.<LinkHistory>comparingInt(link -> fabric.getLevel(link.getPair()))
                .thenComparingDouble(link -> slowdowns.getOrDefault(link, 0.0)));
    for (LinkHistory link : links) {
      if (!fabric.isLocal(link.getLink()) && !link.getBest().hasFailed()) {
        fabric
            .listHosts(link.getPair())
            .forEach(host -> nearestLinkOfHost.merge(host, link, selectNearer));
      }
    }
  }

  private List<LinkHistory> findContradictions(
      Component component, List<LinkHistory> outliers, List<LinkHistory> others) {
    if (outliers.size() < 2) {
      return List.of();
    }
    Metric metric = classifier.getMetric();
    double faultMicros =
        GroupedValues.computePercentile(
            outliers.stream().mapToDouble(link -> metric.getMicros(link.getLink())),
            GroupedValues.MEDIAN);
    return others.stream()
        .filter(link -> classifier.canShowFault(link, component, faultMicros))
        .toList();
  }

  /** Returns whether links differ enough that no narrower component is common to them. */
  private boolean isDiverse(Component component, List<LinkHistory> outliers) {
    if (!component.isShared()) {
      return outliers.size() >= (component.scope() == Scope.LINK ? 1 : 2);
    }
    Set<Integer> innerHosts = new HashSet<>();
    Set<Integer> outerHosts = new HashSet<>();
    for (LinkHistory history : outliers) {
      Link link = history.getLink();
      innerHosts.add(fabric.getHosts().getHost(fabric.getInnerRank(component, link)));
      outerHosts.add(fabric.getHosts().getHost(fabric.getOuterRank(component, link)));
    }
    return outerHosts.size() > 1 && (component.scope() == Scope.HOST || innerHosts.size() > 1);
  }

  /** Returns whether links lead from a component to hosts on several switches. */
  private boolean leadsToSeveralLeaves(Component component, List<LinkHistory> outliers) {
    return outliers.stream()
            .map(outlier -> fabric.getLeaf(fabric.getOuterRank(component, outlier.getLink())))
            .distinct()
            .count()
        > 1;
  }

  private void addSingleLinks() {
    for (LinkHistory outlier : slowdowns.keySet()) {
      Link link = outlier.getLink();
      Component component =
          new Component(Scope.LINK, fabric.isLocal(link), link.rankA(), link.rankB());
      if (!explained.containsKey(outlier) && classifier.exceedsThreshold(outlier, component)) {
        addCause(component, new ArrayList<>(List.of(outlier)), 1);
      }
    }
  }

  private void addCause(Component component, List<LinkHistory> outliers, int linkCount) {
    outliers.sort(Comparator.comparingDouble(link -> slowdowns.getOrDefault(link, 0.0)));
    outliers.forEach(link -> explained.putIfAbsent(link, component.scope()));
    List<LinkHistory> confirming = new ArrayList<>();
    long confirmations = 0;
    for (LinkHistory outlier : outliers) {
      long count = classifier.countConfirmations(outlier, component);
      confirmations += count;
      if (count > 0) {
        confirming.add(outlier);
      }
    }
    double required =
        switch (classifier.symptom()) {
          case CORRUPTION -> 1;
          case TIMEOUT -> 2;
          case LATENCY, BANDWIDTH -> component.isShared() ? 2 : PATH_CONFIRMATIONS;
          case INTERMITTENT -> {
            double rate = (slowdowns.size() - outliers.size()) / (links.size() - linkCount + 1.0);
            yield Math.max(
                PATH_CONFIRMATIONS, Math.log(SIGNIFICANCE) / Math.log(Math.min(rate, 0.5)));
          }
        };
    // Links to only one other switch do not tell which of the two uplinks is slow.
    boolean confirmed =
        confirmations >= required
            && isDiverse(component, confirming)
            && (component.scope() != Scope.UPLINK
                || leadsToSeveralLeaves(component, confirming)
                || !leadsToSeveralLeaves(component, outliers));
    List<LinkHistory> retested = outliers.stream().filter(LinkHistory::isRetested).toList();
    List<LinkHistory> bestKnown = retested.isEmpty() ? outliers : retested;
    LinkHistory typical = bestKnown.get((bestKnown.size() - 1) / 4);
    causes.add(
        new Cause(
            component,
            classifier.symptom(),
            outliers,
            typical,
            classifier.getSlowdown(typical),
            linkCount,
            confirmations,
            confirmed));
  }
}
