package io.commprobe.bench;

import com.sun.management.ThreadMXBean;
import io.commprobe.Probe;
import io.commprobe.examples.OpenMpiPlate;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.mpi.OpenMpiProbe;
import java.lang.management.ManagementFactory;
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

  /** Runs under mpirun. Takes "balanced", "imbalanced" or "idle". */
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    if (args[0].equals("idle")) {
      try (Probe probe = OpenMpiProbe.attach(MPI.COMM_WORLD)) {
        printIdleStep("step()", probe.monitor(), false);
        printIdleStep("step(computeNanos)", probe.monitor(), true);
      }
      MPI.Finalize();
      return;
    }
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

  /** Few blocks contain a synchronization, so the median block is all idle steps. */
  private static void printIdleStep(String name, LinkMonitor monitor, boolean passesTime) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    double[] nanos = new double[301];
    double[] bytes = new double[nanos.length];
    for (int block = 0; block < nanos.length; block++) {
      long startBytes = threads.getCurrentThreadAllocatedBytes();
      long start = System.nanoTime();
      for (int step = 0; step < STEPS_PER_BLOCK; step++) {
        if (passesTime) {
          monitor.step(step);
        } else {
          monitor.step();
        }
      }
      nanos[block] = (double) (System.nanoTime() - start) / STEPS_PER_BLOCK;
      bytes[block] = (double) (threads.getCurrentThreadAllocatedBytes() - startBytes);
    }
    BenchmarkOutput.print(name, BenchmarkOutput.computeMedian(nanos), "ns");
    BenchmarkOutput.print(name + " allocates", BenchmarkOutput.computeMedian(bytes), "B");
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
