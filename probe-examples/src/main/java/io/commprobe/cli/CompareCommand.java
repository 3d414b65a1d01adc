package io.commprobe.cli;

import io.commprobe.Result;
import io.commprobe.cli.input.InputFile;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.report.Comparison;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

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
  @Spec CommandSpec command;

  @Override
  public Integer call() {
    double threshold = percent == null ? Comparison.DEFAULT_THRESHOLD : parsePercent(percent);
    output.checkWritable();
    if (files.size() < 2) {
      throw Checks.createBadInput("the number of files (OLD... NEW)", "at least 2", files.size());
    }
    List<Result> results = readResults();
    Result current = results.get(results.size() - 1);
    Comparison comparison =
        Comparison.of(results.subList(0, results.size() - 1), current, threshold);
    ComparisonView view = new ComparisonView(comparison, threshold, current);
    output.writeTable(view.createTable(), view::renderReport);
    if (output.printsData()) {
      for (String note : comparison.notes()) {
        command.commandLine().getErr().println("note: " + Formats.escapeControlCharacters(note));
      }
    }
    return comparison.regressed() ? Main.FAULT_FOUND : Main.OK;
  }

  /** Returns the baselines and then the new result. */
  private List<Result> readResults() {
    List<Path> selected = new ArrayList<>(selectBaselineFiles());
    selected.add(files.get(files.size() - 1));
    // Small files are read in order, and so are their notes.
    boolean large =
        selected.stream().allMatch(file -> file.toFile().length() > InputFile.MAX_TABLE_BYTES);
    return (large ? selected.parallelStream() : selected.stream()).map(output::readInput).toList();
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
