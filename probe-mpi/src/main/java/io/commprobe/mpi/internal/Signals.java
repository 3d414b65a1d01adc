package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.internal.util.Log;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Keeps MPI's libraries from replacing the JVM's signal handlers. Compiled Java takes SIGSEGV for a
 * null check, so under another handler a caught NullPointerException kills the process.
 */
public final class Signals {
  private static final int SIGSEGV = 11;
  private static final String UCX_SIGNALS = "UCX_ERROR_SIGNALS";
  private static final String UCX_HANDLE_ERRORS = "UCX_HANDLE_ERRORS";

  /** SIGILL, SIGBUS, SIGFPE and SIGSEGV, which compiled code raises on purpose. */
  private static final int[] JVM_SIGNALS = {4, 7, 8, SIGSEGV};

  /** The JVM has one handler for this signal and those, and no MPI library replaces this one. */
  private static final int SIGXFSZ = 25;

  private static final String MPI_LIBRARIES = ".*(libmpi|libfabric|-fi\\.so|libpsm|infinipath).*";

  private static final AtomicBoolean RESTORED = new AtomicBoolean();

  private Signals() {}

  /** Returns whether the JVM has SIGSEGV, if that can be known without loading JNA. */
  static boolean isJvmHandlerInstalled() {
    return Platform.CURRENT.supportsForeignCalls() && findHandler(SIGSEGV).contains("libjvm");
  }

  /**
   * Restores the handlers that MPI's libraries have replaced, and warns of a conflict that remains.
   * Another library's handler stays, since a profiler's passes the signal on to the JVM.
   *
   * @param onlyMpiRan whether the JVM had its handler just before MPI_Init
   */
  static void restoreJvmHandlers(boolean onlyMpiRan) {
    // On Java 17 to 21 a native call loads JNA, which is worth its time only if there is a risk.
    if (!RESTORED.compareAndSet(false, true)
        || !(Platform.CURRENT.supportsForeignCalls()
            || findUcxWithHandler().isPresent()
            || LibraryLocator.findMappedLibrary("libfabric").isPresent())) {
      return;
    }
    String handler = findHandler(SIGSEGV);
    if (handler.contains("libucs")
        && System.getenv(UCX_SIGNALS) == null
        && System.getenv(UCX_HANDLE_ERRORS) == null) {
      disableUcxHandlers(handler);
      handler = findHandler(SIGSEGV);
    }
    if (handler.contains("libjvm")) {
      return;
    }
    if (!handler.contains("libucs")
        && (onlyMpiRan || handler.matches(MPI_LIBRARIES))
        && findHandler(SIGXFSZ).contains("libjvm")) {
      for (int signal : JVM_SIGNALS) {
        Libc.call("sigaction", signal, readAction(SIGXFSZ), 0);
      }
    }
    findHandlerConflict().ifPresent(conflict -> Log.LOG.warn("{}", conflict));
  }

  private static void disableUcxHandlers(String libucs) {
    try {
      long disable = Libc.findSymbol(libucs, "ucs_debug_disable_signals");
      if (disable != 0) {
        Platform.CURRENT.getInvoker().callFunction(disable);
      }
    } catch (ProbeException noNativeCalls) {
      Log.LOG.warn("cannot disable UCX's signal handlers: {}", noNativeCalls.getMessage());
    }
  }

  /** Returns a loaded libucs whose handler the launch environment does not disable. */
  private static Optional<String> findUcxWithHandler() {
    String signals = System.getenv(UCX_SIGNALS);
    boolean handlerEnabled =
        (signals == null || signals.contains("SEGV"))
            && !"none".equals(System.getenv(UCX_HANDLE_ERRORS));
    return handlerEnabled ? LibraryLocator.findMappedLibrary("libucs") : Optional.empty();
  }

  private static ByteBuffer readAction(int signal) {
    ByteBuffer action = Libc.allocateStruct();
    Libc.call("sigaction", signal, 0, action);
    return action;
  }

  /** Returns the file that contains a signal's handler, or an empty string if that is unknown. */
  private static String findHandler(int signal) {
    try {
      return Libc.findFile(readAction(signal).getLong(0)).orElse(""); // the first field
    } catch (ProbeException noNativeCalls) {
      return findUcxWithHandler().orElse("");
    }
  }

  /** Returns which library has replaced the JVM's SIGSEGV handler, with the fix. */
  public static Optional<String> findHandlerConflict() {
    String file = findHandler(SIGSEGV);
    if (file.isEmpty()
        || file.contains("libjvm")
        || LibraryLocator.findMappedLibrary("libjsig").isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        file
            + " has taken SIGSEGV from the JVM, so a caught NullPointerException can kill it."
            + " Launch with "
            + (file.contains("libucs") ? UCX_SIGNALS + "=\"\" in the environment, or with " : "")
            + "LD_PRELOAD="
            + System.getProperty("java.home")
            + "/lib/libjsig.so");
  }
}
