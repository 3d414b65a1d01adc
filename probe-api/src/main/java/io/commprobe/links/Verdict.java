package io.commprobe.links;

/** What a link test concluded about one link. */
public enum Verdict {
  /** As fast as links of its kind. */
  OK,
  /** Slow while other links were busy, and not confirmed to be slow alone. Not a fault. */
  CONTENDED,
  /** Slow, or intermittently slow, even when retested alone. */
  SLOW,
  /** Timed out or corrupted its data, so it has no values. */
  FAILED
}
