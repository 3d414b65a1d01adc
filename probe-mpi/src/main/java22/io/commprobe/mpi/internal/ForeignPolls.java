package io.commprobe.mpi.internal;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** MPI_Iprobe without allocation, since a sleeping rank repeats it. */
final class ForeignPolls {
  private final ForeignLibrary mpi;
  private final MemorySegment probe;
  private final ByteBuffer flag = NativeCalls.allocate(Long.BYTES);
  private final long flagAddress = NativeCalls.getAddress(flag);

  ForeignPolls(ForeignLibrary mpi) {
    this.mpi = mpi;
    probe = MemorySegment.ofAddress(mpi.findSymbol("MPI_Iprobe"));
  }

  boolean hasMessage(long comm, int peer, int tag) {
    mpi.check(
        "MPI_Iprobe",
        NativeCalls.invokeInlined(
            probe, peer, tag, comm, flagAddress, mpi.abi.statusIgnore(), 0, 0));
    return flag.getInt(0) != 0;
  }
}
