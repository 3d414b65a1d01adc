package io.commprobe.internal.placement;

import io.commprobe.internal.placement.Network.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The slots that receive a vertex. A slot is a rank; those outside the allocation are spare. */
final class Allocation {
  private final Network network;
  private final int[] slotCounts;
  private final double[] minBandwidths;

  /** Takes the host of each slot. */
  Allocation(Network network, int[] hostOfSlot) {
    this.network = network;
    slotCounts = new int[network.nodes.size()];
    slotCounts[network.root.index] = hostOfSlot.length;
    minBandwidths = new double[slotCounts.length];
    Arrays.fill(minBandwidths, Double.MAX_VALUE);
    for (int host : hostOfSlot) {
      for (Node node : network.nodes.get(host).path) {
        slotCounts[node.index]++;
        minBandwidths[node.index] = Math.min(minBandwidths[node.index], network.bandwidths[host]);
      }
    }
  }

  int getSlotCount(Node node) {
    return slotCounts[node.index];
  }

  /** Returns the children with slots, slowest first, since a grid's first block is a corner. */
  List<Node> getChildren(Node parent) {
    List<Node> children = new ArrayList<>(parent.children);
    children.removeIf(child -> getSlotCount(child) == 0);
    children.sort(
        Comparator.comparingDouble((Node child) -> minBandwidths[child.index])
            .thenComparingDouble(child -> network.bandwidths[child.index]));
    return children;
  }

  /** Returns the hosts with slots, depth first. */
  List<Node> listHosts(Node parent) {
    return parent.children.isEmpty()
        ? List.of(parent)
        : getChildren(parent).stream().flatMap(child -> listHosts(child).stream()).toList();
  }

  /** Returns at least {@code slotCount} slots, without as many of the slow hosts' as possible. */
  Allocation dropSlowHosts(int slotCount) {
    double[] bandwidths = network.bandwidths;
    int[] hostOfSlot =
        listHosts(network.root).stream()
            .sorted(Comparator.comparingDouble(host -> -bandwidths[host.index]))
            .flatMapToInt(host -> IntStream.range(0, getSlotCount(host)).map(slot -> host.index))
            .toArray();
    double typical = network.computeMedianBandwidth(Graph.createRange(network.root.index));
    long fastCount = Arrays.stream(hostOfSlot).filter(host -> bandwidths[host] >= typical).count();
    return new Allocation(network, Arrays.copyOf(hostOfSlot, Math.max(slotCount, (int) fastCount)));
  }

  /** Returns exactly {@code slotCount} slots, under few switches and on few hosts. */
  Allocation selectSlots(int slotCount, boolean preferFastLinks) {
    IntStream.Builder hostOfSlot = IntStream.builder();
    addSlots(network.root, slotCount, preferFastLinks, hostOfSlot);
    return new Allocation(network, hostOfSlot.build().toArray());
  }

  private void addSlots(Node node, int count, boolean preferFastLinks, IntStream.Builder slots) {
    for (int i = 0; node.children.isEmpty() && i < count; i++) {
      slots.add(node.index);
    }
    List<Node> children = new ArrayList<>(node.children);
    children.sort(
        Comparator.comparing((Node child) -> getSlotCount(child) < count)
            .thenComparingDouble(child -> preferFastLinks ? -network.bandwidths[child.index] : 0)
            .thenComparingInt(child -> -getSlotCount(child))
            .thenComparingDouble(child -> -minBandwidths[child.index]));
    int remaining = count;
    for (Node child : children) {
      int share = Math.min(remaining, getSlotCount(child));
      addSlots(child, share, preferFastLinks, slots);
      remaining -= share;
    }
  }

  boolean hasSameSlots(Allocation other) {
    return Arrays.equals(slotCounts, other.slotCounts);
  }
}
