package io.commprobe.cli;

import io.commprobe.cli.input.InputFile;
import io.commprobe.cli.input.Run;
import io.commprobe.internal.render.ComparisonRenderer;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.report.Comparison;
import io.commprobe.report.Comparison.Change;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Compares a result file with baseline files, and exits with status 1 on a regression. */
@Command(
    name = "compare",
    description = "Compare a result with baselines. Exits with 1 on a regression.")
final class CompareCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "OLD... NEW",
      hideParamSyntax = true,
      description =
          "One or more baselines, each from a launch of its own, then the new result. Any file that report reads.")
  List<Path> files = List.of();

  @Option(
      names = "--threshold",
      paramLabel = "PERCENT",
      description = "Ignore changes in time up to this. Default: 10%%.")
  @Nullable String percent;

  @Mixin Output output;
  @Mixin InputOptions input;

  @Override
  public Integer call() {
    double threshold = percent == null ? Comparison.DEFAULT_THRESHOLD : parsePercent(percent);
    output.checkWritable();
    if (files.size() < 2) {
      throw Checks.createBadInput("the number of files (OLD... NEW)", "at least 2", files.size());
    }
    Path currentFile = files.get(files.size() - 1);
    Collection<Path> baselineFiles = selectBaselineFiles();
    Map<Path, List<Run>> runs =
        Stream.concat(baselineFiles.stream(), Stream.of(currentFile))
            .distinct()
            .toList()
            .parallelStream()
            .collect(
                Collectors.toMap(
                    file -> file,
                    file -> InputFile.readRuns(file, input.selector),
                    (a, b) -> a,
                    LinkedHashMap::new));
    List<Run> current = runs.getOrDefault(currentFile, List.of());
    runs.keySet().retainAll(baselineFiles);
    Map<String, Comparison> parts = RunMatcher.compareRuns(runs, current, threshold);
    output.writeTable(createRows(parts), writer -> ComparisonRenderer.renderParts(parts, writer));
    if (output.printsData()) {
      parts.values().stream()
          .flatMap(part -> part.notes().stream())
          .distinct()
          .forEach(input::printNote);
    }
    return parts.values().stream().anyMatch(Comparison::regressed) ? Main.FAULT_FOUND : Main.OK;
  }

  private static Rows createRows(Map<String, Comparison> parts) {
    return new Rows(
        "subject,figure,old_us,new_us,change_percent,noise_percent,outcome",
        () ->
            parts.entrySet().stream()
                .flatMap(
                    part -> {
                      String prefix = parts.size() > 1 ? part.getKey() + ": " : "";
                      return part.getValue().changes().map(change -> createRow(prefix, change));
                    }));
  }

  private static List<Object> createRow(String figurePrefix, Change change) {
    OptionalDouble relativeChange = change.relativeChange();
    return List.of(
        change.subject(),
        figurePrefix + change.figure(),
        Rows.toCell(change.beforeMicros()),
        Rows.toCell(change.afterMicros()),
        relativeChange.isPresent() ? 100 * relativeChange.getAsDouble() : "",
        relativeChange.isPresent() ? 100 * change.noise() : "",
        Formats.formatConstant(change.outcome()));
  }

  /**
   * Returns the baseline files without repeats, which would understate the noise. A wildcard may
   * also match the new result, which as a baseline would hide any regression.
   */
  private Collection<Path> selectBaselineFiles() {
    Map<Path, Path> byAbsolutePath = new LinkedHashMap<>();
    for (Path file : files.subList(0, files.size() - 1)) {
      byAbsolutePath.put(file.toAbsolutePath().normalize(), file);
    }
    if (byAbsolutePath.size() > 1) {
      byAbsolutePath.remove(files.get(files.size() - 1).toAbsolutePath().normalize());
    }
    return byAbsolutePath.values();
  }

  private static double parsePercent(String percent) {
    if (!percent.matches("\\d*\\.?\\d+%?")) {
      throw Checks.createBadInput(
          "--threshold", "a percentage of at least 0, such as 10 or 2.5%", percent);
    }
    double value = Double.parseDouble(percent.replace("%", ""));
    if (value > 0 && value < 1 && !percent.endsWith("%")) {
      throw Checks.createBadInput(
          "--threshold", "written with % if below 1, as it could be meant as a fraction", percent);
    }
    return value / 100;
  }
}
