package io.commprobe.examples;

import io.commprobe.Probe;
import io.commprobe.group.Operation;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.mpi.OpenMpiProbe;
import java.util.Arrays;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;

/**
 * A heat solver that checks its links, chooses its halo depth from measurements, and runs the
 * monitor.
 *
 * <p>Arguments: the number of steps, then {@code --no-monitor} to run without the monitor.
 */
public final class OpenMpiHeat {
  private OpenMpiHeat() {}

  /** Runs under mpirun. */
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    int stepCount = args.length > 0 ? Integer.parseInt(args[0]) : 20_000;
    try (Probe probe = OpenMpiProbe.attach(MPI.COMM_WORLD)) {
      HaloPlan plan = choosePlan(probe);
      OpenMpiPlate plate = new OpenMpiPlate(probe.rank(), probe.size(), plan.depth());
      LinkMonitor monitor = Arrays.asList(args).contains("--no-monitor") ? null : probe.monitor();
      long start = System.nanoTime();
      for (int step = 0; step < stepCount; step++) {
        plate.runStep();
        if (monitor != null) {
          monitor.step();
        }
      }
      double seconds = (System.nanoTime() - start) / 1e9;
      int checksum = plate.computeChecksum();
      if (probe.rank() == 0) {
        System.out.printf(
            "halo depth %d, %.3f s, checksum %08x%n", plan.depth(), seconds, checksum);
        System.out.printf(
            "time per step: predicted %.1f us, measured %.1f us%n",
            plan.microsPerStep(), 1e6 * seconds / stepCount);
      }
      if (probe.rank() == 0 && monitor != null) {
        LinkMonitor.Statistics cost = monitor.statistics();
        double percent = cost.spent().toNanos() / 1e7 / seconds;
        System.out.printf("monitor: %d rounds, %.2f%% of the time%n", cost.rounds(), percent);
      }
    }
    MPI.Finalize();
  }

  /** Times the computation on a scratch plate, and weighs it against the exchange. */
  public static HaloPlan choosePlan(Probe probe) {
    OpenMpiPlate scratch = new OpenMpiPlate(probe.rank(), probe.size(), 1);
    double computeMicros =
        probe
            .measureOperations(List.of(Operation.of("update", () -> scratch.updateRows(0))))
            .getMedianMicros("update");
    return HaloPlan.choosePlan(probe, OpenMpiPlate.ROWS, OpenMpiPlate.ROW_BYTES, computeMicros);
  }
}
