package io.commprobe.internal.json;

import io.commprobe.Measurement;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.group.GroupResult;
import io.commprobe.group.LoadResult;
import io.commprobe.group.OperationsResult;
import io.commprobe.internal.util.Checks;
import io.commprobe.links.LinkReport;
import io.commprobe.monitor.MonitorSnapshot;
import io.commprobe.placement.Placement;

/** The values of the envelope's {@code kind} field, with the class that each stands for. */
enum ResultKind {
  MEASUREMENT(Measurement.class),
  SWEEP(SweepResult.class),
  LINKS(LinkReport.class),
  MONITOR(MonitorSnapshot.class),
  GROUP(GroupResult.class),
  LOAD(LoadResult.class),
  OPERATIONS(OperationsResult.class),
  PLACEMENT(Placement.class),
  COMPARISON(SavedForms.ComparisonInput.class);

  private final Class<? extends Result> resultClass;

  ResultKind(Class<? extends Result> resultClass) {
    this.resultClass = resultClass;
  }

  static ResultKind of(Result result) {
    for (ResultKind kind : values()) {
      if (kind.resultClass.isInstance(result)) {
        return kind;
      }
    }
    throw Checks.createBadInput("result", "of a commprobe class", result.getClass().getName());
  }

  Class<? extends Result> getResultClass() {
    return resultClass;
  }
}
