package io.commprobe.internal.util;

import java.io.File;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Reads the state of the garbage collector and the JIT, without JMX, which takes 40 ms to load. */
public final class JvmStatus {
  private static final long POLL_NANOS = 3_000_000;

  /** The wait on a system that does not show the state of threads. */
  private static final long BLIND_SLEEP_NANOS = 20_000_000;

  /** The next collection clears this. */
  private static WeakReference<Object> sentinel = new WeakReference<>(new Object());

  private static long collectionCount;

  private JvmStatus() {}

  /** Returns a count that has grown if the garbage collector ran since the previous call. */
  public static synchronized long countCollections() {
    if (sentinel.refersTo(null)) {
      sentinel = new WeakReference<>(new Object());
      collectionCount++;
    }
    return collectionCount;
  }

  /** Returns whether this JVM runs without a JIT, as with {@code -Xint}. */
  public static boolean isInterpreted() {
    return System.getProperty("java.vm.info", "").contains("interpreted mode");
  }

  /**
   * Sleeps until no JIT thread is runnable, the timeout expires or the thread is interrupted, and
   * returns whether one was runnable.
   */
  public static boolean awaitIdleCompilers(long timeoutNanos) {
    long deadline = System.nanoTime() + timeoutNanos;
    List<String> compilers = findCompilerThreads();
    if (compilers.isEmpty() && !isInterpreted()) {
      LockSupport.parkNanos(Math.min(timeoutNanos, BLIND_SLEEP_NANOS));
    }
    boolean busy = false;
    while (isAnyRunnable(compilers)) {
      busy = true;
      if (deadline - System.nanoTime() <= 0 || Thread.currentThread().isInterrupted()) {
        break;
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
    return busy;
  }

  /** Returns the status files of the JIT's threads. */
  private static List<String> findCompilerThreads() {
    List<String> found = new ArrayList<>();
    String[] threadIds = new File("/proc/self/task").list();
    for (String threadId : threadIds == null ? new String[0] : threadIds) {
      String name = ProcFs.readFile("/proc/self/task/" + threadId + "/comm");
      if (name.contains(" Compiler") || name.startsWith("JVMCI")) {
        found.add("/proc/self/task/" + threadId + "/stat");
      }
    }
    return found;
  }

  private static boolean isAnyRunnable(List<String> statusFiles) {
    for (String file : statusFiles) {
      if (ProcFs.readFile(file).contains(") R ")) {
        return true;
      }
    }
    return false;
  }
}
