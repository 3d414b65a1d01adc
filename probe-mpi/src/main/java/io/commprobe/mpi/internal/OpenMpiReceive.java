package io.commprobe.mpi.internal;

import io.commprobe.internal.transport.Exchange;
import java.nio.ByteBuffer;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;

/** Persistent receives of the bindings. */
final class OpenMpiReceive extends OpenMpiTransfer {
  private static final Prequest[] NONE = {};

  private final Comm comm;
  private Prequest[] requests = NONE;

  OpenMpiReceive(Comm comm) {
    super(false);
    this.comm = comm;
  }

  @Override
  void createRequests(ByteBuffer message, int region) {
    Prequest[] created = new Prequest[messageCount];
    int stride = Exchange.computeStride(bytes);
    try {
      for (int i = 0; i < created.length; i++) {
        // The bindings receive at a buffer's base address, whatever its position.
        int offset = (region + i) * stride;
        ByteBuffer target =
            offset == 0 ? message : message.duplicate().clear().slice(offset, bytes);
        created[i] = comm.recvInit(target, bytes, MPI.BYTE, peer, tag);
      }
    } catch (MPIException e) {
      throw convertFailure(e);
    }
    requests = created;
    handles = readHandles(created);
  }

  @Override
  void start() {
    try {
      if (messageCount == 1) {
        requests[0].start();
      } else {
        WindowCalls.START_ALL.invokeExact(handles);
      }
    } catch (Throwable thrown) {
      throw convertFailure(thrown);
    }
    markStarted();
  }

  @Override
  void free() {
    Prequest[] old = requests;
    requests = NONE;
    buffer = null;
    try {
      for (Prequest request : old) {
        request.free();
      }
    } catch (MPIException e) {
      throw convertFailure(e);
    }
  }
}
