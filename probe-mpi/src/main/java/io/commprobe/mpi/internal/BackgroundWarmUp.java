package io.commprobe.mpi.internal;

import io.commprobe.Mode;
import io.commprobe.internal.util.Log;
import java.io.File;
import java.lang.reflect.Array;
import java.util.EnumSet;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Prepares the JVM for its first measurement while MPI starts, which is mostly idle time. A daemon
 * thread has the timed loop compiled, and then the code around it. It calls no MPI.
 */
final class BackgroundWarmUp implements Runnable {
  private static final LoopWarmUp.State FOREIGN_STATE = new LoopWarmUp.State();

  /** Enough for the JIT to compile what a sweep calls for each burst. More gain nothing. */
  private static final int MAX_SWEEPS = 6;

  private static volatile boolean sweepsCancelled;

  private static volatile @Nullable Thread thread;

  private final @Nullable Runnable firstTask;
  private final @Nullable LoopWarmUp loop;

  private BackgroundWarmUp(@Nullable Runnable firstTask, @Nullable LoopWarmUp loop) {
    this.firstTask = firstTask;
    this.loop = loop;
  }

  /** Starts the thread, once in a JVM. It runs {@code firstTask} before the warm-up. */
  static synchronized void start(Library library, @Nullable Runnable firstTask) {
    if (thread == null) {
      // dlsym blocks while another thread is in dlopen, where MPI_Init spends most of its time. So
      // both steps look up their symbols now. The bindings' loop cannot run without MPI.
      linkNativeMethods();
      LoopWarmUp loop = library.getPath().equals("foreign") ? createForeignWarmUp() : null;
      Thread started = new Thread(new BackgroundWarmUp(firstTask, loop), "commprobe-warm-up");
      started.setDaemon(true);
      started.start();
      thread = started;
    }
  }

  /** Calls the native JDK methods that the thread needs, which the JVM links at a first call. */
  private static void linkNativeMethods() {
    Object[] results = {
      new File("/proc/self/task").list(), EnumSet.noneOf(Mode.class), new Throwable(), new CRC32()
    };
    Array.getLength(results);
  }

  /** Starts no further sweep, since it would only delay a measurement that is due. */
  static void cancelSweeps() {
    sweepsCancelled = true;
  }

  /** Waits for the thread to end, since it would otherwise share a core with the timed loop. */
  static void awaitEnd(long timeoutNanos) {
    cancelSweeps();
    Thread started = thread;
    try {
      if (started != null) {
        TimeUnit.NANOSECONDS.timedJoin(started, Math.min(timeoutNanos, LoopWarmUp.MAX_NANOS));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns a warm-up of the foreign path. Running it waits for that of the background thread. */
  static LoopWarmUp createForeignWarmUp() {
    Platform platform = Platform.CURRENT;
    return new LoopWarmUp(
        FOREIGN_STATE,
        platform.newIdleTransfer(true, true),
        platform.newIdleTransfer(false, true),
        platform.newIdleTransfer(false, false),
        0,
        0);
  }

  @Override
  public void run() {
    try {
      if (firstTask != null) {
        firstTask.run();
      }
      if (loop != null) {
        loop.run(true, LoopWarmUp.MAX_NANOS);
      }
      runSweeps();
    } catch (RuntimeException | OutOfMemoryError e) {
      Log.LOG.debug("the background warm-up failed, so the first measurement takes longer", e);
    }
  }

  private static void runSweeps() {
    if (sweepsCancelled) {
      return;
    }
    try (SweepWarmUp sweeps = new SweepWarmUp()) {
      for (int i = 0; i < MAX_SWEEPS && !sweepsCancelled; i++) {
        sweeps.runSweep();
      }
    }
  }
}
