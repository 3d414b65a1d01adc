package io.commprobe.internal.monitor;

import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.Link;
import io.commprobe.links.Schedule;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the ranks do once they have synchronized: retests, then rounds of the schedule. */
final class RoundRunner {
  /** The start measures all pairs of up to this many hosts, from which it can infer racks. */
  private static final int MAX_INITIAL_ROUNDS = 32;

  /** The first round runs cold code, so it cannot show what a round costs. */
  private static final int MIN_INITIAL_ROUNDS = 3;

  private static final long INITIAL_TIMEOUT_NANOS = 1_000_000_000;

  /** A fault that is this much beyond the threshold is confirmed at the start already. */
  private static final double SEVERE_FACTOR = 1.5;

  private static final long MIN_TIMEOUT_NANOS = 50_000_000;
  private static final int TRANSFERS_PER_TIMEOUT = 16;

  /** One in this many rounds is inside hosts, so that no host goes long without a network link. */
  private static final int LOCAL_ROUND_PERIOD = 4;

  private final Endpoint self;
  private final HostIndex hosts;
  private final Schedule schedule;
  private final SharedState state;
  private final LinkSampler sampler;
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

  /** Measures the first rounds during a call of all ranks, and returns the shortest one's time. */
  long runInitialRounds(CollectiveCall call, boolean isRootCandidate) {
    long roundCount =
        hosts.countHosts() > MAX_INITIAL_ROUNDS
            ? MIN_INITIAL_ROUNDS
            : Math.max(MIN_INITIAL_ROUNDS, Math.min(hosts.countHosts(), schedule.rounds()));
    List<Link> links = new ArrayList<>();
    long shortestNanos = Long.MAX_VALUE;
    for (long count = 0; count < roundCount; count++) {
      long round = count % schedule.rounds();
      long start = self.readClock();
      List<Link> measured =
          sampler.measureLinks(call, schedule.partner(round, self.rank), INITIAL_TIMEOUT_NANOS);
      shortestNanos = Math.min(shortestNanos, self.readClock() - start);
      links.addAll(measured);
      countRound(round, measured);
    }
    call.setTimeout(self.timeoutNanos);
    if (isRootCandidate) {
      sampler.initializePeers(links);
    }
    List<Sample> samples = sampler.addReferences(call, links);
    addSuspects(samples);
    for (Sample sample : samples) {
      timeoutNanos =
          Math.max(
              timeoutNanos,
              (long) (TRANSFERS_PER_TIMEOUT * 1e3 * sample.referenceTransferMicros()));
    }
    BitSet all = new BitSet();
    all.set(0, self.size);
    new FaultLocator(call, hosts, state, sampler, all, timeoutNanos)
        .retestSuspects(SEVERE_FACTOR * sampler.triggerSlowdown);
    return call.max(shortestNanos)[0];
  }

  /** Retests what earlier calls found, and the links to neighbours that do not answer. */
  void runRetests(CollectiveCall call, BitSet present, List<Integer> silentNeighbours) {
    long[] silentPairs =
        silentNeighbours.stream()
            .filter(peer -> present.get(peer) && !state.isCovered(self.rank, peer, true))
            .mapToLong(peer -> Longs.pack(self.rank, peer))
            .limit(1)
            .toArray();
    for (long pair :
        call.reduce(silentPairs, (first, second) -> first.length > 0 ? first : second)) {
      state.addSuspect(
          Sample.createFailed(Longs.getHigh(pair), Longs.getLow(pair), state.getRoundCount()));
    }
    FaultLocator locator = new FaultLocator(call, hosts, state, sampler, present, timeoutNanos);
    locator.retestFault();
    locator.retestSuspects(0);
  }

  /** Retests the links that have just failed. Its long timeouts outlast a short disturbance. */
  void retestFailedLinks(CollectiveCall call, BitSet present) {
    new FaultLocator(call, hosts, state, sampler, present, timeoutNanos)
        .retestSuspects(Double.POSITIVE_INFINITY);
  }

  /** Runs the next rounds, at most one pass, and returns how many of them measured a link. */
  long runRounds(CollectiveCall call, BitSet present, long maxCount) {
    long countBefore = state.getMeasuredRoundCount();
    for (long count = 0; count < Math.min(maxCount, schedule.rounds()); count++) {
      long round = selectRound(state.getRoundCount());
      int partner = schedule.partner(round, self.rank);
      boolean isMeasurable =
          partner >= 0 && present.get(partner) && !state.isCovered(self.rank, partner, true);
      List<Link> links = sampler.measureLinks(call, isMeasurable ? partner : -1, timeoutNanos);
      addSuspects(sampler.addReferences(call, links));
      countRound(round, links);
    }
    return state.getMeasuredRoundCount() - countBefore;
  }

  private void countRound(long round, List<Link> links) {
    state.countRound(!links.isEmpty());
    measuredLinksOfRound.merge(round, links.size(), Math::max);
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

  private void addSuspects(List<Sample> samples) {
    for (Sample sample : samples) {
      if (sample.computeSlowdown() > sampler.triggerSlowdown
          && !state.isCovered(sample.rankA(), sample.rankB(), sample.hasFailed())) {
        state.addSuspect(sample);
      }
    }
  }
}
