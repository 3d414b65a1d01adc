package io.commprobe.mpi.internal;

import io.commprobe.group.Collective;
import io.commprobe.group.CollectiveContext;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The calls on one MPI communicator, by one path. None blocks: a collective returns its test, which
 * must not be called again once it is true, and its buffers must stay reachable until then.
 */
interface Channel {
  /** A duplicate that may be used once {@code ready} has been true. */
  record Duplicate(BooleanSupplier ready, Channel channel) {}

  /** A message that has arrived and has not been received. */
  record Envelope(int source, int tag, int bytes) {}

  /** Returns the C handle. */
  long handle();

  boolean isIntercommunicator();

  int rank();

  int size();

  Duplicate startDuplicate();

  void setErrorsReturn();

  /** Sums each native int of {@code local} over all ranks. */
  BooleanSupplier startSum(ByteBuffer local, ByteBuffer sum);

  /** Binds a collective to the arguments that {@code CollectiveContext.prepareCall} describes. */
  CollectiveContext.Call bindCollective(
      Collective collective, ByteBuffer sendBuffer, ByteBuffer receiveBuffer, int bytes);

  /** Returns the call that {@code NativeCollectives.prepareIdleCall} describes, or null. */
  default CollectiveContext.@Nullable Call bindIdleCollective() {
    return null;
  }

  Transfer newTransfer(boolean sends);

  boolean hasMessage(int peer, int tag);

  @Nullable Envelope probeAnyMessage();

  /** Frees the communicator, unless it is MPI_COMM_WORLD. */
  void free();
}
