package io.commprobe.internal.monitor;

import io.commprobe.internal.diagnosis.Fabric;
import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.diagnosis.Summary;
import io.commprobe.internal.linktest.LinkTestRunner;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.sampling.SamplingLimits;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Finding;
import io.commprobe.links.Link;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.Schedule;
import java.nio.LongBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Measures rounds of the schedule, learns from them and collects their outliers. */
final class RoundRunner {
  /** The link test at the start has all pairs of up to this many hosts. */
  private static final int MAX_INITIAL_ROUNDS = 32;

  private static final SamplingLimits INITIAL_LIMITS =
      new SamplingLimits(100_000_000, 0.05, 0, false);
  private static final long MIN_TIMEOUT_NANOS = 50_000_000;
  private static final int TRANSFERS_PER_TIMEOUT = 16;
  private static final int MAX_CONTROL_FAILURES = 16;

  /** One in this many rounds is inside hosts, so that no host goes long without a network link. */
  private static final int LOCAL_ROUND_PERIOD = 4;

  final LinkSampler sampler;
  private final SharedState state;
  private final Endpoint self;
  private final HostIndex hosts;
  private final Schedule schedule;

  private final long localRoundCount;
  private final Map<Long, Integer> measuredLinksOfRound = new HashMap<>();
  private long timeoutNanos = MIN_TIMEOUT_NANOS;

  RoundRunner(
      Endpoint self, HostIndex hosts, Schedule schedule, SharedState state, LinkSampler sampler) {
    this.self = self;
    this.hosts = hosts;
    this.schedule = schedule;
    this.state = state;
    this.sampler = sampler;
    long count = 0;
    while (count < Math.min(schedule.rounds(), self.size)
        && isLocalRound(schedule.rounds() - 1 - count)) {
      count++;
    }
    localRoundCount = count == schedule.rounds() || hosts.countHosts() == 1 ? 0 : count;
  }

  private boolean isLocalRound(long round) {
    for (int rank = 0; rank < self.size; rank++) {
      int partner = schedule.partner(round, rank);
      if (partner >= 0 && !hosts.isSameHost(rank, partner)) {
        return false;
      }
    }
    return true;
  }

  /** Returns the timeout of a link's measurement, which is the same on all ranks. */
  long getTimeoutNanos() {
    return timeoutNanos;
  }

  /**
   * Runs a link test of the first rounds during a call of all ranks. Its links are the first
   * baselines, and its findings the faults that are there from the start.
   */
  void runInitialTest(CollectiveCall call, PairRunner pairs) {

    long roundCount = Math.min(schedule.rounds(), MAX_INITIAL_ROUNDS);
    Map<Integer, LinkObservation> ownLinks = new HashMap<>();
    LinkOptions options = LinkOptions.builder().bytes(sampler.bytes).build();
    call.setTimeout(self.timeoutNanos);
    Summary summary =
        self.runWithTimeout(
            LinkSampler.INITIAL_TIMEOUT_NANOS,
            () ->
                new LinkTestRunner(self, pairs, call, schedule, options, INITIAL_LIMITS)
                    .testFirstRounds(
                        roundCount,
                        own ->
                            ownLinks.put(
                                own.link().rankA() + own.link().rankB() - self.rank, own)));
    state.faults.setFabric(new Fabric(hosts, summary.topology()));
    for (long round = 0; round < roundCount; round++) {
      LinkObservation observation = ownLinks.get(schedule.partner(round, self.rank));
      Sample own = observation == null ? null : Sample.of(observation, round);
      if (own != null && !own.hasFailed()) {
        sampler.baselines.learn(own);
        own = sampler.baselines.applyTo(own);
      }
      for (Sample sample : finishRound(call, round, own)) {
        double nanos = TRANSFERS_PER_TIMEOUT * 1e3 * sample.getMicros(Metric.TRANSFER);
        timeoutNanos = Math.max(timeoutNanos, (long) nanos);
      }
    }
    summary.findings().forEach(this::openInitialFault);
  }

  private void openInitialFault(Finding finding) {
    Finding.BadLink bad = finding.badLinks().get(0);
    Sample sample =
        Sample.of(LinkObservation.of(bad.link()), Sample.ALONE)
            .withBaseline(bad.referenceLatencyMicros(), bad.referenceTransferMicros(), false);
    Fault fault = Fault.of(finding, sample, true, hosts);
    // What is slower than a saved baseline has degraded, and no retest here can clear a stall.
    boolean hasDegraded =
        !sample.hasFailed()
            && state.outliers.stream().anyMatch(o -> o.getPair().equals(sample.getPair()));
    if (!hasDegraded && !fault.symptoms().isEmpty()) {
      state.faults.recordBad(fault);
    }
  }

