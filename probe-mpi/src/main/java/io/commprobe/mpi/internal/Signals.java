package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.internal.util.Log;
import java.nio.ByteBuffer;
import java.util.Map;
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

  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          UCX_SIGNALS,
          "",
          "UCX_DEBUG_SIGNO",
          "0",
          "IPATH_NO_BACKTRACE",
          "1",
          "HFI_NO_BACKTRACE",
          "1");

  private static final AtomicBoolean RESTORED = new AtomicBoolean();

  private Signals() {}

  /** Sets the variables that disable the libraries' handlers, where the user has not set them. */
  static void prepareEnvironment() {
    try {
      for (Map.Entry<String, String> variable : ENVIRONMENT.entrySet()) {
        if (System.getenv(variable.getKey()) == null) {
          Libc.call("setenv", variable.getKey(), variable.getValue(), 0);
        }
      }
    } catch (ProbeException noNativeCalls) {
      Log.LOG.debug("cannot set {}", UCX_SIGNALS, noNativeCalls); // the attach warns if it matters
    }
  }

  /** Has a loaded UCX restore the JVM's handlers, and warns of a conflict that remains. */
  static void restoreJvmHandlers() {
    // On Java 17 to 21 a native call loads JNA, which is worth its time only if UCX has a handler.
    if (!RESTORED.compareAndSet(false, true)
        || !(Platform.CURRENT.supportsForeignCalls() || findUcxWithHandler().isPresent())) {
      return;
    }
    String handler = findSegvHandler();
    if (handler.contains("libucs")
        && System.getenv(UCX_SIGNALS) == null
        && System.getenv(UCX_HANDLE_ERRORS) == null) {
      disableUcxHandlers(handler);
    }
    if (!handler.contains("libjvm")) {
      findHandlerConflict().ifPresent(conflict -> Log.LOG.warn("{}", conflict));
    }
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

  /** Returns the file that contains the SIGSEGV handler, or an empty string if that is unknown. */
  private static String findSegvHandler() {
    try {
      ByteBuffer action = Libc.allocateStruct(); // the handler is its first field
      Libc.call("sigaction", SIGSEGV, 0, action);
      return Libc.findFile(action.getLong(0)).orElse("");
    } catch (ProbeException noNativeCalls) {
      return findUcxWithHandler().orElse("");
    }
  }

  /** Returns which library has replaced the JVM's SIGSEGV handler, with the fix. */
  public static Optional<String> findHandlerConflict() {
    String file = findSegvHandler();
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
