package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.internal.util.Log;
import java.util.Map;

/** The environment variables with which the probe starts MPI. The launcher script has the same. */
final class MpiEnvironment {
  private static final String CRAY_GPU_SUPPORT = "MPICH_GPU_SUPPORT_ENABLED";

  // The first four disable signal handlers. The others keep UCX from aborting the process before a
  // dead link is reported: RC gives up after 8 tries, each short of the probe's default timeout.
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "UCX_ERROR_SIGNALS", "",
          "UCX_DEBUG_SIGNO", "0",
          "IPATH_NO_BACKTRACE", "1",
          "HFI_NO_BACKTRACE", "1",
          "UCX_RC_TIMEOUT", "30s",
          "UCX_UD_TIMEOUT", "240m",
          "UCX_WARN_UNUSED_ENV_VARS", "n"); // without InfiniBand it would print the timeouts

  private MpiEnvironment() {}

  /** Sets the variables that the user has not set. Some are read when a library is loaded. */
  static void setDefaults() {
    for (Map.Entry<String, String> variable : DEFAULTS.entrySet()) {
      if (System.getenv(variable.getKey()) == null) {
        setVariable(variable.getKey(), variable.getValue(), false);
      }
    }
  }

  /** Keeps Cray's MPI_Init from aborting for lack of its GPU library. We send only host memory. */
  static void disableMissingGpuSupport() {
    if (System.getenv(CRAY_GPU_SUPPORT) != null
        && LibraryLocator.findMappedLibrary("libmpi_gtl_cuda").isEmpty()
        && LibraryLocator.findMappedLibrary("libmpi_gtl_hsa").isEmpty()
        && LibraryLocator.findMappedLibrary("libmpi_gtl_ze").isEmpty()) {
      setVariable(CRAY_GPU_SUPPORT, "0", true);
    }
  }

  private static void setVariable(String name, String value, boolean overwrite) {
    try {
      Libc.call("setenv", name, value, overwrite ? 1 : 0);
    } catch (ProbeException noNativeCalls) {
      Log.LOG.debug("cannot set {}", name, noNativeCalls); // the attach warns of a signal handler
    }
  }
}
