package io.commprobe.internal.protocol;

import io.commprobe.internal.util.HostIndex;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One rank's neighbours in one variant of the coordination tree.
 *
 * <p>In the first three variants the ranks of a host form a subtree under one leader, so that only
 * leaders communicate over the network. The variants have different roots and leaders, and with
 * three or more hosts no pair of hosts has an edge in all of them. If hosts have several ranks,
 * three variants that ignore hosts follow, so that the same holds for every pair of ranks.
 */
final class Tree {
  static final int NONE = -1;
  static final int ROTATION_COUNT = 3;
  private static final int FAN_OUT = 16;

  final int parent;
  final List<Integer> children = new ArrayList<>();
  final List<Integer> neighbours = new ArrayList<>();
  final int depth;

  /** The neighbour on the path to rank 0, or {@link #NONE} on rank 0. */
  final int nextHopToRankZero;

  private Tree(int[] parents, int rank) {
    parent = parents[rank];
    for (int other = 0; other < parents.length; other++) {
      if (parents[other] == rank) {
        children.add(other);
      }
    }
    neighbours.addAll(children);
    int ancestorCount = 0;
    for (int ancestor = parent; ancestor != NONE; ancestor = parents[ancestor]) {
      ancestorCount++;
    }
    depth = ancestorCount;
    if (parent != NONE) {
      neighbours.add(parent);
    }
    nextHopToRankZero = rank == 0 ? NONE : findNextHop(parents, rank, 0);
  }

  /** Returns a rank's view of each variant. The first has rank 0 as its root. */
  static List<Tree> createVariants(List<String> hostOfEachRank, int rank) {
    HostIndex hosts = new HostIndex(hostOfEachRank);
    List<Tree> variants = new ArrayList<>();
    for (int rotation = 0; rotation < ROTATION_COUNT; rotation++) {
      variants.add(new Tree(computeHostAwareParents(hosts, rotation), rank));
    }
    if (hosts.countHosts() > 1 && hosts.countHosts() < hosts.countRanks()) {
      List<Integer> ranks = new ArrayList<>();
      for (int other = 0; other < hosts.countRanks(); other++) {
        ranks.add(other);
      }
      for (int rotation = 0; rotation < ROTATION_COUNT; rotation++) {
        int[] parents = new int[ranks.size()];
        linkMembers(ranks, rotation, parents);
        variants.add(new Tree(parents, rank));
      }
    }
    return variants;
  }

  /** Returns a rank's view of the tree in which all other ranks are children of {@code root}. */
  static Tree createStar(int rankCount, int root, int rank) {
    int[] parents = new int[rankCount];
    Arrays.fill(parents, root);
    parents[root] = NONE;
    return new Tree(parents, rank);
  }

  /** Returns the neighbour of {@code rank} on the path to {@code target} in the first variant. */
  static int findNextHop(List<String> hostOfEachRank, int rank, int target) {
    return findNextHop(computeHostAwareParents(new HostIndex(hostOfEachRank), 0), rank, target);
  }

  private static int findNextHop(int[] parents, int rank, int target) {
    for (int node = target; node != NONE; node = parents[node]) {
      if (parents[node] == rank) {
        return node;
      }
    }
    return parents[rank];
  }

  private static int[] computeHostAwareParents(HostIndex hosts, int rotation) {
    int[] parents = new int[hosts.countRanks()];
    List<Integer> leaders = new ArrayList<>();
    for (int host = 0; host < hosts.countHosts(); host++) {
      leaders.add(linkMembers(hosts.getRanks(host), rotation, parents));
    }
    linkMembers(leaders, rotation, parents);
    return parents;
  }

  /** Arranges {@code members} as a tree in {@code parents}, and returns its root. */
  private static int linkMembers(List<Integer> members, int rotation, int[] parents) {
    int count = members.size();
    int rootIndex = (int) ((long) count * rotation / ROTATION_COUNT);
    for (int position = 0; position < count; position++) {
      parents[members.get((rootIndex + position) % count)] =
          position == 0 ? NONE : members.get((rootIndex + (position - 1) / FAN_OUT) % count);
    }
    return members.get(rootIndex);
  }
}
