package io.commprobe.internal.monitor;

import io.commprobe.Caveat;
import io.commprobe.Mode;
import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.linktest.LinkMeter;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.sampling.SamplingLimits;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.Link;
import io.commprobe.monitor.MonitorOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Measures links and gives every rank of the call the same samples. The root supplies the
 * references: the better of a link's own baseline and the time of its peers.
 */
final class LinkSampler {
  /** Large enough to show the bandwidth, and small enough to leave most of a cache alone. */
  private static final int DEFAULT_BYTES = 256 << 10;

  private static final SamplingLimits LIMITS =
      new SamplingLimits(40_000_000, 0.1, 0, false).withMinSamples(3);

  /** A threshold below the factor finds a degradation of exactly that factor despite noise. */
  private static final double TRIGGER_SHARE = 0.8;

  private static final double RECOVERY_SHARE = 0.5;
  private static final int LARGE_TABLE = 8192;
  private static final int SMALL_TABLE = 256;
  private static final int MAX_RANKS_WITH_LARGE_TABLES = 128;
  private static final int ROUNDS_PER_PEER_UPDATE = 16;

  /**
   * A measurement of a link alone.
   *
   * @param undisturbed the sample without the delay that waits for a CPU may have caused
   */
  record Retest(Sample sample, Sample undisturbed) {}

  final int bytes;
  final LinkTable table;

  /** The slowdown above which a sample is bad. */
  final double triggerSlowdown;

  /** The slowdown below which a degraded metric is normal again. */
  final double recoverySlowdown;

  final List<String> hostsWithoutBaseline;
  private final Endpoint self;
  private final PairRunner pairs;
  private final SharedState state;
  private final PeerReferences peers;
  private final @Nullable SavedBaseline saved;
  private final boolean hasSavedBaseline;
  private final Set<Caveat> caveats = EnumSet.noneOf(Caveat.class);
  private final List<Sample> unpublished = new ArrayList<>();
  private long peerUpdateRound = -ROUNDS_PER_PEER_UPDATE;

  /** Creates the sampler during a call of all ranks. */
  LinkSampler(
      Endpoint self,
      PairRunner pairs,
      CollectiveCall call,
      HostIndex hosts,
      SharedState state,
      MonitorOptions options,
      boolean isRootCandidate) {
    this.self = self;
    this.pairs = pairs;
    this.state = state;
    triggerSlowdown = 1 + TRIGGER_SHARE * (options.factor() - 1);
    recoverySlowdown = 1 + RECOVERY_SHARE * (options.factor() - 1);
    saved =
        self.rank == 0 && options.baseline().isPresent()
            ? new SavedBaseline(options.baseline().get(), hosts)
            : null;
    long[] savedValues =
        call.reduce(
            saved == null
                ? new long[0]
                : Longs.concat(new long[] {saved.bytes}, saved.listUnmatchedHosts()),
            Longs::concat);
    hasSavedBaseline = savedValues.length > 0;
    bytes = hasSavedBaseline ? (int) savedValues[0] : DEFAULT_BYTES;
    hostsWithoutBaseline =
        Arrays.stream(savedValues).skip(1).mapToObj(host -> hosts.getName((int) host)).toList();
    table =
        new LinkTable(
            hosts,
            isRootCandidate || self.size <= MAX_RANKS_WITH_LARGE_TABLES
                ? LARGE_TABLE
                : SMALL_TABLE);
    peers = new PeerReferences(hosts);
  }

  /** Measures this rank's link to a partner, or none for -1, and returns the links of all ranks. */
  List<Link> measureLinks(CollectiveCall call, int partner, long timeoutNanos) {
    return runMeter(call, timeoutNanos, meter -> meter.measureConcurrently(partner));
  }

  private List<Link> runMeter(
      CollectiveCall call, long timeoutNanos, Function<LinkMeter, @Nullable LinkObservation> body) {
    // A rank that waits for a dead link sends no heartbeat until that wait has timed out.
    call.setTimeout(2 * timeoutNanos);
    LinkMeter meter = new LinkMeter(self, pairs, call, Mode.PING_PONG, bytes, LIMITS);
    LinkObservation link = self.runWithTimeout(timeoutNanos, () -> body.apply(meter));
    caveats.addAll(meter.collectCaveats());
    List<LinkObservation> own =
        link == null || link.link().rankA() != self.rank ? List.of() : List.of(link);
    return LinkObservation.decode(call.reduce(LinkObservation.encode(own), Longs::concat)).stream()
        .map(LinkObservation::link)
        .toList();
  }

