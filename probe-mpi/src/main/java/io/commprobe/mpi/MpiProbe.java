package io.commprobe.mpi;

import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import io.commprobe.mpi.internal.Connector;

/**
 * Opens a probe on any MPI. Each method is collective.
 *
 * <p>On Java 22 and later it calls libmpi directly; run with {@code
 * --enable-native-access=ALL-UNNAMED}. Before that, {@link #start} needs Open MPI's {@code mpi.jar}
 * on the class path, and handles cannot be attached.
 */
public final class MpiProbe {
  private MpiProbe() {}

  /** Returns a probe of all ranks, with default options. */
  public static Probe start() {
    return start(ProbeOptions.defaults());
  }

  /** Returns a probe of all ranks. */
  public static Probe start(ProbeOptions options) {
    return start(options, MpiOptions.defaults());
  }

  /**
   * Returns a probe of all ranks. It joins MPI if that is running. Otherwise it starts MPI for this
   * thread. Closing the last open probe then finalizes MPI, which cannot be restarted: at once if
   * all ranks are closing, and otherwise when this JVM exits. Until then, an exception that ends
   * this thread ends the job.
   */
  public static Probe start(ProbeOptions options, MpiOptions mpi) {
    return Probe.over(Connector.openWorld(mpi, options.timeout()), options);
  }

  /** Returns a probe of a C {@code MPI_Comm}, with default options. */
  public static Probe attach(long handle) {
    return attach(handle, ProbeOptions.defaults());
  }

  /** Returns a probe of a C {@code MPI_Comm}, which is a pointer or an int, cast to a long. */
  public static Probe attach(long handle, ProbeOptions options) {
    return Probe.over(Connector.openHandle(handle, false, options.timeout()), options);
  }

  /** Returns a probe of a Fortran communicator, with default options. */
  public static Probe attachFortran(int handle) {
    return attachFortran(handle, ProbeOptions.defaults());
  }

  /** Returns a probe of a Fortran communicator, or of what {@code MPI_Comm_c2f} returned. */
  public static Probe attachFortran(int handle, ProbeOptions options) {
    return Probe.over(Connector.openHandle(handle, true, options.timeout()), options);
  }
}
