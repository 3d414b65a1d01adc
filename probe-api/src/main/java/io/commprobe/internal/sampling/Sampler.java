package io.commprobe.internal.sampling;

import io.commprobe.ProbeException;
import io.commprobe.RoundTrips;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.transport.Endpoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Chooses the windows, repetitions and batches of each series, and takes its samples. */
public final class Sampler {
  /** Long enough to hide the clock's cost, and short enough for most to miss every interrupt. */
  private static final long BATCH_NANOS = 8_000;

  /** A block has three batches up to this duration, so that its median ignores an interrupt. */
  private static final long SHORT_BATCH_NANOS = 100_000;

  /** Longer batches are most of a sweep's time, so they start with the fewest for an interval. */
  private static final long LONG_BATCH_NANOS = 300_000;

  private static final int MEDIAN_BATCHES = 3;
  private static final int BLOCKS_PER_BURST = 2;
  private static final int BURST_COUNT = PredictionInterval.BLOCK_COUNT / BLOCKS_PER_BURST;
  private static final int MAX_ATTEMPTS = 6;
  private static final int FIXED_BATCHES = 24;
  private static final long FIRST_BURST_NANOS = 20_000_000;
  private static final int MAX_REPETITIONS_PER_BURST = 100_000_000;

  /** From this many bytes a repetition, the first ones after other traffic find cold caches. */
  private static final int LARGE_BYTES = 512 << 10;

  private static final long LARGE_LEAD_IN_NANOS = 1_500_000;

  /** In a sweep one lead-in serves several large sizes, so it can be longer. */
  private static final long SHARED_LEAD_IN_NANOS = 5_000_000;

  private static final int MIN_LARGE_LEAD_IN = 2;
  private static final int MAX_LARGE_LEAD_IN = 6;
  private static final long MAX_LEAD_IN_NANOS = 10_000_000;

  private static final int MAX_FIXED_SINGLES = 1_000_000;
  private static final int MAX_SINGLES = 1000;
  private static final int MIN_SINGLES = 300;
  private static final long SINGLES_NANOS = 3_000_000;

  // A window shrinks only for large messages on a slow link.
  private static final long WINDOW_NANOS = 25_000_000;
  private static final int WINDOW_MIN_BYTES = 256 << 10;

  private final Endpoint self;
  private final Leader leader;
  private final SamplingLimits limits;
  private final boolean interleaved;
  private List<TimedBurst> queue = new ArrayList<>();
  private double queuedNanos;

  /**
   * Creates a sampler.
   *
   * @param interleaved whether to spread each series over several passes, between other sizes
   */
  public Sampler(Endpoint self, Leader leader, SamplingLimits limits, boolean interleaved) {
    this.self = self;
    this.leader = leader;
    this.limits = limits;
    this.interleaved = interleaved;
  }

  /** Returns one series for each pattern, without samples. */
  public List<SampleSeries> createSeries(
      List<TrafficPattern> patterns, int bytes, double estimateNanos) {
    List<SampleSeries> directions = new ArrayList<>();
    for (TrafficPattern pattern : patterns) {
      directions.add(new SampleSeries(pattern, bytes, estimateNanos, limits, interleaved));
    }
    return directions;
  }

  /** Takes the first samples of new series, in as few passes as possible. */
  public void beginSeries(List<SampleSeries> all, long deadline) {
    // The first samples are taken again if they show that the estimate was far off.
    List<SampleSeries> open = all;
    for (int attempt = 1; !open.isEmpty(); attempt++) {
      int[] repetitions = new int[open.size()];
      for (int i = 0; i < repetitions.length; i++) {
        repetitions[i] = enqueueFirstBurst(open.get(i), deadline, repetitions.length - i);
      }
      flush();
      List<SampleSeries> next = new ArrayList<>();
      for (int i = 0; i < repetitions.length; i++) {
        SampleSeries series = open.get(i);
        if (needsRestart(series, repetitions[i])
            && (attempt < MAX_ATTEMPTS || series.getOneWayNanos() <= 0)) {
          next.add(series);
        }
      }
      open = next;
    }
  }

