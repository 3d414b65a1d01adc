package io.commprobe.mpi.internal;

import io.commprobe.group.BufferKind;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import mpi.MPI;
import mpi.MPIException;

/**
 * What Open MPI's Java bindings add to a call, whatever its size: JNI, their buffer pool and a
 * Status. With cold caches that is as much as a small message costs. It is reproduced by a real
 * sendRecv with no peer, which cannot block.
 */
final class OpenMpiCallOverhead implements Consumer<BufferKind> {
  private final ByteBuffer[] buffers = {
    ByteBuffer.allocateDirect(Double.BYTES), ByteBuffer.allocateDirect(Double.BYTES)
  };
  private final double[][] arrays = new double[2][1];

  @Override
  public void accept(BufferKind kind) {
    Object[] messages = kind == BufferKind.DIRECT ? buffers : arrays;
    int peer = MPI.PROC_NULL;
    try {
      MPI.COMM_SELF.sendRecv(
          messages[0], 1, MPI.DOUBLE, peer, 0, messages[1], 1, MPI.DOUBLE, peer, 0);
    } catch (MPIException e) {
      throw OpenMpiLibrary.createFailure(e);
    }
  }
}
