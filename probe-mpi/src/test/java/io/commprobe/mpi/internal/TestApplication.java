package io.commprobe.mpi.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.commprobe.Probe;
import io.commprobe.ProbeException;
import io.commprobe.ProbeOptions;
import io.commprobe.mpi.MpiOptions;
import io.commprobe.mpi.MpiProbe;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** An application that starts MPI, has its own traffic and finalises, on any MPI. */
final class TestApplication {
  static final Duration TIMEOUT = Duration.ofSeconds(1);
  private static final long WAIT_TIMEOUT_NANOS = 60_000_000_000L;

  final Library library;
  final Channel world;
  final int rank;

  TestApplication() {
    library = loadLibrary();
    library.initializeMpi();
    world = library.getWorld();
    rank = world.rank();
  }

  static Library loadLibrary() {
    return Platform.CURRENT.supportsForeignCalls()
        ? Platform.CURRENT.load(MpiOptions.defaults().library())
        : Platform.createInstance("OpenMpiLibrary", Library.class);
  }

  /** Calls a function of the loaded library {@code file} directly, and returns its error code. */
  static int callMpi(String file, String function, Object... arguments) {
    long address = Libc.findSymbol(file, function);
    return (int) Platform.CURRENT.getInvoker().callFunction(address, arguments);
  }

  static ProbeOptions.Builder options() {
    return ProbeOptions.builder().timeout(TIMEOUT).budget(Duration.ofMillis(200));
  }

  Probe open(ProbeOptions.Builder options) {
    barrier();
    return MpiProbe.start(options.build());
  }

  /** Synchronizes all ranks through the application's own messages. */
  void barrier() {
    for (boolean inwards : List.of(true, false)) {
      for (int other = 1; other < world.size(); other++) {
        if (rank == 0 || rank == other) {
          Transfer transfer = world.newTransfer(inwards == (rank != 0));
          transfer.start(ByteBuffer.allocateDirect(1), other - rank, 5);
          waitUntil(transfer::test);
          transfer.free();
        }
      }
    }
  }

  /** Runs a collective of the application's own. */
  int sumOverRanks(int value) {
    ByteBuffer local = Libc.allocateStruct().putInt(0, value).limit(Integer.BYTES);
    ByteBuffer sum = Libc.allocateStruct();
    waitUntil(world.startSum(local, sum));
    Reference.reachabilityFence(local);
    return sum.getInt(0);
  }

  /** Like a blocking MPI call, it is not ended by an interrupt, and leaves the flag set. */
  static void waitUntil(BooleanSupplier condition) {
    long deadline = System.nanoTime() + WAIT_TIMEOUT_NANOS;
    boolean interrupted = false;
    while (!Poller.waitUntil(condition, deadline - System.nanoTime())) {
      assertThat(deadline - System.nanoTime()).as("the time left for the wait").isPositive();
      interrupted |= Thread.interrupted();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  static void sleep(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    while (end - System.nanoTime() > 0) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
  }

  static void assertFails(Runnable call, ProbeException.Kind kind, String... fragments) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(
            ProbeException.class, e -> assertThat(e.kind()).as("%s", e).isEqualTo(kind))
        .hasMessageContainingAll(fragments);
  }

  static void runOnVirtualThread(Runnable task) {
    try {
      Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs a command that must succeed. */
  static void runCommand(String command) {
    try {
      assertThat(new ProcessBuilder("sh", "-c", command).inheritIO().start().waitFor()).isZero();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Throws and catches NullPointerExceptions in compiled code, which takes SIGSEGV for them. */
  static void catchNullPointers() {
    int[][] rows = new int[200_000][];
    Arrays.fill(rows, new int[1]);
    int caught = 0;
    for (int pass = 0; pass < 200; pass++) {
      rows[rows.length - 1] = pass < 150 ? rows[0] : null;
      try {
        sumLengths(rows);
      } catch (NullPointerException expected) {
        caught++;
      }
    }
    assertThat(caught).isEqualTo(50);
  }

  private static int sumLengths(int[][] rows) {
    int sum = 0;
    for (int[] row : rows) {
      sum += row.length;
    }
    return sum;
  }

  void finish() {
    barrier();
    library.finalizeMpi();
    System.out.println("passed");
  }
}
