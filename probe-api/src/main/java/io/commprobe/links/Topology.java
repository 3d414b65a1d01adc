package io.commprobe.links;

import io.commprobe.internal.util.Checks;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The switches that hosts are attached to.
 *
 * @param switchPaths the switches above each host, from the top level down, ordered by host name
 * @param source where the paths come from
 */
public record Topology(Map<String, List<String>> switchPaths, Source source) {
  /** The topology of a report that recorded none. Every host has an empty path. */
  public static final Topology NONE = new Topology(Map.of(), Source.NONE);

  /** Where a topology comes from. */
  public enum Source {
    /** The options, or a topology file. */
    GIVEN,
    /** The ranks' {@code SLURM_TOPOLOGY_ADDR}. */
    SLURM,
    /** The measured times. A switch is then a group of hosts that are close to each other. */
    INFERRED,
    /** Nowhere. */
    NONE
  }

  /** Copies the paths and checks that they hold no null. */
  public Topology {
    Checks.requireNonNull("the topology's source", source);
    Map<String, List<String>> copy = new TreeMap<>();
    Checks.requireNonNull("switchPaths", switchPaths)
        .forEach(
            (host, path) -> {
              Checks.requireNonNull("a host of the topology", host);
              Checks.requireNonNull("the switch path of " + host, path)
                  .forEach(name -> Checks.requireNonNull("a switch above " + host, name));
              copy.put(host, List.copyOf(path));
            });
    switchPaths = Collections.unmodifiableMap(new LinkedHashMap<>(copy));
  }

  /** Returns a known topology, from the switches above each host, top level first. */
  public static Topology of(Map<String, List<String>> switchPaths) {
    return new Topology(switchPaths, Source.GIVEN);
  }

  /** Returns whether the paths describe the real switches, and were not inferred. */
  public boolean isKnown() {
    return source == Source.GIVEN || source == Source.SLURM;
  }

  /**
   * Returns the switches above a host, from the top level down. A host name with a DNS domain also
   * matches its first label, which is how Slurm usually names it.
   *
   * @throws io.commprobe.ProbeException of kind {@code BAD_INPUT} if the topology lacks the host
   */
  public List<String> getSwitchPath(String host) {
    List<String> path = switchPaths.get(host);
    if (path == null) {
      path = switchPaths.get(host.split("\\.", 2)[0]);
    }
    if (path == null && source != Source.NONE) {
      throw Checks.createBadInput("the topology", "one that has every host", "lacking " + host);
    }
    return path == null ? List.of() : path;
  }

  /** Returns the topology of exactly these hosts, each of which this one must have. */
  public Topology restrictTo(Collection<String> hosts) {
    Map<String, List<String>> paths = new TreeMap<>();
    hosts.forEach(host -> paths.computeIfAbsent(host, this::getSwitchPath));
    return new Topology(paths, source);
  }

  /**
   * Returns the level of the link between two hosts: 0 inside a host, 1 under one switch, and one
   * more for each level of switches that it climbs.
   */
  public int getLevel(String hostA, String hostB) {
    if (hostA.equals(hostB)) {
      return 0;
    }
    List<String> pathA = getSwitchPath(hostA);
    List<String> pathB = getSwitchPath(hostB);
    int common = 0;
    while (common < Math.min(pathA.size(), pathB.size())
        && pathA.get(common).equals(pathB.get(common))) {
      common++;
    }
    return 1 + Math.max(pathA.size(), pathB.size()) - common;
  }
}
