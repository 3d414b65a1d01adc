package io.commprobe.mpi.internal;

import io.commprobe.group.Collective;
import java.nio.ByteBuffer;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.jspecify.annotations.Nullable;

/** A collective through Open MPI's Java bindings. */
final class OpenMpiCollective implements BoundCollective {
  private final Comm comm;
  private final Collective collective;
  private final ByteBuffer send;
  private final ByteBuffer receive;
  private final ByteBuffer broadcastBuffer;
  private final int bytes;
  private @Nullable Request request;

  OpenMpiCollective(
      Comm comm,
      Collective collective,
      boolean root,
      ByteBuffer send,
      ByteBuffer receive,
      int bytes) {
    this.comm = comm;
    this.collective = collective;
    this.send = send;
    this.receive = receive;
    this.bytes = bytes;
    broadcastBuffer = root ? send : receive;
  }

  @Override
  public void run() {
    try {
      switch (collective) {
        case ALLREDUCE -> comm.allReduce(send, receive, bytes / Double.BYTES, MPI.DOUBLE, MPI.SUM);
        case BARRIER -> comm.barrier();
        case BROADCAST -> comm.bcast(broadcastBuffer, bytes, MPI.BYTE, 0);
        case ALLGATHER -> comm.allGather(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE);
        case ALLTOALL -> comm.allToAll(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE);
      }
    } catch (MPIException e) {
      throw OpenMpiLibrary.failure(e);
    }
  }

  @Override
  public void timeRepetitions(long[] nanos, int count) {
    try {
      for (int i = 0; i < count; i++) {
        comm.barrier();
        long start = System.nanoTime();
        run();
        nanos[i] = System.nanoTime() - start;
      }
    } catch (MPIException e) {
      throw OpenMpiLibrary.failure(e);
    }
  }

  @Override
  public void start() {
    try {
      request =
          switch (collective) {
            case ALLREDUCE ->
                comm.iAllReduce(send, receive, bytes / Double.BYTES, MPI.DOUBLE, MPI.SUM);
            case BARRIER -> comm.iBarrier();
            case BROADCAST -> comm.iBcast(broadcastBuffer, bytes, MPI.BYTE, 0);
            case ALLGATHER -> comm.iAllGather(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE);
            case ALLTOALL -> comm.iAllToAll(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE);
          };
    } catch (MPIException e) {
      throw OpenMpiLibrary.failure(e);
    }
  }

  @Override
  public boolean test() {
    try {
      return request == null || request.test();
    } catch (MPIException e) {
      throw OpenMpiLibrary.failure(e);
    }
  }
}