  /** Returns the repetitions of each batch. The burst gets a share of the remaining time. */
  private int enqueueFirstBurst(SampleSeries series, long deadline, int shareCount) {
    series.restart(chooseWindow(series));
    int repetitions = chooseRepetitions(series);
    double nanos = Math.max(1, repetitions * series.getRepetitionNanos());
    int blockBatches = nanos < SHORT_BATCH_NANOS && !isLarge(series) ? MEDIAN_BATCHES : 1;
    int blockCount =
        interleaved && nanos > LONG_BATCH_NANOS
            ? Math.min(limits.minSamples(), OrderStatistics.MIN_INTERVAL_SAMPLES)
            : limits.minSamples();
    int target =
        (int) clamp(Math.ceil(limits.minNanos() / nanos), (long) blockCount * blockBatches, 1024);
    series.setTargetCount(target);
    long count =
        isInterleaved(series)
            ? MEDIAN_BATCHES * BLOCKS_PER_BURST
            : clamp(FIRST_BURST_NANOS / nanos, MEDIAN_BATCHES, target);
    enqueue(
        series,
        Math.max(1, Math.min(count, countWithinBudget(series, deadline) / shareCount)),
        repetitions);
    return repetitions;
  }

  private boolean needsRestart(SampleSeries series, int repetitions) {
    if (series.getOneWayNanos() <= 0 && repetitions >= BATCH_NANOS) {
      throw new ProbeException(
          ProbeException.Kind.FAILED, "the communicator's clock does not advance");
    }
    boolean tooShort =
        repetitions * series.getRepetitionNanos() < BATCH_NANOS / 3.0 && repetitions < BATCH_NANOS;
    return tooShort || chooseWindow(series) > series.getWindow();
  }

  private int chooseWindow(SampleSeries series) {
    if (series.pattern == TrafficPattern.PING) {
      return 1;
    }
    double inTime = WINDOW_NANOS / series.getOneWayNanos() / series.pattern.countDirections();
    return Integer.highestOneBit(
        (int)
            clamp(
                Math.max(inTime, WINDOW_MIN_BYTES / (double) series.bytes), 1, limits.maxWindow()));
  }

  private int chooseRepetitions(SampleSeries series) {
    return (int) clamp(Math.ceil(BATCH_NANOS / series.getRepetitionNanos()), 1, BATCH_NANOS);
  }

  /** Returns whether repetitions of this many bytes need a long lead-in to fill the caches. */
  public static boolean isLarge(long bytes) {
    return bytes >= LARGE_BYTES;
  }

  private static boolean isLarge(SampleSeries series) {
    return isLarge((long) series.bytes * series.getWindow());
  }

  // A large size is sampled in one piece, since each return to it would cost a long lead-in.
  private boolean isInterleaved(SampleSeries series) {
    return interleaved && !isLarge(series);
  }

  /**
   * Samples until every series has enough or the deadline is near. The series take turns, so that
   * interference affects a few blocks of each, and not all blocks of one.
   */
  public void completeSeries(List<SampleSeries> all, long deadline) {
    List<SampleSeries> open = all;
    while (!open.isEmpty()) {
      List<SampleSeries> next = new ArrayList<>();
      for (SampleSeries series : open) {
        long count = Math.min(series.planSamples(), (countWithinBudget(series, deadline) + 1) / 2);
        if (isInterleaved(series)) {
          count = Math.min(count, Math.max(1, series.getTargetCount() / BURST_COUNT));
        }
        if (count > 0) {
          enqueue(series, count, chooseRepetitions(series));
          next.add(series);
        }
      }
      flush();
      open = next;
    }
  }

  private long countWithinBudget(SampleSeries series, long deadline) {
    double nanos = Math.max(1, chooseRepetitions(series) * series.getRepetitionNanos());
    double remainingNanos = self.getRemainingNanos(deadline) * 0.9 - queuedNanos;
    return (long) (remainingNanos / nanos) - chooseLeadIn(series);
  }

  // Passes are short, so that other ranks keep hearing from this one.
  private long getMaxPassNanos() {
    return Math.max(self.getGraceNanos(), limits.passNanos());
  }

  private long getMaxRepetitions(SampleSeries series) {
    return clamp(getMaxPassNanos() / series.getRepetitionNanos(), 1, MAX_REPETITIONS_PER_BURST);
  }

