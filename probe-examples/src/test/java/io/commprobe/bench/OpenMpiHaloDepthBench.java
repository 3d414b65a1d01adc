package io.commprobe.bench;

import io.commprobe.Probe;
import io.commprobe.examples.HaloPlan;
import io.commprobe.examples.OpenMpiHeat;
import io.commprobe.examples.OpenMpiPlate;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.mpi.OpenMpiProbe;
import java.util.Arrays;
import mpi.MPI;
import mpi.MPIException;

/** Compares the halo depth that the heat example chooses with every other depth, interleaved. */
public final class OpenMpiHaloDepthBench {
  private static final int ROUND_COUNT = 31;
  private static final int MIN_STEPS = 128;

  private OpenMpiHaloDepthBench() {}

  /** Runs under mpirun. */
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    try (Probe probe = OpenMpiProbe.attach(MPI.COMM_WORLD)) {
      HaloPlan plan = OpenMpiHeat.choosePlan(probe);
      double[][] micros = new double[HaloPlan.MAX_DEPTH][ROUND_COUNT];
      for (int round = 0; round < ROUND_COUNT; round++) {
        for (int depth = 1; depth <= HaloPlan.MAX_DEPTH; depth++) {
          micros[depth - 1][round] = timeStep(probe, depth);
        }
      }
      double[] medians =
          Arrays.stream(micros).mapToDouble(OrderStatistics::computeMedian).toArray();
      double chosenMicros = medians[plan.depth() - 1];
      double bestMicros = Arrays.stream(medians).min().orElseThrow();
      BenchmarkOutput.print("chosen depth", plan.depth(), "rows");
      BenchmarkOutput.print("chosen depth over best depth", chosenMicros / bestMicros, "x");
      BenchmarkOutput.print("depth 1 over best depth", medians[0] / bestMicros, "x");
      BenchmarkOutput.print(
          "predicted over measured step", plan.microsPerStep() / chosenMicros, "x");
    }
    MPI.Finalize();
  }

  // Each run has a new plate, so no depth keeps a favourable placement in memory.
  private static double timeStep(Probe probe, int depth) throws MPIException {
    OpenMpiPlate plate = new OpenMpiPlate(probe.rank(), probe.size(), depth);
    int stepCount = (MIN_STEPS + depth - 1) / depth * depth;
    MPI.COMM_WORLD.barrier();
    long start = System.nanoTime();
    for (int step = 0; step < stepCount; step++) {
      plate.runStep();
    }
    return (System.nanoTime() - start) / 1e3 / stepCount;
  }
}
