package io.commprobe.internal.diagnosis;

import io.commprobe.internal.diagnosis.Component.Kind;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.KeyedTable;
import io.commprobe.internal.util.KeyedTable.Merge;
import io.commprobe.internal.util.Longs;
import io.commprobe.internal.util.Reducer;
import io.commprobe.links.Link;
import io.commprobe.links.Verdict;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Attributes the links whose verdict is SLOW or FAILED to as few components as possible.
 *
 * <p>Each rule, in turn, sees the bad links that earlier rules left. A strict rule accepts a
 * component only if none of its links refutes it: no link through a slow adapter can be fast.
 */
public final class RootCauseAnalysis {
  /** More bad links than this in one host, or between two, are one cause. */
  private static final int MAX_SEPARATE_LINKS = 8;

  private static final int CHANNEL_BITS = 3;
  private static final Channel[] CHANNELS = Channel.values();

  /** What the unexplained bad links of one component and channel have in common. */
  private record Evidence(
      Component component,
      long badCount,
      float refutingValue,
      boolean severalRanks,
      boolean severalHosts,
      boolean severalPartners,
      boolean severalPartnerHosts) {}

  /** Accepts a component, given how many links it has and whether one of them refutes it. */
  private interface Rule {
    boolean accepts(Evidence evidence, long linkCount, boolean refuted);
  }

  private interface EndVisitor {
    void visit(Link link, int rank, Component component);
  }

  private final HostIndex hosts;
  private final LinkSource links;
  private final TierThresholds thresholds;
  private final Reducer reducer;
  private final Map<Component, Set<Channel>> causes = new LinkedHashMap<>();
  private final Set<Kind> causeKinds = EnumSet.noneOf(Kind.class);
  private final BitSet ranksWithSlowSharedMemory = new BitSet();
  private final List<Link> unexplained = new ArrayList<>();

  private RootCauseAnalysis(
      HostIndex hosts, LinkSource links, TierThresholds thresholds, Reducer reducer) {
    this.hosts = hosts;
    this.links = links;
    this.thresholds = thresholds;
    this.reducer = reducer;
  }

  /** Returns the causes of the bad links of all participants, which all call. */
  public static RootCauseAnalysis analyze(
      HostIndex hosts, LinkSource links, TierThresholds thresholds, Reducer reducer) {
    RootCauseAnalysis analysis = new RootCauseAnalysis(hosts, links, thresholds, reducer);
    links.forEach(
        link -> {
          if (isBad(link)) {
            analysis.unexplained.add(link);
          }
        });
    if (reducer.sum(analysis.unexplained.size())[0] > 0) {
      analysis.ranksWithSlowSharedMemory.or(
          SlowSharedMemory.findRanks(hosts, links, thresholds, reducer));
      analysis.attributeToHostsAndRacks();
      analysis.attributeToRanksAndPartsOfHosts();
      analysis.attributeRemainingLinks();
    }
    return analysis;
  }

  static boolean isBad(Link link) {
    return link.verdict() == Verdict.SLOW || link.verdict() == Verdict.FAILED;
  }

  private void attributeToHostsAndRacks() {
    apply(
        Kind.HOST,
        0,
        (host, linkCount, refuted) ->
            !refuted
                && host.severalPartnerHosts
                && (host.severalRanks || countRanksOn(host.component.first()) == 1));
    for (int level = 0; level < thresholds.getTopology().countLevels(); level++) {
      apply(
          Kind.UPLINK,
          level,
          (uplink, linkCount, refuted) ->
              !refuted && uplink.severalHosts && uplink.severalPartnerHosts);
    }
  }

  private void attributeToRanksAndPartsOfHosts() {
    // A slow host's link inside its rack can pass for a healthy link between racks.
    apply(
        Kind.HOST,
        0,
        (host, linkCount, refuted) ->
            host.severalPartnerHosts && host.severalRanks && 3 * host.badCount > 2 * linkCount);
    apply(
        Kind.RANK,
        0,
        (rank, linkCount, refuted) ->
            !refuted
                && !rank.component.local()
                && (rank.severalPartnerHosts
                    || ranksWithSlowSharedMemory.get(rank.component.first())));
    // This leaves O(hosts) pairs of hosts, which bounds the tables of the later rules.
    apply(
        Kind.HOST,
        0,
        (host, linkCount, refuted) ->
            host.component.local()
                ? !refuted && host.severalRanks && host.severalPartners
                : hasBadRank(host.component.first())
                    || (host.severalPartnerHosts
                        && (host.badCount > 2 || 2 * host.badCount >= linkCount)));
    causes.keySet().removeIf(this::isPartOfABadHost);
  }

