package io.commprobe.links;

import io.commprobe.internal.util.Checks;

/**
 * What a link must reach. The limits apply to links between hosts, or to all links of a job that
 * has one host. The tolerance does not loosen them.
 *
 * @param minBandwidthBytesPerSecond the lowest acceptable bandwidth; 0 for no limit
 * @param maxLatencyMicros the highest acceptable latency; 0 for no limit
 * @param tolerance how much longer than its peers' a host's transfers may take at least: 0.06 is
 *     6%. It grows with the scatter of the values, and counts three times for a single path.
 */
public record LinkCriteria(
    double minBandwidthBytesPerSecond, double maxLatencyMicros, double tolerance) {
  /** No limits, and a tolerance of twice the 3% by which healthy RDMA adapters differ. */
  public static final LinkCriteria DEFAULT = new LinkCriteria(0, 0, 0.06);

  /** Checks each value against its bound. */
  public LinkCriteria {
    Checks.requireNonNegative("minBandwidthBytesPerSecond", minBandwidthBytesPerSecond);
    Checks.requireNonNegative("maxLatencyMicros", maxLatencyMicros);
    Checks.requirePositive("tolerance", tolerance);
  }

  /** Returns whether a bandwidth or latency limit is set. */
  public boolean hasLimit() {
    return minBandwidthBytesPerSecond > 0 || maxLatencyMicros > 0;
  }
}
