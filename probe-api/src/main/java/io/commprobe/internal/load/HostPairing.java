package io.commprobe.internal.load;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** Chooses which host sends to which. Hosts are numbers of a {@link HostIndex}. It is pure. */
final class HostPairing {
  /** In a switch's turn, the receivers' uplinks have twice the capacity of the senders'. */
  static final int SWITCH_TURN_COUNT = 3;

  /** A partner is sought this far on each side, so that planning takes linear time. */
  private static final int SEARCH_DISTANCE = 8;

  /** A stream from each rank of one host to the rank at the same position on another. */
  record Pair(int sender, int receiver) {}

  /** All hosts, with those below one switch next to each other. */
  final List<Integer> order;

  private final HostIndex hosts;
  private final Topology topology;

  HostPairing(HostIndex hosts, Topology topology) {
    this.hosts = hosts;
    this.topology = topology;
    order =
        IntStream.range(0, hosts.countHosts())
            .boxed()
            .sorted(Comparator.comparing(host -> String.join("\0", getPath(host))))
            .toList();
  }

  private List<String> getPath(int host) {
    return topology.getSwitchPath(hosts.getName(host));
  }

  /** Returns how many ranks of a pair can stream. */
  int countStreams(Pair pair) {
    int senderCount = hosts.getRanks(pair.sender).size();
    return pair.sender == pair.receiver
        ? senderCount / 2
        : Math.min(senderCount, hosts.getRanks(pair.receiver).size());
  }

  /**
   * Returns rounds in which each of {@code senders} sends once, if it has an allowed receiver: to
   * one of the nearest, so that no uplink limits it, and among those to one with enough ranks.
   */
  List<List<Pair>> planHostRounds(BitSet senders, BiPredicate<Integer, Integer> allowed) {
    List<List<Pair>> rounds = new ArrayList<>();
    List<BitSet> busyHosts = new ArrayList<>();
    Comparator<Pair> preference =
        Comparator.<Pair>comparingInt(
                pair -> topology.getLevel(hosts.getName(pair.sender), hosts.getName(pair.receiver)))
            .thenComparingInt(pair -> -countStreams(pair));
    for (int position = 0; position < order.size(); position++) {
      int sender = order.get(position);
      // In a ring, a slow receiver lowers the rate of only one other host.
      int from = Math.max(0, position - SEARCH_DISTANCE);
      List<Integer> ring =
          new ArrayList<>(
              order.subList(from, Math.min(order.size(), position + SEARCH_DISTANCE + 1)));
      Collections.rotate(ring, from - position);
      List<Pair> candidates =
          ring.stream()
              .filter(
                  other ->
                      senders.get(sender)
                          && (other != sender || order.size() == 1)
                          && allowed.test(sender, other))
              .map(other -> new Pair(sender, other))
              .sorted(preference)
              .toList();
      for (int round = 0; !candidates.isEmpty(); round++) {
        if (round == rounds.size()) {
          rounds.add(new ArrayList<>());
          busyHosts.add(new BitSet());
        }
        BitSet busy = busyHosts.get(round);
        Pair free =
            candidates.stream().filter(pair -> !busy.get(pair.receiver)).findFirst().orElse(null);
        if (free != null && !busy.get(sender) && preference.compare(free, candidates.get(0)) == 0) {
          rounds.get(round).add(free);
          busy.set(sender);
          busy.set(free.receiver);
          break;
        }
      }
    }
    return rounds;
  }

  /**
   * Returns the pairs from the first half of the hosts to the second, which cross the top switch.
   */
  List<Pair> planBisection() {
    int half = order.size() / 2;
    return IntStream.range(0, half)
        .mapToObj(i -> new Pair(order.get(i), order.get(order.size() - half + i)))
        .toList();
  }

  int getDepth() {
    return order.stream().mapToInt(host -> getPath(host).size()).max().orElseThrow();
  }

  /**
   * Returns, by switch name, the pairs that fill the uplinks of every third switch at a depth. The
   * receivers are spread over the other switches of the same parent.
   */
  Map<String, List<Pair>> planSwitchTurn(int depth, int turn) {
    Map<List<String>, Map<String, List<Integer>>> childrenByParent = new LinkedHashMap<>();
    for (int host : order) {
      List<String> path = getPath(host);
      if (path.size() >= depth) {
        childrenByParent
            .computeIfAbsent(path.subList(0, depth), parent -> new LinkedHashMap<>())
            .computeIfAbsent(path.size() > depth ? path.get(depth) : "", name -> new ArrayList<>())
            .add(host);
      }
    }
    Map<String, List<Pair>> pairsBySwitch = new LinkedHashMap<>();
    for (Map<String, List<Integer>> children : childrenByParent.values()) {
      Map<String, List<Integer>> sending = new LinkedHashMap<>();
      List<int[]> receivers = new ArrayList<>(); // the index below its switch, and the host
      int childIndex = 0;
      for (Map.Entry<String, List<Integer>> child : children.entrySet()) {
        List<Integer> members = child.getValue();
        if (childIndex++ % SWITCH_TURN_COUNT == turn
            && members.size() > 1
            && !child.getKey().isEmpty()) {
          sending.put(child.getKey(), members);
        } else {
          IntStream.range(0, members.size())
              .forEach(i -> receivers.add(new int[] {i, members.get(i)}));
        }
      }
      receivers.sort(Comparator.comparingInt(receiver -> receiver[0]));
      int next = 0;
      for (int index = 0; index < order.size() && next < receivers.size(); index++) {
        for (Map.Entry<String, List<Integer>> child : sending.entrySet()) {
          if (index < child.getValue().size() && next < receivers.size()) {
            pairsBySwitch
                .computeIfAbsent(child.getKey(), name -> new ArrayList<>())
                .add(new Pair(child.getValue().get(index), receivers.get(next++)[1]));
          }
        }
      }
    }
    pairsBySwitch.values().removeIf(pairs -> pairs.size() < 2);
    return pairsBySwitch;
  }
}
