package io.commprobe.mpi.internal;

import io.commprobe.internal.transport.Exchange;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A transfer through libmpi's C functions.
 *
 * <p>The functions and arguments of the timed calls are fields. So one compiled form serves sends
 * and receives, single messages and windows, and also the warm-up, which runs without MPI.
 */
final class ForeignTransfer extends Transfer {
  private static final int STATUS_OFFSET = Long.BYTES;
  private static final int REQUESTS_OFFSET = STATUS_OFFSET + Abi.STATUS_BYTES;

  // In a JVM, fegetround has no effect and returns 0, which is MPI_SUCCESS.
  private static final long IDLE_FUNCTION = NativeCalls.findLibcSymbol("fegetround");

  /** Null during the warm-up. */
  private final @Nullable ForeignLibrary mpi;

  private final long comm;
  private final int handleBytes;
  private final long byteType;
  private final long statusIgnore;
  private final MemorySegment startOne;
  private final MemorySegment startAll;
  private final MemorySegment testOne;
  private final MemorySegment testAll;
  private final MemorySegment initReceive;
  private final MemorySegment freeRequest;

  /** The flag, a status and the requests. */
  private ByteBuffer block = NativeCalls.allocate(REQUESTS_OFFSET + Long.BYTES);

  private long flag = NativeCalls.getAddress(block);
  private int persistentCount;

  // A sweep binds one buffer hundreds of times, and the JIT needs 15 ms for getAddress.
  private @Nullable ByteBuffer addressedBuffer;
  private long address;

  private MemorySegment startFunction = MemorySegment.NULL;
  private int startCallCount;
  private long startArgument0;
  private long startArgument1;

  private MemorySegment testFunction = MemorySegment.NULL;
  private long testArgument0;
  private long testArgument1;
  private long testArgument2;

  ForeignTransfer(@Nullable ForeignLibrary mpi, long comm, boolean sends) {
    super(sends);
    this.mpi = mpi;
    this.comm = comm;
    handleBytes = mpi != null && mpi.abi.intHandles() ? Integer.BYTES : Long.BYTES;
    byteType = mpi == null ? 0 : mpi.abi.typeByte();
    statusIgnore = mpi == null ? 0 : mpi.abi.statusIgnore();
    startOne = findFunction(mpi, sends ? "MPI_Isend" : "MPI_Start");
    startAll = findFunction(mpi, sends ? "MPI_Isend" : "MPI_Startall");
    testOne = findFunction(mpi, "MPI_Test");
    testAll = findFunction(mpi, "MPI_Testall");
    initReceive = findFunction(mpi, "MPI_Recv_init");
    freeRequest = findFunction(mpi, "MPI_Request_free");
  }

  /** Returns a transfer that calls no MPI, and completes either at once or never. */
  static Transfer createIdle(boolean sends, boolean completes) {
    ForeignTransfer transfer = new ForeignTransfer(null, 0, sends);
    transfer.block.putInt(0, completes ? 1 : 0);
    return transfer;
  }

  private static MemorySegment findFunction(@Nullable ForeignLibrary mpi, String name) {
    return MemorySegment.ofAddress(mpi == null ? IDLE_FUNCTION : mpi.findSymbol(name));
  }

  private void call(String name, MemorySegment function, long a, long b, long c) {
    check(name, NativeCalls.invokeInlined(function, a, b, c, 0, 0, 0, 0));
  }

  private void check(String name, long result) {
    if ((int) result != 0 && mpi != null) {
      mpi.check(name, result);
    }
  }

  private long getRequest(int index) {
    return flag + REQUESTS_OFFSET + (long) index * handleBytes;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // equals compares content
  void createRequests(ByteBuffer message, int region) {
    int blockBytes = REQUESTS_OFFSET + messageCount * Long.BYTES;
    if (block.capacity() < blockBytes) {
      block = NativeCalls.allocate(blockBytes).putInt(0, block.getInt(0));
      flag = NativeCalls.getAddress(block);
    }
    boolean single = messageCount == 1;
    testFunction = single ? testOne : testAll;
    testArgument0 = single ? getRequest(0) : messageCount;
    testArgument1 = single ? flag : getRequest(0);
    testArgument2 = single ? statusIgnore : flag;

    if (message != addressedBuffer) {
      addressedBuffer = message;
      address = NativeCalls.getAddress(message);
    }
    startFunction = single ? startOne : startAll;
    startCallCount = sends ? messageCount : 1;
    startArgument0 = sends ? address : testArgument0;
    startArgument1 = sends ? bytes : getRequest(0);
    if (!sends) {
      createReceives(region);
    }
  }

  private void createReceives(int region) {
    long stride = Exchange.computeStride(bytes);
    for (int i = 0; i < messageCount; i++) {
      long target = address + (region + i) * stride;
      check(
          "MPI_Recv_init",
          NativeCalls.invokeInlined(
              initReceive, target, bytes, byteType, peer, tag, comm, getRequest(i)));
      persistentCount++;
    }
  }

  @Override
  void start() {
    int index = 0;
    do {
      check(
          sends ? "MPI_Isend" : "MPI_Start",
          NativeCalls.invokeInlined(
              startFunction,
              startArgument0,
              startArgument1,
              byteType,
              peer,
              tag,
              comm,
              getRequest(index)));
    } while (++index < startCallCount);
    markStarted();
  }

  @Override
  boolean test() {
    check(
        "MPI_Test",
        NativeCalls.invokeInlined(
            testFunction, testArgument0, testArgument1, testArgument2, statusIgnore, 0, 0, 0));
    return block.getInt(0) != 0;
  }

  @Override
  boolean test(int index) {
    call("MPI_Test", testOne, getRequest(index), flag, flag + STATUS_OFFSET);
    return block.getInt(0) != 0;
  }

  @Override
  void cancel(int index) {
    call("MPI_Cancel", findFunction(mpi, "MPI_Cancel"), getRequest(index), 0, 0);
  }

  @Override
  State testCancelled(int index) {
    if (mpi == null) {
      return State.CANCELLED;
    } else if (!test(index)) {
      return State.PENDING;
    }
    call(
        "MPI_Test_cancelled",
        findFunction(mpi, "MPI_Test_cancelled"),
        flag + STATUS_OFFSET,
        flag,
        0);
    return block.getInt(0) != 0 ? State.CANCELLED : State.DONE;
  }

  @Override
  void free() {
    buffer = null;
    while (persistentCount > 0) {
      call("MPI_Request_free", freeRequest, getRequest(--persistentCount), 0, 0);
    }
  }
}
