package io.commprobe.internal.diagnosis;

/**
 * The expected time of a link, and the times above which it is an outlier.
 *
 * @param micros the expected time, or 0 if there is none
 * @param sharedThresholdMicros the threshold for a host or an uplink, which many links show
 * @param pathThresholdMicros the threshold for a rank, a pair of hosts or a single link
 * @param isLimit whether the expected time is a limit of the options
 */
public record Reference(
    double micros, double sharedThresholdMicros, double pathThresholdMicros, boolean isLimit) {
  /** The reference of a link that there is nothing to compare with. */
  public static final Reference NONE =
      new Reference(0, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, false);

  /** Returns this reference with no threshold above {@code limitMicros}. */
  Reference limitTo(double limitMicros) {
    return limitMicros < sharedThresholdMicros
        ? new Reference(limitMicros, limitMicros, limitMicros, true)
        : new Reference(
            micros, sharedThresholdMicros, Math.min(pathThresholdMicros, limitMicros), false);
  }
}
