package io.commprobe.examples;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import mpi.MPI;
import mpi.MPIException;

/** One rank's strip of a plate that is heated at its top edge. It does not use commprobe. */
public final class OpenMpiPlate {
  /** The rows of one rank, without its halos. */
  public static final int ROWS = 128;

  private static final int COLUMNS = 512;

  /** The size of one row. */
  public static final int ROW_BYTES = COLUMNS * Double.BYTES;

  private final int rank;
  private final boolean hasAbove;
  private final boolean hasBelow;
  private final int depth;
  private double[] current;
  private double[] next;
  private int stepsSinceExchange;

  /** Creates a strip whose halos have {@code depth} rows. */
  public OpenMpiPlate(int rank, int rankCount, int depth) {
    this.rank = rank;
    this.depth = depth;
    hasAbove = rank > 0;
    hasBelow = rank < rankCount - 1;
    current = new double[(ROWS + 2 * depth) * COLUMNS];
    Arrays.fill(current, 20);
    Arrays.fill(current, 0, hasAbove ? 0 : depth * COLUMNS, 100);
    next = current.clone();
  }

  /** Runs one time step, and exchanges the halos first if they are used up. */
  public void runStep() throws MPIException {
    if (stepsSinceExchange == 0) {
      // Even ranks start with the rank below and odd ones with the rank above, so all work at once.
      exchangeHalo(rank % 2 == 1);
      exchangeHalo(rank % 2 == 0);
    }
    updateRows(depth - 1 - stepsSinceExchange);
    stepsSinceExchange = (stepsSinceExchange + 1) % depth;
  }

  /** Updates the strip and {@code haloRows} rows of each halo, without communicating. */
  public void updateRows(int haloRows) {
    int endRow = depth + ROWS + (hasBelow ? haloRows : 0);
    for (int row = depth - (hasAbove ? haloRows : 0); row < endRow; row++) {
      updateRow(current, next, row * COLUMNS);
    }
    double[] previous = current;
    current = next;
    next = previous;
  }

  private static void updateRow(double[] from, double[] to, int start) {
    for (int i = start + 1; i < start + COLUMNS - 1; i++) {
      to[i] = (from[i - 1] + from[i + 1] + from[i - COLUMNS] + from[i + COLUMNS]) / 4;
    }
  }

  private void exchangeHalo(boolean above) throws MPIException {
    if (above ? hasAbove : hasBelow) {
      int peer = above ? rank - 1 : rank + 1;
      DoubleBuffer edge = MPI.slice(current, (above ? depth : ROWS) * COLUMNS);
      DoubleBuffer halo = MPI.slice(current, (above ? 0 : depth + ROWS) * COLUMNS);
      int count = depth * COLUMNS;
      MPI.COMM_WORLD.sendRecv(edge, count, MPI.DOUBLE, peer, 0, halo, count, MPI.DOUBLE, peer, 0);
    }
  }

  /** Returns a checksum of the whole plate. All ranks call. */
  public int computeChecksum() throws MPIException {
    ByteBuffer strip = ByteBuffer.allocate(ROWS * ROW_BYTES);
    strip.asDoubleBuffer().put(current, depth * COLUMNS, ROWS * COLUMNS);
    CRC32 crc = new CRC32();
    crc.update(strip);
    int[] checksum = {(int) crc.getValue()};
    MPI.COMM_WORLD.allReduce(checksum, 1, MPI.INT, MPI.SUM);
    return checksum[0];
  }
}
