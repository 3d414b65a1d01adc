package io.commprobe.internal.linktest;

import io.commprobe.Caveat;
import io.commprobe.Mode;
import io.commprobe.internal.diagnosis.LinkHistory;
import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.diagnosis.ObservationSet;
import io.commprobe.internal.diagnosis.TopologyInference;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.sampling.SamplingLimits;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Link;
import io.commprobe.links.Schedule;
import io.commprobe.links.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The topology and the hosts' speeds, from a few messages between one rank of each host.
 *
 * @param topology the given one, Slurm's, or an inferred one
 * @param bytesPerSecondOfHost the bandwidth of each host's fastest link, in the order of {@link
 *     HostIndex}; 0 if it has none
 * @param latencyMicrosOfHost the lowest latency of each host; 0 if none was measured without CPU
 *     waits
 * @param slurmNames the name that Slurm knows a host by, where it differs from the host's name
 */
public record NetworkSurvey(
    Topology topology,
    List<Double> bytesPerSecondOfHost,
    List<Double> latencyMicrosOfHost,
    Set<Caveat> caveats,
    Map<String, String> slurmNames) {
  /** The smallest size whose time is mostly that of the wire, also on the fastest links. */
  private static final int BYTES = 256 << 10;

  /** The fewest that have a median. */
  private static final int SAMPLE_COUNT = 3;

  /** With a known topology, these rounds give each host a few partners, near and far. */
  private static final int KNOWN_TOPOLOGY_ROUNDS = 7;

  /**
   * Returns the same on every rank. All ranks call, with {@link Topology#NONE} if none is given.
   */
  public static NetworkSurvey run(
      Endpoint self, PairRunner pairs, CollectiveCall call, Topology given) {
    HostIndex hosts = new HostIndex(self.description.hosts());
    SlurmEnvironment slurm = SlurmEnvironment.collect(self, hosts, call);
    Topology known = slurm.selectTopology(given, self.description.hosts());
    SamplingLimits limits =
        new SamplingLimits(self.options.budget().toNanos() / 100, 1, 0, false)
            .withMinSamples(SAMPLE_COUNT);
    LinkMeter meter = new LinkMeter(self, pairs, call, Mode.PING_PONG, BYTES, limits);
    List<LinkObservation> ownLinks = new ArrayList<>();
    if (hosts.countHosts() > 1) {
      Schedule all = Schedule.allPairs(hosts.countHosts());
      Schedule schedule = known.isKnown() ? all.screen(KNOWN_TOPOLOGY_ROUNDS) : all;
      RoundRunner rounds = new RoundRunner(self.rank, hosts, call, meter, BYTES);
      for (int index = 0; index < schedule.rounds(); index++) {
        int round = index;
        rounds.runRound(
            round,
            rank -> {
              int host = hosts.getHost(rank);
              int partner =
                  hosts.getRanks(host).get(0) == rank ? schedule.partner(round, host) : -1;
              return partner < 0 ? -1 : hosts.getRanks(partner).get(0);
            },
            ownLinks::add);
      }
    }
    ownLinks.removeIf(observation -> observation.link().rankA() != self.rank);
    Set<Caveat> caveats = meter.collectCaveats();
    Coordinator coordinator = new Coordinator(self.rank, call, meter, ownLinks);
    return coordinator.runOnRoot(
        NetworkSurvey.class,
        () -> summarize(hosts, known, ObservationSet.sample(coordinator, hosts), caveats, slurm));
  }

  private static NetworkSurvey summarize(
      HostIndex hosts,
      Topology known,
      ObservationSet observations,
      Set<Caveat> caveats,
      SlurmEnvironment slurm) {
    List<Double> speeds = new ArrayList<>(Collections.nCopies(hosts.countHosts(), 0.0));
    List<Double> latencies = new ArrayList<>(speeds);
    for (LinkHistory history : observations.getHistories()) {
      Link link = history.getLink();
      for (int host : new int[] {hosts.getHost(link.rankA()), hosts.getHost(link.rankB())}) {
        speeds.set(
            host,
            Math.max(speeds.get(host), Link.toBytesPerSecond(BYTES, link.worseTransferMicros())));
        if (history.hasValue(Metric.LATENCY)
            && (latencies.get(host) == 0 || link.latencyMicros() < latencies.get(host))) {
          latencies.set(host, (double) link.latencyMicros());
        }
      }
    }
    return new NetworkSurvey(
        known.source() != Topology.Source.NONE
            ? known
            : TopologyInference.infer(hosts, observations.getHistories()).topology(),
        speeds,
        latencies,
        caveats,
        slurm.nodeNames());
  }
}
