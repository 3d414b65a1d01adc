package io.commprobe.mpi.internal;

import static io.commprobe.mpi.internal.TestApplication.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Caveat;
import io.commprobe.Communicator;
import io.commprobe.PingPong;
import io.commprobe.Probe;
import io.commprobe.ProbeException.Kind;
import io.commprobe.ProbeOptions;
import io.commprobe.internal.util.ProcFs;
import io.commprobe.links.LinkReport;
import io.commprobe.mpi.MpiOptions;
import io.commprobe.mpi.MpiProbe;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Programs that each need a job of their own. Takes the name of one. */
final class MpiScenarios {
  private MpiScenarios() {}

  public static void main(String[] args) {
    switch (args[0]) {
      case "handles" -> checkHandles();
      case "mpi-error" -> checkMpiError();
      case "late-attach" -> checkLateAttach();
      case "owner" -> checkMpiOwnership();
      case "library" -> checkLibrary(args[1]);
      case "loaded-library" -> checkLoadedLibrary(args[1]);
      case "shared-core" -> checkSharedCore();
      case "cut" -> checkCutLink();
      case "dead-link" -> checkDeadLink();
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  private static void checkHandles() {
    TestApplication application = new TestApplication();
    long world = application.world.handle();
    try (Probe probe =
        MpiProbe.attach(world, TestApplication.options().timeout(Duration.ofSeconds(20)).build())) {
      assertThat(probe.between(0, 1).measure(1).conditions().path()).isEqualTo("foreign");
    }
    // Open MPI numbers its world 0 in Fortran; the other ABIs use the C value.
    try (Probe probe = MpiProbe.attachFortran(world == (int) world ? (int) world : 0)) {
      assertThat(probe.size()).isEqualTo(2);
    }
    assertFails(() -> MpiProbe.attach(0), Kind.BAD_INPUT, "MPI_COMM_NULL");
    application.finish();
  }

  // An unmatched message that is too long for its receive is an MPI error.
  private static void checkMpiError() {
    TestApplication application = new TestApplication();
    Communicator comm = Connector.openWorld(MpiOptions.defaults(), Duration.ofSeconds(20));
    try (Probe probe = Probe.over(comm, TestApplication.options().build())) {
      PingPong link = probe.with(1 - application.rank);
      if (application.rank == 0) {
        int handshakeTag = 1; // of every call on two ranks
        comm.send(ByteBuffer.allocateDirect(3000), 1, handshakeTag, 1_000_000_000);
      } else {
        assertFails(link::latency, Kind.BROKEN, "rank 1 (", "handshake");
        assertFails(link::latency, Kind.BROKEN, "this probe is broken");
      }
    }
    application.finish();
  }

  // A collective that attach left pending would match the application's sum.
  private static void checkLateAttach() {
    TestApplication application = new TestApplication();
    ProbeOptions options = TestApplication.options().timeout(Duration.ofMillis(100)).build();
    for (boolean interrupts : List.of(false, true)) {
      application.barrier();
      if (application.rank == 1) {
        TestApplication.sleep(Duration.ofMillis(300));
      } else if (interrupts) {
        Thread.currentThread().interrupt();
      }
      if (interrupts) {
        assertFails(() -> MpiProbe.start(options), Kind.FAILED, "rank 0", "interrupted");
      } else {
        MpiProbe.start(options).close();
      }
      assertThat(Thread.interrupted()).isEqualTo(interrupts && application.rank == 0);
      assertThat(application.sumOverRanks(application.rank + 20)).isEqualTo(41);
    }
    application.finish();
  }

  private static void checkMpiOwnership() {
    if (Runtime.version().feature() >= 21) {
      CompletableFuture.runAsync(
              () -> assertFails(MpiProbe::start, Kind.BAD_INPUT, "a platform thread"),
              TestApplication::runOnVirtualThread)
          .join();
    }
    try (Probe outer = MpiProbe.start()) {
      MpiProbe.start().close();
      TestApplication.catchNullPointers();
      assertThat(outer.between(0, 1).latency().roundTrips().count()).isPositive();
    }
    System.out.println("passed");
  }

  private static void checkLibrary(String expectedLibrary) {
    try (Communicator world = Connector.openWorld(MpiOptions.defaults(), Duration.ofSeconds(60))) {
      assertThat(world.size()).isEqualTo(2);
      assertThat(world.description().library()).contains(expectedLibrary);
    }
    System.out.println("passed");
  }

  /** The application loads and initializes {@code file}, with its symbols in local scope. */
  private static void checkLoadedLibrary(String file) {
    System.load(file);
    assertThat(TestApplication.callMpi(file, "MPI_Init", 0, 0)).isZero();
    MpiProbe.start().close();
    assertThat(ProcFs.readFile("/proc/self/maps")).contains(file).doesNotContain("/libmpi.so");
    assertThat(TestApplication.callMpi(file, "MPI_Finalize")).isZero();
    System.out.println("passed");
  }

  private static void checkSharedCore() {
    try (Probe probe =
        MpiProbe.start(TestApplication.options().timeout(Duration.ofSeconds(20)).build())) {
      assertThat(probe.between(0, 1).measure(1).caveats()).contains(Caveat.SHARED_CORE);
    }
    System.out.println("passed");
  }

  private static void setPacketDrop(int to, boolean on) {
    TestApplication.runCommand(
        "tc qdisc " + (on ? "add" : "del") + " dev eth0 parent 1:" + (to + 1) + " pfifo limit 0");
  }

  private static void checkCutLink() {
    TestApplication application = new TestApplication();
    try (Probe probe =
        application.open(
            TestApplication.options()
                .timeout(Duration.ofSeconds(2))
                .budget(Duration.ofSeconds(5)))) {
      PingPong link = probe.between(0, 1);
      PingPong failingLink =
          link.onProgress(
              now -> {
                if (now.done() == 18) {
                  setPacketDrop(1, true);
                }
              });
      assertFails(failingLink::sweep, Kind.TIMEOUT, "(node0)", "(node1)", "while");
      if (application.rank == 0) {
        TestApplication.sleep(Duration.ofMillis(500));
        setPacketDrop(1, false);
      }
      application.barrier();
      assertThat(link.measure(100_000).bytes()).isEqualTo(100_000);
    }
    application.finish();
  }

  private static void checkDeadLink() {
    TestApplication application = new TestApplication();
    try (Probe probe =
        application.open(
            TestApplication.options()
                .timeout(Duration.ofSeconds(3))
                .budget(Duration.ofSeconds(1)))) {
      probe.links();
      if (application.rank == 0) {
        setPacketDrop(2, true);
      }
      LinkReport report = probe.links();
      assertThat(report.counts().failed()).isEqualTo(1);
      assertThat(report.counts().total()).isEqualTo(3);
      assertThat(report.findings().get(0).ranks()).containsExactly(0, 2);
      if (application.rank == 0) {
        setPacketDrop(2, false);
      }
    }
    application.finish();
  }
}
