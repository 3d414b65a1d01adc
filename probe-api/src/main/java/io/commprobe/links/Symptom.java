package io.commprobe.links;

/** What is wrong with a link. */
public enum Symptom {
  /** Its 1-byte time is too long. */
  LATENCY,
  /** Its bandwidth is too low, in one direction or both. */
  BANDWIDTH,
  /** It stalls, or is slow in some measurements and normal in others. */
  INTERMITTENT,
  /** A message did not arrive within the timeout. */
  TIMEOUT,
  /** A message arrived with other bytes than were sent. */
  CORRUPTION
}
