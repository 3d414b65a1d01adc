package io.commprobe.group;

/** What the times of a {@link GroupResult} mean. Only times of one definition are comparable. */
public enum TimeDefinition {
  /** The probe's own measurements. */
  SLOWEST_RANK("Each repetition counts as the slowest rank's time."),
  /** Logs of the OSU Micro-Benchmarks. */
  OSU("Times are OSU's: the mean over ranks and calls, with a barrier between calls."),
  /** Logs of the Intel MPI Benchmarks. */
  IMB("Times are IMB's t_avg: the mean over ranks and calls, in which the root may rotate.");

  private final String description;

  TimeDefinition(String description) {
    this.description = description;
  }

  /** Returns a sentence for a report. */
  public String description() {
    return description;
  }
}
