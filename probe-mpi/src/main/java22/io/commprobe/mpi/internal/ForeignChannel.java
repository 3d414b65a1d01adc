package io.commprobe.mpi.internal;

import io.commprobe.group.Collective;
import io.commprobe.group.CollectiveContext;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A communicator of a {@link ForeignLibrary}. */
final class ForeignChannel implements Channel {
  private final ForeignLibrary mpi;

  /** Holds the handle, since MPI writes it there when it makes or frees the communicator. */
  private final ByteBuffer slot = NativeCalls.allocate(Long.BYTES);

  private final ByteBuffer status = NativeCalls.allocate(Abi.STATUS_BYTES);
  private final ForeignPolls polls;

  ForeignChannel(ForeignLibrary mpi, long handle) {
    this.mpi = mpi;
    polls = new ForeignPolls(mpi);
    if (mpi.abi.intHandles()) {
      slot.putInt(0, (int) handle);
    } else {
      slot.putLong(0, handle);
    }
  }

  @Override
  public long handle() {
    return mpi.abi.intHandles() ? slot.getInt(0) : slot.getLong(0);
  }

  private int queryInt(String function) {
    mpi.call(function, handle(), ForeignLibrary.getResultBuffer());
    return ForeignLibrary.getResultBuffer().getInt(0);
  }

  /** Starts a collective, whose last argument is its request. */
  private BooleanSupplier startRequest(String function, Object... arguments) {
    ByteBuffer request = NativeCalls.allocate(Long.BYTES);
    Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
    all[arguments.length] = request;
    mpi.call(function, all);
    return () -> {
      mpi.call("MPI_Test", request, ForeignLibrary.getResultBuffer(), mpi.abi.statusIgnore());
      return ForeignLibrary.getResultBuffer().getInt(0) != 0;
    };
  }

  @Override
  public boolean isIntercommunicator() {
    return queryInt("MPI_Comm_test_inter") != 0;
  }

  @Override
  public int rank() {
    return queryInt("MPI_Comm_rank");
  }

  @Override
  public int size() {
    return queryInt("MPI_Comm_size");
  }

  @Override
  public Duplicate startDuplicate() {
    ForeignChannel copy = new ForeignChannel(mpi, 0);
    return new Duplicate(startRequest("MPI_Comm_idup", handle(), copy.slot), copy);
  }

  @Override
  public void setErrorsReturn() {
    mpi.call("MPI_Comm_set_errhandler", handle(), mpi.abi.errorsReturn());
  }

  @Override
  public BooleanSupplier startSum(ByteBuffer local, ByteBuffer sum) {
    int count = local.limit() / Integer.BYTES;
    return startRequest(
        "MPI_Iallreduce", local, sum, count, mpi.abi.typeInt(), mpi.abi.opSum(), handle());
  }

  @Override
  public CollectiveContext.Call bindCollective(
      Collective collective, ByteBuffer sendBuffer, ByteBuffer receiveBuffer, int bytes) {
    return ForeignCollective.bindCollective(
        mpi, handle(), collective, rank() == 0, sendBuffer, receiveBuffer, bytes);
  }

  @Override
  public CollectiveContext.Call bindIdleCollective() {
    return ForeignCollective.createIdleCall(mpi);
  }

  @Override
  public Transfer newTransfer(boolean sends) {
    return new ForeignTransfer(mpi, handle(), sends);
  }

  @Override
  public boolean hasMessage(int peer, int tag) {
    return polls.hasMessage(handle(), peer, tag);
  }

  @Override
  public @Nullable Envelope probeAnyMessage() {
    Abi abi = mpi.abi;
    ByteBuffer result = ForeignLibrary.getResultBuffer();
    mpi.call("MPI_Iprobe", abi.anySource(), abi.anyTag(), handle(), result, status);
    if (result.getInt(0) == 0) {
      return null;
    }
    mpi.call("MPI_Get_count", status, abi.typeByte(), result);
    int offset = abi.statusSourceOffset();
    return new Envelope(
        status.getInt(offset), status.getInt(offset + Integer.BYTES), result.getInt(0));
  }

  @Override
  public void free() {
    if (handle() != mpi.abi.commWorld()) {
      mpi.call("MPI_Comm_free", slot);
    }
  }
}
