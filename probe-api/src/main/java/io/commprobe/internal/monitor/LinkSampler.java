package io.commprobe.internal.monitor;

import io.commprobe.Caveat;
import io.commprobe.Mode;
import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.diagnosis.RankPair;
import io.commprobe.internal.linktest.LinkMeter;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.sampling.SamplingLimits;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.Link;
import io.commprobe.links.Schedule;
import io.commprobe.monitor.MonitorOptions;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Measures links, and gives every rank of the call the worst sample of each host. */
final class LinkSampler {
  private static final SamplingLimits LIMITS =
      new SamplingLimits(40_000_000, 0.1, 0, false).withMinSamples(3);

  static final long INITIAL_TIMEOUT_NANOS = 1_000_000_000;

  /**
   * A halved rate is plain if the fixed cost, of up to three latencies, is a quarter of the time.
   */
  private static final int LATENCIES_PER_TRANSFER = 12;

  private static final int MIN_TRANSFER_MICROS = 50;

  /** A traffic shaper passes a burst at once, which must be a small part of a transfer. */
  private static final int MIN_BYTES = 64 << 10;

  private static final int MAX_BYTES = 4 << 20;

  /** The size must suit this many rounds, since one may have only a slow host's link. */
  private static final int SIZE_ROUNDS = 3;

  final int bytes;
  final Baselines baselines;
  final LinkTable table;
  final List<String> hostsWithoutBaseline;
  final boolean hasSavedBaseline;
  private final Endpoint self;
  private final PairRunner pairs;
  private final HostIndex hosts;
  private final SharedState state;
  private final @Nullable SavedBaseline saved;
  private final Set<Caveat> caveats = EnumSet.noneOf(Caveat.class);

  /** Creates the sampler during a call of all ranks. */
  LinkSampler(
      Endpoint self,
      PairRunner pairs,
      CollectiveCall call,
      HostIndex hosts,
      SharedState state,
      Schedule schedule,
      MonitorOptions options) {
    this.self = self;
    this.pairs = pairs;
    this.hosts = hosts;
    this.state = state;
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
    hostsWithoutBaseline =
        Arrays.stream(savedValues).skip(1).mapToObj(host -> hosts.getName((int) host)).toList();
    bytes = hasSavedBaseline ? (int) savedValues[0] : selectSize(call, schedule);
    baselines = new Baselines(hosts, self.rank, options.factor());
    table = new LinkTable(hosts, self.rank, state, bytes);
  }

  /** Returns a power of two whose time on the fastest link is mostly that of the wire. */
  private int selectSize(CollectiveCall call, Schedule schedule) {
    int size = MIN_BYTES;
    double latencyMicros = Double.POSITIVE_INFINITY;
    for (int round = 0, suitableCount = 0;
        suitableCount < SIZE_ROUNDS && size < MAX_BYTES;
        round++) {
      int partner = schedule.partner(round % schedule.rounds(), self.rank);
      LinkObservation own =
          runMeter(call, size, INITIAL_TIMEOUT_NANOS, meter -> meter.measureConcurrently(partner));
      boolean counts =
          own != null
              && !own.hasFailed()
              && (hosts.countHosts() == 1 || !hosts.isSameHost(self.rank, partner));
      long[] negated = {-Long.MAX_VALUE, -Long.MAX_VALUE};
      if (own != null && counts) {
        negated[0] = (long) (-1e3 * own.getLowerBoundMicros(Metric.LATENCY));
        negated[1] = (long) (-1e3 * own.link().worseTransferMicros());
      }
      negated = call.max(negated);
      latencyMicros = Math.min(latencyMicros, -negated[0] / 1e3);
      double growth =
          (MIN_TRANSFER_MICROS + LATENCIES_PER_TRANSFER * latencyMicros) / (-negated[1] / 1e3);
      // Cold code inflates the first latencies, and a burst allowance shortens small transfers.
      if (round < SIZE_ROUNDS && self.machine.needsWarmUp()) {
        continue;
      }
      if (growth > 1 && negated[1] > -Long.MAX_VALUE) {
        size *= 2;
      } else {
        suitableCount++;
      }
    }
    return size;
  }

  /** Compiles the timed loop again if it was deoptimized. */
  void warmUp() {
    pairs.warmUp(Mode.STREAM);
  }

