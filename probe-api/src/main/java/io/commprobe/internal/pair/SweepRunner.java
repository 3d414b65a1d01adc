package io.commprobe.internal.pair;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.Progress;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.internal.fit.RefinementPlanner;
import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.sampling.Leader;
import io.commprobe.internal.sampling.SampleSeries;
import io.commprobe.internal.sampling.Sampler;
import io.commprobe.internal.sampling.TrafficPattern;
import io.commprobe.internal.transport.Endpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Spends a request's time budget: first samples of every size, in ascending groups; extra sizes
 * around protocol switches; the remaining samples of all of them; and a second measurement of
 * spikes.
 */
final class SweepRunner {
  /** The rest of the budget is for sharing the result. */
  private static final double USABLE_BUDGET = 0.98;

  /** Time is assumed to grow in proportion to size over at most this ratio. */
  private static final int MAX_EXTRAPOLATION = 4;

  /** A spike was transient if a short check takes less than this of its time. */
  private static final double TRANSIENT_RATIO = 0.9;

  /** The time per byte rises by up to this where the buffers outgrow a cache. */
  private static final double MAX_CACHE_LIMIT_RATIO = 1.6;

  private final Endpoint self;
  private final Leader leader;
  private final Sampler sampler;
  private final PairRequest request;
  private final boolean compiled;
  private final List<TrafficPattern> patterns;
  private final long start;
  private final long deadline;

  /** For each size, the forward series and in stream mode the reverse one. */
  private final TreeMap<Integer, List<SampleSeries>> measured = new TreeMap<>();

  private int reachedCount;
  private int knownBytes;
  private double knownNanos = Double.POSITIVE_INFINITY;
  private int knownMessageCount;
  private RoundTrips singles = RoundTrips.none();

  SweepRunner(Endpoint self, Leader leader, PairRequest request, boolean compiled) {
    this.self = self;
    this.leader = leader;
    this.request = request;
    this.compiled = compiled;
    sampler = new Sampler(self, leader, request.limits(), request.sizes().size() > 1);
    if (request.mode() == Mode.STREAM) {
      TrafficPattern forward =
          request.from() == self.rank ? TrafficPattern.SOURCE : TrafficPattern.SINK;
      patterns = List.of(forward, forward.reverse());
    } else {
      patterns =
          List.of(request.mode() == Mode.PING_PONG ? TrafficPattern.PING : TrafficPattern.BOTH);
    }
    start = self.readClock();
    deadline = start + (long) (USABLE_BUDGET * request.limits().budgetNanos());
  }

  SweepResult run(SweepObserver observer) {
    try {
      sampleAllSizes(observer);
      leader.finish();
      return createResult();
    } catch (CallFailure failure) {
      if (request.goal() == PairRequest.Goal.SWEEP && reachedCount > 0) {
        observer.setPartialResult(createResult());
      }
      throw failure;
    }
  }

  private void sampleAllSizes(SweepObserver observer) {
    boolean fixed = request.limits().fixed();
    List<Integer> sizes = request.sizes();
    while (reachedCount < sizes.size()
        && (fixed || reachedCount == 0 || canReach(sizes.get(reachedCount)))) {
      for (int begunCount = beginNextSizes(); begunCount > 0; begunCount--) {
        observer.listener.accept(
            new Progress(++reachedCount, sizes.size(), Duration.ofNanos(self.readClock() - start)));
      }
    }
    if (request.goal() == PairRequest.Goal.LATENCY && request.mode() == Mode.PING_PONG) {
      singles =
          sampler.timeSingleRoundTrips(
              measured.firstEntry().getValue().get(0), computeShareDeadline(2));
    }
    if (fixed) {
      return;
    }
    boolean sweep = request.goal() == PairRequest.Goal.SWEEP;
    if (sweep) {
      locateSwitches(computeShareDeadline(4));
    }
    sampler.completeSeries(flattenSeries(measured.values()), deadline);
    if (sweep) {
      remeasureSpikes();
      confirmSwitches();
    }
  }

  /** Returns a deadline that leaves the rest of the remaining time to later steps. */
  private long computeShareDeadline(int divisor) {
    return self.readClock() + self.getRemainingNanos(deadline) / divisor;
  }

