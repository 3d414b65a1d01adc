package io.commprobe;

import io.commprobe.internal.fit.LineFitter;
import io.commprobe.internal.fit.SweepFitter;
import io.commprobe.internal.fit.TimeCurve;
import io.commprobe.internal.util.Checks;
import java.util.List;

/**
 * The line time = latency + bytes / bandwidth.
 *
 * @param latencyMicros the time of an empty message
 * @param microsPerByte the slope; 0 if time does not grow over the range
 * @param fromBytes the smallest size that the line covers
 * @param toBytes the largest size that the line covers
 * @param latencyErrorMicros the standard error of the latency
 * @param microsPerByteError the standard error of the slope
 * @param residualError the root mean square of the relative residuals: 0.05 is 5%
 */
public record LinearFit(
    double latencyMicros,
    double microsPerByte,
    long fromBytes,
    long toBytes,
    double latencyErrorMicros,
    double microsPerByteError,
    double residualError) {

  /** Checks that no value is negative, that messages take time, and that the range is in order. */
  public LinearFit {
    Checks.requireNonNegative("latencyMicros", latencyMicros);
    Checks.requireNonNegative("microsPerByte", microsPerByte);
    Checks.requirePositive("latencyMicros + microsPerByte", latencyMicros + microsPerByte);
    Checks.requireBetween("fromBytes", 0, toBytes, fromBytes);
    Checks.requireNonNegative("latencyErrorMicros", latencyErrorMicros);
    Checks.requireNonNegative("microsPerByteError", microsPerByteError);
    Checks.requireNonNegative("residualError", residualError);
  }

  /** Returns an exact line over all sizes, as a test's stub. */
  public static LinearFit of(double latencyMicros, double bandwidthBytesPerSecond) {
    Checks.requirePositive("bandwidthBytesPerSecond", bandwidthBytesPerSecond);
    return new LinearFit(
        latencyMicros, 1e6 / bandwidthBytesPerSecond, 0, Checks.MAX_BYTES, 0, 0, 0);
  }

  /**
   * Fits a line to at most 100,000 measurements of at least two different sizes, in any order. Of
   * the lines whose latency and slope are not negative, it has the least squared relative error.
   * Two points that it passes through give standard errors of 0.
   */
  public static LinearFit of(List<Measurement> measurements) {
    return LineFitter.fitLine(measurements);
  }

  static LinearFit fitEnds(List<Measurement> measurements) {
    return SweepFitter.fitEnds(TimeCurve.of(measurements));
  }

  /**
   * Returns the bandwidth that large messages approach. A line with a slope of 0 does not show it,
   * and returns a lower bound: the bandwidth at {@link #toBytes}.
   */
  public double bandwidthBytesPerSecond() {
    return microsPerByte > 0 ? 1e6 / microsPerByte : 1e6 * toBytes / latencyMicros;
  }

  /** Returns the size that reaches half of that bandwidth. */
  public double halfBandwidthBytes() {
    return microsPerByte > 0 ? latencyMicros / microsPerByte : toBytes / 2.0;
  }

  /** Returns the one-way time on this line. */
  public double predictMicros(long bytes) {
    Checks.requireBetween("bytes", 0, Long.MAX_VALUE, bytes);
    return latencyMicros + bytes * microsPerByte;
  }
}
