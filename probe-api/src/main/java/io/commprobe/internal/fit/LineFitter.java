package io.commprobe.internal.fit;

import io.commprobe.LinearFit;
import io.commprobe.Measurement;
import java.util.List;

/**
 * Fits the line of least squared relative error whose latency and slope are not negative. The sums
 * are centered on the weighted means, so that sizes a few bytes apart lose no precision.
 */
public final class LineFitter {
  /** A slope that adds less than this fraction of the mean time is rounding error. */
  private static final double MIN_RELATIVE_GROWTH = 1e-13;

  private int count;
  private double weight;
  private double meanX;
  private double meanY;
  private double sumXx;
  private double sumXy;
  private double sumYy;

  private LineFitter() {}

  /** Fits all measurements, which must have at least two different sizes. */
  public static LinearFit fitLine(List<Measurement> measurements) {
    Measurement[] sorted = TimeCurve.sortAndValidate(measurements);
    LineFitter fitter = new LineFitter();
    for (Measurement point : sorted) {
      fitter.addPoint(point.bytes(), point.oneWayMicros());
    }
    return fitter.createFit(sorted[0].bytes(), sorted[sorted.length - 1].bytes());
  }

  /** Fits the points from index {@code first} to index {@code last}, which must be larger. */
  static LinearFit fitLine(TimeCurve curve, int first, int last) {
    LineFitter fitter = new LineFitter();
    for (int i = first; i <= last; i++) {
      fitter.addPoint(curve.bytes[i], curve.micros[i]);
    }
    return fitter.createFit(curve.bytes[first], curve.bytes[last]);
  }

  private void addPoint(int bytes, double micros) {
    double addedWeight = 1 / (micros * micros);
    double totalWeight = weight + addedWeight;
    double oldFraction = weight / totalWeight;
    double newFraction = addedWeight / totalWeight;
    double dx = bytes - meanX;
    double dy = micros - meanY;
    sumXx += weight * newFraction * dx * dx;
    sumXy += weight * newFraction * dx * dy;
    sumYy += weight * newFraction * dy * dy;
    meanX = oldFraction * meanX + newFraction * bytes;
    meanY = oldFraction * meanY + newFraction * micros;
    weight = totalWeight;
    count++;
  }

  private LinearFit createFit(long fromBytes, long toBytes) {
    double slope = sumXy * meanX > MIN_RELATIVE_GROWTH * meanY * sumXx ? sumXy / sumXx : 0;
    double latency = meanY - slope * meanX;
    double offset = 0;
    if (latency < 0) {
      latency = 0;
      slope = (sumXy + weight * meanX * meanY) / (sumXx + weight * meanX * meanX);
      offset = meanY - slope * meanX;
    }
    double squares =
        Math.max(0, sumYy - slope * (2 * sumXy - slope * sumXx) + weight * offset * offset);
    double variance = squares / Math.max(1, count - 2);
    return new LinearFit(
        latency,
        slope,
        fromBytes,
        toBytes,
        Math.sqrt(variance * (1 / weight + meanX * meanX / sumXx)),
        Math.sqrt(variance / sumXx),
        Math.sqrt(squares / count));
  }
}
