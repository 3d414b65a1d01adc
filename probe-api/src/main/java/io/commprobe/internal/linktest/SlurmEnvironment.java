package io.commprobe.internal.linktest;

import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Longs;
import io.commprobe.internal.util.Reducer;
import io.commprobe.links.Topology;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * What Slurm tells the ranks about their hosts.
 *
 * @param topology the switches, or {@link Topology#NONE} unless every host has some
 * @param nodeNames the node name of each host whose own name differs from it
 */
record SlurmEnvironment(Topology topology, Map<String, String> nodeNames) {
  /** No environment variable can hold this character. */
  private static final String SEPARATOR = "\0";

  private static final int FIELD_COUNT = 4;

  /** Collects the variables of each host's first rank. All ranks call and get the same. */
  static SlurmEnvironment collect(Endpoint self, HostIndex hosts, Reducer reducer) {
    int host = hosts.getHost(self.rank);
    String name = readVariable(self, "SLURMD_NODENAME");
    String address = readVariable(self, "SLURM_TOPOLOGY_ADDR");
    String row =
        String.join(
            SEPARATOR,
            "" + host,
            name,
            address,
            readVariable(self, "SLURM_TOPOLOGY_ADDR_PATTERN"),
            "");
    boolean contributes = hosts.getRanks(host).get(0) == self.rank && !(name + address).isEmpty();
    // Spaces before the host's number pad the row to whole longs.
    String padding = " ".repeat(-row.getBytes(StandardCharsets.UTF_8).length & (Long.BYTES - 1));
    long[] local =
        Longs.decode((contributes ? padding + row : "").getBytes(StandardCharsets.UTF_8));
    String rows =
        new String(Longs.encode(reducer.reduce(local, Longs::concat)), StandardCharsets.UTF_8);
    return parse(rows.split(SEPARATOR, -1), hosts);
  }

  private static String readVariable(Endpoint self, String name) {
    return Objects.requireNonNullElse(self.machine.getEnvironment(name), "");
  }

  private static SlurmEnvironment parse(String[] fields, HostIndex hosts) {
    Map<String, String> names = new HashMap<>();
    Map<String, String> addresses = new HashMap<>();
    Map<String, List<String>> paths = new HashMap<>();
    for (int index = 0; index + FIELD_COUNT < fields.length; index += FIELD_COUNT) {
      String host = hosts.getName(Integer.parseInt(fields[index].strip()));
      names.put(host, fields[index + 1]);
      addresses.put(host, fields[index + 2]);
      paths.put(host, parseSwitches(fields[index + 2], fields[index + 3], fields[index + 1]));
    }
    paths.values().removeIf(List::isEmpty);
    // A launcher that copies its own environment gives every host the values of the first.
    boolean hasTopology = paths.size() == hosts.countHosts() && isDistinct(addresses);
    names.values().removeIf(String::isEmpty);
    boolean hasNames = isDistinct(names);
    names.entrySet().removeIf(entry -> !hasNames || entry.getKey().equals(entry.getValue()));
    return new SlurmEnvironment(
        hasTopology ? new Topology(paths, Topology.Source.SLURM) : Topology.NONE, names);
  }

  private static boolean isDistinct(Map<String, String> valueOfHost) {
    return Set.copyOf(valueOfHost.values()).size() == valueOfHost.size();
  }

  /** An address is the switches and then the node, joined by dots, which a node's name may have. */
  private static List<String> parseSwitches(String address, String pattern, String nodeName) {
    String[] labels = address.split("\\.", -1);
    int nodeLabelCount = address.endsWith(nodeName) ? nodeName.split("\\.", -1).length : 1;
    int switchCount =
        pattern.isEmpty() ? labels.length - nodeLabelCount : pattern.split("\\.", -1).length - 1;
    return Arrays.stream(labels).limit(switchCount).filter(label -> !label.isEmpty()).toList();
  }

  /** Returns the given topology of the job's hosts if there is one, and otherwise Slurm's. */
  Topology selectTopology(Topology given, List<String> hostOfEachRank) {
    return given.source() == Topology.Source.NONE ? topology : given.restrictTo(hostOfEachRank);
  }
}
