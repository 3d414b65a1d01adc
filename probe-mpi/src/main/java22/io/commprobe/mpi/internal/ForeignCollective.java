package io.commprobe.mpi.internal;

import io.commprobe.group.Collective;
import io.commprobe.group.CollectiveContext;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A collective of libmpi. Functions and arguments are data, so every collective runs the same
 * compiled code, and the warm-up of one serves all.
 */
final class ForeignCollective implements CollectiveContext.Call {
  private final ForeignLibrary mpi;
  private final String name;
  private final MemorySegment blocking;
  private final MemorySegment nonBlocking;
  private final MemorySegment wait;
  private final ByteBuffer request = NativeCalls.allocate(Long.BYTES);
  private final long requestAddress = NativeCalls.getAddress(request);

  /** The arguments of the non-blocking form. The blocking form ignores the last, the request. */
  private final long[] arguments;

  private ForeignCollective(
      ForeignLibrary mpi, String name, long blocking, long nonBlocking, long... given) {
    this.mpi = mpi;
    this.name = name;
    this.blocking = MemorySegment.ofAddress(blocking);
    this.nonBlocking = MemorySegment.ofAddress(nonBlocking);
    wait = MemorySegment.ofAddress(mpi.findSymbol("MPI_Wait"));
    arguments = Arrays.copyOf(given, NativeCalls.ARGUMENT_COUNT);
    arguments[given.length] = requestAddress;
  }

  /** Returns a call of a trivial function of libc, which returns its argument, 0. */
  static ForeignCollective createIdleCall(ForeignLibrary mpi) {
    long trivial = NativeCalls.findLibcSymbol("labs");
    return new ForeignCollective(mpi, "labs", trivial, trivial, 0);
  }

  static ForeignCollective bindCollective(
      ForeignLibrary mpi,
      long comm,
      Collective collective,
      boolean root,
      ByteBuffer sendBuffer,
      ByteBuffer receiveBuffer,
      int bytes) {
    long send = NativeCalls.getAddress(sendBuffer);
    long receive = NativeCalls.getAddress(receiveBuffer);
    Abi abi = mpi.abi;
    long type = abi.typeByte();
    long[] given =
        switch (collective) {
          case ALLREDUCE, REDUCE_SCATTER ->
              new long[] {send, receive, bytes / Double.BYTES, abi.typeDouble(), abi.opSum(), comm};
          case BARRIER -> new long[] {comm};
          case BROADCAST -> new long[] {root ? send : receive, bytes, type, 0, comm};
          case ALLGATHER, ALLTOALL -> new long[] {send, bytes, type, receive, bytes, type, comm};
          case REDUCE ->
              new long[] {
                send, receive, bytes / Double.BYTES, abi.typeDouble(), abi.opSum(), 0, comm
              };
          case GATHER, SCATTER -> new long[] {send, bytes, type, receive, bytes, type, 0, comm};
        };
    String name =
        switch (collective) {
          case ALLREDUCE -> "MPI_Allreduce";
          case BARRIER -> "MPI_Barrier";
          case BROADCAST -> "MPI_Bcast";
          case ALLGATHER -> "MPI_Allgather";
          case ALLTOALL -> "MPI_Alltoall";
          case REDUCE -> "MPI_Reduce";
          case REDUCE_SCATTER -> "MPI_Reduce_scatter_block";
          case GATHER -> "MPI_Gather";
          case SCATTER -> "MPI_Scatter";
        };
    String nonBlockingName = "MPI_I" + Character.toLowerCase(name.charAt(4)) + name.substring(5);
    return new ForeignCollective(
        mpi, name, mpi.findSymbol(name), mpi.findSymbol(nonBlockingName), given);
  }

  @Override
  public void run() {
    mpi.check(name, NativeCalls.invoke(blocking, arguments));
  }

  @Override
  public void start() {
    mpi.check(name, NativeCalls.invoke(nonBlocking, arguments));
  }

  @Override
  public void awaitCompletion() {
    mpi.check(
        name, NativeCalls.invoke(wait, requestAddress, mpi.abi.statusIgnore(), 0, 0, 0, 0, 0));
  }
}
