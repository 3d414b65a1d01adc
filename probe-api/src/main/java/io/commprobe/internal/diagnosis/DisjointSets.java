package io.commprobe.internal.diagnosis;

import java.util.stream.IntStream;

/** A union-find structure over the numbers from 0. */
final class DisjointSets {
  private final int[] parents;

  DisjointSets(int count) {
    parents = IntStream.range(0, count).toArray();
  }

  int findRoot(int member) {
    int root = member;
    while (parents[root] != root) {
      parents[root] = parents[parents[root]];
      root = parents[root];
    }
    return root;
  }

  /** Joins the sets of two members, and returns false if they were one set already. */
  boolean join(int first, int second) {
    int firstRoot = findRoot(first);
    int secondRoot = findRoot(second);
    parents[secondRoot] = firstRoot;
    return firstRoot != secondRoot;
  }
}
