package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.internal.util.Checks;
import io.commprobe.mpi.internal.Library.ThreadLevel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One probe's use of the running MPI: which threads may call it, and its opening and closing. */
final class Session {
  /** How long a close waits for the other ranks. A later attach or close completes it. */
  private static final long CLOSE_NANOS = 100_000_000;

  /** How long an attach waits for earlier closes. */
  private static final long CLEANUP_NANOS = 20_000_000;

  private static final AtomicBoolean IN_USE = new AtomicBoolean();

  /** Objects whose buffers MPI may use for as long as it runs. */
  private static final List<Object> RETAINED = Collections.synchronizedList(new ArrayList<>());

  final Library library;
  private final boolean worldModel;
  private final ThreadLevel threadLevel;
  private volatile @Nullable Thread allowedThread;

  /** MPI must be running: through MPI_Init, or else in one of the application's MPI Sessions. */
  Session(Library library) {
    this.library = library;
    checkNotFinalized(library);
    worldModel = library.isInitialized();
    // A communicator does not lead to its MPI Session, so assume the most restrictive level.
    threadLevel = worldModel ? library.getThreadLevel() : ThreadLevel.FUNNELED;
  }

  static void retain(Object owner) {
    RETAINED.add(owner);
  }

  /** Rejects a virtual thread, which can move to another native thread between two MPI calls. */
  static void requirePlatformThread() {
    Thread current = Thread.currentThread();
    if (current.getClass().getName().endsWith("VirtualThread")) {
      throw Checks.createBadInput(
          "the calling thread",
          "a platform thread, since MPI's thread level is below MPI_THREAD_SERIALIZED",
          current);
    }
  }

  static void checkNotFinalized(Library library) {
    if (library.isFinalized()) {
      throw new ProbeException(Kind.BROKEN, "MPI has been finalised, and cannot start again");
    }
  }

  // MPI allows the two queries made here from any thread, at every level.
  void enter() {
    checkNotFinalized(library);
    Thread current = Thread.currentThread();
    if (threadLevel == ThreadLevel.FUNNELED && !current.equals(allowedThread)) {
      requirePlatformThread();
      if (allowedThread != null || (worldModel && !library.isMainThread())) {
        throw Checks.createBadInput(
            "the calling thread",
            worldModel
                ? "the one that initialised MPI, since its thread level is below"
                    + " MPI_THREAD_SERIALIZED"
                : "the one that attached the communicator of an MPI Session",
            current);
      }
      allowedThread = current;
    }
    if (threadLevel != ThreadLevel.MULTIPLE && !IN_USE.compareAndSet(false, true)) {
      throw Checks.createBadInput(
          "the number of MPI calls at once", "1 below MPI_THREAD_MULTIPLE", 2);
    }
  }

  void exit() {
    IN_USE.set(false);
  }

  /** Counts this probe as open. All its ranks are present, so earlier closes can complete. */
  void join() {
    MpiLifecycle.addProbe();
    if (worldModel) {
      PendingCloses.waitFor(null, false, CLEANUP_NANOS);
    }
  }

  /** Closes this probe's communicator, and ends MPI if it was started here for this probe. */
  void leave(CloseHandshake handshake, long timeoutNanos) {
    PendingCloses.add(handshake);
    MpiLifecycle owner = MpiLifecycle.removeProbe();
    if (owner != null) {
      owner.finalizeAfter(handshake, timeoutNanos);
      return;
    }
    PendingCloses.waitFor(handshake, false, Math.min(timeoutNanos, CLOSE_NANOS));
    // The application may now end its MPI Session, after which the handles would be invalid.
    if (!worldModel && PendingCloses.remove(handshake)) {
      retain(handshake);
    }
  }
}
