package io.commprobe.internal.transport;

import io.commprobe.group.BufferKind;
import io.commprobe.group.CollectiveContext;
import java.util.Optional;

/** The collectives of a native library, whose timing depends on the JIT and on the binding. */
public interface NativeCollectives extends CollectiveContext {
  /**
   * Returns a call that runs the code of a blocking collective without communicating, for a
   * warm-up, or nothing if only real calls reach that code.
   */
  Optional<Call> prepareIdleCall();

  /**
   * Spends the time that the application's MPI binding adds to each call on such buffers, apart
   * from copying them. It does not communicate.
   */
  void runCallOverhead(BufferKind kind);
}