  /** Measures this rank's link to a partner, or none for -1, while the other ranks do the same. */
  @Nullable Sample measureConcurrently(
      CollectiveCall call, int partner, long round, long timeoutNanos) {
    LinkObservation own =
        runMeter(call, bytes, timeoutNanos, meter -> meter.measureConcurrently(partner));
    return own == null ? null : baselines.applyTo(Sample.of(own, round));
  }

  /** Measures one link while all others are idle, and returns it on all ranks. */
  Sample measureAlone(CollectiveCall call, RankPair pair, long timeoutNanos) {
    boolean isEnd = self.rank == pair.rankA() || self.rank == pair.rankB();
    int partner = pair.rankA() + pair.rankB() - self.rank;
    LinkObservation own =
        runMeter(call, bytes, timeoutNanos, meter -> isEnd ? meter.measureAlone(partner) : null);
    return shareSamples(call, own == null ? null : baselines.applyTo(Sample.of(own, Sample.ALONE)))
        .get(0);
  }

  private @Nullable LinkObservation runMeter(
      CollectiveCall call,
      int size,
      long timeoutNanos,
      Function<LinkMeter, @Nullable LinkObservation> body) {
    // A rank that waits for a dead link sends no heartbeat until that wait has timed out.
    call.setTimeout(2 * timeoutNanos);
    // Half of the rest is for a pass, since each further one repeats the lead-in.
    SamplingLimits limits = LIMITS.withPassNanos(Math.min(timeoutNanos / 2, self.graceNanos));
    LinkMeter meter = new LinkMeter(self, pairs, call, Mode.PING_PONG, size, limits);
    LinkObservation own = self.runWithTimeout(timeoutNanos, () -> body.apply(meter));
    caveats.addAll(meter.getCaveats());
    // So few messages cannot show how often a link stalls.
    return own == null ? null : own.withLink(own.link().withFlag(Link.Flag.INTERMITTENT, false));
  }

  /** Returns the worst sample of each host, the worst first, and records them and {@code own}. */
  List<Sample> shareSamples(CollectiveCall call, @Nullable Sample own) {
    RankedRows rows = new RankedRows();
    if (own != null) {
      // Links with a known fault must not hide the host's other links, nor local ones its network.
      boolean isNew = baselines.isOutlier(own) && !state.faults.isCovered(own);
      boolean isLocal = hosts.isSameHost(own.rankA(), own.rankB());
      double priority =
          isNew
              ? 2 + own.computeSlowdown()
              : (isLocal ? 0 : 1) + 1 - 1 / (1 + own.computeSlowdown());
      rows.add(hosts.getHost(self.rank), priority, own.encode());
    }
    Set<RankPair> seen = new HashSet<>();
    List<Sample> samples = new ArrayList<>();
    for (long[] row : rows.reduce(call, Sample.LENGTH, hosts.countHosts())) {
      Sample sample = Sample.read(LongBuffer.wrap(row));
      if (seen.add(sample.getPair())) {
        samples.add(sample);
      }
    }
    if (hasSavedBaseline) {
      applySavedBaseline(call, samples);
    }
    long nowNanos = self.readClock();
    for (Sample sample : samples) {
      baselines.recordShared(sample);
      table.addSample(sample, baselines.isOutlier(sample), nowNanos);
    }
    if (own != null && !seen.contains(own.getPair())) {
      table.addSample(own, baselines.isOutlier(own), nowNanos);
    }
    return samples;
  }

  private void applySavedBaseline(CollectiveCall call, List<Sample> samples) {
    long[] local = new long[saved == null ? 0 : samples.size()];
    for (int i = 0; saved != null && i < local.length; i++) {
      Link link = saved.findLink(samples.get(i).rankA(), samples.get(i).rankB());
      local[i] =
          link == null ? 0 : Longs.packFloats(link.latencyMicros(), link.worseTransferMicros());
    }
    long[] times = call.reduce(local, Longs::concat);
    for (int i = 0; i < times.length; i++) {
      if (times[i] != 0) {
        Sample sample =
            samples
                .get(i)
                .withBaseline(Longs.getHighFloat(times[i]), Longs.getLowFloat(times[i]), true);
        samples.set(i, sample);
        if (sample.rankA() == self.rank || sample.rankB() == self.rank) {
          baselines.setSaved(sample);
        }
      }
    }
  }

  Set<Caveat> getCaveats() {
    return caveats;
  }
}
