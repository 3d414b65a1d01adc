package io.commprobe.cli;

import io.commprobe.cli.input.InputFile;
import io.commprobe.cli.input.Run;
import io.commprobe.internal.util.Checks;
import io.commprobe.report.Comparison;
import io.commprobe.report.HtmlReport;
import io.commprobe.report.TextReport;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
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
      converter = Converters.Threshold.class,
      description = "Ignore changes in time up to this. Default: 10%%.")
  double threshold = Comparison.DEFAULT_THRESHOLD;

  @Mixin Output output;
  @Mixin InputOptions input;

  @Override
  public Integer call() {
    output.checkWritable();
    if (files.size() < 2) {
      throw Checks.createBadInput("the number of files (OLD... NEW)", "at least 2", files.size());
    }
    Map<Path, List<Run>> baselines = new LinkedHashMap<>();
    List<Path> distinctFiles = files.stream().distinct().toList();
    List<List<Run>> runs =
        distinctFiles.parallelStream()
            .map(file -> InputFile.readRuns(file, input.selector))
            .toList();
    List<Run> current = runs.get(distinctFiles.indexOf(files.get(files.size() - 1)));
    selectBaselineFiles()
        .forEach(file -> baselines.put(file, runs.get(distinctFiles.indexOf(file))));
    // A wildcard may match the new result or a copy, which as a baseline would hide any regression.
    if (!baselines.values().stream().allMatch(current::equals)) {
      baselines.values().removeIf(current::equals);
    }
    Map<String, Comparison> parts = RunMatcher.compareRuns(baselines, current, threshold);
    output.writeTable(
        ResultCsv.createChangeTable(parts),
        () -> TextReport.ofComparisons(parts),
        () -> HtmlReport.ofComparisons(parts));
    if (output.printsData()) {
      parts.values().stream()
          .flatMap(part -> part.notes().stream())
          .distinct()
          .forEach(input::printNote);
    }
    return parts.values().stream().anyMatch(Comparison::regressed) ? Main.FAULT_FOUND : Main.OK;
  }

  /** Returns the baseline files without repeats, which would understate the noise. */
  private Collection<Path> selectBaselineFiles() {
    Map<Path, Path> byAbsolutePath = new LinkedHashMap<>();
    for (Path file : files.subList(0, files.size() - 1)) {
      byAbsolutePath.put(file.toAbsolutePath().normalize(), file);
    }
    return byAbsolutePath.values();
  }
}
