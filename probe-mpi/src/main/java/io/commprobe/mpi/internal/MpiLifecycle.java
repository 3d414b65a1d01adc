package io.commprobe.mpi.internal;

import io.commprobe.internal.util.Log;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends MPI for an application that does not do so itself.
 *
 * <p>MPI_Finalize waits for all ranks and belongs on the thread that called MPI_Init. So the last
 * close calls it only if all ranks are closing too, and otherwise leaves it to the JVM's exit.
 */
final class MpiLifecycle {
  private static final long CLOSE_NANOS = 500_000_000;

  /** At a failed exit: for the close handshake, or for the application's shutdown hooks. */
  private static final long EXIT_NANOS = 1_000_000_000;

  /** For MPI_Finalize in rank 0 of a process that exits with a failure status. */
  private static final long FAILED_EXIT_NANOS = 5_000_000_000L;

  private static final int FAILURE_STATUS = 1;

  private static @Nullable MpiLifecycle instance;
  private static int openProbeCount;

  private final Library library;
  private final Thread initThread = Thread.currentThread();
  private final int rankCount;
  private final boolean firstRank;
  private volatile long timeoutNanos;
  private volatile boolean hookAdded;
  private volatile boolean aborting;
  private volatile boolean peerUnresponsive;
  private volatile @Nullable Integer exitStatus;

  private MpiLifecycle(Library library) {
    this.library = library;
    Channel world = library.getWorld();
    rankCount = world.size();
    firstRank = world.rank() == 0;
    addAbortHandler(initThread);
  }

  /** Starts MPI unless it has been started, and returns whether it did so. */
  static boolean startMpi(Library library) {
    return startMpi(library, null);
  }

  /** The same, but if it starts MPI, the warm-up thread runs {@code concurrentTask} first. */
  static synchronized boolean startMpi(Library library, @Nullable Runnable concurrentTask) {
    if (library.isInitialized() || library.isFinalized()) {
      return false;
    }
    Session.requirePlatformThread();
    MpiEnvironment.setDefaults();
    MpiEnvironment.disableMissingGpuSupport();
    boolean jvmHadHandler = Signals.isJvmHandlerInstalled();
    BackgroundWarmUp.start(library, concurrentTask);
    library.initializeMpi();
    Signals.restoreJvmHandlers(jvmHadHandler);
    instance = new MpiLifecycle(library);
    return true;
  }

  static synchronized void addProbe() {
    openProbeCount++;
  }

  /** Returns the lifecycle if MPI was started here and no probe is left open. */
  static synchronized @Nullable MpiLifecycle removeProbe() {
    openProbeCount--;
    return findIdleInstance();
  }

  private static synchronized @Nullable MpiLifecycle findIdleInstance() {
    return openProbeCount == 0 ? instance : null;
  }

  /** Arranges for MPI to end although no probe will be closed. */
  static void recordFailedAttach(long timeoutNanos) {
    recordCallOutcome(true);
    MpiLifecycle idle = findIdleInstance();
    if (idle != null) {
      idle.finalizeAtExit(timeoutNanos);
    }
  }

  /** Records whether the latest call timed out, in which case a rank may never finalize. */
  static synchronized void recordCallOutcome(boolean timedOut) {
    if (instance != null) {
      instance.peerUnresponsive = timedOut;
    }
  }

  /**
   * Records the status that the JVM is about to exit with, which a shutdown hook cannot see. After
   * a failure that left a probe open, this may end the job with that status and not return.
   */
  static synchronized void setExitStatus(int status) {
    if (instance != null) {
      instance.exitStatus = status;
      // After an exit without MPI_Finalize, Hydra kills the other ranks and may report that signal.
      if (status != 0
          && openProbeCount > 0
          && instance.rankCount > 1
          && LauncherEnvironment.isHydra()) {
        haltAfter(EXIT_NANOS, status);
        instance.library.abortJob(status);
      }
    }
  }

  void finalizeAfter(CloseHandshake handshake, long probeTimeoutNanos) {
    boolean allowed = Thread.currentThread().equals(initThread);
    PendingCloses.waitFor(handshake, allowed, Math.min(probeTimeoutNanos, CLOSE_NANOS));
    if (handshake.isFinalizeAgreed(rankCount)) {
      library.finalizeMpi();
    } else {
      Log.LOG.debug("other ranks have not closed their probes, so MPI ends when this JVM exits");
      finalizeAtExit(probeTimeoutNanos);
    }
  }

