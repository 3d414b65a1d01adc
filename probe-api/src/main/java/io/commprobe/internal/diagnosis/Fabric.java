package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Link;
import io.commprobe.links.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A job's ranks, hosts and switches as numbers, and the components that each link passes. */
public final class Fabric {
  private final HostIndex hosts;
  private final Topology topology;
  private final int maxPeerLevel;
  private final int[] positionOfRank;
  private final int[][] switchesOfHost;
  private final List<List<Integer>> hostsOfSwitch = new ArrayList<>();

  /** Takes a topology that has every host, or {@link Topology#NONE}. */
  public Fabric(HostIndex hosts, Topology topology) {
    this(hosts, topology, Integer.MAX_VALUE);
  }

  /** The same if links above {@code maxPeerLevel} should be as fast as those of that level. */
  Fabric(HostIndex hosts, Topology topology, int maxPeerLevel) {
    this.maxPeerLevel = maxPeerLevel;
    this.hosts = hosts;
    this.topology = topology;
    positionOfRank = new int[hosts.countRanks()];
    switchesOfHost = new int[hosts.countHosts()][];
    Map<List<String>, Integer> switchOfPath = new HashMap<>();
    for (int host = 0; host < hosts.countHosts(); host++) {
      List<Integer> ranks = hosts.getRanks(host);
      for (int position = 0; position < ranks.size(); position++) {
        positionOfRank[ranks.get(position)] = position;
      }
      List<String> path = topology.getSwitchPath(hosts.getName(host));
      switchesOfHost[host] = new int[path.size()];
      for (int depth = 0; depth < path.size(); depth++) {
        int number =
            switchOfPath.computeIfAbsent(path.subList(0, depth + 1), unused -> addSwitch());
        switchesOfHost[host][depth] = number;
        hostsOfSwitch.get(number).add(host);
      }
    }
  }

  private int addSwitch() {
    hostsOfSwitch.add(new ArrayList<>());
    return hostsOfSwitch.size() - 1;
  }

  public HostIndex getHosts() {
    return hosts;
  }

  public Topology getTopology() {
    return topology;
  }

  /** Returns the index of a rank among those of its host. */
  int getPosition(int rank) {
    return positionOfRank[rank];
  }

  /** Returns the number of the switch that a rank's host is attached to, or -1. */
  public int getLeaf(int rank) {
    int[] switches = getSwitches(rank);
    return switches.length == 0 ? -1 : switches[switches.length - 1];
  }

  /** Returns a link's level, as {@link Topology#getLevel} does. */
  int getLevel(RankPair pair) {
    int depth = Math.max(getSwitches(pair.rankA()).length, getSwitches(pair.rankB()).length);
    return hosts.isSameHost(pair.rankA(), pair.rankB())
        ? 0
        : 1 + depth - countCommonSwitches(pair.rankA(), pair.rankB());
  }

  /**
   * Returns whether a link's host was inferred to be alone on its switch, as a slow one also is.
   */
  boolean hasUncertainLevel(Link link) {
    return topology.source() == Topology.Source.INFERRED
        && Math.min(countLeafHosts(link.rankA()), countLeafHosts(link.rankB())) == 1;
  }

  /** Returns the number of hosts on the switch of a rank's host. */
  int countLeafHosts(int rank) {
    return getLeaf(rank) < 0 ? hosts.countHosts() : hostsOfSwitch.get(getLeaf(rank)).size();
  }

  /** Returns the level whose links those of {@code level} should be as fast as. */
  int getPeerLevel(int level) {
    return Math.min(level, maxPeerLevel);
  }

  boolean isLocal(Link link) {
    return hosts.isSameHost(link.rankA(), link.rankB());
  }

  private int[] getSwitches(int rank) {
    return switchesOfHost[hosts.getHost(rank)];
  }

  private int countCommonSwitches(int rankA, int rankB) {
    int[] first = getSwitches(rankA);
    int[] second = getSwitches(rankB);
    int count = 0;
    while (count < Math.min(first.length, second.length) && first[count] == second[count]) {
      count++;
    }
    return count;
  }

  /** Returns the components that a link passes through, other than the link itself. */
  public List<Component> listComponents(RankPair pair) {
    int hostA = hosts.getHost(pair.rankA());
    int hostB = hosts.getHost(pair.rankB());
    if (hostA == hostB) {
      return List.of(
          new Component(Scope.HOST, true, hostA, 0),
          new Component(Scope.CPU, true, pair.rankA(), 0),
          new Component(Scope.CPU, true, pair.rankB(), 0));
    }
    List<Component> components = new ArrayList<>();
    int commonCount = countCommonSwitches(pair.rankA(), pair.rankB());
    for (int rank : new int[] {pair.rankA(), pair.rankB()}) {
      components.add(new Component(Scope.HOST, false, hosts.getHost(rank), 0));
      if (hosts.getRanks(hosts.getHost(rank)).size() > 1) {
        components.add(new Component(Scope.RANK, false, rank, 0));
      }
      int[] switches = getSwitches(rank);
      for (int depth = commonCount; depth < switches.length; depth++) {
        if (hostsOfSwitch.get(switches[depth]).size() > 1) {
          components.add(new Component(Scope.UPLINK, false, switches[depth], 0));
        }
      }
    }
    components.add(
        new Component(Scope.HOST_PAIR, false, Math.min(hostA, hostB), Math.max(hostA, hostB)));
    return components;
  }

  /** Returns the uplinks of the switches that both ends of a link between hosts are below. */
  List<Component> listEnclosingUplinks(RankPair pair) {
    int[] switches = getSwitches(pair.rankA());
    return IntStream.range(0, countCommonSwitches(pair.rankA(), pair.rankB()))
        .mapToObj(depth -> new Component(Scope.UPLINK, false, switches[depth], 0))
        .toList();
  }

  /** Returns whether a link passes through a component. */
  public boolean contains(Component component, RankPair pair) {
    return component.scope() == Scope.LINK
        ? pair.equals(new RankPair(component.first(), component.second()))
        : listComponents(pair).contains(component);
  }

  /** Returns the end of a link that belongs to a component; of a pair, to its first member. */
  int getInnerRank(Component component, Link link) {
    int rank = link.rankA();
    boolean inner =
        switch (component.scope()) {
          case HOST, HOST_PAIR -> hosts.getHost(rank) == component.first();
          case UPLINK -> IntStream.of(getSwitches(rank)).anyMatch(id -> id == component.first());
          case RANK, CPU, LINK -> rank == component.first();
        };
    return inner ? rank : link.rankB();
  }

  int getOuterRank(Component component, Link link) {
    return link.rankA() + link.rankB() - getInnerRank(component, link);
  }

  /** Returns the numbers of the hosts of a link's two ends. */
  List<Integer> listHosts(RankPair pair) {
    return List.of(hosts.getHost(pair.rankA()), hosts.getHost(pair.rankB()));
  }

  /** Returns the numbers of a component's hosts; of a link, the host of each end. */
  public List<Integer> listHosts(Component component) {
    return switch (component.scope()) {
      case HOST -> List.of(component.first());
      case HOST_PAIR -> List.of(component.first(), component.second());
      case UPLINK -> hostsOfSwitch.get(component.first());
      case RANK, CPU -> List.of(hosts.getHost(component.first()));
      case LINK -> List.of(hosts.getHost(component.first()), hosts.getHost(component.second()));
    };
  }
}
