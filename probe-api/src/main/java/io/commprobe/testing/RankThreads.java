package io.commprobe.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** One thread for each rank, of which only the active one runs. */
final class RankThreads {
  /** Instead of a rank: every rank has ended. */
  static final int NONE = -1;

  private final List<Thread> threads = new ArrayList<>();
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile int activeRank = NONE;

  /** Starts the threads. Each runs {@code body} when its rank is first activated. */
  void startThreads(int rankCount, IntConsumer body) {
    for (int i = 0; i < rankCount; i++) {
      int rank = i;
      Runnable task =
          () -> {
            awaitActivation(rank);
            body.accept(rank);
          };
      Thread thread = new Thread(task, "rank " + rank);
      thread.setDaemon(true);
      threads.add(thread);
      thread.start();
    }
  }

  /** Passes control to {@code nextRank}, and returns when {@code rank} is active again. */
  void switchRank(int rank, int nextRank) {
    if (nextRank != rank) {
      activateRank(nextRank);
      awaitActivation(rank);
    }
  }

  /** Passes control to a rank, or ends the run if that is {@link #NONE}. */
  void activateRank(int rank) {
    activeRank = rank;
    if (rank == NONE) {
      ended.countDown();
    } else {
      LockSupport.unpark(threads.get(rank));
    }
  }

  private void awaitActivation(int rank) {
    boolean interrupted = false;
    while (activeRank != rank) {
      LockSupport.park(this);
      interrupted |= Thread.interrupted(); // park does not block while the flag is set
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  void awaitEnd() {
    try {
      ended.await();
    } catch (InterruptedException e) {
      threads.forEach(Thread::interrupt);
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while the simulated ranks were running", e);
    }
  }
}
