package io.commprobe.internal.diagnosis;

import io.commprobe.links.Link;

/** The two times of a link. */
public enum Metric {
  LATENCY,
  TRANSFER;

  /** Returns the time of the slower direction, or 0 if it was not measured. */
  public float getMicros(Link link) {
    return this == LATENCY ? link.latencyMicros() : link.worseTransferMicros();
  }

  /** Returns the time of what {@code sender} sends, or 0 if it was not measured. */
  float getMicros(Link link, int sender) {
    return this == LATENCY ? link.latencyMicros() : link.getTransferMicrosFrom(sender);
  }
}
