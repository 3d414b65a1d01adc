package io.commprobe.internal.group;

import io.commprobe.Progress;
import io.commprobe.internal.group.Workload.Purpose;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Checks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Times the series of a workload in short bursts, taking turns so that drift affects all alike.
 * Every decision rests on reduced values, so all ranks make the same one without a leader.
 */
final class GroupSampler {
  /** The most repetitions of a series that {@code ProbeOptions} may fix. */
  private static final int MAX_FIXED_REPETITIONS = 1_000_000;

  private static final long BURST_NANOS = 200_000;
  private static final int MIN_BURST_REPETITIONS = OrderStatistics.MIN_INTERVAL_SAMPLES;
  private static final int MAX_BURST_REPETITIONS = 34;
  private static final int MAX_FIXED_BURST_REPETITIONS = 128;

  /** Untimed repetitions at the start of a burst, which bring its buffers into the caches. */
  private static final int MAX_UNTIMED_REPETITIONS = 6;

  /** Large messages need several of those, but they end after this long. */
  private static final long UNTIMED_NANOS = 1_500_000;

  /**
   * A repetition that takes longer than this needs no untimed ones before it, and is a burst by
   * itself.
   */
  private static final long SLOW_REPETITION_NANOS = 5_000_000;

  private static final int MAX_BURSTS = 128;

  /** A duration is extrapolated over at most this ratio of sizes. */
  private static final int MAX_SIZE_RATIO = 16;

  private final GroupCall call;
  private final Endpoint self;
  private final Workload workload;
  private final SamplingPlan plan;
  private final long budgetNanos;
  private final boolean fixed;
  private long refinementEndNanos;
  private int variantCount;

  GroupSampler(GroupCall call, Workload workload, SamplingPlan plan) {
    this.call = call;
    this.workload = workload;
    this.plan = plan;
    self = call.self;
    budgetNanos = self.options.budget().toNanos();
    fixed = self.options.repetitions() > 0 || self.options.volumeBytes() > 0;
  }

  /**
   * Samples series that are in ascending order of size, and returns those that the budget reached.
   * The first size is always reached.
   */
  List<GroupSeries> sampleSeries(List<GroupSeries> all, Consumer<Progress> listener) {
    Checks.requireBetween(
        "the repetitions of a group measurement",
        0,
        MAX_FIXED_REPETITIONS,
        self.options.repetitions());
    refinementEndNanos = call.getElapsedNanos() + budgetNanos / plan.refinementDivisor();
    long startNanos = self.readClock();
    List<GroupSeries> reached = runFirstRound(all);
    long reportedCount = 0;
    for (int round = 1; reportedCount < all.size(); round++) {
      // Progress is in units of series, although they take turns.
      long doneCount =
          runRound(reached, round)
              ? all.size() * (round + 1L) / Math.max(plan.minBursts(), round + 2)
              : all.size();
      if (self.rank == 0 && doneCount > reportedCount) {
        Duration elapsed = Duration.ofNanos(self.readClock() - startNanos);
        listener.accept(new Progress(doneCount, all.size(), elapsed));
      }
      reportedCount = doneCount;
    }
    call.commitAllRanks(); // tells all ranks if the listener has thrown or stalled
    return reached;
  }

  // The first burst of a size is planned from the size before, and its data is verified.
  private List<GroupSeries> runFirstRound(List<GroupSeries> all) {
    List<GroupSeries> reached = new ArrayList<>();
    GroupSeries previous = all.get(0);
    variantCount = all.get(all.size() - 1).variant + 1;
    for (GroupSeries series : all) {
      long estimateNanos = 0;
      if (series.bytes > previous.bytes) {
        estimateNanos = estimateRepetitionNanos(previous, series.bytes);
        if (!fixed && !fitsFirstBurst((double) estimateNanos)) {
          break;
        }
      }
      if (estimateNanos == 0) {
        estimateNanos = measureRepetitionNanos(series, Purpose.TIME_AND_VERIFY);
      }
      // A single slow repetition counts. A quick one has run on cold caches.
      if (series.getSampleCount() == 0 || estimateNanos <= SLOW_REPETITION_NANOS) {
        series.clearSamples();
        extendSeries(series, estimateNanos, Purpose.TIME_AND_VERIFY);
      }
      reached.add(series);
      previous = series.variant == 0 ? series : previous;
    }
    return reached;
  }

  // It takes two calls of each variant, and a third of the budget is left for more samples of the
  // smaller sizes.
  private boolean fitsFirstBurst(double repetitionNanos) {
    return 3 * variantCount * repetitionNanos <= getRemainingNanos();
  }

  /** Returns the duration of a repetition, and times one if the series has not run yet. */
  long measureRepetitionNanos(GroupSeries series, Purpose purpose) {
    if (!series.hasRun()) {
      runBurst(series, purpose, 0, 1);
    }
    return series.getRepetitionNanos();
  }

