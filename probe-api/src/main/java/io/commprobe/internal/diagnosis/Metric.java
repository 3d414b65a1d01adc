package io.commprobe.internal.diagnosis;

import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;

/** The two times of a link. */
public enum Metric {
  /** Its batches are far shorter than a time slice, so few waits leave the median alone. */
  LATENCY(0.5),
  /** One message can span a time slice, so even few waits reach most of its batches. */
  TRANSFER(0.1);

  private final double maxNegligibleWait;

  Metric(double maxNegligibleWait) {
    this.maxNegligibleWait = maxNegligibleWait;
  }

  /** Returns whether CPU waits of this share of a measurement can have changed its median. */
  public boolean isSignificantWait(double share) {
    return share > maxNegligibleWait;
  }

  /** Returns the time of the slower direction, or 0 if it was not measured. */
  public float getMicros(Link link) {
    return this == LATENCY ? link.latencyMicros() : link.worseTransferMicros();
  }

  /** Returns the longest time that the limits allow for a message size, or 0 without a limit. */
  double getLimitMicros(LinkCriteria criteria, int bytes) {
    return this == LATENCY
        ? criteria.maxLatencyMicros()
        : Link.toBytesPerSecond(bytes, criteria.minBandwidthBytesPerSecond());
  }

  /** Returns the time of the faster direction that was measured, or 0 if none was. */
  float getFasterMicros(Link link) {
    float micros = Math.min(link.transferMicros(), link.reverseMicros());
    return this == TRANSFER && micros > 0 ? micros : getMicros(link);
  }
}
