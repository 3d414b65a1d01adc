package io.commprobe.bench;

import io.commprobe.Probe;
import io.commprobe.group.BufferKind;
import io.commprobe.group.GroupOptions;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import io.commprobe.mpi.OpenMpiProbe;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;

/**
 * Compares {@code measureExchange} with the exchange of a solver on a ring of ranks, which calls
 * the bindings' {@code sendRecv} once for each direction. The arguments are the buffer kind, the
 * number of directions (2, or 1 for a single peer on two ranks), then the grid sizes and the halo
 * sizes in KiB, each separated by commas.
 */
public final class OpenMpiExchangeBench {
  private static final int RUN_COUNT = 3;
  private static final int MIN_STEPS = 15;
  private static final int MAX_STEPS = 201;
  private static final long RUN_BYTES = 128 << 20;
  private static final int WARM_UP_RUNS = 60;

  private final int left;
  private final int right;
  private final int directionCount;
  private final int count;
  private final double[] grid;

  /** The two outgoing halos, then the two incoming ones. */
  private final DoubleBuffer[] halos = new DoubleBuffer[4];

  private OpenMpiExchangeBench(
      Probe probe, BufferKind kind, int directionCount, int gridBytes, int haloBytes) {
    left = (probe.rank() + probe.size() - 1) % probe.size();
    right = (probe.rank() + 1) % probe.size();
    this.directionCount = directionCount;
    count = haloBytes / Double.BYTES;
    grid = new double[gridBytes / Double.BYTES];
    Arrays.setAll(grid, index -> index % 100);
    Arrays.setAll(
        halos,
        i -> kind == BufferKind.DIRECT ? MPI.newDoubleBuffer(count) : DoubleBuffer.allocate(count));
  }

  /** Runs under mpirun. */
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    BufferKind kind = BufferKind.valueOf(args[0]);
    int directionCount = Integer.parseInt(args[1]);
    try (Probe probe = OpenMpiProbe.attach(MPI.COMM_WORLD)) {
      for (int run = 0; run < WARM_UP_RUNS; run++) {
        new OpenMpiExchangeBench(probe, kind, directionCount, 16 << 10, 8).timeSolver(MAX_STEPS);
      }
      for (String gridKibibytes : args[2].split(",", -1)) {
        for (String haloKibibytes : args[3].split(",", -1)) {
          compareWithSolver(
              probe,
              kind,
              directionCount,
              Integer.parseInt(gridKibibytes) << 10,
              Integer.parseInt(haloKibibytes) << 10);
        }
      }
    }
    MPI.Finalize();
  }

  private static void compareWithSolver(
      Probe probe, BufferKind kind, int directionCount, int gridBytes, int haloBytes)
      throws MPIException {
    OpenMpiExchangeBench solver =
        new OpenMpiExchangeBench(probe, kind, directionCount, gridBytes, haloBytes);
    GroupOptions options =
        GroupOptions.builder().sizes(haloBytes).bufferKind(kind).workingSetBytes(gridBytes).build();
    int stepCount =
        (int) Math.max(MIN_STEPS, Math.min(MAX_STEPS, RUN_BYTES / (gridBytes + 16L * haloBytes)));
    double[] ratios = new double[RUN_COUNT];
    for (int run = 0; run < RUN_COUNT; run++) {
      double solverMicros = solver.timeSolver(stepCount);
      ratios[run] =
          probe
                  .measureExchange(
                      List.of(solver.left, solver.right).subList(0, directionCount), options)
                  .predictMicros(haloBytes)
              / solverMicros;
    }
    BenchmarkOutput.print(
        "grid "
            + Formats.formatSize(gridBytes)
            + ", halo "
            + Formats.formatSize(haloBytes)
            + ", predicted over measured",
        OrderStatistics.computeMedian(ratios),
        "x");
  }

  /** Returns the median over the steps of the slowest rank's exchange time. */
  private double timeSolver(int stepCount) throws MPIException {
    double[] micros = new double[stepCount];
    for (int step = 0; step < stepCount; step++) {
      updateGrid();
      copyHalos(true);
      MPI.COMM_WORLD.barrier();
      long start = System.nanoTime();
      shiftHalo(halos[0], left, halos[2], right);
      if (directionCount == 2) {
        shiftHalo(halos[1], right, halos[3], left);
      }
      micros[step] = (System.nanoTime() - start) / 1e3;
      copyHalos(false);
    }
    MPI.COMM_WORLD.allReduce(micros, stepCount, MPI.DOUBLE, MPI.MAX);
    return OrderStatistics.computeMedian(micros);
  }

  private void updateGrid() {
    for (int i = 0; i < grid.length - 1; i++) {
      grid[i] = (grid[i] + grid[i + 1]) / 2;
    }
  }

  // A halo that is larger than the grid repeats it.
  private void copyHalos(boolean packing) {
    for (int side = 0; side < directionCount; side++) {
      for (int index = 0; index < count; index += grid.length) {
        int length = Math.min(grid.length, count - index);
        int offset = side * (grid.length - length);
        if (packing) {
          halos[side].put(index, grid, offset, length);
        } else {
          halos[2 + side].get(index, grid, offset, length);
        }
      }
    }
  }

  private void shiftHalo(DoubleBuffer out, int to, DoubleBuffer in, int from) throws MPIException {
    Object source = out.hasArray() ? out.array() : out;
    Object target = in.hasArray() ? in.array() : in;
    MPI.COMM_WORLD.sendRecv(source, count, MPI.DOUBLE, to, 0, target, count, MPI.DOUBLE, from, 0);
  }
}