  // Across a wide gap between sizes, it times sizes in between while they fit in the budget.
  private long estimateRepetitionNanos(GroupSeries smaller, int bytes) {
    double timedNanos = 1e3 * smaller.computeLatestMedianMicros();
    double ratio = bytes / Math.max(1.0, smaller.bytes);
    if (ratio > MAX_SIZE_RATIO
        && (ratio * timedNanos > SLOW_REPETITION_NANOS || !fitsFirstBurst(ratio * timedNanos))
        && fitsFirstBurst(MAX_SIZE_RATIO * timedNanos)) {
      GroupSeries intermediate = new GroupSeries(0, MAX_SIZE_RATIO * Math.max(1, smaller.bytes));
      measureRepetitionNanos(intermediate, Purpose.TIME_AND_VERIFY);
      return estimateRepetitionNanos(intermediate, bytes);
    }
    return (long) (smaller.getRepetitionNanos() + (ratio - 1) * timedNanos);
  }

  private boolean runRound(List<GroupSeries> reached, int round) {
    boolean allNeedSamples = false;
    long roundNanos = 0;
    for (GroupSeries series : plan.paired() && !fixed ? reached : List.<GroupSeries>of()) {
      allNeedSamples = allNeedSamples || needsSamples(series, round);
      roundNanos += series.getRepetitionNanos();
    }
    if (!fixed && roundNanos > getRemainingNanos()) {
      return false;
    }
    boolean sampled = false;
    for (int i = 0; i < reached.size(); i++) {
      GroupSeries series = reached.get(plan.paired() ? (i + round) % reached.size() : i);
      if (allNeedSamples || needsSamples(series, round)) {
        extendSeries(series, series.getRepetitionNanos(), Purpose.TIME);
        sampled = true;
      }
    }
    return sampled;
  }

  private boolean needsSamples(GroupSeries series, int round) {
    if (fixed) {
      return series.getSampleCount() < getFixedCount(series);
    }
    // A series that skipped a round is complete.
    if (series.getBurstCount() < round
        || round >= MAX_BURSTS
        || series.getRepetitionNanos() > getRemainingNanos()) {
      return false;
    }
    return series.getSampleCount() < MIN_BURST_REPETITIONS
        || (round < plan.minBursts() && series.getSpentNanos() < plan.sufficientNanos())
        || (call.getElapsedNanos() < refinementEndNanos
            && !series.isPrecise(self.options.precision()));
  }

  private void extendSeries(GroupSeries series, long repetitionNanos, Purpose purpose) {
    boolean slow = repetitionNanos > SLOW_REPETITION_NANOS;
    int untimedCount =
        slow || !self.machine.needsWarmUp()
            ? 0
            : (int) Math.min(MAX_UNTIMED_REPETITIONS, 1 + UNTIMED_NANOS / repetitionNanos);
    long count = slow ? 1 : MIN_BURST_REPETITIONS;
    if (fixed) {
      long fixedCount = getFixedCount(series);
      long limit = Math.min(MAX_FIXED_BURST_REPETITIONS, self.graceNanos / repetitionNanos);
      count = Math.max(1, Math.min(limit, fixedCount / plan.minBursts()));
      count = Math.min(count, fixedCount - series.getSampleCount());
    } else {
      count = Math.max(count, Math.min(MAX_BURST_REPETITIONS, BURST_NANOS / repetitionNanos));
      if ((untimedCount + count) * repetitionNanos > getRemainingNanos()) {
        untimedCount = 0;
        count = 1;
      }
    }
    runBurst(series, purpose, untimedCount, (int) count);
  }

  private long getRemainingNanos() {
    return budgetNanos - call.getElapsedNanos();
  }

  private long getFixedCount(GroupSeries series) {
    long volumeBytes = self.options.volumeBytes();
    return volumeBytes > 0
        ? Math.max(1, Math.min(MAX_FIXED_REPETITIONS, volumeBytes / Math.max(1, series.bytes)))
        : self.options.repetitions();
  }

  /**
   * A series' first call may open connections or register memory. It is never a sample, and what it
   * takes beyond a later call does not count against the budget.
   */
  private void runBurst(GroupSeries series, Purpose purpose, int untimedCount, int count) {
    boolean first = !series.hasRun();
    int skippedCount = first ? Math.max(0, untimedCount - 1) : untimedCount;
    int total = skippedCount + count;
    long[] values = new long[total + 3]; // the samples, two durations and the collection count
    call.setPhase("while timing " + workload.describeSeries(series));
    long setUpStart = self.readClock();
    workload.beginBurst(series, purpose);
    if (first) {
      workload.timeRepetitions(values, 1);
    }
    long collections = self.machine.countCollections();
    long start = self.readClock();
    workload.timeRepetitions(values, total);
    values[total] = self.readClock() - start;
    values[total + 1] = start - setUpStart;
    values[total + 2] = self.machine.countCollections() - collections;
    workload.endBurst();
    for (int i = 0; i < total; i++) {
      values[i] = GroupSeries.encodeSample(values[i], self.rank);
    }
    long[] slowest = call.reduceMax(values);
    series.addBurst(slowest, skippedCount, total, slowest[total], slowest[total + 2] > 0);
    if (first) {
      long setUpNanos = Math.max(0, slowest[total + 1] - series.getRepetitionNanos());
      call.excludeFromBudget(setUpNanos);
      refinementEndNanos -= setUpNanos; // optional bursts must not make the call longer
    }
  }
}
