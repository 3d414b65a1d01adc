package io.commprobe.internal.group;

import io.commprobe.Caveat;
import io.commprobe.Timing;
import io.commprobe.group.GroupTiming;
import io.commprobe.internal.sampling.PredictionInterval;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Longs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The repetitions of one operation at one size. Its content is the same on every rank. */
final class GroupSeries {
  private static final double MIN_MICROS = 0.001;

  /** Which form of a collective, or which of the application's operations, this times. */
  final int variant;

  final int bytes;

  private long[] samples = new long[64];
  private int sampleCount;
  private final List<Integer> burstEnds = new ArrayList<>();
  private long spentNanos;
  private long repetitionNanos;
  private boolean collected;

  GroupSeries(int variant, int bytes) {
    this.variant = variant;
    this.bytes = bytes;
  }

  /** Packs a rank's time so that the maximum over ranks is the slowest, lowest-numbered rank's. */
  static long encodeSample(long nanos, int rank) {
    return Longs.pack(Float.floatToRawIntBits((float) Math.max(0, nanos)), ~rank);
  }

  /**
   * Adds the encoded samples {@code from} to {@code to} of a burst.
   *
   * @param burstNanos the duration of all {@code to} repetitions, with their untimed parts
   */
  void addBurst(long[] encoded, int from, int to, long burstNanos, boolean garbageCollected) {
    if (sampleCount + to - from > samples.length) {
      samples = Arrays.copyOf(samples, 2 * (sampleCount + to - from));
    }
    System.arraycopy(encoded, from, samples, sampleCount, to - from);
    sampleCount += to - from;
    burstEnds.add(sampleCount);
    spentNanos += burstNanos;
    repetitionNanos = Math.max(1, burstNanos / to);
    collected |= garbageCollected;
  }

  /** Drops the samples, and keeps the estimate of a repetition's duration. */
  void clearSamples() {
    sampleCount = 0;
    burstEnds.clear();
    spentNanos = 0;
    collected = false;
  }

  /** Returns whether the series has had a burst, even if its samples were dropped. */
  boolean hasRun() {
    return repetitionNanos > 0;
  }

  int getSampleCount() {
    return sampleCount;
  }

  int getBurstCount() {
    return burstEnds.size();
  }

  long getSpentNanos() {
    return spentNanos;
  }

  /** Returns the duration of a repetition in the latest burst, with its untimed parts. */
  long getRepetitionNanos() {
    return repetitionNanos;
  }

  double computeBurstMedianMicros(int burst) {
    return OrderStatistics.computeMedian(
        decodeMicros(burst == 0 ? 0 : burstEnds.get(burst - 1), burstEnds.get(burst)));
  }

  double computeLatestMedianMicros() {
    return computeBurstMedianMicros(burstEnds.size() - 1);
  }

  Timing computeTiming() {
    return PredictionInterval.summarize(decodeMicros(0, sampleCount), sampleCount);
  }

  GroupTiming summarize(Endpoint self, Set<Caveat> callCaveats) {
    Timing timing = computeTiming();
    Set<Caveat> caveats = new HashSet<>(callCaveats);
    if (collected) {
      caveats.add(Caveat.GARBAGE_COLLECTION);
    }
    if (!isPrecise(self.options.precision())) {
      caveats.add(Caveat.PRECISION_MISSED);
    }
    double p99Micros = OrderStatistics.computePercentile(decodeMicros(0, sampleCount), 0.99);
    return new GroupTiming(timing, p99Micros, findSlowestRank(), caveats);
  }

  boolean isPrecise(double precision) {
    return sampleCount >= OrderStatistics.MIN_INTERVAL_SAMPLES
        && new PredictionInterval(decodeMicros(0, sampleCount)).getStandardError() <= precision;
  }

  private double[] decodeMicros(int from, int to) {
    double[] micros = new double[to - from];
    for (int i = from; i < to; i++) {
      micros[i - from] = Math.max(MIN_MICROS, Longs.getHighFloat(samples[i]) / 1e3);
    }
    return micros;
  }

  private int findSlowestRank() {
    Map<Integer, Integer> counts = new HashMap<>();
    int slowestRank = 0;
    int highestCount = 0;
    for (int i = 0; i < sampleCount; i++) {
      int rank = ~Longs.getLow(samples[i]);
      int count = counts.merge(rank, 1, Integer::sum);
      if (count > highestCount) {
        highestCount = count;
        slowestRank = rank;
      }
    }
    return slowestRank;
  }
}
