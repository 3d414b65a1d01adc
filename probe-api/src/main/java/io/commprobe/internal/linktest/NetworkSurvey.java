package io.commprobe.internal.linktest;

import io.commprobe.Caveat;
import io.commprobe.Mode;
import io.commprobe.internal.diagnosis.LinkHistory;
import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.diagnosis.ObservationSet;
import io.commprobe.internal.diagnosis.TopologyInference;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.sampling.SamplingLimits;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Link;
import io.commprobe.links.Schedule;
import io.commprobe.links.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * The topology and the hosts' speeds, from a few messages between one rank of each host.
 *
 * @param topology the given one, Slurm's, or an inferred one
 * @param bytesPerSecondOfHost the bandwidth of each host's fastest link, in the order of {@link
 *     HostIndex}; 0 if it has none
 * @param latencyMicros the median latency between hosts; 0 if there is none
 */
public record NetworkSurvey(
    Topology topology,
    List<Double> bytesPerSecondOfHost,
    double latencyMicros,
    Set<Caveat> caveats) {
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
    Topology known =
        SlurmEnvironment.collect(self, hosts, call).selectTopology(given, self.description.hosts());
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
        () -> summarize(hosts, known, ObservationSet.sample(coordinator, hosts), caveats));
  }

  private static NetworkSurvey summarize(
      HostIndex hosts, Topology known, ObservationSet observations, Set<Caveat> caveats) {
    List<Double> speeds = new ArrayList<>(Collections.nCopies(hosts.countHosts(), 0.0));
    List<Link> links = observations.getHistories().stream().map(LinkHistory::getLink).toList();
    for (Link link : links) {
      for (int host : new int[] {hosts.getHost(link.rankA()), hosts.getHost(link.rankB())}) {
        speeds.set(
            host,
            Math.max(speeds.get(host), Link.toBytesPerSecond(BYTES, link.worseTransferMicros())));
      }
    }
    double[] latencies =
        links.stream().mapToDouble(Link::latencyMicros).filter(micros -> micros > 0).toArray();
    return new NetworkSurvey(
        known.source() != Topology.Source.NONE
            ? known
            : TopologyInference.infer(hosts, observations.getHistories()).topology(),
        speeds,
        latencies.length == 0 ? 0 : OrderStatistics.computeMedian(latencies),
        caveats);
  }
}