  /** Measures one link while all others are idle. */
  Retest retestLink(CollectiveCall call, int rankA, int rankB, long timeoutNanos) {
    long[] delayNanos = new long[2];
    List<Link> links =
        runMeter(
            call,
            timeoutNanos,
            meter -> {
              if (self.rank != rankA && self.rank != rankB) {
                return null;
              }
              int partner = rankA + rankB - self.rank;
              CpuWaitTimer timer = new CpuWaitTimer(self);
              LinkObservation link = meter.measureAlone(partner);
              delayNanos[0] = timer.takeDelayNanos();
              delayNanos[1] = delayNanos[0];
              return link;
            });
    long[] maxDelayNanos = call.max(delayNanos);
    Sample sample = addReferences(call, links).get(0);
    return new Retest(sample, sample.subtract(maxDelayNanos[0] / 1e3, maxDelayNanos[1] / 1e3));
  }

  /** Derives the peers' references from the first links, so that these are judged too. */
  void initializePeers(List<Link> links) {
    peers.update(links.stream().map(link -> createSample(link, 0)).toList());
    peerUpdateRound = state.getRoundCount();
  }

  /** Returns links with their references, and records them. */
  List<Sample> addReferences(CollectiveCall call, List<Link> links) {
    if (hasSavedBaseline) {
      applySavedBaseline(call, links);
    }
    long[] references =
        call.reduce(call.isRoot() ? computeReferences(links) : new long[0], Longs::concat);
    List<Sample> samples = new ArrayList<>();
    for (int i = 0; i < links.size(); i++) {
      Sample sample = createSample(links.get(i), references[i]);
      table
          .getState(sample.rankA(), sample.rankB())
          .addSample(sample, sample.computeSlowdown() <= recoverySlowdown);
      recordForHost(sample.rankA(), sample);
      recordForHost(sample.rankB(), sample);
      samples.add(sample);
    }
    unpublished.addAll(samples);
    return samples;
  }

  private void recordForHost(int rank, Sample sample) {
    if (!state.isCoveredElsewhere(rank, sample)) {
      table.setLatestOfHost(rank, sample);
    }
  }

  private Sample createSample(Link link, long references) {
    return new Sample(
        link.rankA(),
        link.rankB(),
        link.latencyMicros(),
        link.worseTransferMicros(),
        Longs.getHighFloat(references),
        Longs.getLowFloat(references),
        state.getRoundCount());
  }

  private void applySavedBaseline(CollectiveCall call, List<Link> links) {
    long[] local = new long[saved == null ? 0 : links.size()];
    for (int i = 0; saved != null && i < local.length; i++) {
      Link link = saved.findLink(links.get(i).rankA(), links.get(i).rankB());
      local[i] =
          link == null ? 0 : Longs.packFloats(link.latencyMicros(), link.worseTransferMicros());
    }
    long[] times = call.reduce(local, Longs::concat);
    for (int i = 0; i < times.length; i++) {
      if (times[i] != 0) {
        table
            .getState(links.get(i).rankA(), links.get(i).rankB())
            .setBaseline(Longs.getHighFloat(times[i]), Longs.getLowFloat(times[i]));
      }
    }
  }

  private long[] computeReferences(List<Link> links) {
    if (state.getRoundCount() - peerUpdateRound >= ROUNDS_PER_PEER_UPDATE) {
      peers.update(table.listTypicalSamples());
      peerUpdateRound = state.getRoundCount();
    }
    long[] references = new long[links.size()];
    for (int i = 0; i < references.length; i++) {
      double latencyMicros = computeReference(Metric.LATENCY, links.get(i));
      double transferMicros = computeReference(Metric.TRANSFER, links.get(i));
      references[i] =
          Double.isInfinite(latencyMicros) ? 0 : Longs.packFloats(latencyMicros, transferMicros);
    }
    return references;
  }

  private double computeReference(Metric metric, Link link) {
    return Math.min(
        table.getState(link.rankA(), link.rankB()).getBaselineMicros(metric),
        peers.getMicros(metric, link.rankA(), link.rankB()));
  }

  Set<Caveat> getCaveats() {
    return caveats;
  }

  /** Returns the samples since the last call of this method. */
  List<Sample> takeNewSamples() {
    List<Sample> samples = List.copyOf(unpublished);
    unpublished.clear();
    return samples;
  }
}
