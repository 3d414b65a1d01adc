package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Link;
import io.commprobe.links.Topology;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Groups hosts by distance. Hosts are joined along their fastest links, and a level of switches
 * ends where the time of those links jumps, if at least two groups have several hosts by then. Slow
 * hosts are slow among themselves too, so they form no group.
 */
public final class TopologyInference {
  /** A level of switches adds at least 17% of latency; ports of one switch differ by up to 8%. */
  private static final double LEVEL_RATIO = 1.12;

  private record Edge(int hostA, int hostB, float micros, float error) {}

  private TopologyInference() {}

  /** Infers from latency, which load does not change, or else from bandwidth. */
  public static Fabric infer(HostIndex hosts, Collection<LinkHistory> links) {
    List<int[]> byLatency = findLevels(hosts, links, Metric.LATENCY);
    List<int[]> byBandwidth =
        byLatency.isEmpty() ? findLevels(hosts, links, Metric.TRANSFER) : List.of();
    if (byBandwidth.isEmpty()) {
      return new Fabric(hosts, nameSwitches(hosts, byLatency));
    }
    // If the bandwidth alone sets a minority of the hosts apart, they are slower and not farther.
    long levelCount =
        byBandwidth.stream()
            .filter(
                groups ->
                    IntStream.of(countMembers(groups)).allMatch(size -> 2 * size <= groups.length))
            .count();
    return new Fabric(hosts, nameSwitches(hosts, byBandwidth), 1 + (int) levelCount);
  }

  /** Returns the group of each host at each level, from the lowest level up. */
  private static List<int[]> findLevels(
      HostIndex hosts, Collection<LinkHistory> links, Metric metric) {
    List<Edge> edges = new ArrayList<>();
    for (LinkHistory history : links) {
      Link link = history.getLink();
      boolean failed = history.getBest().hasFailed();
      if (!hosts.isSameHost(link.rankA(), link.rankB()) && (failed || history.hasValue(metric))) {
        float micros = failed ? Float.MAX_VALUE : metric.getMicros(link);
        edges.add(
            new Edge(
                hosts.getHost(link.rankA()),
                hosts.getHost(link.rankB()),
                micros,
                metric == Metric.LATENCY ? link.latencyError() : link.transferError()));
      }
    }
    edges.sort(Comparator.comparingDouble(Edge::micros));
    DisjointSets sets = new DisjointSets(hosts.countHosts());
    List<Edge> tree = edges.stream().filter(edge -> sets.join(edge.hostA, edge.hostB)).toList();
    // A jump must also exceed the errors of the two links that it lies between.
    double error = GroupedValues.computePercentile(edges.stream().mapToDouble(Edge::error), 0.5);
    double ratio = Math.max(LEVEL_RATIO, 1 + 2 * error);
    List<int[]> levels = new ArrayList<>();
    int levelStart = 0;
    for (int index = 1; tree.size() == hosts.countHosts() - 1 && index < tree.size(); index++) {
      float micros = tree.get(index).micros;
      if (micros >= ratio * tree.get((levelStart + index - 1) / 2).micros) {
        levelStart = index;
        addLevel(levels, groupHosts(hosts, tree, micros / Math.sqrt(ratio)), edges);
      }
    }
    return levels;
  }

  private static int[] groupHosts(HostIndex hosts, List<Edge> tree, double maxMicros) {
    DisjointSets sets = new DisjointSets(hosts.countHosts());
    for (Edge edge : tree) {
      if (edge.micros < maxMicros) {
        sets.join(edge.hostA, edge.hostB);
      }
    }
    return IntStream.range(0, hosts.countHosts()).map(sets::findRoot).toArray();
  }

  private static void addLevel(List<int[]> levels, int[] groups, List<Edge> edges) {
    long groupCount = countSharedGroups(groups);
    // Most links inside the groups must be faster than a typical one between them.
    if (groupCount < 2
        || getMicros(edges, groups, false, 0.5)
            < LEVEL_RATIO * getMicros(edges, groups, true, 0.75)) {
      return;
    }
    // If only single hosts have joined since the level below, they are on its switches.
    if (!levels.isEmpty() && countSharedGroups(levels.get(levels.size() - 1)) == groupCount) {
      levels.remove(levels.size() - 1);
    }
    levels.add(groups);
  }

  /** Returns a percentile of the times inside the groups, or of those between them. */
  private static double getMicros(List<Edge> edges, int[] groups, boolean inside, double fraction) {
    return GroupedValues.computePercentile(
        edges.stream()
            .filter(edge -> (groups[edge.hostA] == groups[edge.hostB]) == inside)
            .mapToDouble(Edge::micros),
        fraction);
  }

  private static int[] countMembers(int[] groups) {
    int[] sizes = new int[groups.length];
    IntStream.of(groups).forEach(group -> sizes[group]++);
    return sizes;
  }

  private static long countSharedGroups(int[] groups) {
    return IntStream.of(countMembers(groups)).filter(size -> size > 1).count();
  }

  private static Topology nameSwitches(HostIndex hosts, List<int[]> found) {
    List<int[]> levels = found.isEmpty() ? List.of(new int[hosts.countHosts()]) : found;
    Map<String, List<String>> paths = new HashMap<>();
    for (int level = 0; level < levels.size(); level++) {
      String prefix = level == 0 ? "switch" : "level" + (level + 1) + "-switch";
      Map<Integer, String> names = new HashMap<>();
      for (int host = 0; host < hosts.countHosts(); host++) {
        names.putIfAbsent(levels.get(level)[host], prefix + (names.size() + 1));
        paths
            .computeIfAbsent(hosts.getName(host), unused -> new ArrayList<>())
            .add(0, names.get(levels.get(level)[host]));
      }
    }
    return new Topology(paths, Topology.Source.INFERRED);
  }
}
