package io.commprobe.mpi.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Probe;
import io.commprobe.ProbeException.Kind;
import io.commprobe.ProbeOptions;
import io.commprobe.monitor.LinkEvent;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.monitor.MonitorOptions;
import io.commprobe.monitor.MonitorSnapshot;
import io.commprobe.report.TextReport;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A monitored application on three test hosts, whose network changes during the run. */
final class MonitorScenario {
  /** The application communicates through this rank, so that it survives a cut between 0 and 1. */
  private static final int HUB_RANK = 2;

  private static final Duration STEP = Duration.ofMillis(10);
  private static final Duration TIMEOUT = Duration.ofSeconds(2);
  private static final int MAX_STEPS = 2000;

  private final TestApplication application;
  private final Probe probe;
  private final List<LinkEvent> events = new ArrayList<>();
  private final LinkMonitor monitor;
  private Duration computeTime = STEP;

  private MonitorScenario(
      TestApplication application, Probe probe, MonitorOptions.Builder options) {
    this.application = application;
    this.probe = probe;
    monitor = probe.monitor(options.listener(events::add).build());
  }

  /** Takes "failures", or the slowdowns: "host", "rank" or "host,rank". */
  public static void main(String[] args) {
    TestApplication application = new TestApplication();
    boolean checksSlowdowns = !args[0].equals("failures");
    try (Probe probe =
        application.open(
            checksSlowdowns
                ? ProbeOptions.builder()
                : TestApplication.options().timeout(TIMEOUT))) {
      if (checksSlowdowns) {
        new MonitorScenario(application, probe, MonitorOptions.builder())
            .checkSlowdowns(args[0].contains("host"), args[0].contains("rank"));
      } else {
        // Retests of a dead link would take a test too long at the default overhead.
        MonitorScenario scenario =
            new MonitorScenario(application, probe, MonitorOptions.builder().overhead(0.9));
        scenario.checkLateRank();
        scenario.checkThrottledHost();
        scenario.checkCutLink();
      }
    }
    application.finish();
  }

  private void checkSlowdowns(boolean slowsHost, boolean slowsRank) {
    runSteps(() -> monitor.getSnapshot().step().isPresent());
    assertThat(events).isEmpty();
    List<String> expected = new ArrayList<>();
    if (slowsHost) {
      changeNetwork("--slow-host 1:200");
      expected.add("HOST [node1]");
    }
    if (slowsRank) {
      computeTime = application.rank == 0 ? STEP.multipliedBy(5).dividedBy(2) : STEP;
      expected.add("CPU [node0]");
    }
    Duration faultTime = monitor.getSnapshot().elapsed();
    runSteps(() -> events.size() >= expected.size());
    MonitorSnapshot snapshot = monitor.getSnapshot();
    assertThat(events)
        .extracting(event -> event.scope() + " " + event.hosts())
        .as(() -> TextReport.of(snapshot))
        .containsExactlyInAnyOrderElementsOf(expected);
    if (application.rank == HUB_RANK) {
      for (LinkEvent event : events) {
        double seconds = event.elapsed().minus(faultTime).toMillis() / 1e3;
        System.out.printf("until the %s event: %.1f s%n", event.scope(), seconds);
      }
      double seconds = Math.max(30, snapshot.elapsed().toMillis() / 1e3);
      System.out.printf(
          "time in step() over the run or 30 s: %.2f %%%n",
          snapshot.statistics().spent().toMillis() / 10.0 / seconds);
    }
  }

  /**
   * Runs steps that end with a reduction and pass their compute time, until the condition holds.
   */
  private void runSteps(BooleanSupplier condition) {
    long deadline = System.nanoTime() + 90_000_000_000L;
    for (boolean isDone = false; !isDone; ) {
      assertThat(System.nanoTime() - deadline)
          .as(() -> TextReport.of(monitor.getSnapshot()))
          .isNegative();
      long start = System.nanoTime();
      TestApplication.sleep(computeTime);
      long computeNanos = System.nanoTime() - start;
      isDone = reduceAnd(condition.getAsBoolean());
      monitor.step(computeNanos);
    }
  }

  private void checkLateRank() {
    runWithLateRank(
        () ->
            TestApplication.assertFails(
                () -> probe.between(0, 2).measure(1), Kind.TIMEOUT, "rank 1"));
    assertThat(probe.between(0, 2).measure(2).bytes()).isEqualTo(2);

    runWithLateRank(
        () -> {
          for (int step = 0; step < 20; step++) {
            TestApplication.sleep(STEP);
            monitor.step();
          }
        });
    long roundCount = monitor.statistics().rounds();
    runUntil(() -> monitor.statistics().rounds() >= roundCount + 6);
    assertThat(events).isEmpty();
  }

  /** Rank 1 begins the action only when the other ranks have finished it. */
  private void runWithLateRank(Runnable action) {
    if (application.rank == 1) {
      reduceAnd(true);
    }
    action.run();
    if (application.rank != 1) {
      reduceAnd(true);
    }
  }

  private void checkThrottledHost() {
    changeNetwork("--slow-host 1:100");
    LinkEvent event = awaitEvent("DEGRADED HOST [node1]");
    assertThat(event.now().bandwidthBytesPerSecond()).isBetween(3e6, 15e6);
    changeNetwork("--slow-host 1:800");
    awaitEvent("RECOVERED HOST [node1]");
  }

  private void checkCutLink() {
    changeNetwork("--drop-link 0-1");
    assertThat(awaitEvent("DEGRADED LINK [node0, node1]").now().latencyMicros()).isZero();
    long roundCount = monitor.statistics().rounds();
    runUntil(() -> monitor.statistics().rounds() >= roundCount + 3);
    assertThat(monitor.getSnapshot().faults()).hasSize(1);
    changeNetwork("--restore-link 0-1");
    awaitEvent("RECOVERED LINK [node0, node1]");
  }

  private void changeNetwork(String fault) {
    if (application.rank == HUB_RANK) {
      TestApplication.runCommand("\"$TESTNET_SCRIPT\" --change " + fault);
    }
    reduceAnd(true);
  }

  private LinkEvent awaitEvent(String expected) {
    runUntil(() -> !events.isEmpty());
    assertThat(events)
        .extracting(event -> event.change() + " " + event.scope() + " " + event.hosts())
        .containsExactly(expected);
    return events.remove(0);
  }

  /** Runs steps until the condition holds on all ranks. */
  private void runUntil(BooleanSupplier condition) {
    for (int step = 0; !reduceAnd(condition.getAsBoolean()); step++) {
      assertThat(step).as(() -> TextReport.of(monitor.getSnapshot())).isLessThan(MAX_STEPS);
      TestApplication.sleep(STEP);
      monitor.step();
    }
  }

  private boolean reduceAnd(boolean local) {
    if (application.rank != HUB_RANK) {
      transferFlag(true, HUB_RANK, local);
      return transferFlag(false, HUB_RANK, false);
    }
    boolean result = local;
    for (int peer = 0; peer < HUB_RANK; peer++) {
      result &= transferFlag(false, peer, false);
    }
    for (int peer = 0; peer < HUB_RANK; peer++) {
      transferFlag(true, peer, result);
    }
    return result;
  }

  private boolean transferFlag(boolean sends, int peer, boolean flag) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(1).put(0, (byte) (flag ? 1 : 0));
    Transfer transfer = application.world.newTransfer(sends);
    transfer.start(buffer, peer, 6);
    TestApplication.waitUntil(transfer::test);
    transfer.free();
    return buffer.get(0) != 0;
  }
}
