package io.commprobe.internal.json;

import io.commprobe.ProbeOptions;
import java.time.Duration;

/** The saved fields of {@link ProbeOptions}. */
record SavedOptions(
    Duration timeout,
    Duration budget,
    double precision,
    int repetitions,
    long volumeBytes,
    boolean separateBuffers) {

  static SavedOptions of(ProbeOptions options) {
    return new SavedOptions(
        options.timeout(),
        options.budget(),
        options.precision(),
        options.repetitions(),
        options.volumeBytes(),
        options.separateBuffers());
  }

  ProbeOptions toOptions() {
    ProbeOptions.Builder options = ProbeOptions.builder().timeout(timeout).budget(budget);
    options.precision(precision).volumeBytes(volumeBytes).separateBuffers(separateBuffers);
    return (repetitions == 0 ? options : options.repetitions(repetitions)).build();
  }
}
