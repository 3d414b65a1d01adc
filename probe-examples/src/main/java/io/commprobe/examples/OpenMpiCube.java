package io.commprobe.examples;

import io.commprobe.Probe;
import io.commprobe.group.Operation;
import io.commprobe.group.OperationsResult;
import io.commprobe.mpi.OpenMpiProbe;
import io.commprobe.placement.CommunicationGraph;
import io.commprobe.placement.Placement;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import mpi.CartComm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.ShiftParms;

/** A 3-D heat solver that orders its ranks to suit the network, and times both orders. */
public final class OpenMpiCube {
  /** The cells along each edge of one rank's block. */
  private static final int SIDE = 64;

  private static final int[] STRIDES = {(SIDE + 2) * (SIDE + 2), SIDE + 2, 1};
  private static final int FIRST_CELL = STRIDES[0] + STRIDES[1] + STRIDES[2];

  private final CartComm grid;
  private final Datatype[] faces = new Datatype[3];
  private final DoubleBuffer cells = MPI.newDoubleBuffer((SIDE + 2) * STRIDES[0]);

  private OpenMpiCube(Intracomm comm, int[] extents) throws MPIException {
    grid = comm.createCart(extents, new boolean[3], false);
    for (int axis = 0; axis < 3; axis++) {
      Datatype row = Datatype.createVector(SIDE, 1, STRIDES[axis == 2 ? 1 : 2], MPI.DOUBLE);
      faces[axis] = Datatype.createHVector(SIDE, 1, STRIDES[axis == 0 ? 1 : 0] * Double.BYTES, row);
      faces[axis].commit();
    }
    // The halo of one outer face is never received, and heats the cube.
    for (int cell = 0; cell < STRIDES[0]; cell++) {
      cells.put(cell, 100);
    }
  }

  /** Runs under mpirun. */
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    int[] extents = new int[3];
    CartComm.createDims(MPI.COMM_WORLD.getSize(), extents);
    long faceBytes = (long) SIDE * SIDE * Double.BYTES;
    try (Probe probe = OpenMpiProbe.attach(MPI.COMM_WORLD)) {
      CommunicationGraph graph =
          CommunicationGraph.ofGrid(
              Arrays.stream(extents).boxed().toList(),
              List.of(faceBytes, faceBytes, faceBytes),
              false);
      Placement placement = probe.computePlacement(graph);
      Intracomm placed = MPI.COMM_WORLD.split(0, placement.getNewRank(probe.rank()));

      OpenMpiCube before = new OpenMpiCube(MPI.COMM_WORLD, extents);
      OpenMpiCube after = new OpenMpiCube(placed, extents);
      OperationsResult times =
          probe.measureOperations(
              List.of(
                  Operation.of("exchange before", before::exchangeHalos),
                  Operation.of("exchange after", after::exchangeHalos),
                  Operation.of("step before", before::runStep),
                  Operation.of("step after", after::runStep)));
      if (probe.rank() == 0) {
        System.out.printf(
            "predicted speed-up of the exchange: %.2f%n", placement.predictedSpeedup());
        for (String name : List.of("exchange", "step")) {
          double millisBefore = times.getMedianMicros(name + " before") / 1e3;
          double millisAfter = times.getMedianMicros(name + " after") / 1e3;
          System.out.printf(
              "%s: %.2f ms before, %.2f ms after, speed-up %.2f%n",
              name, millisBefore, millisAfter, millisBefore / millisAfter);
        }
      }
    }
    MPI.Finalize();
  }

  private void exchangeHalos() throws MPIException {
    Request[] requests = new Request[12];
    for (int side = 0; side < 6; side++) {
      int axis = side / 2;
      int step = side % 2 == 0 ? -1 : 1;
      ShiftParms shift = grid.shift(axis, step);
      int edge = FIRST_CELL + (step < 0 ? 0 : SIDE - 1) * STRIDES[axis];
      DoubleBuffer halo = MPI.slice(cells, edge - step * SIDE * STRIDES[axis]);
      requests[side] = grid.iRecv(halo, 1, faces[axis], shift.getRankSource(), side);
      requests[6 + side] =
          grid.iSend(MPI.slice(cells, edge), 1, faces[axis], shift.getRankDest(), side);
    }
    Request.waitAll(requests);
  }

  /** Runs one Gauss-Seidel sweep. */
  private void runStep() throws MPIException {
    exchangeHalos();
    for (int row = 0; row < SIDE * SIDE; row++) {
      int start = FIRST_CELL + row / SIDE * STRIDES[0] + row % SIDE * STRIDES[1];
      for (int cell = start; cell < start + SIDE; cell++) {
        double sum = 0;
        for (int stride : STRIDES) {
          sum += cells.get(cell - stride) + cells.get(cell + stride);
        }
        cells.put(cell, sum / 6);
      }
    }
  }
}
