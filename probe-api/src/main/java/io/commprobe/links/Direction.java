package io.commprobe.links;

/**
 * The direction in which bandwidth is too low, seen from a finding's host, rank or rack. For two
 * ranks or two hosts it is seen from the first.
 */
public enum Direction {
  /** Both directions, or a symptom that has no direction. */
  BOTH,
  /** Only what it sends. */
  OUTBOUND,
  /** Only what it receives. */
  INBOUND
}