  private synchronized void finalizeAtExit(long probeTimeoutNanos) {
    timeoutNanos = probeTimeoutNanos;
    addAbortHandler(initThread); // the application may have replaced it
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals("main")) {
        addAbortHandler(thread);
      }
    }
    addExitHook();
  }

  private void addExitHook() {
    try {
      if (!hookAdded) {
        hookAdded = true;
        Runtime.getRuntime().addShutdownHook(new ExitHook());
      }
    } catch (IllegalStateException alreadyExiting) {
      Log.LOG.debug("the JVM exits without MPI_Finalize", alreadyExiting);
    }
  }

  private void addAbortHandler(Thread thread) {
    Thread.UncaughtExceptionHandler previous = thread.getUncaughtExceptionHandler();
    if (rankCount > 1 && previous != null && !(previous instanceof AbortHandler)) {
      thread.setUncaughtExceptionHandler(new AbortHandler(previous));
    }
  }

  private void finalizeOnExitingThread() {
    Thread current = Thread.currentThread();
    boolean signalled = current.getName().startsWith("SIG"); // "SIGTERM handler"
    if (signalled || findIdleInstance() == null || library.isFinalized()) {
      return;
    }
    Integer status = exitStatus;
    boolean mayHaveDeadLink = peerUnresponsive || (status != null && status != 0);
    long waitNanos = mayHaveDeadLink ? Math.min(timeoutNanos, EXIT_NANOS) : timeoutNanos;
    if (status != null) {
      // Rank 0 has printed the result, and its exit makes the launcher end the other ranks.
      haltAfter(waitNanos + (firstRank && status != 0 ? FAILED_EXIT_NANOS : timeoutNanos), status);
    } else if (peerUnresponsive && !current.getName().equals("DestroyJavaVM")) {
      haltAfter(waitNanos + timeoutNanos, FAILURE_STATUS);
    }
    // Over a dead link the handshake never ends, whereas MPI_Finalize may use another network.
    PendingCloses.waitFor(null, true, waitNanos);
    PendingCloses.abandonAll();
    library.finalizeMpi();
  }

  private static void haltAfter(long delayNanos, int status) {
    Runnable halt =
        () -> {
          sleepNanos(delayNanos);
          Runtime.getRuntime().halt(status);
        };
    Thread watchdog = new Thread(halt, "commprobe-finalize-timeout");
    watchdog.setDaemon(true);
    watchdog.start();
  }

  private static void sleepNanos(long nanos) {
    long start = System.nanoTime();
    for (long left = nanos; left > 0; left = nanos - (System.nanoTime() - start)) {
      LockSupport.parkNanos(left);
    }
  }

  /**
   * The JVM calls a hook's {@code start} on the exiting thread: the caller of System.exit, or after
   * {@code main} has returned, the native thread that ran it. Finalizing there, and not in {@code
   * run}, keeps MPI_Finalize on the thread of MPI_Init.
   */
  private final class ExitHook extends Thread {
    @Override
    public synchronized void start() {
      if (aborting) {
        super.start();
        return;
      }
      try {
        finalizeOnExitingThread();
      } catch (RuntimeException e) {
        Log.LOG.warn("MPI_Finalize failed", e); // thrown, it would skip the other hooks
      }
    }

    /** Keeps the process alive until MPI_Abort ends it. */
    @Override
    public void run() {
      sleepNanos(2 * EXIT_NANOS);
    }
  }

  /** Ends the job when a rank dies of an exception, since the others would wait for it forever. */
  private final class AbortHandler implements Thread.UncaughtExceptionHandler {
    private final Thread.UncaughtExceptionHandler previous;

    AbortHandler(Thread.UncaughtExceptionHandler previous) {
      this.previous = previous;
    }

    // Not every launcher ends a job when one process exits, but all do on MPI_Abort.
    @Override
    public void uncaughtException(Thread thread, Throwable exception) {
      aborting = !library.isFinalized();
      try {
        previous.uncaughtException(thread, exception);
      } finally {
        if (aborting) {
          addExitHook();
          new Thread(() -> System.exit(FAILURE_STATUS), "commprobe-exit").start();
          sleepNanos(EXIT_NANOS);
          library.abortJob(FAILURE_STATUS);
        }
      }
    }
  }
}
