package io.commprobe.mpi.internal;

import static io.commprobe.mpi.internal.TestApplication.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Probe;
import io.commprobe.ProbeException.Kind;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.mpi.MpiProbe;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;

/** Programs in which ranks contact each other for the first time. Takes the name of one. */
final class ContactScenarios {
  private static final Duration COMPUTE_TIME = Duration.ofSeconds(8);

  private final TestApplication application = new TestApplication();

  public static void main(String[] args) throws IOException {
    ContactScenarios scenarios = new ContactScenarios();
    switch (args[0]) {
      case "late-rank" -> scenarios.checkLateRank();
      case "computing-rank" -> scenarios.checkComputingRank();
      case "sockets" -> scenarios.checkSockets();
      case "connect-timeout" -> scenarios.checkConnectTimeout();
      default -> throw new IllegalArgumentException(args[0]);
    }
    scenarios.application.library.finalizeMpi();
    System.out.println("passed");
  }

  /** Rank 2 computes, and the other ranks must be done with {@code calls} before it returns. */
  private void runWhileOneRankComputes(Runnable calls) {
    long start = System.nanoTime();
    if (application.rank == 2) {
      TestApplication.sleep(COMPUTE_TIME);
    } else {
      calls.run();
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .isLessThan(COMPUTE_TIME.minusSeconds(1));
    }
  }

  private void checkLateRank() {
    Probe probe = MpiProbe.start(TestApplication.options().build());
    runWhileOneRankComputes(
        () -> {
          for (Runnable call :
              List.<Runnable>of(probe::links, probe.with(2)::latency, probe.between(0, 1)::sweep)) {
            assertFails(call, Kind.TIMEOUT, "from rank 2");
          }
          probe.close();
        });
    probe.close();
    application.barrier();
  }

  private void checkComputingRank() {
    try (Probe probe = MpiProbe.start()) {
      LinkMonitor monitor = probe.monitor();
      runWhileOneRankComputes(
          () -> {
            for (int step = 0; step < 100; step++) {
              TestApplication.sleep(Duration.ofMillis(20));
              monitor.step();
            }
          });
      application.barrier();
    }
  }

  // The ranks' sockets are counted after a close too, which must not connect every pair either.
  private void checkSockets() throws IOException {
    long countBefore = countSockets();
    Probe probe = MpiProbe.start();
    assertThat(probe.hosts()).doesNotHaveDuplicates();
    probe.close();
    long addedCount = countSockets() - countBefore;
    System.out.println("sockets added: " + addedCount);
    int fewSocketRankCount = application.sumOverRanks(addedCount <= 8 ? 1 : 0);
    assertThat(fewSocketRankCount).isGreaterThan(probe.size() / 2);
  }

  private static long countSockets() throws IOException {
    long count = 0;
    for (File file : new File("/proc/self/fd").listFiles()) {
      if (file.exists() && Files.readSymbolicLink(file.toPath()).toString().startsWith("socket")) {
        count++;
      }
    }
    return count;
  }

  // With 3 retries the kernel gives up after 15 to 20 s, instead of two minutes.
  private void checkConnectTimeout() {
    TestApplication.runCommand("echo 3 >/proc/sys/net/ipv4/tcp_syn_retries");
    try (Probe probe = MpiProbe.start(TestApplication.options().build())) {
      if (application.rank == 1 || application.rank == 2) {
        assertFails(probe.with(3 - application.rank)::latency, Kind.TIMEOUT, "handshake");
      }
      for (int second = 0; second < 22; second++) {
        TestApplication.sleep(Duration.ofSeconds(1));
        application.barrier();
      }
    }
  }
}
