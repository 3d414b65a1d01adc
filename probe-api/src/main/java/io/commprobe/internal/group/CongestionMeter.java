package io.commprobe.internal.group;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.ProbeException;
import io.commprobe.group.GroupTiming;
import io.commprobe.group.LoadResult.Latency;
import io.commprobe.group.LoadResult.Traffic;
import io.commprobe.internal.transport.Endpoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * Times small messages on some ranks, alone and while the others fill the network. The allreduce is
 * the probe's own recursive doubling, since MPI's has no deadline.
 */
public final class CongestionMeter {
  /** Enough for a 99th percentile, even if half of them do not fit. */
  private static final int SAMPLE_COUNT = 200;

  /** The samples that lead to the profiling compilation, and then to the optimizing one. */
  private static final int[] WARM_UP_SAMPLE_COUNTS = {200, 2600};

  private static final long WARM_UP_PASS_NANOS = 25_000_000;

  private final GroupCall call;
  private final Endpoint self;

  CongestionMeter(GroupCall call) {
    this.call = call;
    self = call.self;
  }

  /**
   * Returns the times under each kind of traffic. All ranks call, with the same arguments.
   *
   * @param timedRanks an even number of ranks; each is paired with the one half the list away
   * @param loadNanos how long each kind of traffic lasts
   * @param pendingBytes how much a loading rank sends at once
   */
  public List<Latency> measureLatencies(
      List<Integer> timedRanks, List<Integer> loadingRanks, long loadNanos, long pendingBytes) {
    ValueChannel channel = new ValueChannel(self, call.dataTag, 0, call.slots);
    boolean timed = timedRanks.contains(self.rank);
    for (int sampleCount :
        timed && self.machine.needsWarmUp() ? WARM_UP_SAMPLE_COUNTS : new int[0]) {
      long passNanos = Math.min(loadNanos, WARM_UP_PASS_NANOS);
      takeSamples(channel, timedRanks, new long[2 * sampleCount + 1], 0, passNanos);
      self.machine.awaitIdleCompilers(GroupWarmUp.getLimitNanos(self));
    }
    List<Latency> latencies = new ArrayList<>();
    for (Traffic traffic : Traffic.values()) {
      call.setPhase("while timing latency under load");
      LoadGenerator load = new LoadGenerator(call, traffic, loadingRanks, pendingBytes);
      long[] samples = new long[2 * SAMPLE_COUNT + 1];
      call.control.awaitBarrier();
      long start = self.readClock();
      // The load has a tenth of its time to build up, and a tenth to cover the last sample.
      long samplingNanos = loadNanos * 8 / 10;
      if (!timed) {
        load.runUntil(start + loadNanos);
      } else if (traffic == Traffic.NONE) {
        takeSamples(channel, timedRanks, samples, 0, samplingNanos);
      } else {
        call.clock.approachDeadline(start + loadNanos / 10);
        takeSamples(channel, timedRanks, samples, samplingNanos / SAMPLE_COUNT, samplingNanos);
      }
      long[] slowest = call.control.max(samples);
      int count = (int) slowest[2 * SAMPLE_COUNT];
      latencies.add(
          new Latency(
              traffic, summarize(slowest, 0, count), summarize(slowest, SAMPLE_COUNT, count)));
    }
    return latencies;
  }

  /**
   * Fills in one-way times, allreduce times and their count. Samples are spaced evenly, because
   * back to back most of them would fall into the moments in which the queues are empty.
   */
  private void takeSamples(
      ValueChannel channel,
      List<Integer> ranks,
      long[] samples,
      long periodNanos,
      long limitNanos) {
    int index = ranks.indexOf(self.rank);
    int half = ranks.size() / 2;
    MaxReducer all = new MaxReducer(channel, ranks, index);
    MaxReducer pair =
        new MaxReducer(
            channel,
            List.of(ranks.get(index % half), ranks.get(index % half + half)),
            index / half);
    int capacity = samples.length / 2;
    long start = self.readClock();
    long[] elapsedNanos = {0};
    int count = 0;
    try {
      for (; count < capacity && (count == 0 || elapsedNanos[0] < limitNanos); count++) {
        call.control.checkAlive();
        long next = self.readClock() + periodNanos;
        samples[count] = timeReduction(pair, elapsedNanos);
        elapsedNanos[0] = self.readClock() - start;
        samples[capacity + count] = timeReduction(all, elapsedNanos);
        call.clock.approachDeadline(next);
      }
    } catch (MaxReducer.AbortedException aborted) {
      call.control.checkAlive();
      ProbeException failure = channel.getTransferFailure();
      throw failure != null
          ? failure
          : new ProbeException(ProbeException.Kind.TIMEOUT, "a rank had no answer");
    }
    samples[2 * capacity] = count;
  }

  // The first reduction aligns the ranks. Over two more, the skew that remains cancels.
  private long timeReduction(MaxReducer reducer, long[] value) {
    reducer.reduce(value);
    long start = self.readClock();
    reducer.reduce(value);
    reducer.reduce(value);
    return GroupSeries.encodeSample((self.readClock() - start) / 2, self.rank);
  }

  private GroupTiming summarize(long[] samples, int offset, int count) {
    GroupSeries series = new GroupSeries(0, Long.BYTES);
    series.addBurst(Arrays.copyOfRange(samples, offset, offset + count), 0, count, 0, false);
    return series.summarize(self, Set.of());
  }

  /** Returns on every rank the caveats of the call so far. */
  public Set<Caveat> collectCaveats() {
    return call.collectCaveats();
  }

  /** Returns the same conditions on every rank. It is the last reduction of the call. */
  public Conditions createConditions() {
    return call.createConditions();
  }
}
