package io.commprobe;

import io.commprobe.internal.fit.SwitchDetector;
import io.commprobe.internal.fit.TimeCurve;
import io.commprobe.internal.util.Checks;
import java.util.ArrayList;
import java.util.List;

/**
 * The one-way time of a message as a function of its size. Predictions pass through the
 * measurements; the segments only describe the link. Immutable.
 */
public final class CostModel {
  /** The largest relative error of the last slope at which the peak may be extrapolated. */
  private static final double MAX_SLOPE_ERROR = 0.1;

  private final TimeCurve curve;
  private final List<LinearFit> segments;
  private final int lastIndex;
  private final double emptyMessageMicros;
  private final double finalMicrosPerByte;

  private CostModel(TimeCurve curve, List<LinearFit> segments) {
    this.curve = curve;
    this.segments = segments;
    lastIndex = curve.getSizeCount() - 1;
    emptyMessageMicros = estimateEmptyMessageMicros(curve, segments.get(0));
    long lastSegmentBytes = segments.get(segments.size() - 1).fromBytes();
    finalMicrosPerByte = curve.estimateSlope(lastIndex, curve.findCeilingIndex(lastSegmentBytes));
  }

  /**
   * Returns the model of at most 100,000 measurements of at least two different sizes, in any
   * order. A size that occurs several times counts with the median of its times.
   */
  public static CostModel of(List<Measurement> measurements) {
    TimeCurve curve = TimeCurve.of(measurements);
    return new CostModel(curve, SwitchDetector.fitSegments(curve));
  }

  /** An intercept below its standard error is replaced by that error, and is never zero. */
  private static double estimateEmptyMessageMicros(TimeCurve curve, LinearFit firstSegment) {
    double micros = curve.getMicros(0);
    double slope = curve.estimateSlope(0, curve.findCeilingIndex(firstSegment.toBytes()));
    double minMicros =
        Math.max(firstSegment.latencyErrorMicros(), micros / (curve.getBytes(0) + 1));
    return Math.min(micros, Math.max(minMicros, micros - slope * curve.getBytes(0)));
  }

  /**
   * Returns one line for each range of sizes between protocol switches, smallest sizes first. The
   * lines describe the link; {@link #predictMicros} does not use them.
   */
  public List<LinearFit> segments() {
    return segments;
  }

  /** Returns the first measured size after each protocol switch. */
  public List<Long> switchBytes() {
    List<Long> sizes = new ArrayList<>();
    for (int i = 1; i < segments.size(); i++) {
      sizes.add(segments.get(i).fromBytes());
    }
    return List.copyOf(sizes);
  }

  /**
   * Returns the expected one-way time, which is always above zero. It is the measured time at a
   * measured size, and linear between two. Outside the measured range it continues from the nearest
   * measurement, with a slope estimated from several sizes.
   */
  public double predictMicros(long bytes) {
    Checks.requireBetween("bytes", 0, Long.MAX_VALUE, bytes);
    int index = curve.findCeilingIndex(bytes);
    if (index > lastIndex) {
      long excessBytes = bytes - curve.getBytes(lastIndex);
      return curve.getMicros(lastIndex) + finalMicrosPerByte * (double) excessBytes;
    }
    if (index > 0) {
      return curve.interpolateMicros(index - 1, index, bytes);
    }
    double fraction = bytes == 0 ? 0 : (double) bytes / curve.getBytes(0);
    return (1 - fraction) * emptyMessageMicros + fraction * curve.getMicros(0);
  }

  /**
   * Returns the highest bandwidth that the model reaches. Sizes beyond the measured range, up to 1
   * GiB, count only if the final slope is well determined and half of its bandwidth was reached.
   */
  public double peakBytesPerSecond() {
    double peak = 0;
    for (long bytes : listKnotSizes()) {
      peak = Math.max(peak, predictBytesPerSecond(bytes));
    }
    return peak;
  }

  /** Returns the smallest size that reaches half of the peak bandwidth. */
  public long halfPeakBytes() {
    return bytesForPercentOfPeak(50);
  }

  /**
   * Returns the smallest size that reaches this percentage, above 0 and at most 100, of the peak
   * bandwidth. Just after a later switch, bandwidth may fall below it again.
   */
  public long bytesForPercentOfPeak(double percent) {
    if (!(percent > 0 && percent <= 100)) {
      throw Checks.createBadInput("percent", "above 0 and at most 100", percent);
    }
    // The margin keeps rounding error from hiding a range whose bandwidth equals the target.
    double target = peakBytesPerSecond() * (percent / 100) * (1 - 1e-14);
    long low = 0;
    long high = 0;
    for (long bytes : listKnotSizes()) {
      high = bytes;
      if (predictBytesPerSecond(bytes) >= target) {
        break;
      }
      low = bytes;
    }
    while (high - low > 1) {
      long middle = (low + high) >>> 1;
      if (predictBytesPerSecond(middle) >= target) {
        high = middle;
      } else {
        low = middle;
      }
    }
    return high;
  }

  /** Returns ascending sizes between which time is linear, and bandwidth therefore monotonic. */
  private long[] listKnotSizes() {
    long[] sizes = new long[lastIndex + 2];
    for (int i = 0; i <= lastIndex; i++) {
      sizes[i] = curve.getBytes(i);
    }
    double slopeError = segments.get(segments.size() - 1).microsPerByteError();
    boolean extrapolate =
        slopeError < MAX_SLOPE_ERROR * finalMicrosPerByte
            && 2 * finalMicrosPerByte * curve.getBytes(lastIndex) >= curve.getMicros(lastIndex);
    sizes[lastIndex + 1] = extrapolate ? Checks.MAX_BYTES : sizes[lastIndex];
    return sizes;
  }

  private double predictBytesPerSecond(long bytes) {
    return 1e6 * (double) bytes / predictMicros(bytes);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CostModel that
        && curve.equals(that.curve)
        && segments.equals(that.segments);
  }

  @Override
  public int hashCode() {
    return curve.hashCode();
  }

  @Override
  public String toString() {
    return "CostModel[" + curve.getSizeCount() + " sizes, switchBytes=" + switchBytes() + "]";
  }
}
