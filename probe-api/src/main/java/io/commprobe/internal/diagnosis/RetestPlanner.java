package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Symptom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses the links to measure in isolation next: controls, retests and cross-checks. */
public final class RetestPlanner {
  /**
   * One measurement.
   *
   * @param essential false for the first retest of a single path, of which there can be very many
   */
  public record Retest(RankPair pair, boolean essential) {}

  /** The least, the median and the most slow link. One is contended even beside a fault. */
  private static final int SCATTER_CONTROL_COUNT = 3;

  private final Diagnosis diagnosis;
  private final Fabric fabric;
  private final HostIndex hosts;
  private final Predicate<RankPair> isUsable;
  private final Map<RankPair, Retest> plan = new LinkedHashMap<>();
  private final Map<Integer, List<RankPair>> pairsOfHost = new HashMap<>();
  private final Set<Integer> faultyHosts = new HashSet<>();

  private RetestPlanner(Diagnosis diagnosis, Predicate<RankPair> isUsable) {
    this.diagnosis = diagnosis;
    this.isUsable = isUsable;
    fabric = diagnosis.fabric();
    hosts = fabric.getHosts();
    for (Cause cause : diagnosis.causes()) {
      if (cause.component().isShared() && cause.confirmations() > 0) {
        faultyHosts.addAll(fabric.listHosts(cause.component()));
      }
    }
  }

  /** Returns at most about {@code maxCount} measurements, the essential ones first. */
  public static List<Retest> plan(Diagnosis diagnosis, Predicate<RankPair> isUsable, int maxCount) {
    RetestPlanner planner = new RetestPlanner(diagnosis, isUsable);
    planner.addControls();
    List<Cause> causes = new ArrayList<>(diagnosis.causes());
    causes.sort(Comparator.comparing(cause -> !isEssential(cause)));
    for (Cause cause : causes) {
      // Cross-checks come before the confirmation, since they may change what has to be confirmed.
      if (planner.plan.size() < maxCount
          && !(cause.confirmations() > 0 && planner.addCrossChecks(cause))
          && !cause.confirmed()
          && cause.countRetests() < Cause.MAX_RETESTS) {
        planner.addRetests(cause);
      }
    }
    return List.copyOf(planner.plan.values());
  }

  private static boolean isEssential(Cause cause) {
    return cause.component().isShared() || cause.confirmations() > 0;
  }

  private void add(RankPair pair, boolean essential) {
    if (isUsable.test(pair)) {
      plan.putIfAbsent(pair, new Retest(pair, essential));
    }
  }

  /** Adds controls for each level, from the links that are not slow enough to be a bad path. */
  private void addControls() {
    LinkClassifier classifier = new LinkClassifier(diagnosis.references(), Symptom.BANDWIDTH);
    Map<Integer, List<LinkHistory>> goodLinksOfLevel = new TreeMap<>();
    for (LinkHistory history : diagnosis.observations().getHistories()) {
      int level = fabric.getLevel(history.getPair());
      if (level > 0
          && !history.getBest().hasFailed()
          && history.getLink().worseTransferMicros()
              <= classifier.getReference(history).pathThresholdMicros()) {
        goodLinksOfLevel.computeIfAbsent(level, unused -> new ArrayList<>()).add(history);
      }
    }
    for (List<LinkHistory> links : goodLinksOfLevel.values()) {
      links.sort(Comparator.comparingDouble(link -> link.getLink().worseTransferMicros()));
      // A fast link shows whether all slowed each other, and whether the machine has drifted.
      LinkHistory control =
          links.stream()
              .filter(LinkHistory::isRetested)
              .findFirst()
              .orElse(links.get((int) (links.size() * PeerModel.FASTEST_FRACTION)));
      Reference reference = classifier.getReference(control);
      boolean drifted =
          control.getDriftFactor() * reference.micros() > reference.sharedThresholdMicros();
      if (!control.isRetested()
          || (drifted && control.getRetests().size() < PeerReferences.DRIFT_RETESTS)) {
        add(control.getPair(), true);
      }
      if (links.stream().noneMatch(LinkHistory::wasContended)) {
        addScatterControls(links);
      }
    }
  }

  /** Adds links from the whole range of the slower ones, to show whether that is contention. */
  private void addScatterControls(List<LinkHistory> ascending) {
    double slowMicros =
        PeerModel.SAME_DESIGN_RATIO * ascending.get(0).getLink().worseTransferMicros();
    // A retest does not change a link's first time, so later plans select the same links.
    ToDoubleFunction<LinkHistory> firstMicros =
        link -> link.getFirst().link().worseTransferMicros();
    List<LinkHistory> slow =
        ascending.stream()
            .filter(link -> firstMicros.applyAsDouble(link) > slowMicros)
            .sorted(Comparator.comparingDouble(firstMicros))
            .toList();
    IntStream.range(0, slow.isEmpty() ? 0 : SCATTER_CONTROL_COUNT)
        .mapToObj(index -> slow.get(index * (slow.size() - 1) / (SCATTER_CONTROL_COUNT - 1)))
        .filter(link -> !link.isRetested())
        .forEach(link -> add(link.getPair(), true));
  }

