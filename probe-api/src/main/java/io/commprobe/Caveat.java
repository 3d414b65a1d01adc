package io.commprobe;

/** A reason to trust a measurement less. */
public enum Caveat {
  /** Ranks ran on the same core, so the time includes the scheduler. */
  SHARED_CORE("ranks shared a core"),
  /** A garbage collection ran on one of the ranks while it was being timed. */
  GARBAGE_COLLECTION("a garbage collection fell inside the timing"),
  /** Sampling ended before it met the precision target, or the link's time was unstable. */
  PRECISION_MISSED("the precision target was missed"),
  /** The JIT had not compiled the timed loop on one of the ranks, so short times are too high. */
  NOT_COMPILED("the timed loop was not compiled"),
  /** The CPU quota of a rank's cgroup, such as a container's limit, stops it from time to time. */
  CPU_QUOTA("a CPU quota throttled the ranks");

  private final String description;

  Caveat(String description) {
    this.description = description;
  }

  /** Returns a phrase for a report. */
  public String description() {
    return description;
  }
}
