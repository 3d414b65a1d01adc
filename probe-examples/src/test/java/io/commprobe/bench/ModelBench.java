package io.commprobe.bench;

import io.commprobe.CostModel;
import io.commprobe.Measurement;
import io.commprobe.SweepResult;
import io.commprobe.cli.input.InputFile;
import io.commprobe.internal.stats.OrderStatistics;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Evaluates the cost model on files that {@code commprobe fit} reads. {@code accuracy FILE...}
 * prints prediction errors; {@code switches FILE...} counts the files with each list of switches.
 */
public final class ModelBench {
  private ModelBench() {}

  /** Takes {@code accuracy} or {@code switches}, then the files. */
  public static void main(String[] args) {
    if (args.length < 2 || !List.of("accuracy", "switches").contains(args[0])) {
      throw new IllegalArgumentException("usage: ModelBench accuracy|switches FILE...");
    }
    List<Path> files = List.of(args).subList(1, args.length).stream().map(Path::of).toList();
    if (args[0].equals("accuracy")) {
      printAccuracy(files);
    } else {
      printSwitchCounts(files);
    }
  }

  private static void printAccuracy(List<Path> files) {
    double[] errors = new double[files.size()];
    double maxError = 0;
    for (int i = 0; i < errors.length; i++) {
      List<Measurement> points = readSweep(files.get(i)).measurements();
      CostModel model = CostModel.of(points);
      for (Measurement point : points) {
        maxError = Math.max(maxError, computeErrorPercent(model, point));
      }
      errors[i] = computeLeaveOneOutPercent(points);
      BenchmarkOutput.print("leave-one-out error, " + files.get(i).getFileName(), errors[i], "%");
    }
    BenchmarkOutput.print(
        "leave-one-out error, median of the tables", OrderStatistics.computeMedian(errors), "%");
    BenchmarkOutput.print("largest error at a measured size", maxError, "%");
  }

  /** Returns the median error of predicting each interior point from all the others. */
  private static double computeLeaveOneOutPercent(List<Measurement> points) {
    double[] errors = new double[points.size() - 2];
    for (int i = 0; i < errors.length; i++) {
      List<Measurement> remaining = new ArrayList<>(points);
      Measurement omitted = remaining.remove(i + 1);
      errors[i] = computeErrorPercent(CostModel.of(remaining), omitted);
    }
    return OrderStatistics.computeMedian(errors);
  }

  private static double computeErrorPercent(CostModel model, Measurement point) {
    return 100 * Math.abs(model.predictMicros(point.bytes()) / point.oneWayMicros() - 1);
  }

  private static void printSwitchCounts(List<Path> files) {
    Map<String, Integer> counts = new TreeMap<>();
    double[] refinementCounts = new double[files.size()];
    for (int i = 0; i < refinementCounts.length; i++) {
      SweepResult sweep = readSweep(files.get(i));
      counts.merge(sweep.model().switchBytes().toString(), 1, Integer::sum);
      refinementCounts[i] = sweep.refinements().size();
    }
    counts.forEach(
        (switches, count) ->
            System.out.println("switches at " + switches + ": " + count + " of " + files.size()));
    BenchmarkOutput.print("refinements", OrderStatistics.computeMedian(refinementCounts), "sizes");
  }

  private static SweepResult readSweep(Path file) {
    return (SweepResult) InputFile.read(file);
  }
}
