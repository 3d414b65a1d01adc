package io.commprobe.report;

import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.ProbeException;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.group.GroupResult;
import io.commprobe.group.OperationsResult;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
      workload.put("definition of time", describeDefinition(group));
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

  private static String describeDefinition(GroupResult group) {
    return "'" + group.getTimeDefinition().description() + "'";
  }

  /** Returns notes on the conditions that differ, the caveats and the current findings. */
  static Set<String> describeDifferences(List<Result> baselines, Result current) {
    Set<String> notes = new LinkedHashSet<>();
    Map<String, String> after = describeConditions(current);
    for (Result baseline : baselines) {
      describeConditions(baseline)
          .forEach(
              (name, oldValue) -> {
                String newValue = after.getOrDefault(name, "");
                if (!oldValue.equals(newValue) && !oldValue.isEmpty() && !newValue.isEmpty()) {
                  notes.add(name + ": was " + oldValue + "; now " + newValue);
                }
              });
      describeUnmatchedHosts("earlier", baseline, current).ifPresent(notes::add);
      describeUnmatchedHosts("later", current, baseline).ifPresent(notes::add);
    }
    baselines.stream()
        .flatMap(baseline -> baseline.caveats().stream())
        .sorted()
        .forEach(caveat -> notes.add("earlier run: " + caveat.description()));
    current.caveats().stream()
        .sorted()
        .forEach(caveat -> notes.add("later run: " + caveat.description()));
    if (current instanceof LinkReport report && !report.findings().isEmpty()) {
      notes.add("the later run found: " + Formats.formatList(report.findings(), 1));
    }
    return notes;
  }

  private static Optional<String> describeUnmatchedHosts(String run, Result result, Result other) {
    Set<String> hosts = new LinkedHashSet<>(result.conditions().hosts());
    hosts.removeAll(Set.copyOf(other.conditions().hosts()));
    return describeUnmatched("host", run, List.copyOf(hosts))
        .filter(note -> !other.conditions().hosts().isEmpty());
  }

  /** Returns a note on what only the "earlier" or the "later" run has, if anything. */
  static Optional<String> describeUnmatched(String noun, String run, List<String> names) {
    String count = Formats.formatCount(names.size(), noun);
    return Optional.of(count + " only in the " + run + " run: " + Formats.formatList(names, 8))
        .filter(note -> !names.isEmpty());
  }

  /** Returns the conditions by name; an unknown one is empty. */
  private static Map<String, String> describeConditions(Result result) {
    Conditions conditions = result.conditions();
    Map<String, String> values = new LinkedHashMap<>();
    values.put("library", conditions.library().strip().replaceAll("\\s+", " "));
    values.put("source", conditions.path());
    values.put("JVM", conditions.jvm());
    values.put("settings", conditions.ranks().isEmpty() ? "" : conditions.options().toString());
    values.put("commprobe", conditions.commprobeVersion());
    if (result instanceof LinkReport report) {
      values.put("ranks", Integer.toString(conditions.ranks().size()));
      values.put("schedule", report.schedule());
      values.put("message size", report.bytes() + " B");
    }
    return values;
  }
}
