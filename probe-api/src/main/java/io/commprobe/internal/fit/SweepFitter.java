package io.commprobe.internal.fit;

import io.commprobe.LinearFit;
import io.commprobe.internal.stats.QuickSelect;

/**
 * Fits the line through the two ends of a curve. Least squares would let the sizes between them,
 * where protocols and caches change, move both the latency and the bandwidth.
 */
public final class SweepFitter {
  // Three powers of two, whose median is unaffected by one spike.
  private static final int SMALL_SIZE_RATIO = 4;

  private SweepFitter() {}

  /** Returns the line through the medians of the smallest sizes and of the largest octave. */
  public static LinearFit fitEnds(TimeCurve curve) {
    int count = curve.bytes.length;
    long maxSmallBytes = SMALL_SIZE_RATIO * Math.max(1L, curve.bytes[0]);
    int smallEnd = Math.min(count / 2, curve.findCeilingIndex(maxSmallBytes + 1));
    int largeStart = Math.max(smallEnd, curve.findCeilingIndex(curve.bytes[count - 1] / 2 + 1));
    double smallBytes = computeMedianBytes(curve, 0, smallEnd);
    double largeBytes = computeMedianBytes(curve, largeStart, count);
    double smallMicros = QuickSelect.computeMedian(curve.micros, 0, smallEnd);
    double largeMicros = QuickSelect.computeMedian(curve.micros, largeStart, count);
    double slope = (largeMicros - smallMicros) / (largeBytes - smallBytes);
    slope = Math.max(0, Math.min(slope, largeMicros / largeBytes));
    double latency = Math.max(0, smallMicros - slope * smallBytes);
    // One size has no scatter, so each error is estimated from at least two.
    double smallError = computeResidual(curve, 0, Math.max(2, smallEnd), latency, slope);
    double largeError =
        computeResidual(curve, Math.min(count - 2, largeStart), count, latency, slope);
    double errorMicros = Math.hypot(smallError * smallMicros, largeError * largeMicros);
    double slopeError = errorMicros / (largeBytes - smallBytes);
    return new LinearFit(
        latency,
        slope,
        curve.bytes[0],
        curve.bytes[count - 1],
        Math.hypot(smallError * smallMicros, slopeError * smallBytes),
        slopeError,
        computeResidual(curve, 0, count, latency, slope));
  }

  private static double computeMedianBytes(TimeCurve curve, int from, int to) {
    return ((double) curve.bytes[(from + to - 1) / 2] + curve.bytes[(from + to) / 2]) / 2;
  }

  /** Returns the root mean square of the relative residuals of a range of indices. */
  private static double computeResidual(
      TimeCurve curve, int from, int to, double latency, double slope) {
    double squares = 0;
    for (int i = from; i < to; i++) {
      double residual = (latency + slope * curve.bytes[i]) / curve.micros[i] - 1;
      squares += residual * residual;
    }
    return Math.sqrt(squares / (to - from));
  }
}
