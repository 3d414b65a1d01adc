package io.commprobe.internal.json;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.ProbeOptions;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The records that are saved in place of the values that are not records. */
public final class SavedForms {
  /** A result of any kind. */
  record Tagged(ResultKind kind, Result result) {
    Tagged(Result result) {
      this(ResultKind.of(result), result);
    }
  }

  /** What a comparison is computed from. */
  public record ComparisonInput(List<Result> baselines, Result current, double threshold)
      implements Result {
    @Override
    public Conditions conditions() {
      return current.conditions();
    }

    @Override
    public Set<Caveat> caveats() {
      return current.caveats();
    }
  }

  /** A sweep. In a file, a measurement has {@code conditions} only if they differ from these. */
  record Sweep(
      Conditions conditions,
      List<Measurement> measurements,
      List<Measurement> refinements,
      List<Integer> unreachedBytes) {
    Sweep(SweepResult sweep) {
      this(sweep.conditions(), sweep.measurements(), sweep.refinements(), sweep.unreachedBytes());
    }

    SweepResult toResult() {
      return SweepResult.of(measurements, refinements, unreachedBytes);
    }
  }

  /** The fields of {@link ProbeOptions}. */
  record Options(
      Duration timeout,
      Duration budget,
      double precision,
      int repetitions,
      long volumeBytes,
      boolean separateBuffers) {
    Options(ProbeOptions options) {
      this(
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

  private SavedForms() {}
}
