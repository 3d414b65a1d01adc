package io.commprobe.internal.diagnosis;

import io.commprobe.links.Link;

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

  /** Returns the time of what {@code sender} sends, or 0 if it was not measured. */
  float getMicros(Link link, int sender) {
    return this == LATENCY ? link.latencyMicros() : link.getTransferMicrosFrom(sender);
  }
}
