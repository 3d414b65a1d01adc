package io.commprobe.bench;

import io.commprobe.Probe;
import io.commprobe.examples.OpenMpiPlate;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.mpi.OpenMpiProbe;
import java.util.Arrays;
import mpi.MPI;
import mpi.MPIException;
import org.jspecify.annotations.Nullable;

/**
 * The heat solver's wall time with and without the monitor. Separate launches differ by more than
 * the monitor's cost, so one job alternates between blocks of steps with and without it.
 */
public final class OpenMpiMonitorBench {
  private static final int BLOCK_PAIR_COUNT = 5;

  /** Several seconds, so that a new monitor has reached its usual rate of rounds. */
  private static final int STEPS_PER_BLOCK = 30_000;

  private OpenMpiMonitorBench() {}

  /** Runs under mpirun. Takes "balanced" or "imbalanced". */
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    boolean imbalanced = args[0].equals("imbalanced");
    try (Probe probe = OpenMpiProbe.attach(MPI.COMM_WORLD)) {
      OpenMpiPlate plate = new OpenMpiPlate(probe.rank(), probe.size(), 1);
      timeBlock(plate, imbalanced, probe.monitor());
      double[] addedPercent = new double[BLOCK_PAIR_COUNT];
      double spentNanos = 0;
      double totalNanos = 0;
      double roundCount = 0;
      for (int pair = 0; pair < BLOCK_PAIR_COUNT; pair++) {
        // A monitor that outlived its block would earn credit during the block without it.
        double withoutNanos = timeBlock(plate, imbalanced, null);
        LinkMonitor monitor = probe.monitor();
        long initialRounds = monitor.statistics().rounds();
        double withNanos = timeBlock(plate, imbalanced, monitor);
        addedPercent[pair] = 100 * (withNanos / withoutNanos - 1);
        spentNanos += (double) monitor.statistics().spent().toNanos();
        totalNanos += withNanos;
        roundCount += (double) (monitor.statistics().rounds() - initialRounds);
      }
      BenchmarkOutput.print(
          "added wall time, median", BenchmarkOutput.computeMedian(addedPercent), "%");
      BenchmarkOutput.print(
          "added wall time, lowest pair", Arrays.stream(addedPercent).min().orElseThrow(), "%");
      BenchmarkOutput.print(
          "added wall time, highest pair", Arrays.stream(addedPercent).max().orElseThrow(), "%");
      BenchmarkOutput.print("time inside step()", 100 * spentNanos / totalNanos, "%");
      BenchmarkOutput.print("rounds", roundCount / (totalNanos / 1e9), "per second");
    }
    MPI.Finalize();
  }

  /** With imbalance, odd and even ranks take turns to compute twice before the monitor's step. */
  private static double timeBlock(
      OpenMpiPlate plate, boolean imbalanced, @Nullable LinkMonitor monitor) throws MPIException {
    int rank = MPI.COMM_WORLD.getRank();
    MPI.COMM_WORLD.barrier();
    long start = System.nanoTime();
    for (int step = 0; step < STEPS_PER_BLOCK; step++) {
      plate.runStep();
      if (imbalanced && (step + rank) % 2 == 0) {
        plate.updateRows(0);
      }
      if (monitor != null) {
        monitor.step();
      }
    }
    MPI.COMM_WORLD.barrier();
    return (double) (System.nanoTime() - start);
  }
}
