package io.commprobe.mpi;

import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import io.commprobe.mpi.internal.OpenMpiLibrary;
import mpi.Comm;

/**
 * Opens a probe in an application that uses Open MPI's Java bindings and has called {@code
 * MPI.Init}.
 *
 * <p>Attaching is collective. The probe works on a private duplicate of the intracommunicator, and
 * never finalises the application's MPI. On Java 22 and later it calls libmpi directly, unless
 * {@link MpiOptions#bindings()} is set.
 */
public final class OpenMpiProbe {
  private OpenMpiProbe() {}

  /** Returns a probe with default options. */
  public static Probe attach(Comm communicator) {
    return attach(communicator, ProbeOptions.defaults());
  }

  /** Returns a probe. */
  public static Probe attach(Comm communicator, ProbeOptions options) {
    return attach(communicator, options, MpiOptions.defaults());
  }

  /** Returns a probe. The library is always the application's, whichever {@code mpi} names. */
  public static Probe attach(Comm communicator, ProbeOptions options, MpiOptions mpi) {
    return Probe.over(OpenMpiLibrary.attach(communicator, mpi, options.timeout()), options);
  }
}
