package io.commprobe.cli;

import io.commprobe.ProbeException;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.cli.input.Run;
import io.commprobe.internal.util.Checks;
import io.commprobe.report.Comparison;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Compares every run in a new file with the baselines' runs of the same benchmark. */
final class RunMatcher {
  private static final Pattern COUNTER = Pattern.compile("(?i)\\W*(run|trial|iteration)?[\\W\\d]*");

  // Runs without a label are each compared with all runs of the baselines.
  private static final int MAX_PAIRS = 100_000;

  private RunMatcher() {}

  /** Returns the comparisons by name. A benchmark that only one side has is bad input. */
  static Map<String, Comparison> compareRuns(
      Map<Path, List<Run>> baselines, List<Run> current, double threshold) {
    Map<String, List<Run>> currentByName = groupByName(current);
    Map<String, List<Run>> baselinesByName = new LinkedHashMap<>();
    baselines.forEach(
        (file, runs) -> {
          Map<String, List<Run>> byName = groupByName(runs);
          if (byName.size() == 1
              && currentByName.size() == 1
              && mayDiffer(runs.get(0), current.get(0))) {
            byName = Map.of(current.get(0).name(), runs);
          }
          requireNames(byName, currentByName, file + ", but not in the new file");
          requireNames(currentByName, byName, "the new file, but not in " + file);
          byName.forEach(
              (name, list) ->
                  baselinesByName.computeIfAbsent(name, unused -> new ArrayList<>()).addAll(list));
        });
    Map<List<String>, List<Run>> baselinesByLabel = new HashMap<>();
    baselinesByName.forEach(
        (name, runs) ->
            baselinesByLabel.putAll(
                runs.stream().collect(Collectors.groupingBy(run -> List.of(name, run.label())))));
    Map<String, Comparison> comparisons = new LinkedHashMap<>();
    int pairCount = 0;
    for (Run run : current) {
      String name = run.name();
      if (currentByName.getOrDefault(name, List.of()).size() > 1) {
        name += (run.label().isEmpty() ? "" : "; " + run.label()) + "; line " + run.lineNumber();
      }
      // A label that both sides have, such as two host names, identifies a run. A counter does not.
      List<Run> labelled =
          baselinesByLabel.getOrDefault(List.of(run.name(), run.label()), List.of());
      boolean identified = !labelled.isEmpty() && !COUNTER.matcher(run.label()).matches();
      List<Result> results =
          (identified ? labelled : baselinesByName.getOrDefault(run.name(), List.of()))
              .stream().map(Run::result).toList();
      pairCount += results.size();
      Checks.requireBetween("the number of pairs of a new and an old run", 1, MAX_PAIRS, pairCount);
      comparisons.put(name, Comparison.of(results, run.result(), threshold));
    }
    return comparisons;
  }

  private static Map<String, List<Run>> groupByName(List<Run> runs) {
    return runs.stream()
        .collect(Collectors.groupingBy(Run::name, LinkedHashMap::new, Collectors.toList()));
  }

  // Every tool times a pair in the same way, and Comparison checks a saved result itself.
  private static boolean mayDiffer(Run baseline, Run current) {
    return baseline.name().isEmpty()
        || current.name().isEmpty()
        || baseline.result() instanceof SweepResult
        || current.result() instanceof SweepResult;
  }

  private static void requireNames(
      Map<String, List<Run>> runs, Map<String, List<Run>> others, String location) {
    for (String name : runs.keySet()) {
      if (!name.isEmpty() && !others.containsKey(name)) {
        throw new ProbeException(
            ProbeException.Kind.BAD_INPUT,
            "the table '"
                + name
                + "' is in "
                + location
                + "; to compare only some tables, use --table");
      }
    }
  }
}
