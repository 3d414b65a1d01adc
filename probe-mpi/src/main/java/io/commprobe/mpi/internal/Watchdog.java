package io.commprobe.mpi.internal;

import io.commprobe.internal.util.Log;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reports from another thread that an MPI call without a timeout has outlasted the probe's. */
final class Watchdog extends TimerTask {
  static final Timer TIMER = new Timer("commprobe-watchdog", true);

  private final String message;
  private final @Nullable Consumer<String> handler;

  private Watchdog(String message, @Nullable Consumer<String> handler) {
    this.message = message;
    this.handler = handler;
  }

  /** Passes the message to the handler, or else to the log, unless it is cancelled in time. */
  static Watchdog start(long timeoutNanos, String message, @Nullable Consumer<String> handler) {
    Watchdog watchdog = new Watchdog(message, handler);
    TIMER.schedule(watchdog, timeoutNanos / 1_000_000);
    return watchdog;
  }

  @Override
  public void run() {
    if (handler != null) {
      handler.accept(message);
    } else {
      Log.LOG.warn("{}", message);
    }
  }
}