  private int chooseLeadIn(SampleSeries series) {
    double nanos = series.getRepetitionNanos();
    if (nanos > MAX_LEAD_IN_NANOS) {
      return 0;
    }
    long largeNanos = interleaved ? SHARED_LEAD_IN_NANOS : LARGE_LEAD_IN_NANOS;
    return isLarge(series.bytes) && series.getWindow() == 1
        ? (int) clamp(largeNanos / nanos, MIN_LARGE_LEAD_IN, MAX_LARGE_LEAD_IN)
        : 1;
  }

  private TimedBurst createBurst(
      SampleSeries series, int leadInBatches, long batchCount, int repetitions) {
    int count = (int) clamp((double) getMaxRepetitions(series) / repetitions, 1, batchCount);
    boolean trails = series.getRepetitionNanos() < SHORT_BATCH_NANOS;
    return new TimedBurst(series, leadInBatches, count, repetitions, trails ? 1 : 0);
  }

  /** Queues up to {@code batchCount} batches, and returns how many. */
  private int enqueue(SampleSeries series, long batchCount, int repetitions) {
    int leadIn = chooseLeadIn(series);
    // A larger size has just filled the caches, except with the cleared receive buffer.
    if (!queue.isEmpty() && queue.get(queue.size() - 1).series().bytes > series.bytes) {
      leadIn = Math.min(leadIn, MIN_LARGE_LEAD_IN);
    }
    TimedBurst burst = createBurst(series, leadIn, batchCount, repetitions);
    double nanos = burst.toBurst().repetitions() * series.getRepetitionNanos();
    // Without a lead-in, only the start of a pass shows that the follower is ready.
    if (queue.size() == Pass.MAX_BURSTS
        || queuedNanos + nanos > getMaxPassNanos()
        || burst.leadInBatches() == 0) {
      flush();
    }
    queue.add(burst);
    queuedNanos += nanos;
    return burst.batchCount();
  }

  private void flush() {
    List<TimedBurst> bursts = queue;
    if (!bursts.isEmpty()) {
      queue = new ArrayList<>();
      queuedNanos = 0;
      long[][] timestamps = leader.runBursts(bursts);
      for (int i = 0; i < timestamps.length; i++) {
        bursts.get(i).series().add(timestamps[i], bursts.get(i).repetitions());
      }
    }
  }

  /** Replaces the samples by exactly the count that the options fix. */
  public void takeFixedCount(SampleSeries series) {
    long count = getFixedCount(series);
    series.restart(series.getWindow());
    for (long left = count; left > 0; ) {
      long repetitions =
          clamp((double) count / FIXED_BATCHES, 1, Math.min(left, getMaxRepetitions(series)));
      left -= repetitions * enqueue(series, left / repetitions, (int) repetitions);
      flush();
    }
  }

  private long getFixedCount(SampleSeries series) {
    return self.options.repetitions() > 0
        ? self.options.repetitions()
        : Math.max(1, self.options.volumeBytes() / Math.max(1, series.bytes));
  }

  /** Times round trips one by one. */
  public RoundTrips timeSingleRoundTrips(SampleSeries series, long deadline) {
    double preferred = Math.max(MIN_SINGLES, SINGLES_NANOS / series.getRepetitionNanos());
    int count =
        (int)
            (limits.fixed()
                ? Math.min(getFixedCount(series), MAX_FIXED_SINGLES)
                : Math.min(preferred, MAX_SINGLES));
    long[] starts = new long[count];
    long[] ends = new long[count];
    int done = 0;
    while (done < count) {
      // Asked again after each burst, since an interruption may have inflated the estimate.
      double inTime =
          limits.fixed() ? count : self.getRemainingNanos(deadline) / series.getRepetitionNanos();
      if (done > 0 && inTime < 1) {
        break;
      }
      int leadIn = chooseLeadIn(series) * chooseRepetitions(series);
      TimedBurst burst = createBurst(series, leadIn, clamp(inTime, 1, (long) count - done), 1);
      long[] timestamps = leader.runBursts(List.of(burst))[0];
      System.arraycopy(timestamps, 0, starts, done, burst.batchCount());
      System.arraycopy(timestamps, 1, ends, done, burst.batchCount());
      done += burst.batchCount();
    }
    long origin = starts[0];
    for (int i = 0; i < done; i++) {
      starts[i] -= origin;
      ends[i] -= origin;
    }
    return RoundTrips.of(Arrays.copyOf(starts, done), Arrays.copyOf(ends, done));
  }

  private static long clamp(double value, long min, long max) {
    return Math.max(min, Math.min(max, (long) value));
  }
}
