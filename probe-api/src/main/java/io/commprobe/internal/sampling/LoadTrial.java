package io.commprobe.internal.sampling;

import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.sampling.PairStream.Span;
import io.commprobe.internal.transport.Endpoint;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One run of all streams at once. All values but the last are the same on every rank.
 *
 * @param rates each group's bytes per second; 0 if it is empty or one of its links failed
 * @param overheadNanos the most by which a group's interval exceeded its longest stream
 * @param intervalNanos the shortest interval of a group
 * @param shortestNanos the duration of the stream that ended first
 * @param preferredNanos the longest duration that a stream asks for
 * @param elapsedNanos the duration of the measurement so far
 * @param ownNanos the duration of this rank's stream
 */
@SuppressWarnings("ArrayRecordComponent") // never changed, nor tested for equality
record LoadTrial(
    double[] rates,
    long overheadNanos,
    long intervalNanos,
    long shortestNanos,
    long preferredNanos,
    long elapsedNanos,
    long ownNanos) {

  /** Runs a trial of a measurement that began at {@code originNanos}. All ranks call. */
  static LoadTrial runStreams(
      Endpoint self,
      CollectiveCall call,
      Optional<PairStream> stream,
      LoadMeter.Role role,
      int groupCount,
      long originNanos) {
    Supplier<Span> prepared = stream.map(PairStream::prepareTrial).orElse(() -> Span.NONE);
    long[] localBytes = new long[groupCount];
    for (int group : role.groups()) {
      localBytes[group] = role.receives() ? stream.orElseThrow().getVolumeBytes() : 0;
    }
    // The first reduction wakes the ranks, and the second releases the streams.
    long arrival = self.readClock();
    long[] bytes = call.sum(localBytes);
    long entry = self.readClock();
    long[] bounds = call.max(arrival, -entry);
    Span span = prepared.get();

    // No rank left the first reduction before all had arrived. Only equal clocks agree with that.
    boolean hasCommonClock = bounds[0] <= -bounds[1];
    long reference = hasCommonClock ? bounds[0] : entry;
    long leadNanos = hasCommonClock ? reference - span.startNanos() : 0;
    long[] local = new long[3 * groupCount + 3];
    Arrays.fill(local, Long.MIN_VALUE);
    for (int group : role.groups()) {
      local[3 * group] = leadNanos;
      local[3 * group + 1] = span.endNanos() - reference;
      local[3 * group + 2] = span.durationNanos();
    }
    int totals = 3 * groupCount;
    local[totals] = -span.durationNanos();
    local[totals + 1] = span.preferredNanos();
    local[totals + 2] = self.readClock() - originNanos;
    long[] maxima = call.max(local);
    double[] rates = new double[groupCount];
    long overheadNanos = 0;
    long minIntervalNanos = Long.MAX_VALUE;
    for (int group = 0; group < groupCount; group++) {
      long intervalNanos = maxima[3 * group] + maxima[3 * group + 1];
      long longestNanos = maxima[3 * group + 2];
      if (bytes[group] > 0 && longestNanos != Span.NONE.durationNanos()) {
        rates[group] = 1e9 * bytes[group] / Math.max(1, intervalNanos);
        overheadNanos = Math.max(overheadNanos, intervalNanos - longestNanos);
        minIntervalNanos = Math.min(minIntervalNanos, intervalNanos);
      }
    }
    return new LoadTrial(
        rates,
        overheadNanos,
        minIntervalNanos,
        -maxima[totals],
        maxima[totals + 1],
        maxima[totals + 2],
        span.durationNanos());
  }
}
