package io.commprobe.bench;

import io.commprobe.Probe;
import io.commprobe.mpi.OpenMpiProbe;
import mpi.MPI;
import mpi.MPIException;

/** The first sweep of an application that starts MPI itself, on two ranks. */
public final class OpenMpiAttachBench {
  private OpenMpiAttachBench() {}

  /** Takes the milliseconds between the attach and the sweep, which the application sleeps. */
  public static void main(String[] args) throws MPIException, InterruptedException {
    MPI.Init(new String[0]);
    long attachStart = System.nanoTime();
    try (Probe probe = OpenMpiProbe.attach(MPI.COMM_WORLD)) {
      double attachMillis = (System.nanoTime() - attachStart) / 1e6;
      Thread.sleep(Long.parseLong(args[0]));
      long start = System.nanoTime();
      PairBench.sweepAndFit(probe.between(0, 1));
      double millis = (System.nanoTime() - start) / 1e6;
      BenchmarkOutput.print("sweep " + args[0] + " ms after attach", millis, "ms");
      BenchmarkOutput.print("attach itself", attachMillis, "ms");
    }
    MPI.Finalize();
  }
}