  // Scaling up from a much smaller size overstates the cost, so sizes in between are tried first.
  private boolean canReach(int bytes) {
    while (estimateMinCost(estimateNanos(bytes)) > self.getRemainingNanos(deadline)) {
      long next = (long) MAX_EXTRAPOLATION * Math.max(1, knownBytes);
      if (next >= bytes || 2 * estimateNanos(next) > self.getRemainingNanos(deadline)) {
        return false;
      }
      knownNanos =
          Math.min(estimateNanos(next), leader.verify(TrafficPattern.PING, (int) next) / 2.0);
      knownBytes = (int) next;
    }
    return true;
  }

  private double estimateNanos(long bytes) {
    return knownNanos * Math.max(1, (double) bytes / Math.max(1, knownBytes));
  }

  /** Returns the time for verifying a size and sampling it once, with a margin. */
  private double estimateMinCost(double oneWayNanos) {
    return 2.2 * oneWayNanos * (1 + patterns.size());
  }

  /** Takes the first samples of one size or several, and returns of how many. */
  private int beginNextSizes() {
    List<Integer> sizes = request.sizes();
    int bytes = sizes.get(reachedCount);
    double nanos = estimateNanos(bytes);
    int count = 1;
    // Each burst verifies its last message in a cleared buffer, so a pass of its own is only worth
    // its time where there is no close estimate, or no separate buffer to clear.
    if (!self.options.separateBuffers()
        || reachedCount == 0
        || bytes > (long) MAX_EXTRAPOLATION * knownBytes) {
      nanos = Math.min(nanos, leader.verify(patterns.get(0), bytes) / 2.0);
    } else if (!request.limits().fixed()) {
      count =
          SizeGroups.countSizes(
              sizes.subList(reachedCount, sizes.size()),
              knownBytes,
              knownNanos * knownMessageCount,
              self.getRemainingNanos(deadline) / estimateMinCost(1));
    }
    List<List<SampleSeries>> group = new ArrayList<>();
    for (int size : sizes.subList(reachedCount, reachedCount + count)) {
      // Time is nearly constant among small sizes, and in proportion to size among large ones.
      double sizeNanos = Sampler.isLarge(size) ? nanos * size / bytes : nanos;
      group.add(sampler.createSeries(patterns, size, sizeNanos));
    }
    List<SampleSeries> largest = group.get(count - 1);
    if (Sampler.isLarge(bytes)) {
      // After idle time a shared cache takes 10 ms to fill, which distorts the longest burst least.
      Collections.reverse(group);
    }
    beginGroup(group, deadline);
    knownBytes = largest.get(0).bytes;
    knownNanos = getSlowestNanos(largest);
    knownMessageCount = largest.get(0).countMessages();
    return count;
  }

  /** Takes the first samples of the series of several sizes, and records them as measured. */
  private void beginGroup(List<List<SampleSeries>> group, long until) {
    List<SampleSeries> all = flattenSeries(group);
    sampler.beginSeries(all, until);
    for (int i = 0; request.limits().fixed() && i < all.size(); i++) {
      sampler.takeFixedCount(all.get(i));
    }
    for (List<SampleSeries> directions : group) {
      measured.put(directions.get(0).bytes, directions);
    }
  }

  private static List<SampleSeries> flattenSeries(Collection<List<SampleSeries>> sizes) {
    List<SampleSeries> all = new ArrayList<>();
    for (List<SampleSeries> directions : sizes) {
      all.addAll(directions);
    }
    return all;
  }

  private static double getSlowestNanos(List<SampleSeries> directions) {
    return Math.max(
        directions.get(0).getOneWayNanos(), directions.get(directions.size() - 1).getOneWayNanos());
  }

  private void locateSwitches(long until) {
    for (int round = 0; round < RefinementPlanner.MAX_ROUNDS; round++) {
      int[] sizes = RefinementPlanner.selectNextSizes(listSizes(), listMicros());
      if (beginExtraSizes(sizes, until).isEmpty()) {
        return;
      }
    }
  }

  private void confirmSwitches() {
    int[] sizes = RefinementPlanner.selectConfirmingSizes(listSizes(), listMicros());
    sampler.completeSeries(beginExtraSizes(sizes, deadline), deadline);
  }

  /** Takes the first samples of the new sizes that there is time for, and returns their series. */
  private List<SampleSeries> beginExtraSizes(int[] sizes, long until) {
    List<List<SampleSeries>> group = new ArrayList<>();
    double remainingNanos = self.getRemainingNanos(until);
    for (int bytes : sizes) {
      List<SampleSeries> above = measured.ceilingEntry(bytes).getValue();
      if (estimateFullCost(above) <= remainingNanos && !measured.containsKey(bytes)) {
        remainingNanos -= estimateFullCost(above);
        group.add(sampler.createSeries(patterns, bytes, getSlowestNanos(above)));
      }
    }
    beginGroup(group, until);
    return flattenSeries(group);
  }