  private void attributeRemainingLinks() {
    apply(Kind.HOST_PAIR, 0, (pair, linkCount, refuted) -> !refuted && pair.badCount > 1);
    apply(Kind.RANK, 0, (rank, linkCount, refuted) -> !refuted && rank.severalPartners);
    apply(Kind.HOST_PAIR, 0, (pair, linkCount, refuted) -> pair.badCount > MAX_SEPARATE_LINKS);
    apply(
        Kind.HOST,
        0,
        (host, linkCount, refuted) -> host.component.local() && host.badCount > MAX_SEPARATE_LINKS);
    apply(Kind.LINK, 0, (link, linkCount, refuted) -> true);
  }

  private boolean hasBadRank(int host) {
    return hosts.getRanks(host).stream()
        .anyMatch(
            rank ->
                causes.containsKey(new Component(Kind.RANK, false, rank, 0)) && !hasSlowCpu(rank));
  }

  private boolean isPartOfABadHost(Component cause) {
    return cause.kind() == Kind.RANK
        && !hasSlowCpu(cause.first())
        && causes
            .getOrDefault(
                new Component(Kind.HOST, false, hosts.getHost(cause.first()), 0), Set.of())
            .containsAll(causes.getOrDefault(cause, Set.of()));
  }

  private void apply(Kind kind, int level, Rule rule) {
    Map<Long, Evidence> candidates = collectEvidence(kind, level);
    // A rule that rejects a component in the best case needs no pass over all links.
    candidates.values().removeIf(evidence -> !rule.accepts(evidence, evidence.badCount, false));
    if (candidates.isEmpty()) {
      return;
    }
    countRefutations(kind, level, candidates)
        .forEach(
            (key, row) -> {
              Evidence evidence = candidates.get(key);
              if (evidence != null && !rule.accepts(evidence, row[0], row[1] > 0)) {
                candidates.remove(key);
              }
            });
    for (long key : findIndependent(kind, level, candidates)) {
      causes
          .computeIfAbsent(
              Component.decode(key >> CHANNEL_BITS), component -> EnumSet.noneOf(Channel.class))
          .add(CHANNELS[(int) key & ((1 << CHANNEL_BITS) - 1)]);
      causeKinds.add(kind);
    }
    unexplained.removeIf(link -> !findCauses(link).isEmpty());
  }

  private Map<Long, Evidence> collectEvidence(Kind kind, int level) {
    KeyedTable table =
        new KeyedTable(
            Merge.SUM, Merge.MIN, Merge.MIN, Merge.MAX, Merge.MIN, Merge.MAX, Merge.MIN, Merge.MAX,
            Merge.MIN, Merge.MAX);
    forEachEnd(
        unexplained::forEach,
        kind,
        level,
        (link, rank, component) -> {
          int partner = link.rankA() + link.rankB() - rank;
          int host = hosts.getHost(rank);
          int partnerHost = hosts.getHost(partner);
          for (Channel channel : CHANNELS) {
            if (channel.isBad(link, rank, thresholds)) {
              int valueBits =
                  Float.floatToIntBits((float) channel.getRefutingValue(link, rank, thresholds));
              table.add(
                  toKey(component, channel),
                  1,
                  valueBits,
                  rank,
                  rank,
                  host,
                  host,
                  partner,
                  partner,
                  partnerHost,
                  partnerHost);
            }
          }
        });
    Map<Long, Evidence> evidence = new HashMap<>();
    table
        .reduce(reducer)
        .forEach(
            (key, row) ->
                evidence.put(
                    key,
                    new Evidence(
                        Component.decode(key >> CHANNEL_BITS),
                        row[0],
                        Float.intBitsToFloat((int) row[1]),
                        row[2] != row[3],
                        row[4] != row[5],
                        row[6] != row[7],
                        row[8] != row[9])));
    return evidence;
  }

  /** Returns the number of links, and of refuting links, of each candidate. */
  private Map<Long, long[]> countRefutations(Kind kind, int level, Map<Long, Evidence> candidates) {
    Set<Component> components =
        candidates.values().stream().map(Evidence::component).collect(Collectors.toSet());
    KeyedTable table = new KeyedTable(Merge.SUM, Merge.SUM);
    forEachEnd(
        links,
        kind,
        level,
        (link, rank, component) -> {
          if (!components.contains(component)) {
            return;
          }
          for (Channel channel : CHANNELS) {
            Evidence evidence = candidates.get(toKey(component, channel));
            if (evidence != null) {
              boolean refutes =
                  !channel.isBad(link, rank, thresholds)
                      && channel.getValue(link, rank, thresholds) < evidence.refutingValue;
              table.add(toKey(component, channel), 1, refutes ? 1 : 0);
            }
          }
        });
    return table.reduce(reducer);
  }

