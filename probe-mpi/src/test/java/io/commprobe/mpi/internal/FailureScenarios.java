package io.commprobe.mpi.internal;

import static io.commprobe.mpi.internal.TestApplication.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.commprobe.Caveat;
import io.commprobe.PingPong;
import io.commprobe.Probe;
import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.internal.util.ProcFs;
import io.commprobe.mpi.MpiProbe;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Three ranks go through one failure after another. After each, the same probe and the
 * application's own traffic must work; at the end, so must MPI_Finalize.
 */
final class FailureScenarios {
  private static final Duration PAST_TIMEOUT = TestApplication.TIMEOUT.multipliedBy(2);
  private static final long PID = ProcessHandle.current().pid();

  private final TestApplication application = new TestApplication();
  private final int rank = application.rank;

  public static void main(String[] args) {
    new FailureScenarios().run();
  }

  private void run() {
    TestApplication.catchNullPointers();
    attachWithALateRank();
    // On a busy machine the first call of a JVM can take longer than the scenarios' timeout.
    try (Probe first =
        application.open(TestApplication.options().timeout(Duration.ofSeconds(20)))) {
      first.between(0, 1).measure(1);
    }
    Transfer wildcard = application.world.newTransfer(false);
    Probe probe = application.open(TestApplication.options());
    for (Consumer<Probe> scenario :
        List.<Consumer<Probe>>of(
            this::checkBadInput,
            this::checkAbsentRank,
            this::checkStalledLeader,
            this::checkStoppedFollower,
            this::checkThrowingRank,
            this::checkInterruptedRank,
            this::checkOutOfMemory,
            this::checkWrongThread,
            this::checkGarbageCollection,
            this::checkIdleRanksSleep)) {
      application.barrier();
      scenario.accept(probe);
      application.barrier();
      assertThat(probe.between(0, 1).measure(300_000).bytes()).isEqualTo(300_000);
    }
    checkOptionMismatch();
    checkWildcardIsolation(probe, wildcard);
    probe.close();
    probe.close();
    assertFails(() -> probe.between(0, 1), Kind.BAD_INPUT, "closed");
    Probe outliving = application.open(TestApplication.options());
    PingPong link = outliving.between(0, 1);
    link.latency();
    application.finish();
    assertFails(link::latency, Kind.BROKEN, "finalised");
    outliving.close();
  }

  private void attachWithALateRank() {
    if (rank == 2) {
      TestApplication.sleep(Duration.ofMillis(300));
    }
    MpiProbe.start(TestApplication.options().timeout(Duration.ofMillis(50)).build()).close();
  }

  private void checkBadInput(Probe probe) {
    assertFails(() -> probe.between(0, 3), Kind.BAD_INPUT, "between 0 and 2, but is 3");
    assertFails(() -> probe.between(0, 1).measure(rank == 1 ? -4 : 4), Kind.BAD_INPUT, "-4");
    assertFails(() -> probe.between(0, rank == 2 ? 2 : 1).latency(), Kind.MISMATCH, "0 to 2");
  }

  private void checkOptionMismatch() {
    try (Probe probe =
        application.open(TestApplication.options().precision(rank == 1 ? 0.25 : 0.02))) {
      assertFails(probe.between(0, 2)::latency, Kind.MISMATCH, "rank 1 (", "0.25");
    }
  }

  private void checkAbsentRank(Probe probe) {
    if (rank != 1) {
      assertFails(
          probe.between(0, 1)::sweep, Kind.TIMEOUT, "from rank 1 (", "waiting for all ranks");
    }
    application.barrier();
    if (rank != 2) {
      assertFails(probe.with(2)::latency, Kind.TIMEOUT, "from rank 2 (", "handshake");
    }
    application.barrier();
    if (rank != 1) {
      assertThat(probe.with(2 - rank).measure(9).bytes()).isEqualTo(9);
    }
  }

  private void checkStalledLeader(Probe probe) {
    PingPong link = probe.between(0, 1).onProgress(now -> TestApplication.sleep(PAST_TIMEOUT));
    assertFails(link::sweep, Kind.TIMEOUT, "from rank 0 (", "while");
  }

