package io.commprobe.report;

import io.commprobe.Measurement;
import io.commprobe.ProbeException;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.group.GroupResult;
import io.commprobe.group.OperationsResult;
import io.commprobe.internal.render.ResultRenderer;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Checks that results measure the same thing, and describes the conditions that differ. */
final class Compatibility {
  private Compatibility() {}

  /** Throws {@code BAD_INPUT} unless {@code baseline} can be compared with {@code current}. */
  static void requireComparable(Result baseline, Result current) {
    Map<String, Object> expected = describeWorkload(current);
    Map<String, Object> actual = describeWorkload(baseline);
    expected.forEach(
        (name, value) -> {
          if (!value.equals(actual.get(name))) {
            throw new ProbeException(
                ProbeException.Kind.BAD_INPUT,
                ("the results must have the same " + name + ", but a baseline has ")
                    + (actual.get(name) + " and the new result has " + value));
          }
        });
  }

  /** Returns the properties that define what {@code result} measured, the kind first. */
  private static Map<String, Object> describeWorkload(Result result) {
    Map<String, Object> workload = new LinkedHashMap<>();
    String mode = Formats.formatConstant(result.conditions().mode());
    if (result instanceof Measurement || result instanceof SweepResult) {
      workload.put("kind", "a pair measurement");
      workload.put("mode", mode);
    } else if (result instanceof LinkReport) {
      workload.put("kind", "a link test");
      workload.put("mode", mode);
    } else if (result instanceof GroupResult group) {
      workload.put("kind", "a collective or exchange");
      workload.put("operation", group.getOperationName());
      workload.put("rank count", result.conditions().ranks().size());
      workload.put("maxNeighbours", group.maxNeighbours());
      workload.put("bufferKind", Formats.formatConstant(group.bufferKind()));
      workload.put("workingSetBytes", group.workingSetBytes());
    } else if (result instanceof OperationsResult) {
      workload.put("kind", "application operations");
      workload.put("rank count", result.conditions().ranks().size());
    } else {
      throw Checks.createBadInput(
          "a result to compare",
          "a pair measurement, a link test or a group measurement",
          "a " + result.getClass().getSimpleName());
    }
    return workload;
  }

  /** Returns notes on the conditions that differ, the caveats and the current findings. */
  static List<String> describeDifferences(List<Result> baselines, Result current) {
    Set<String> notes = new LinkedHashSet<>();
    Map<String, String> after = describeConditions(current);
    for (Result baseline : baselines) {
      Map<String, String> before = describeConditions(baseline);
      Set<String> names = new LinkedHashSet<>(before.keySet());
      names.addAll(after.keySet());
      if (Set.copyOf(baseline.conditions().hosts())
          .equals(Set.copyOf(current.conditions().hosts()))) {
        names.remove("hosts");
      }
      for (String name : names) {
        String oldValue = before.getOrDefault(name, "not known");
        String newValue = after.getOrDefault(name, "not known");
        if (!oldValue.equals(newValue)) {
          notes.add(name + ": was " + oldValue + "; now " + newValue);
        }
      }
      if (!Objects.equals(before.get("message size"), after.get("message size"))) {
        notes.add("transfer times were not compared where the message sizes differ");
      }
    }
    baselines.stream()
        .flatMap(baseline -> baseline.caveats().stream())
        .sorted()
        .forEach(caveat -> notes.add("earlier run: " + caveat.description()));
    current.caveats().stream()
        .sorted()
        .forEach(caveat -> notes.add("later run: " + caveat.description()));
    if (current instanceof LinkReport report && !report.healthy()) {
      int otherCount = report.findings().size() - 1;
      notes.add(
          ("the later run found: " + report.findings().get(0))
              + (otherCount > 0 ? " (and " + otherCount + " more)" : ""));
    }
    return new ArrayList<>(notes);
  }

  private static Map<String, String> describeConditions(Result result) {
    Map<String, String> conditions = ResultRenderer.describeConditions(result);
    if (result instanceof LinkReport report) {
      conditions.put("ranks", Integer.toString(report.conditions().ranks().size()));
      conditions.put("schedule", report.schedule());
      conditions.put("message size", report.bytes() + " B");
    }
    return conditions;
  }
}
