package io.commprobe.placement;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Result;
import io.commprobe.internal.placement.PlacementSearch;
import io.commprobe.internal.util.Checks;
import io.commprobe.links.Topology;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The rank that each process should take, so that the busiest adapter or uplink finishes sooner.
 *
 * @param newRanks for each present rank, the vertex of the graph that it takes, or -1 if it is
 *     spare
 * @param predictedSpeedup the time of one exchange in the present order over its time in the new
 *     one; at least 1
 * @param loads the traffic of each host's adapter, then of each switch's uplink
 * @param slurmNames the name that Slurm knows a host by, where it differs from the host's name
 * @param caveats the reasons to trust the measured bandwidths less
 * @param conditions the host of each present rank, and how the network was measured
 */
public record Placement(
    List<Integer> newRanks,
    double predictedSpeedup,
    List<Load> loads,
    Map<String, String> slurmNames,
    Set<Caveat> caveats,
    Conditions conditions)
    implements Result {

  /**
   * What leaves one host or switch in one exchange. As much enters it.
   *
   * @param name the host, or the switch's path from the top level down, joined with "/"
   * @param uplink whether this is a switch's uplink and not a host's adapter
   * @param bytesPerSecond the measured bandwidth, or 0 if it was not measured
   * @param bytesBefore the traffic in the present order
   * @param bytesAfter the traffic in the new order
   */
  public record Load(
      String name, boolean uplink, double bytesPerSecond, long bytesBefore, long bytesAfter) {}

  /** Copies the collections, and checks that each vertex is taken exactly once. */
  public Placement {
    newRanks = List.copyOf(newRanks);
    loads = List.copyOf(loads);
    slurmNames = Map.copyOf(slurmNames);
    caveats = Set.copyOf(caveats);
    Checks.requirePositive("predictedSpeedup", predictedSpeedup);
    int hostCount = Checks.requireNonNull("conditions", conditions).hosts().size();
    if (hostCount != 0 && hostCount != newRanks.size()) {
      throw Checks.createBadInput(
          "the number of newRanks", hostCount + ", one for each rank", newRanks.size());
    }
    int[] vertices = newRanks.stream().mapToInt(v -> v).filter(v -> v != -1).sorted().toArray();
    for (int i = 0; i < vertices.length; i++) {
      if (vertices[i] != i) {
        throw Checks.createBadInput(
            "each of newRanks", "-1 or unique and below " + vertices.length, vertices[i]);
      }
    }
  }

  /** Returns a placement with only these values, as a stub. */
  public static Placement of(List<Integer> newRanks, double predictedSpeedup) {
    return new Placement(
        newRanks, predictedSpeedup, List.of(), Map.of(), Set.of(), Conditions.of(""));
  }

  /**
   * Computes a placement without measuring; equal arguments give equal results. The bandwidths are
   * unknown, so it relieves the busiest link of every level, and predicts the speed-up for uplinks
   * that are as fast as one adapter.
   *
   * @param hostOfEachRank at least as many as the graph has vertices
   */
  public static Placement compute(
      CommunicationGraph graph, List<String> hostOfEachRank, Topology topology) {
    return PlacementSearch.computePlacement(graph, hostOfEachRank, topology);
  }

  /** Returns the vertex that the process with this present rank takes, or -1 if it is spare. */
  public int getNewRank(int rank) {
    return newRanks.get((int) Checks.requireBetween("rank", 0, newRanks.size() - 1L, rank));
  }

  /** Returns the lines of a host file: the host of each new rank, by its name in Slurm if any. */
  public List<String> getHostOfEachNewRank() {
    return IntStream.range(0, conditions.hosts().size())
        .filter(rank -> newRanks.get(rank) >= 0)
        .boxed()
        .sorted((rankA, rankB) -> newRanks.get(rankA) - newRanks.get(rankB))
        .map(conditions.hosts()::get)
        .map(host -> slurmNames.getOrDefault(host, host))
        .toList();
  }
}
