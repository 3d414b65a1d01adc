package io.commprobe.bench;

import io.commprobe.Measurement;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import io.commprobe.mpi.internal.LauncherEnvironment;
import java.util.Arrays;
import java.util.function.DoubleSupplier;

/** Prints a benchmark's results, from one rank, as "name: value unit". */
final class BenchmarkOutput {
  private BenchmarkOutput() {}

  static void print(String name, double value, String unit) {
    if (LauncherEnvironment.isFirstRank()) {
      System.out.println(name + ": " + Formats.formatNumber(value) + " " + unit);
    }
  }

  static double computeMedian(double[] values) {
    return OrderStatistics.computeMedian(values);
  }

  static double computeMedian(int runs, DoubleSupplier run) {
    double[] values = new double[runs];
    Arrays.setAll(values, i -> run.getAsDouble());
    return computeMedian(values);
  }

  static int getRepetitionsPerBatch(Measurement measurement) {
    return (int) (measurement.timing().repetitions() / measurement.timing().samples());
  }

  static double measureMillis(Runnable run) {
    long start = System.nanoTime();
    run.run();
    return (System.nanoTime() - start) / 1e6;
  }
}
