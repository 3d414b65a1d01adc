package io.commprobe.internal.diagnosis;

import io.commprobe.links.Link;

/** The two values that a link is judged by. Both are times, so more is worse. */
public enum Metric {
  LATENCY,
  TRANSFER;

  /** Returns a link's time; for the transfer time, that of the slower direction. */
  public float getMicros(Link link) {
    return this == LATENCY ? link.latencyMicros() : link.worseTransferMicros();
  }
}