  /** Adds the link that has the least in common with those of the cause that were retested. */
  private void addRetests(Cause cause) {
    Map<Component, Integer> uses = new HashMap<>();
    for (LinkHistory history : cause.links()) {
      fabric
          .listComponents(history.getPair())
          .forEach(part -> uses.merge(part, history.getRetests().size(), Integer::sum));
    }
    // The links are ordered by slowdown, and the least slow one clears the cause soonest.
    cause.links().stream()
        .map(history -> history.getPair())
        .filter(isUsable)
        .min(
            Comparator.comparingInt(
                pair ->
                    fabric.listComponents(pair).stream()
                        .mapToInt(part -> uses.getOrDefault(part, 0))
                        .sum()))
        .ifPresent(pair -> add(pair, isEssential(cause)));
  }

  /**
   * Adds a new link for each other component of the cause's typical link that no measured link
   * tells apart from the cause, and returns whether there is any.
   */
  private boolean addCrossChecks(Cause cause) {
    Component component = cause.component();
    RankPair pair = cause.typicalLink().getPair();
    List<RankPair> added = new ArrayList<>();
    for (Component other : component.local() ? List.<Component>of() : fabric.listComponents(pair)) {
      Predicate<RankPair> separates =
          link ->
              fabric.contains(component, link) != fabric.contains(other, link)
                  // A link below the switch does not show that the uplink is good.
                  && (other.scope() != Scope.UPLINK || fabric.contains(other, link));
      if (!other.equals(component)
          && Stream.concat(added.stream(), streamKnownPairs(other, pair)).noneMatch(separates)) {
        streamVariants(pair)
            .filter(link -> diagnosis.observations().find(link) == null)
            .filter(separates.and(isUsable))
            .findFirst()
            .ifPresent(added::add);
      }
    }
    added.forEach(link -> add(link, true));
    return !added.isEmpty();
  }

  /** Returns the measured links between hosts that touch a component or the ends of a pair. */
  private Stream<RankPair> streamKnownPairs(Component component, RankPair pair) {
    if (pairsOfHost.isEmpty()) {
      for (LinkHistory history : diagnosis.observations().getHistories()) {
        RankPair known = history.getPair();
        for (int host :
            fabric.isLocal(history.getLink()) ? List.<Integer>of() : fabric.listHosts(known)) {
          pairsOfHost.computeIfAbsent(host, unused -> new ArrayList<>()).add(known);
        }
      }
    }
    return Stream.concat(fabric.listHosts(pair).stream(), fabric.listHosts(component).stream())
        .flatMap(host -> pairsOfHost.getOrDefault(host, List.of()).stream());
  }

  /** Returns links like a pair: between other ranks of its hosts, then with one end replaced. */
  private Stream<RankPair> streamVariants(RankPair pair) {
    Stream<RankPair> sameHosts =
        Stream.of(RankPair.of(getOppositeRank(pair.rankA()), getOppositeRank(pair.rankB())));
    // A link of the same level shows a fault most clearly.
    Stream<RankPair> otherHosts =
        IntStream.range(0, hosts.countHosts())
            .filter(host -> !faultyHosts.contains(host) && !fabric.listHosts(pair).contains(host))
            .mapToObj(host -> hosts.getRanks(host).get(0))
            .flatMap(
                rank -> Stream.of(RankPair.of(rank, pair.rankA()), RankPair.of(rank, pair.rankB())))
            .sorted(
                Comparator.comparingInt(
                    link -> Math.abs(fabric.getLevel(link) - fabric.getLevel(pair))));
    Stream<RankPair> oneRank =
        Stream.of(
            RankPair.of(pair.rankA(), getOppositeRank(pair.rankB())),
            RankPair.of(getOppositeRank(pair.rankA()), pair.rankB()));
    return Stream.concat(sameHosts, Stream.concat(otherHosts, oneRank));
  }

  /** Returns the rank of the same host that is least likely to share a socket or a rail. */
  private int getOppositeRank(int rank) {
    List<Integer> ranks = hosts.getRanks(hosts.getHost(rank));
    return ranks.get((fabric.getPosition(rank) + ranks.size() / 2) % ranks.size());
  }
}
