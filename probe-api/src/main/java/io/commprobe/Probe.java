package io.commprobe;

import io.commprobe.group.Collective;
import io.commprobe.group.GroupOptions;
import io.commprobe.group.GroupResult;
import io.commprobe.group.LoadResult;
import io.commprobe.group.Operation;
import io.commprobe.group.OperationsResult;
import io.commprobe.internal.DefaultProbe;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Topology;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.monitor.MonitorOptions;
import io.commprobe.placement.CommunicationGraph;
import io.commprobe.placement.Placement;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Measures the links between the ranks of one job. Get one from {@code MpiProbe} or {@code
 * OpenMpiProbe} in probe-mpi, or {@linkplain #over over any transport}.
 *
 * <p>The ranks concerned make the same calls in the same order, as with MPI's collectives. Every
 * failure is a {@link ProbeException}. One call runs at a time; a second is rejected.
 */
public interface Probe extends AutoCloseable {
  /** Returns a probe with default options. It closes the communicator when it is closed. */
  static Probe over(Communicator communicator) {
    return over(communicator, ProbeOptions.defaults());
  }

  /** Returns a probe that closes the communicator when it is closed. */
  static Probe over(Communicator communicator, ProbeOptions options) {
    return new DefaultProbe(communicator, options);
  }

  /** Returns this rank, counted from 0. */
  int rank();

  /** Returns the number of ranks. */
  int size();

  /** Returns the host of each rank. */
  List<String> hosts();

  /** Returns the link to a peer. Only these two ranks call, and both get each result. */
  PingPong with(int peer);

  /** Returns the link between two ranks. All ranks call and get each result; the others sleep. */
  PingPong between(int rankA, int rankB);

  /**
   * Tests every pair of hosts, and the links inside each host, and names the bad components. All
   * ranks call.
   */
  default LinkReport links() {
    return links(LinkOptions.builder().build());
  }

  /** Tests the links of a schedule and names the bad ones. All ranks call. */
  LinkReport links(LinkOptions options);

  /** Measures a collective from 8 B to 4 MiB on direct buffers. All ranks call. */
  default GroupResult measureCollective(Collective collective) {
    return measureCollective(collective, GroupOptions.defaults());
  }

  /**
   * Measures the blocking form of a collective. All ranks call and get the same result. The
   * communicator must be a {@link io.commprobe.group.GroupCommunicator}.
   */
  GroupResult measureCollective(Collective collective, GroupOptions options);

  /** Measures a halo exchange from 8 B to 4 MiB on direct buffers. All ranks call. */
  default GroupResult measureExchange(List<Integer> neighbours) {
    return measureExchange(neighbours, GroupOptions.defaults());
  }

  /**
   * Measures a halo exchange. All ranks call and get the same result. The communicator must be a
   * {@link io.commprobe.group.GroupCommunicator}.
   *
   * @param neighbours the ranks that this rank exchanges one message with, which may be none; each
   *     must list this rank as many times as it is listed here
   */
  GroupResult measureExchange(List<Integer> neighbours, GroupOptions options);

  /**
   * Times alternatives of the application's own code, interleaved. All ranks call with the same
   * names and get the same result. Each callback runs many times, equally often on every rank.
   */
  default OperationsResult measureOperations(List<Operation> operations) {
    return measureOperations(operations, progress -> {});
  }

  /** Times the application's own code, with a listener that rank 0 calls between timings. */
  OperationsResult measureOperations(List<Operation> operations, Consumer<Progress> listener);

  /**
   * Measures each host's capacity, the bisection, the uplinks and congestion. All ranks call and
   * get the same result. It fills the network on purpose, so it slows other jobs down while it
   * runs.
   */
  default LoadResult measureLoad() {
    return measureLoad(Topology.NONE);
  }

  /**
   * Measures the network under load, with a known topology instead of Slurm's or an inferred one.
   */
  LoadResult measureLoad(Topology topology);

  /** Returns a monitor of all links that only logs. All ranks call. */
  default LinkMonitor monitor() {
    return monitor(MonitorOptions.builder().build());
  }

  /** Returns a monitor for the application's time-step loop. All ranks call. */
  LinkMonitor monitor(MonitorOptions options);

  /**
   * Measures the network and orders the ranks to suit it. All ranks call with the same graph and
   * get the same result.
   */
  default Placement computePlacement(CommunicationGraph graph) {
    return computePlacement(graph, Topology.NONE);
  }

  /** Orders the ranks on a known topology, of which only the bandwidths are measured. */
  Placement computePlacement(CommunicationGraph graph, Topology topology);

  /** Orders the ranks, each of which gives the bytes that it sends to its own neighbours. */
  Placement computePlacement(Map<Integer, Long> bytesByNeighbour);

  /** Releases the buffers and the communicator. All ranks call; a second call does nothing. */
  @Override
  void close();
}
