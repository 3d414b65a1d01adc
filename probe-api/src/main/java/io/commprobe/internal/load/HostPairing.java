package io.commprobe.internal.load;

import io.commprobe.internal.sampling.LoadMeter.HostPair;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Chooses which host sends to which. Hosts are numbers of a {@link HostIndex}. It is pure. */
final class HostPairing {
  /** In a switch's turn, the receivers' uplinks have twice the capacity of the senders'. */
  private static final int SWITCH_TURN_COUNT = 3;

  /** A partner is sought this far on each side, so that planning takes linear time. */
  private static final int SEARCH_DISTANCE = 8;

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

  /**
   * Returns rounds in which each host sends once, if it has an allowed pair: to one of the nearest,
   * so that no uplink limits it, and among those to one with enough ranks.
   */
  List<List<HostPair>> planHostRounds(Predicate<HostPair> allowed) {
    List<List<HostPair>> rounds = new ArrayList<>();
    List<BitSet> busyHosts = new ArrayList<>();
    for (int position = 0; position < order.size(); position++) {
      List<HostPair> candidates = listBestPairs(position, allowed);
      for (int round = 0; !candidates.isEmpty(); round++) {
        if (round == rounds.size()) {
          rounds.add(new ArrayList<>());
          busyHosts.add(new BitSet());
        }
        BitSet busy = busyHosts.get(round);
        Optional<HostPair> free =
            candidates.stream()
                .filter(pair -> !busy.get(pair.sender()) && !busy.get(pair.receiver()))
                .findFirst();
        if (free.isPresent()) {
          rounds.get(round).add(free.get());
          busy.set(free.get().sender());
          busy.set(free.get().receiver());
          break;
        }
      }
    }
    return rounds;
  }

  // The next host comes first: in a ring, a slow receiver lowers the rate of only one other host.
  private List<HostPair> listBestPairs(int position, Predicate<HostPair> allowed) {
    int from = Math.max(0, position - SEARCH_DISTANCE);
    int count = Math.min(order.size(), position + SEARCH_DISTANCE + 1) - from;
    Comparator<HostPair> preference =
        Comparator.comparingInt(this::getLevel).thenComparingInt(pair -> -pair.countStreams(hosts));
    List<HostPair> pairs =
        IntStream.range(count == 1 ? 0 : 1, count)
            .map(distance -> order.get(from + (position - from + distance) % count))
            .mapToObj(receiver -> new HostPair(order.get(position), receiver))
            .filter(allowed)
            .sorted(preference)
            .toList();
    return pairs.stream().filter(pair -> preference.compare(pair, pairs.get(0)) == 0).toList();
  }

  private int getLevel(HostPair pair) {
    return topology.getLevel(hosts.getName(pair.sender()), hosts.getName(pair.receiver()));
  }

  /** Returns the pairs from the first half of the hosts to the second, across the top switch. */
  List<HostPair> planBisection() {
    int half = order.size() / 2;
    return IntStream.range(0, half)
        .mapToObj(i -> new HostPair(order.get(i), order.get(order.size() - half + i)))
        .toList();
  }

  /**
   * Returns turns in which every third switch of one depth fills its uplink, towards the other
   * hosts below its parent. A turn has the pairs of each switch, by its path joined with "/".
   */
  List<Map<String, List<HostPair>>> planSwitchTurns() {
    Map<Integer, Map<String, List<HostPair>>> turns = new TreeMap<>();
    addSwitchTurns(order, 0, turns);
    turns.values().forEach(turn -> turn.values().removeIf(pairs -> pairs.size() < 2));
    return turns.values().stream().filter(turn -> !turn.isEmpty()).toList();
  }

  private void addSwitchTurns(
      List<Integer> members, int depth, Map<Integer, Map<String, List<HostPair>>> turns) {
    Map<String, List<Integer>> children = new TreeMap<>();
    for (int host : members) {
      children.computeIfAbsent(getSwitchName(host, depth), name -> new ArrayList<>()).add(host);
    }
    List<List<Integer>> switches = new ArrayList<>(children.values());
    switches.removeIf(below -> below.size() == 1 || getSwitchName(below.get(0), depth).isEmpty());
    for (int turn = 0; turn < SWITCH_TURN_COUNT; turn++) {
      List<List<Integer>> sending = new ArrayList<>();
      for (int index = turn; index < switches.size(); index += SWITCH_TURN_COUNT) {
        sending.add(switches.get(index));
      }
      Set<List<Integer>> receiving = new LinkedHashSet<>(children.values());
      sending.forEach(receiving::remove);
      List<Integer> senders = interleaveHosts(sending);
      List<Integer> receivers = interleaveHosts(receiving);
      for (int i = 0; i < Math.min(senders.size(), receivers.size()); i++) {
        turns
            .computeIfAbsent(depth * SWITCH_TURN_COUNT + turn, key -> new TreeMap<>())
            .computeIfAbsent(getSwitchName(senders.get(i), depth), name -> new ArrayList<>())
            .add(new HostPair(senders.get(i), receivers.get(i)));
      }
    }
    switches.forEach(below -> addSwitchTurns(below, depth + 1, turns));
  }

  /** Returns the path to a host's switch at a depth, or "" if the host is attached above that. */
  private String getSwitchName(int host, int depth) {
    List<String> path = getPath(host);
    return depth < path.size() ? String.join("/", path.subList(0, depth + 1)) : "";
  }

  /** Returns the first host of each group, then the second of each, and so on. */
  private static List<Integer> interleaveHosts(Collection<List<Integer>> groups) {
    List<Integer> hosts = new ArrayList<>();
    int maxSize = groups.stream().mapToInt(List::size).max().orElse(0);
    for (int index = 0; index < maxSize; index++) {
      for (List<Integer> group : groups) {
        if (index < group.size()) {
          hosts.add(group.get(index));
        }
      }
    }
    return hosts;
  }
}
