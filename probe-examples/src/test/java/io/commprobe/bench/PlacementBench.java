package io.commprobe.bench;

import static java.util.stream.Collectors.joining;

import io.commprobe.links.Topology;
import io.commprobe.placement.CommunicationGraph;
import io.commprobe.placement.Placement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Compares {@link Placement#compute} with Scotch. A case is GRAPH/RANKS/HOSTS: a name of {@link
 * SampleGraphs}, the ranks on a host and the hosts in a rack; lists such as 24x48 are repeated.
 *
 * <pre>
 * quality DIRECTORY CASE...   the busiest adapter and uplink; Scotch's files stay in DIRECTORY
 * export DIRECTORY CASE       writes Scotch's input files, source.grf and target.tgt
 * compute CASE                computes one placement
 * </pre>
 */
public final class PlacementBench {
  private final CommunicationGraph graph;
  private final List<String> hosts = new ArrayList<>();
  private final Map<String, List<String>> paths = new HashMap<>();

  /** The number of each rank in a full tree of racks, hosts and slots, as Scotch counts them. */
  private final List<Integer> terminals = new ArrayList<>();

  private final int maxSlots;
  private final int maxHosts;

  private PlacementBench(String name) {
    String[] parts = name.split("/", -1);
    graph = SampleGraphs.createGraph(parts[0]);
    List<Integer> slotCounts = SampleGraphs.parseSizes(parts[1]);
    List<Integer> hostCounts = SampleGraphs.parseSizes(parts[2]);
    maxSlots = Collections.max(slotCounts);
    maxHosts = Collections.max(hostCounts);
    int count = graph.getVertexCount();
    for (int rack = 0; hosts.size() < count; rack++) {
      for (int i = 0; i < hostCounts.get(rack % hostCounts.size()) && hosts.size() < count; i++) {
        int slotCount = slotCounts.get(paths.size() % slotCounts.size());
        String host = "node" + paths.size();
        paths.put(host, List.of("rack" + rack));
        for (int slot = 0; slot < slotCount && hosts.size() < count; slot++) {
          hosts.add(host);
          terminals.add((rack * maxHosts + i) * maxSlots + slot);
        }
      }
    }
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    switch (args[0]) {
      case "quality" -> printQuality(Path.of(args[1]), List.of(args).subList(2, args.length));
      case "export" -> new PlacementBench(args[2]).writeScotchInput(Path.of(args[1]));
      case "compute" -> {
        PlacementBench bench = new PlacementBench(args[1]);
        BenchmarkOutput.print(
            args[1] + ", first call", BenchmarkOutput.measureMillis(bench::computePlacement), "ms");
      }
      default -> throw new IllegalArgumentException("unknown mode " + args[0]);
    }
  }

  private Placement computePlacement() {
    return Placement.compute(graph, hosts, Topology.of(paths));
  }

  private static void printQuality(Path directory, List<String> names)
      throws IOException, InterruptedException {
    double[][] ratios = new double[2][names.size()];
    String[] links = {"adapter", "uplink"};
    for (int i = 0; i < names.size(); i++) {
      PlacementBench bench = new PlacementBench(names.get(i));
      List<String> ours = bench.computePlacement().getHostOfEachNewRank();
      List<String> scotch = bench.runScotch(directory.resolve(names.get(i).replace('/', '-')));
      StringBuilder line = new StringBuilder(names.get(i) + ":");
      for (int level = 0; level < 2; level++) {
        long ourBytes = bench.computeMaxBytes(ours, level);
        long scotchBytes = bench.computeMaxBytes(scotch, level);
        ratios[level][i] = ourBytes == scotchBytes ? 1 : (double) ourBytes / scotchBytes;
        line.append(
            " %s %d (Scotch %d, launch order %d)"
                .formatted(
                    links[level],
                    ourBytes,
                    scotchBytes,
                    bench.computeMaxBytes(bench.hosts, level)));
      }
      System.out.println(line);
    }
    for (int level = 0; level < 2; level++) {
      String name = "busiest " + links[level] + " over Scotch's, ";
      BenchmarkOutput.print(name + "median", BenchmarkOutput.computeMedian(ratios[level]), "x");
      BenchmarkOutput.print(name + "worst", Arrays.stream(ratios[level]).max().orElseThrow(), "x");
    }
  }

  /** Returns the most bytes that leave a host (level 0) or a rack (level 1). */
  private long computeMaxBytes(List<String> hostOfEachVertex, int level) {
    List<String> owners =
        hostOfEachVertex.stream().map(host -> level == 0 ? host : paths.get(host).get(0)).toList();
    Map<String, Long> loads = new HashMap<>(Map.of("", 0L));
    graph.forEachEdge(
        (a, b, bytes) -> {
          if (!owners.get(a).equals(owners.get(b))) {
            loads.merge(owners.get(a), bytes, Long::sum);
            loads.merge(owners.get(b), bytes, Long::sum);
          }
        });
    return Collections.max(loads.values());
  }

  private int countRacks() {
    return terminals.get(terminals.size() - 1) / (maxHosts * maxSlots) + 1;
  }

  private boolean isFullTree() {
    return countRacks() * maxHosts * maxSlots == hosts.size();
  }

  private void writeScotchInput(Path directory) throws IOException {
    List<Map<Integer, Long>> rows = new ArrayList<>();
    hosts.forEach(host -> rows.add(new TreeMap<>()));
    graph.forEachEdge(
        (a, b, bytes) -> {
          rows.get(a).merge(b, bytes, Long::sum);
          rows.get(b).merge(a, bytes, Long::sum);
        });
    int arcCount = rows.stream().mapToInt(Map::size).sum();
    StringBuilder text = new StringBuilder("0\n" + rows.size() + " " + arcCount + "\n0 010\n");
    for (Map<Integer, Long> row : rows) {
      text.append(row.size());
      row.forEach((target, bytes) -> text.append(' ').append(bytes).append(' ').append(target));
      text.append('\n');
    }
    Files.createDirectories(directory);
    Files.writeString(directory.resolve("source.grf"), text);
    String subset = terminals.stream().map(String::valueOf).collect(joining(" "));
    Files.writeString(
        directory.resolve("target.tgt"),
        (isFullTree() ? "" : "sub " + hosts.size() + " " + subset + "\n")
            + "tleaf 3 %d 20 %d 10 %d 1\n".formatted(countRacks(), maxHosts, maxSlots));
  }

  /** Returns the host of each vertex. */
  private List<String> runScotch(Path directory) throws IOException, InterruptedException {
    Path mapping = directory.resolve("mapping");
    if (!Files.exists(mapping)) {
      writeScotchInput(directory);
      ProcessBuilder scotch =
          new ProcessBuilder("scotch_gmap", "-b0", "source.grf", "target.tgt", "mapping");
      if (scotch.directory(directory.toFile()).inheritIO().start().waitFor() != 0) {
        Files.deleteIfExists(mapping);
        throw new IOException("scotch_gmap failed in " + directory);
      }
    }
    String[] numbers = Files.readString(mapping).strip().split("\\s+", -1);
    String[] hostOfEachVertex = new String[hosts.size()];
    for (int i = 1; i < numbers.length; i += 2) {
      hostOfEachVertex[Integer.parseInt(numbers[i])] = hosts.get(Integer.parseInt(numbers[i + 1]));
    }
    return List.of(hostOfEachVertex);
  }
}