  /** Returns the time for a full measurement of a size that costs as much as this one. */
  private double estimateFullCost(List<SampleSeries> directions) {
    double repetitions = 2.0 * request.limits().minSamples() * directions.size();
    return repetitions * directions.get(0).getRepetitionNanos();
  }

  // Interference only adds time, so the lower median is the better one. A real peak repeats.
  private void remeasureSpikes() {
    Sampler checker = new Sampler(self, leader, request.limits().withMinSamples(2), true);
    for (int bytes : RefinementPlanner.findSpikeCandidates(listSizes(), listMicros())) {
      List<SampleSeries> first = measured.getOrDefault(bytes, List.of());
      double nanos = first.get(0).getOneWayNanos();
      if (estimateFullCost(first) > self.getRemainingNanos(deadline) || isCacheLimit(bytes)) {
        continue;
      }
      List<SampleSeries> check = checker.createSeries(patterns.subList(0, 1), bytes, nanos);
      checker.beginSeries(check, deadline);
      if (check.get(0).getOneWayNanos() < TRANSIENT_RATIO * nanos) {
        List<SampleSeries> second = sampler.createSeries(patterns, bytes, getSlowestNanos(first));
        sampler.beginSeries(second, deadline);
        sampler.completeSeries(second, deadline);
        if (second.get(0).getOneWayNanos() < nanos) {
          measured.put(bytes, second);
        }
      }
    }
  }

  /** Returns whether the largest size is stable, and only moderately slower than the one before. */
  private boolean isCacheLimit(int bytes) {
    if (bytes != measured.lastKey() || !Sampler.isLarge(bytes)) {
      return false;
    }
    Timing timing = measured.lastEntry().getValue().get(0).computeTiming();
    SampleSeries below = measured.lowerEntry(bytes).getValue().get(0);
    double proportionalMicros = below.getOneWayNanos() / 1e3 * bytes / below.bytes;
    return timing.minMicros() > TRANSIENT_RATIO * timing.medianMicros()
        && timing.medianMicros() < MAX_CACHE_LIMIT_RATIO * proportionalMicros;
  }

  private int[] listSizes() {
    int[] sizes = new int[measured.size()];
    int index = 0;
    for (int bytes : measured.keySet()) {
      sizes[index++] = bytes;
    }
    return sizes;
  }

  private double[] listMicros() {
    double[] micros = new double[measured.size()];
    int index = 0;
    for (List<SampleSeries> directions : measured.values()) {
      micros[index++] = directions.get(0).getOneWayNanos() / 1e3;
    }
    return micros;
  }

  private SweepResult createResult() {
    Conditions conditions =
        self.createConditions(
            List.of(request.from(), request.to()), request.mode(), System.currentTimeMillis());
    List<Integer> sizes = request.sizes();
    List<Measurement> measurements = new ArrayList<>();
    List<Measurement> refinements = new ArrayList<>();
    for (List<SampleSeries> directions : measured.values()) {
      boolean requested = Collections.binarySearch(sizes, directions.get(0).bytes) >= 0;
      (requested ? measurements : refinements).add(createMeasurement(directions, conditions));
    }
    return SweepResult.of(measurements, refinements, sizes.subList(reachedCount, sizes.size()));
  }

  private Measurement createMeasurement(List<SampleSeries> directions, Conditions conditions) {
    Set<Caveat> caveats = leader.getCaveats();
    if (!compiled) {
      caveats.add(Caveat.NOT_COMPILED);
    }
    int verifiedMessages = 0;
    for (SampleSeries series : directions) {
      verifiedMessages += series.getVerifiedMessages();
      if (series.wasCollected()) {
        caveats.add(Caveat.GARBAGE_COLLECTION);
      }
      if (series.missesPrecision()) {
        caveats.add(Caveat.PRECISION_MISSED);
      }
    }
    return new Measurement(
        directions.get(0).bytes,
        directions.get(0).computeTiming(),
        directions.size() > 1 ? Optional.of(directions.get(1).computeTiming()) : Optional.empty(),
        singles,
        caveats,
        conditions,
        verifiedMessages);
  }
}
