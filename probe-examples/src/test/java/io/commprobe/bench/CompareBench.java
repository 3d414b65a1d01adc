package io.commprobe.bench;

import io.commprobe.Result;
import io.commprobe.internal.util.Formats;
import io.commprobe.report.Comparison;
import io.commprobe.report.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Counts the outcomes of comparisons between saved results of real launches. */
public final class CompareBench {
  private static final int MAX_BASELINES = 5;
  private static final int TRIAL_COUNT = 500;

  private CompareBench() {}

  /** Takes a directory of healthy results, and optionally one of results with a fault. */
  public static void main(String[] args) throws IOException {
    List<Result> healthy = loadResults(Path.of(args[0]));
    List<Result> candidates = args.length > 1 ? loadResults(Path.of(args[1])) : healthy;
    List<Comparison> pairs = new ArrayList<>();
    for (Result candidate : candidates) {
      for (Result baseline : healthy) {
        if (!baseline.equals(candidate)) {
          pairs.add(Comparison.of(baseline, candidate));
        }
      }
    }
    printOutcomes("1 baseline", pairs);
    for (int count = 2; count <= Math.min(MAX_BASELINES, healthy.size() - 1); count++) {
      List<Comparison> trials = new ArrayList<>();
      Random random = new Random(1);
      for (int trial = 0; trial < TRIAL_COUNT; trial++) {
        Result candidate = candidates.get(trial % candidates.size());
        List<Result> baselines = new ArrayList<>(healthy);
        baselines.remove(candidate);
        Collections.shuffle(baselines, random);
        trials.add(Comparison.of(baselines.subList(0, count), candidate));
      }
      printOutcomes(count + " baselines", trials);
    }
  }

  private static List<Result> loadResults(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.sorted().map(Results::load).toList();
    }
  }

  private static void printOutcomes(String label, List<Comparison> comparisons) {
    for (Comparison.Outcome outcome :
        List.of(Comparison.Outcome.REGRESSED, Comparison.Outcome.INCONCLUSIVE)) {
      long count = comparisons.stream().filter(c -> c.getOutcome() == outcome).count();
      System.out.println(
          label
              + ", "
              + Formats.formatConstant(outcome)
              + ": "
              + count
              + " of "
              + comparisons.size());
    }
  }
}
