package io.commprobe.internal.sampling;

/**
 * One repetition, as the leader runs it. Except in {@link #BOTH} the follower only replies, so
 * every repetition starts and ends on the leader's clock.
 */
public enum TrafficPattern {
  /** Sends a message, then receives the reply. */
  PING,
  /** Sends a window, then receives an acknowledgement. */
  SOURCE,
  /** Sends an acknowledgement, then receives a window. */
  SINK,
  /** Sends a window and receives one at the same time. */
  BOTH;

  /** Returns the pattern with the directions swapped. */
  public TrafficPattern reverse() {
    return this == SOURCE ? SINK : this == SINK ? SOURCE : this;
  }

  /** Returns in how many directions payloads travel. */
  int countDirections() {
    return this == SOURCE || this == SINK ? 1 : 2;
  }
}
