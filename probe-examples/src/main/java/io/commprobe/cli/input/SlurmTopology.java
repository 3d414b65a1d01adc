package io.commprobe.cli.input;

import io.commprobe.ProbeException;
import io.commprobe.internal.util.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads Slurm's topology.conf. A block or a ring counts as one switch. */
public final class SlurmTopology {
  private static final int MAX_DEPTH = 32;
  private static final Pattern PARAMETER =
      Pattern.compile("\\G\\s*(\\w+)\\s*=\\s*(?:\"([^\"]*)\"|(\\S*))");

  private record Switch(Line line, List<String> children) {}

  private final Map<String, Switch> switches = new LinkedHashMap<>();
  private final Map<String, List<String>> switchesByHost =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, List<String>> parents = new HashMap<>();
  private final Map<String, Integer> levels = new HashMap<>();

  private SlurmTopology() {}

  /**
   * Returns the switches of each of {@code hosts}, from the top level down. Several switches of one
   * level, such as the spines of a fat tree, are one element, with commas between their names.
   *
   * @throws ProbeException of kind {@code BAD_INPUT} if the file is invalid or lacks a host
   */
  public static Map<String, List<String>> readSwitchPaths(Path file, List<String> hosts) {
    SlurmTopology topology = new SlurmTopology();
    topology.readFile(file, 0);
    try {
      topology.switches.keySet().forEach(name -> topology.computeLevel(name, List.of()));
      Map<List<String>, List<String>> pathByLeaves = new HashMap<>();
      Map<String, List<String>> paths = new LinkedHashMap<>();
      for (String host : new LinkedHashSet<>(hosts)) {
        paths.put(
            host, pathByLeaves.computeIfAbsent(topology.findLeaves(host), topology::findPath));
      }
      return paths;
    } catch (ProbeException e) {
      throw FileErrors.createReadError(file, e);
    }
  }

  private void readFile(Path file, int depth) {
    try {
      StringBuilder joined = new StringBuilder();
      int number = 0;
      // The extra line feeds end a continuation in the last line.
      for (String text : (Files.readString(file) + "\n\n").lines().toList()) {
        number++;
        joined.append(Line.normalize(text).replaceAll("#.*", "").stripTrailing());
        if (!joined.isEmpty() && joined.charAt(joined.length() - 1) == '\\') {
          joined.setLength(joined.length() - 1);
          continue;
        }
        Line line = Line.of(number, joined.toString().strip());
        joined.setLength(0);
        if (line.text().matches("(?i)include\\s.*")) {
          if (depth == MAX_DEPTH) {
            throw line.createError("the files include each other");
          }
          readFile(file.resolveSibling(line.text().split("\\s+", 2)[1]), depth + 1);
        } else if (!line.text().isEmpty()) {
          acceptLine(line);
        }
      }
    } catch (IOException | ProbeException e) {
      throw depth > 0 && e instanceof ProbeException nested && nested.getCause() != null
          ? nested
          : FileErrors.createReadError(file, e);
    }
  }

  private void acceptLine(Line line) {
    Map<String, String> values = parseParameters(line);
    String name =
        Stream.of("switchname", "blockname", "ringname")
            .map(key -> values.getOrDefault(key, ""))
            .collect(Collectors.joining());
    if (name.isEmpty()) {
      // Block sizes steer Slurm's allocations, and name no hardware.
      if (values.containsKey("blocksizes") || values.containsKey("blocklevels")) {
        return;
      }
      throw line.createError("a line must have SwitchName, BlockName or RingName");
    }
    List<String> children = HostList.expandNames(values.getOrDefault("switches", ""), line);
    if (switches.put(name, new Switch(line, children)) != null) {
      throw line.createError("'" + name + "' is defined twice");
    }
    children.forEach(child -> parents.computeIfAbsent(child, key -> new ArrayList<>()).add(name));
    for (String host : HostList.expandNames(values.getOrDefault("nodes", ""), line)) {
      switchesByHost.computeIfAbsent(host, key -> new ArrayList<>()).add(name);
    }
  }

  private static Map<String, String> parseParameters(Line line) {
    Map<String, String> values = new HashMap<>();
    Matcher parameter = PARAMETER.matcher(line.text());
    for (int end = 0; end < line.text().length(); end = parameter.end()) {
      if (!parameter.find()) {
        throw line.createError("Slurm's topology.conf has only parameters like Nodes=node[01-16]");
      }
      String key = parameter.group(1).toLowerCase(Locale.ROOT);
      String value = parameter.group(parameter.group(2) != null ? 2 : 3);
      // The output of `scontrol show topology` has Level and BlockIndex too.
      if (!key.matches("(switch|ring)name|block[a-z]+|switches|nodes|linkspeed|level")) {
        throw line.createError("the parameter '" + parameter.group(1) + "' is not known");
      }
      if (values.put(key, value) != null) {
        throw line.createError("the parameter '" + parameter.group(1) + "' is given twice");
      }
    }
    return values;
  }

  /** Returns the number of levels below a switch, which was reached through {@code ancestors}. */
  private int computeLevel(String name, List<String> ancestors) {
    Integer knownLevel = levels.get(name);
    if (knownLevel != null) {
      return knownLevel;
    }
    Switch entry = Objects.requireNonNull(switches.get(name));
    List<String> path = Stream.concat(ancestors.stream(), Stream.of(name)).toList();
    if (ancestors.contains(name)) {
      throw entry.line.createError("the switches form a cycle: " + String.join(" > ", path));
    }
    if (path.size() > MAX_DEPTH) {
      throw entry.line.createError("there may be at most " + MAX_DEPTH + " levels of switches");
    }
    int level = 0;
    for (String child : entry.children) {
      if (!switches.containsKey(child)) {
        throw entry.line.createError("the switch '" + child + "' is not defined");
      }
      level = Math.max(level, 1 + computeLevel(child, path));
    }
    levels.put(name, level);
    return level;
  }

  /** Returns the switches that list a host, under its full name or without its domain. */
  private List<String> findLeaves(String host) {
    for (int end = host.length(); end > 0; end = host.lastIndexOf('.', end - 1)) {
      List<String> leaves = switchesByHost.get(host.substring(0, end));
      if (leaves != null) {
        return leaves;
      }
    }
    throw Line.createFileError("no Nodes parameter lists the host '" + host + "'");
  }

  private List<String> findPath(List<String> leaves) {
    Map<Integer, Set<String>> namesByLevel = new TreeMap<>(Comparator.reverseOrder());
    List<String> pending = new ArrayList<>(leaves);
    while (!pending.isEmpty()) {
      String name = pending.remove(pending.size() - 1);
      if (namesByLevel.computeIfAbsent(levels.get(name), key -> new TreeSet<>()).add(name)) {
        pending.addAll(parents.getOrDefault(name, List.of()));
      }
    }
    return namesByLevel.values().stream().map(names -> String.join(",", names)).toList();
  }
}