  // The stop falls in the middle of large transfers, which MPI cannot cancel.
  private void checkStoppedFollower(Probe unused) {
    try (Probe probe = application.open(TestApplication.options().repetitions(1_000_000))) {
      if (rank == 1) {
        TestApplication.runCommand(
            "(sleep 0.5; kill -STOP " + PID + "; sleep 2; kill -CONT " + PID + ") &");
      }
      assertFails(() -> probe.between(0, 1).measure(8 << 20), Kind.TIMEOUT, "rank 1 (", "while");
    }
  }

  private void checkThrowingRank(Probe probe) {
    PingPong link = probe.between(2, 1).onProgress(now -> Integer.parseInt("oops"));
    assertFails(link::sweep, Kind.FAILED, "rank 1 (", "oops");
  }

  private void checkInterruptedRank(Probe unused) {
    try (Probe probe = application.open(TestApplication.options().repetitions(1_000_000_000))) {
      Thread main = Thread.currentThread();
      if (rank == 1) {
        CompletableFuture.runAsync(
            () -> {
              TestApplication.sleep(Duration.ofMillis(400));
              main.interrupt();
            });
      }
      assertThatThrownBy(() -> probe.between(0, 1).measure(1))
          .isInstanceOf(ProbeException.class)
          .hasMessageContaining("rank 1 (");
      assertThat(Thread.interrupted()).isEqualTo(rank == 1);
    }
  }

  // The bindings' buffers count against the JVM's limit on direct memory; malloc's need this one.
  private void checkOutOfMemory(Probe probe) {
    long used =
        Long.parseLong(ProcFs.readEntry("/proc/self/status", "VmSize").replace(" kB", "")) << 10;
    TestApplication.runCommand(
        "prlimit --pid " + PID + " --as=" + (rank == 0 ? used + (200 << 20) : "unlimited") + ":");
    application.barrier();
    assertFails(
        () -> probe.between(0, 1).measure(400 << 20), Kind.FAILED, "rank 0 (", "OutOfMemoryError");
    TestApplication.runCommand("prlimit --pid " + PID + " --as=unlimited:");
  }

  private void checkWrongThread(Probe probe) {
    Runnable rejected =
        () -> assertFails(probe.between(0, 1)::latency, Kind.BAD_INPUT, "calling thread");
    CompletableFuture.runAsync(rejected).join();
    CompletableFuture.runAsync(() -> assertFails(MpiProbe::start, Kind.BAD_INPUT, "calling thread"))
        .join();
    if (Runtime.version().feature() >= 21) {
      CompletableFuture.runAsync(rejected, TestApplication::runOnVirtualThread).join();
    }
  }

  private void checkGarbageCollection(Probe unused) {
    try (Probe probe =
        application.open(
            TestApplication.options().timeout(Duration.ofSeconds(20)).repetitions(150))) {
      AtomicBoolean running = new AtomicBoolean(rank == 1);
      CompletableFuture<Void> collector =
          CompletableFuture.runAsync(
              () -> {
                while (running.get()) {
                  System.gc();
                  TestApplication.sleep(Duration.ofMillis(5));
                }
              });
      assertThat(probe.between(0, 1).measure(4 << 20).caveats())
          .contains(Caveat.GARBAGE_COLLECTION);
      running.set(false);
      collector.join();
    }
  }

  private void checkIdleRanksSleep(Probe probe) {
    long start = System.nanoTime();
    long cpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    probe.between(0, 1).onProgress(now -> TestApplication.sleep(Duration.ofMillis(700))).sweep(1);
    cpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - cpu;
    assertThat(rank != 2 || cpu < (System.nanoTime() - start) / 3)
        .as("%d ns on the CPU", cpu)
        .isTrue();
  }

  private void checkWildcardIsolation(Probe probe, Transfer wildcard) {
    String version = application.library.getVersion();
    boolean standard = version.contains("standard ABI");
    application.barrier();
    ByteBuffer in = ByteBuffer.allocateDirect(4096);
    wildcard.start(in, standard || version.contains("Open MPI") ? -1 : -2, standard ? -2 : -1);
    probe.between(0, 1).sweep(1, 1000);
    MpiProbe.start(TestApplication.options().build()).close();
    assertThat(wildcard.cancelPending()).isEqualTo(Transfer.State.CANCELLED);
    probe.between(0, 1).measure(1); // no rank sends as the application before all have cancelled
  }
}
