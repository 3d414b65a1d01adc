package io.commprobe.mpi.internal;

import io.commprobe.group.Collective;
import io.commprobe.group.CollectiveContext;
import java.nio.ByteBuffer;
import java.util.Objects;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.jspecify.annotations.Nullable;

/** A collective through Open MPI's Java bindings. */
final class OpenMpiCollective implements CollectiveContext.Call {
  private final Comm comm;
  private final Collective collective;
  private final ByteBuffer send;
  private final ByteBuffer receive;
  private final ByteBuffer broadcastBuffer;
  private final int bytes;
  private final int doubleCount;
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
    doubleCount = bytes / Double.BYTES;
    broadcastBuffer = root ? send : receive;
  }

  @Override
  public void run() {
    try {
      switch (collective) {
        case ALLREDUCE -> comm.allReduce(send, receive, doubleCount, MPI.DOUBLE, MPI.SUM);
        case BARRIER -> comm.barrier();
        case BROADCAST -> comm.bcast(broadcastBuffer, bytes, MPI.BYTE, 0);
        case ALLGATHER -> comm.allGather(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE);
        case ALLTOALL -> comm.allToAll(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE);
        case REDUCE -> comm.reduce(send, receive, doubleCount, MPI.DOUBLE, MPI.SUM, 0);
        case REDUCE_SCATTER ->
            comm.reduceScatterBlock(send, receive, doubleCount, MPI.DOUBLE, MPI.SUM);
        case GATHER -> comm.gather(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE, 0);
        case SCATTER -> comm.scatter(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE, 0);
      }
    } catch (MPIException e) {
      throw OpenMpiLibrary.createFailure(e);
    }
  }

  @Override
  public void start() {
    try {
      request =
          switch (collective) {
            case ALLREDUCE -> comm.iAllReduce(send, receive, doubleCount, MPI.DOUBLE, MPI.SUM);
            case BARRIER -> comm.iBarrier();
            case BROADCAST -> comm.iBcast(broadcastBuffer, bytes, MPI.BYTE, 0);
            case ALLGATHER -> comm.iAllGather(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE);
            case ALLTOALL -> comm.iAllToAll(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE);
            case REDUCE -> comm.iReduce(send, receive, doubleCount, MPI.DOUBLE, MPI.SUM, 0);
            case REDUCE_SCATTER ->
                comm.iReduceScatterBlock(send, receive, doubleCount, MPI.DOUBLE, MPI.SUM);
            case GATHER -> comm.iGather(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE, 0);
            case SCATTER -> comm.iScatter(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE, 0);
          };
    } catch (MPIException e) {
      throw OpenMpiLibrary.createFailure(e);
    }
  }

  @Override
  public void awaitCompletion() {
    try {
      Objects.requireNonNull(request).waitFor();
    } catch (MPIException e) {
      throw OpenMpiLibrary.createFailure(e);
    }
  }
}
