package io.commprobe.mpi.internal;

import io.commprobe.group.Collective;
import io.commprobe.internal.util.JvmStatus;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A collective of libmpi. Functions and arguments are data, so every collective runs the same
 * compiled code, and the warm-up of one serves all.
 */
final class ForeignCollective implements BoundCollective {
  private static final int FLAG_OFFSET = Long.BYTES;

  /** The calls that lead to the profiling compilation, and then to the optimizing one. */
  private static final int[] WARM_UP_CALLS = {400, 5500};

  private static boolean warmedUp;

  private final ForeignLibrary mpi;
  private final long comm;
  private final String name;
  private final MemorySegment blocking;
  private final MemorySegment nonBlocking;
  private final MemorySegment barrier;
  private final MemorySegment test;

  /** The request, then the flag of MPI_Test. */
  private final ByteBuffer block = NativeCalls.allocate(2 * Long.BYTES);

  private final long request = NativeCalls.getAddress(block);

  /** The arguments of the non-blocking form. The blocking form ignores the last, the request. */
  private final long[] arguments;

  ForeignCollective(
      ForeignLibrary mpi,
      long comm,
      Collective collective,
      boolean root,
      ByteBuffer sendBuffer,
      ByteBuffer receiveBuffer,
      int bytes) {
    this.mpi = mpi;
    this.comm = comm;
    long send = NativeCalls.getAddress(sendBuffer);
    long receive = NativeCalls.getAddress(receiveBuffer);
    Abi abi = mpi.abi;
    long type = abi.typeByte();
    long[] given =
        switch (collective) {
          case ALLREDUCE, REDUCE_SCATTER ->
              new long[] {
                send, receive, bytes / Double.BYTES, abi.typeDouble(), abi.opSum(), comm, request
              };
          case BARRIER -> new long[] {comm, request};
          case BROADCAST -> new long[] {root ? send : receive, bytes, type, 0, comm, request};
          case ALLGATHER, ALLTOALL ->
              new long[] {send, bytes, type, receive, bytes, type, comm, request};
          case REDUCE ->
              new long[] {
                send, receive, bytes / Double.BYTES, abi.typeDouble(), abi.opSum(), 0, comm, request
              };
          case GATHER, SCATTER ->
              new long[] {send, bytes, type, receive, bytes, type, 0, comm, request};
        };
    arguments = Arrays.copyOf(given, NativeCalls.ARGUMENT_COUNT);
    name =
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
    blocking = findFunction(name);
    nonBlocking = findFunction("MPI_I" + Character.toLowerCase(name.charAt(4)) + name.substring(5));
    barrier = findFunction("MPI_Barrier");
    test = findFunction("MPI_Test");
  }

  private MemorySegment findFunction(String function) {
    return MemorySegment.ofAddress(mpi.symbol(function));
  }

  @Override
  public void run() {
    mpi.check(name, NativeCalls.invoke(blocking, arguments));
  }

  @Override
  public void timeRepetitions(long[] nanos, int count) {
    mpi.check(name, timeCalls(barrier, comm, blocking, arguments, nanos, count));
  }

  /** Returns the first error code, or 0. */
  private static int timeCalls(
      MemorySegment barrier, long comm, MemorySegment function, long[] a, long[] nanos, int count) {
    for (int i = 0; i < count; i++) {
      int code = (int) NativeCalls.invoke(barrier, comm, 0, 0, 0, 0, 0, 0);
      if (code == 0) {
        long start = System.nanoTime();
        code = (int) NativeCalls.invoke(function, a);
        nanos[i] = System.nanoTime() - start;
      }
      if (code != 0) {
        return code;
      }
    }
    return 0;
  }

  /** Has the JIT compile the timed call, once in a JVM, by timing a trivial function of libc. */
  static synchronized void warmUp(long timeoutNanos) {
    if (warmedUp) {
      return;
    }
    long deadline = System.nanoTime() + timeoutNanos;
    MemorySegment trivial = MemorySegment.ofAddress(NativeCalls.findLibcSymbol("labs"));
    long[] zeros = new long[NativeCalls.ARGUMENT_COUNT];
    long[] nanos = new long[4];
    for (int callCount : WARM_UP_CALLS) {
      for (int call = 0; call < callCount; call++) {
        timeCalls(trivial, 0, trivial, zeros, nanos, 1 + call % 4);
      }
      JvmStatus.awaitIdleCompilers(deadline - System.nanoTime());
    }
    warmedUp = true;
  }

  @Override
  public void start() {
    mpi.check(name, NativeCalls.invoke(nonBlocking, arguments));
  }

  @Override
  public boolean test() {
    long flag = request + FLAG_OFFSET;
    mpi.check(
        "MPI_Test", NativeCalls.invoke(test, request, flag, mpi.abi.statusIgnore(), 0, 0, 0, 0));
    return block.getInt(FLAG_OFFSET) != 0;
  }
}