  /** Makes outliers of the links whose control messages were lost or corrupted. */
  void addControlFailures(
      CollectiveCall call, BitSet present, List<Integer> silent, List<Integer> corrupted) {
    RankedRows rows = new RankedRows();
    for (int peer : silent) {
      if (present.get(peer) && !state.faults.isCovered(self.rank, peer, true)) {
        rows.add(self.rank, 0, Sample.createFailed(self.rank, peer, Link.Flag.TIMED_OUT).encode());
      }
    }
    for (int peer : corrupted) {
      if (!state.faults.isCovered(self.rank, peer, true)) {
        rows.add(self.rank, 1, Sample.createFailed(self.rank, peer, Link.Flag.CORRUPTED).encode());
      }
    }
    for (long[] row : rows.reduce(call, Sample.LENGTH, MAX_CONTROL_FAILURES)) {
      state.addOutlier(Sample.read(LongBuffer.wrap(row)));
    }
  }

  /**
   * Runs the next rounds, and returns how many of them measured a link. They end after one pass, or
   * with an outlier, whose retests need the budget.
   */
  long runRounds(CollectiveCall call, BitSet present, long maxCount) {
    long countBefore = state.getMeasuredRoundCount();
    for (long count = 0; count < Math.min(maxCount, schedule.rounds()); count++) {
      runRound(call, present);
      if (!state.outliers.isEmpty()) {
        break;
      }
    }
    return state.getMeasuredRoundCount() - countBefore;
  }

  /** Runs the next round, and returns the samples that all ranks have received. */
  List<Sample> runRound(CollectiveCall call, BitSet present) {
    Sample own = measureRound(call, present, state.getRoundCount());
    if (own != null && isHealthy(own)) {
      sampler.baselines.learn(own);
      own = own.isOwnBaseline() ? own : sampler.baselines.applyTo(own);
    }
    return finishRound(call, selectRound(state.getRoundCount()), own);
  }

  private boolean isHealthy(Sample sample) {
    if (sample.hasFailed() || state.faults.isCovered(sample)) {
      return false;
    }
    // Being slow is normal for a new link of a component that was slow from the start.
    return (sampler.baselines.isNormal(sample, Metric.LATENCY)
            && sampler.baselines.isNormal(sample, Metric.TRANSFER))
        || (!sample.isOwnBaseline()
            && !state.faults.listCovering(sample.rankA(), sample.rankB()).isEmpty());
  }

  private @Nullable Sample measureRound(CollectiveCall call, BitSet present, long count) {
    int partner = schedule.partner(selectRound(count), self.rank);
    boolean isMeasurable =
        partner >= 0 && present.get(partner) && !state.faults.isCovered(self.rank, partner, true);
    return sampler.measureConcurrently(call, isMeasurable ? partner : -1, count, timeoutNanos);
  }

  /** Measures a sample's link again under the load of its round. */
  Sample repeatRound(CollectiveCall call, BitSet present, Sample sample) {
    Sample own = measureRound(call, present, sample.round());
    return sampler.shareSamples(call, self.rank == sample.rankA() ? own : null).get(0);
  }

  private List<Sample> finishRound(CollectiveCall call, long round, @Nullable Sample own) {
    List<Sample> samples = sampler.shareSamples(call, own);
    for (Sample sample : samples) {
      if (sampler.baselines.isOutlier(sample) && !state.faults.isCovered(sample)) {
        state.addOutlier(sample);
      }
    }
    long linkCount = call.sum(own != null && own.rankA() == self.rank ? 1 : 0)[0];
    measuredLinksOfRound.merge(round, (int) linkCount, Math::max);
    state.countRound(linkCount > 0);
    return samples;
  }

  /** Returns how many links of the schedule this rank has received a sample of. */
  long getMeasuredLinkCount() {
    return measuredLinksOfRound.values().stream().mapToLong(Integer::longValue).sum();
  }

  private long selectRound(long count) {
    long networkRoundCount = schedule.rounds() - localRoundCount;
    if (localRoundCount == 0) {
      return count % networkRoundCount;
    }
    long localCount = count / LOCAL_ROUND_PERIOD;
    return count % LOCAL_ROUND_PERIOD == LOCAL_ROUND_PERIOD - 1
        ? networkRoundCount + localCount % localRoundCount
        : (count - localCount) % networkRoundCount;
  }
}