  /** Drops a candidate whose bad links all lead to candidates with stronger evidence. */
  private Set<Long> findIndependent(Kind kind, int level, Map<Long, Evidence> candidates) {
    KeyedTable table = new KeyedTable();
    forEachEnd(
        unexplained::forEach,
        kind,
        level,
        (link, rank, component) -> {
          Component opposite = findComponent(kind, level, link, link.rankA() + link.rankB() - rank);
          for (Channel channel : CHANNELS) {
            Evidence own = candidates.get(toKey(component, channel));
            Channel mirrored =
                channel == Channel.SEND
                    ? Channel.RECEIVE
                    : channel == Channel.RECEIVE ? Channel.SEND : channel;
            Evidence rival = opposite == null ? null : candidates.get(toKey(opposite, mirrored));
            if (own != null
                && channel.isBad(link, rank, thresholds)
                && (rival == null || computeStrength(rival) <= computeStrength(own))) {
              table.add(toKey(component, channel));
            }
          }
        });
    return table.reduce(reducer).keySet();
  }

  private double computeStrength(Evidence evidence) {
    Component component = evidence.component;
    return (double) evidence.badCount
        / (component.kind() == Kind.UPLINK
            ? thresholds.getTopology().getGroupSize(component.second(), component.first())
            : 1);
  }

  private void forEachEnd(LinkSource source, Kind kind, int level, EndVisitor visitor) {
    source.forEach(
        link -> {
          for (int rank : new int[] {link.rankA(), link.rankB()}) {
            Component component = findComponent(kind, level, link, rank);
            if (component != null) {
              visitor.visit(link, rank, component);
            }
          }
        });
  }

  private @Nullable Component findComponent(Kind kind, int level, Link link, int rank) {
    return Component.find(kind, level, link, rank, hosts, thresholds.getTopology());
  }

  @SuppressWarnings("EnumOrdinal") // all ranks run the same protocol version
  private static long toKey(Component component, Channel channel) {
    return component.encode() << CHANNEL_BITS | channel.ordinal();
  }

  private int countRanksOn(int host) {
    return hosts.getRanks(host).size();
  }

  /** Returns each cause with the ways in which its links are bad, the widest kinds first. */
  Map<Component, Set<Channel>> getCauses() {
    return causes;
  }

  /** Returns the causes that a link passes through. */
  List<Component> findCauses(Link link) {
    List<Component> found = new ArrayList<>(0);
    for (Kind kind : causeKinds) {
      for (int level = kind == Kind.UPLINK ? thresholds.getTopology().countLevels() - 1 : 0;
          level >= 0;
          level--) {
        forEachEnd(
            action -> action.accept(link),
            kind,
            level,
            (same, rank, component) -> {
              // A slow CPU explains a rank's shared-memory links as well as its network links.
              Component cause =
                  kind == Kind.RANK && hasSlowCpu(rank)
                      ? new Component(kind, false, rank, 0)
                      : component;
              // A slow component does not explain a link that failed.
              Set<Channel> channels = causes.get(cause);
              if (channels != null
                  && (link.verdict() != Verdict.FAILED || channels.contains(Channel.FAILURE))) {
                found.add(cause);
              }
            });
      }
    }
    return found;
  }

  /** Returns whether a link passes through a cause whose links are bad in the same way. */
  public boolean explainsSymptom(Link link) {
    return findCauses(link).stream()
        .flatMap(cause -> causes.getOrDefault(cause, Set.of()).stream())
        .anyMatch(
            channel ->
                channel.isBad(link, link.rankA(), thresholds)
                    || channel.isBad(link, link.rankB(), thresholds));
  }

  /** Returns whether a rank's network links are bad, and its shared-memory links slow too. */
  public boolean hasSlowCpu(int rank) {
    return ranksWithSlowSharedMemory.get(rank)
        && causes.containsKey(new Component(Kind.RANK, false, rank, 0));
  }

  /** Returns the single network links that are causes, as packed pairs of ranks. */
  public List<Long> listBadNetworkLinks() {
    return causes.keySet().stream()
        .filter(cause -> cause.kind() == Kind.LINK && !cause.local())
        .map(cause -> Longs.pack(cause.first(), cause.second()))
        .toList();
  }
}
