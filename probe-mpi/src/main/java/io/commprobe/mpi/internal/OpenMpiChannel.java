package io.commprobe.mpi.internal;

import static io.commprobe.mpi.internal.OpenMpiLibrary.get;
import static io.commprobe.mpi.internal.OpenMpiLibrary.run;

import io.commprobe.ProbeException;
import io.commprobe.group.Collective;
import io.commprobe.group.CollectiveContext;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;
import org.jspecify.annotations.Nullable;

/** A communicator of Open MPI's Java bindings. */
final class OpenMpiChannel implements Channel {
  private final Comm comm;

  OpenMpiChannel(Comm comm) {
    this.comm = comm;
  }

  /** Returns the C pointer of a Comm or Datatype, for which the bindings have no accessor. */
  static <T> long readHandle(Class<T> type, T object) {
    try {
      Field handle = type.getDeclaredField("handle");
      handle.setAccessible(true);
      return handle.getLong(object);
    } catch (ReflectiveOperationException e) {
      throw new ProbeException(ProbeException.Kind.BAD_INPUT, "this mpi.jar is not Open MPI's", e);
    }
  }

  private static BooleanSupplier startRequest(OpenMpiLibrary.Call<Request> start) {
    Request request = get(start);
    return () -> get(request::test);
  }

  @Override
  public long handle() {
    return readHandle(Comm.class, comm);
  }

  @Override
  public boolean isIntercommunicator() {
    return get(comm::isInter);
  }

  @Override
  public int rank() {
    return get(comm::getRank);
  }

  @Override
  public int size() {
    return get(comm::getSize);
  }

  @Override
  public Duplicate startDuplicate() {
    Comm copy = get(comm::iDup);
    return new Duplicate(startRequest(copy::getRequest), new OpenMpiChannel(copy));
  }

  @Override
  public void setErrorsReturn() {
    run(() -> comm.setErrhandler(MPI.ERRORS_RETURN));
  }

  @Override
  public BooleanSupplier startSum(ByteBuffer local, ByteBuffer sum) {
    return startRequest(
        () -> comm.iAllReduce(local, sum, local.limit() / Integer.BYTES, MPI.INT, MPI.SUM));
  }

  @Override
  public CollectiveContext.Call bindCollective(
      Collective collective, ByteBuffer sendBuffer, ByteBuffer receiveBuffer, int bytes) {
    return new OpenMpiCollective(comm, collective, rank() == 0, sendBuffer, receiveBuffer, bytes);
  }

  @Override
  public Transfer newTransfer(boolean sends) {
    return sends ? new OpenMpiSend(comm) : new OpenMpiReceive(comm);
  }

  @Override
  public boolean hasMessage(int peer, int tag) {
    return get(() -> comm.iProbe(peer, tag) != null);
  }

  @Override
  public @Nullable Envelope probeAnyMessage() {
    try {
      Status status = comm.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG);
      return status == null
          ? null
          : new Envelope(status.getSource(), status.getTag(), status.getCount(MPI.BYTE));
    } catch (MPIException e) {
      throw OpenMpiLibrary.createFailure(e);
    }
  }

  @Override
  public void free() {
    if (!comm.equals(MPI.COMM_WORLD)) {
      run(comm::free);
    }
  }
}
