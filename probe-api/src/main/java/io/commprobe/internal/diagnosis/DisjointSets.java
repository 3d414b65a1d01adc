package io.commprobe.internal.diagnosis;

import java.util.Arrays;

/** A partition of the indexes 0..size-1, whose sets can be joined. */
final class DisjointSets {
  /** The parent of each index; for a root, minus the size of its set. */
  private final int[] parents;

  DisjointSets(int size) {
    parents = new int[size];
    Arrays.fill(parents, -1);
  }

  int findRoot(int index) {
    int root = index;
    while (parents[root] >= 0) {
      root = parents[root];
    }
    return root;
  }

  int getSetSize(int index) {
    return -parents[findRoot(index)];
  }

  /** Returns false if the two were in one set already. */
  boolean join(int first, int second) {
    boolean firstIsLarger = getSetSize(first) >= getSetSize(second);
    int root = findRoot(firstIsLarger ? first : second);
    int child = findRoot(firstIsLarger ? second : first);
    if (root != child) {
      parents[root] += parents[child];
      parents[child] = root;
    }
    return root != child;
  }
}
