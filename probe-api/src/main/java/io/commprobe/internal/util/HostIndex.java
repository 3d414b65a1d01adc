package io.commprobe.internal.util;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A job's hosts, numbered in the order of their lowest ranks. */
public final class HostIndex {
  private final int[] hostOfRank;
  private final List<String> names = new ArrayList<>();
  private final List<List<Integer>> members = new ArrayList<>();
  private final Map<String, Integer> hostByName = new HashMap<>();

  /** Indexes the host name of each rank. */
  public HostIndex(List<String> hostOfEachRank) {
    hostOfRank = new int[hostOfEachRank.size()];
    int rank = 0;
    for (String name : hostOfEachRank) {
      if (name == null) {
        throw Checks.createBadInput("the host of rank " + rank, "a name", "null");
      }
      Integer known = hostByName.putIfAbsent(name, names.size());
      hostOfRank[rank] = known == null ? names.size() : known;
      if (known == null) {
        names.add(name);
        members.add(new ArrayList<>());
      }
      members.get(hostOfRank[rank]).add(rank);
      rank++;
    }
  }

  /** Returns the number of ranks. */
  public int countRanks() {
    return hostOfRank.length;
  }

  /** Returns the number of hosts. */
  public int countHosts() {
    return names.size();
  }

  /** Returns the number of a rank's host. */
  public int getHost(int rank) {
    return hostOfRank[rank];
  }

  /** Returns whether two ranks are on one host. */
  public boolean isSameHost(int rankA, int rankB) {
    return hostOfRank[rankA] == hostOfRank[rankB];
  }

  /** Returns the name of a host. */
  public String getName(int host) {
    return names.get(host);
  }

  /** Returns the ranks of a host in ascending order. The caller must not change the list. */
  public List<Integer> getRanks(int host) {
    return members.get(host);
  }

  /** Returns the ranks of the named host, or none if the job has no such host. */
  public List<Integer> findRanks(String name) {
    Integer host = hostByName.get(name);
    return host == null ? List.of() : members.get(host);
  }
}
