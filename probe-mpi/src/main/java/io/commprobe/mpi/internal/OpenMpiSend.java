package io.commprobe.mpi.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;

/** Sends through the native half of the bindings' iSend, since their send has no deadline. */
final class OpenMpiSend extends OpenMpiTransfer {
  private static final MethodHandle NATIVE_SEND =
      findNative(
          Comm.class,
          "iSend",
          false,
          MethodType.methodType(
              long.class, long.class, Buffer.class, int.class, long.class, int.class, int.class));
  private static final long BYTE = OpenMpiChannel.readHandle(Datatype.class, MPI.BYTE);

  private final Comm comm;
  private final long commHandle;

  OpenMpiSend(Comm comm) {
    super(true);
    this.comm = comm;
    commHandle = OpenMpiChannel.readHandle(Comm.class, comm);
  }

  @Override
  void createRequests(ByteBuffer message, int region) {
    handles = handles.length == messageCount ? handles : new long[messageCount];
  }

  @Override
  void start() {
    try {
      for (int i = 0; i < handles.length; i++) {
        handles[i] =
            (long)
                NATIVE_SEND.invokeExact(comm, commHandle, (Buffer) buffer, bytes, BYTE, peer, tag);
      }
    } catch (Throwable thrown) {
      throw convertFailure(thrown);
    }
    markStarted();
  }

  @Override
  void free() {} // MPI frees the request of a send when it completes
}
