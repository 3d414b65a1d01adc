package io.commprobe.internal.group;

/**
 * The code that a {@link GroupSampler} times. For each burst, all ranks call {@link #beginBurst},
 * {@link #timeRepetitions} and {@link #endBurst}.
 */
interface Workload {
  /** What a burst is for. */
  enum Purpose {
    /** Gets the code compiled; the times are not used. */
    WARM_UP,
    TIME,
    /** Also verifies the data that the last repetition received. */
    TIME_AND_VERIFY
  }

  /** Has the timed code compiled if that needs no real calls, and returns whether it did. */
  default boolean warmUpWithoutTraffic() {
    return false;
  }

  /** Returns what an error says was being timed, such as "allreduce of 8 B". */
  String describeSeries(GroupSeries series);

  void beginBurst(GroupSeries series, Purpose purpose);

  /** Runs the untimed setup, passes a barrier, and returns this rank's time in nanoseconds. */
  long timeRepetition();

  /** Stores the times of {@code count} repetitions in {@code nanos}. */
  default void timeRepetitions(long[] nanos, int count) {
    for (int i = 0; i < count; i++) {
      nanos[i] = timeRepetition();
    }
  }

  default void endBurst() {}
}
