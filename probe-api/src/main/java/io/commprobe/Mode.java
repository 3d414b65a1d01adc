package io.commprobe;

/** The traffic that a measurement times. In every mode, bandwidth is bytes / one-way time. */
public enum Mode {
  /** One message there, one back. The one-way time is half the round trip. */
  PING_PONG,
  /**
   * A window of sends, then one acknowledgement; each direction is measured by itself. The one-way
   * time is the time per message.
   */
  STREAM,
  /**
   * Both sides send a window at once. The one-way time is the time per message, counting the
   * messages of both directions.
   */
  BIDIRECTIONAL
}
