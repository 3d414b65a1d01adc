package io.commprobe.bench;

import io.commprobe.Measurement;
import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import io.commprobe.internal.util.Formats;
import io.commprobe.mpi.MpiOptions;
import io.commprobe.mpi.OpenMpiProbe;
import java.nio.ByteBuffer;
import mpi.MPI;
import mpi.MPIException;

/** The bindings path against a warmed hand-written loop on the bindings. */
public final class OpenMpiLoopBench {
  private static final int MAX_BYTES = 1 << 20;
  private static final int UNTIMED_BATCHES = 10;

  private final ByteBuffer out = allocateAligned();
  private final ByteBuffer in = allocateAligned();
  private final int rank;

  private OpenMpiLoopBench(int rank) {
    this.rank = rank;
  }

  private static ByteBuffer allocateAligned() {
    return ByteBuffer.allocateDirect(MAX_BYTES + 8192).alignedSlice(4096);
  }

  /** Runs under mpirun. */
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    MpiOptions bindings = MpiOptions.defaults().withBindings(true);
    try (Probe probe = OpenMpiProbe.attach(MPI.COMM_WORLD, ProbeOptions.defaults(), bindings)) {
      OpenMpiLoopBench loop = new OpenMpiLoopBench(probe.rank());
      BenchmarkOutput.computeMedian(3_000, () -> loop.measureOneWayMicros(1, 100));
      for (int bytes : new int[] {1, 4 << 10, MAX_BYTES}) {
        double ratio =
            BenchmarkOutput.computeMedian(
                21, () -> loop.measureRatio(probe.between(0, 1).measure(bytes)));
        BenchmarkOutput.print(
            "time over a hand-written loop at " + Formats.formatSize(bytes), ratio, "x");
      }
    }
    MPI.Finalize();
  }

  private double measureRatio(Measurement measurement) {
    int repetitions = BenchmarkOutput.getRepetitionsPerBatch(measurement);
    measureOneWayMicros(measurement.bytes(), UNTIMED_BATCHES * repetitions);
    return measurement.oneWayMicros()
        / BenchmarkOutput.computeMedian(
            11, () -> measureOneWayMicros(measurement.bytes(), repetitions));
  }

  private double measureOneWayMicros(int bytes, int repetitions) {
    long start = System.nanoTime();
    try {
      for (int i = 0; i < repetitions; i++) {
        if (rank == 0) {
          MPI.COMM_WORLD.send(out, bytes, MPI.BYTE, 1, 0);
        }
        MPI.COMM_WORLD.recv(in, bytes, MPI.BYTE, 1 - rank, 0);
        if (rank == 1) {
          MPI.COMM_WORLD.send(out, bytes, MPI.BYTE, 0, 0);
        }
      }
    } catch (MPIException e) {
      throw new IllegalStateException(e);
    }
    return (System.nanoTime() - start) / 2e3 / repetitions;
  }
}
