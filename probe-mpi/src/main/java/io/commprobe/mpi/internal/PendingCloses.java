package io.commprobe.mpi.internal;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The close handshakes that are in progress. Every later attach and close advances them. */
final class PendingCloses implements BooleanSupplier {
  /** The extra time for a round that other ranks expect this one to complete. */
  private static final long COMMIT_NANOS = 300_000_000;

  private static final List<CloseHandshake> HANDSHAKES = new ArrayList<>();

  private final @Nullable CloseHandshake target;
  private CloseHandshake.Wait wait;
  private boolean timedOut;

  private PendingCloses(@Nullable CloseHandshake target, boolean finalizes) {
    this.target = target;
    wait = new CloseHandshake.Wait(finalizes);
  }

  static void add(CloseHandshake handshake) {
    synchronized (HANDSHAKES) {
      HANDSHAKES.add(handshake);
    }
  }

  static boolean remove(CloseHandshake handshake) {
    synchronized (HANDSHAKES) {
      return HANDSHAKES.remove(handshake);
    }
  }

  static void abandonAll() {
    synchronized (HANDSHAKES) {
      for (CloseHandshake handshake : HANDSHAKES) {
        handshake.abandon();
      }
    }
  }

  /** Polls all handshakes until {@code target} has ended, or all have if it is null. */
  static void waitFor(@Nullable CloseHandshake target, boolean finalizes, long timeoutNanos) {
    PendingCloses condition = new PendingCloses(target, finalizes);
    if (!Poller.waitUntil(condition, timeoutNanos)) {
      condition.timedOut = true;
      Poller.waitUntil(condition, COMMIT_NANOS);
    }
  }

  @Override
  public boolean getAsBoolean() {
    boolean done = true;
    synchronized (HANDSHAKES) {
      if (timedOut) {
        wait = new CloseHandshake.Wait(false); // a round that starts now commits to nothing
      }
      for (Iterator<CloseHandshake> iterator = HANDSHAKES.iterator(); iterator.hasNext(); ) {
        CloseHandshake handshake = iterator.next();
        if (handshake.poll(wait)) {
          iterator.remove();
        }
        boolean awaited = !timedOut && (target == null || target.equals(handshake));
        done &= awaited ? handshake.hasEnded() : !(timedOut && handshake.isCommitted());
      }
    }
    return done;
  }
}
