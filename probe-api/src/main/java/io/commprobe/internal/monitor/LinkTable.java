package io.commprobe.internal.monitor;

import io.commprobe.internal.util.HostIndex;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** This rank's history of links and hosts. Above its capacity, the least recent link is dropped. */
final class LinkTable {
  private final HostIndex hosts;
  private final int capacity;
  private final Map<Long, LinkState> links = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<Integer, Sample> latestOfHost = new HashMap<>();

  LinkTable(HostIndex hosts, int capacity) {
    this.hosts = hosts;
    this.capacity = capacity;
  }

  LinkState getState(int rankA, int rankB) {
    // Packed pairs of small numbers collide in Long.hashCode, and this key does not.
    long key = (long) rankA * hosts.countRanks() + rankB;
    LinkState state = links.get(key);
    if (state == null) {
      state = new LinkState();
      links.put(key, state);
      if (links.size() > capacity) {
        links.remove(links.keySet().iterator().next());
      }
    }
    return state;
  }

  /** Makes a sample the latest of the host of {@code rank}, unless it is of shared memory. */
  void setLatestOfHost(int rank, Sample sample) {
    if (hosts.countHosts() == 1 || !hosts.isSameHost(sample.rankA(), sample.rankB())) {
      latestOfHost.put(hosts.getHost(rank), sample);
    }
  }

  /** Returns the latest sample of each host that has one, by host number. */
  Map<Integer, Sample> getLatestOfHosts() {
    return Collections.unmodifiableMap(latestOfHost);
  }

  /** Returns the latest sample of each link, the least recent first. */
  List<Sample> listSamples() {
    return links.values().stream().map(LinkState::getLatest).filter(Objects::nonNull).toList();
  }

  /** Returns a sample for each link with the medians of its recent times. */
  List<Sample> listTypicalSamples() {
    return links.values().stream().map(LinkState::getTypical).filter(Objects::nonNull).toList();
  }
}
