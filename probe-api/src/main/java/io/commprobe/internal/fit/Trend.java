package io.commprobe.internal.fit;

/**
 * The range of times that the points on one side of a gap predict. It covers the predictions of the
 * two nearest points, so one outlier widens the range but cannot move it.
 */
final class Trend {
  private final TimeCurve curve;
  private final int nearest;
  private final int limit;

  private Trend(TimeCurve curve, int nearest, int limit) {
    this.curve = curve;
    this.nearest = nearest;
    this.limit = limit;
  }

  /** Returns the trend of the points up to and including {@code index}. */
  static Trend createLeft(TimeCurve curve, int index) {
    return new Trend(curve, index, 0);
  }

  /** Returns the trend of the points from {@code index} on. */
  static Trend createRight(TimeCurve curve, int index) {
    return new Trend(curve, index, curve.bytes.length - 1);
  }

  /** Returns the highest time that both points accept, even if one of them is a spike. */
  double predictLimitMicros(int bytes) {
    return Math.min(
        predictMicros(nearest, bytes, true), predictMicros(getSecondIndex(), bytes, true));
  }

  /**
   * Returns whether this trend is more than {@code ratio} times {@code other} at a size. The second
   * points predict over a longer distance, so they need to confirm only the square root of it.
   */
  boolean exceeds(Trend other, double ratio, int bytes) {
    double min = predictMicros(nearest, bytes, false);
    double max = other.predictMicros(other.nearest, bytes, true);
    return min > ratio * max
        && Math.min(min, predictMicros(getSecondIndex(), bytes, false))
            > Math.sqrt(ratio)
                * Math.max(max, other.predictMicros(other.getSecondIndex(), bytes, true));
  }

  /** Like {@link #exceeds}, but without the confirmation by the second points. */
  boolean nearestExceeds(Trend other, double ratio, int bytes) {
    return predictMicros(nearest, bytes, false)
        > ratio * other.predictMicros(other.nearest, bytes, true);
  }

  private int getSecondIndex() {
    return nearest + Integer.signum(limit - nearest);
  }

  private double predictMicros(int index, int bytes, boolean upperBound) {
    int distance = bytes - curve.bytes[index];
    return distance == 0
        ? curve.micros[index]
        : curve.micros[index] + distance * computeSlopeBound(index, (distance > 0) == upperBound);
  }

  private double computeSlopeBound(int index, boolean upperBound) {
    int distant = curve.findDistantIndex(index, limit);
    if (distant < 0) {
      // Without a slope, time is anywhere between constant and proportional to size.
      return upperBound ? curve.micros[index] / Math.max(1, curve.bytes[index]) : 0;
    }
    // The nearest slope may be noise, and the median may belong to another protocol.
    double nearestSlope = curve.computeSlope(index, distant);
    double medianSlope = curve.estimateSlope(index, limit);
    // Near a cache limit, time grows faster than size, so the upper bound is not limited.
    return upperBound
        ? Math.max(nearestSlope, medianSlope)
        : Math.min(curve.boundSlope(index, nearestSlope), medianSlope);
  }
}
