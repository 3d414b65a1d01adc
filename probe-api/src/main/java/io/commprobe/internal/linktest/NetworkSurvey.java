package io.commprobe.internal.linktest;

import io.commprobe.Caveat;
import io.commprobe.Mode;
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
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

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
    Coordinator coordinator = new Coordinator(self.rank, call, meter);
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
            coordinator::addLink);
      }
    }
    Set<Caveat> caveats = meter.collectCaveats();
    return coordinator.runOnRoot(
        NetworkSurvey.class,
        () -> {
          ObservationSet links = ObservationSet.sample(coordinator, hosts);
          return new NetworkSurvey(
              known.source() != Topology.Source.NONE
                  ? known
                  : TopologyInference.infer(hosts, links.getHistories()).getTopology(),
              listFastestMicros(hosts, links, Metric.TRANSFER).stream()
                  .map(micros -> Link.toBytesPerSecond(BYTES, micros))
                  .toList(),
              listFastestMicros(hosts, links, Metric.LATENCY),
              caveats,
              slurm.nodeNames());
        });
  }

  private static List<Double> listFastestMicros(
      HostIndex hosts, ObservationSet links, Metric metric) {
    Map<Integer, Double> micros =
        ObservationSet.computeHostMicros(links.getHistories(), hosts, metric, 0);
    return IntStream.range(0, hosts.countHosts())
        .mapToObj(host -> micros.getOrDefault(host, 0.0))
        .toList();
  }
}
