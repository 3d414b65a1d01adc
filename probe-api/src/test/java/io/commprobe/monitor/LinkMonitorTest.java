package io.commprobe.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.Communicator;
import io.commprobe.ProbeException;
import io.commprobe.ProbeOptions;
import io.commprobe.SimulatedJob;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Schedule;
import io.commprobe.monitor.LinkEvent.Change;
import io.commprobe.report.Results;
import io.commprobe.report.TextReport;
import io.commprobe.testing.Faults.Fate;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinkMonitorTest {
  private static final Duration STEP = Duration.ofMillis(5);
  private static final SimulatedLink FAST = SimulatedLink.of(2, 4e9);
  private static final SimulatedLink SLOW = SimulatedLink.of(2, 1e9);

  private boolean throttled;

  private SimulatedNetwork.Builder createNetwork() {
    return SimulatedNetwork.builder(4)
        .noise(0.05)
        .spikes(0.01, 10)
        .links((from, to) -> throttled && from + to == 4 ? SLOW : FAST);
  }

  private static void runRounds(LinkMonitor monitor, Communicator comm, int rounds) {
    for (long end = monitor.statistics().rounds() + rounds; monitor.statistics().rounds() < end; ) {
      SimulatedNetwork.compute(comm, STEP);
      monitor.step();
    }
  }

  @Test
  void reportsDegradationAndRecoveryOnceWithinTwoPasses(@TempDir Path directory)
      throws IOException {
    try (Recording recording = new Recording()) {
      recording.start();
      SimulatedJob.run(
          createNetwork(),
          ProbeOptions.builder(),
          (probe, comm) -> {
            List<LinkEvent> events = new ArrayList<>();
            LinkMonitor monitor =
                probe.monitor(MonitorOptions.builder().listener(events::add).build());
            runRounds(monitor, comm, 30);
            assertThat(events).isEmpty();
            for (int change = 1; change <= 2; change++) {
              throttled = change == 1;
              runRounds(monitor, comm, 6);
              assertThat(events).hasSize(change);
              runRounds(monitor, comm, 12);
            }
            assertThat(events)
                .extracting(LinkEvent::change, LinkEvent::rankA, LinkEvent::hostB)
                .containsExactly(
                    tuple(Change.DEGRADED, 1, "node3"), tuple(Change.RECOVERED, 1, "node3"));
            assertThat(events.get(0).now().bandwidthBytesPerSecond())
                .isCloseTo(1e9, withinPercentage(15));
            return null;
          });
      recording.dump(directory.resolve("run.jfr"));
    }
    assertThat(RecordingFile.readAllEvents(directory.resolve("run.jfr")))
        .filteredOn(event -> event.getEventType().getName().equals("io.commprobe.LinkChange"))
        .extracting(event -> event.getString("change"))
        .hasSize(8)
        .containsOnly("DEGRADED", "RECOVERED");
  }

  @ParameterizedTest
  @CsvSource({"17, 4e9, 2", "10, 2.2e9, 1"})
  void onlyTheMetricThatDegradedMustComeWellBack(double micros, double bandwidth, int changes) {
    List<SimulatedLink> phases =
        List.of(
            SimulatedLink.of(10, 4e9),
            SimulatedLink.of(10, 1e9),
            SimulatedLink.of(micros, bandwidth));
    AtomicInteger phase = new AtomicInteger();
    SimulatedJob.run(
        SimulatedNetwork.builder(2).links((from, to) -> phases.get(phase.get())),
        ProbeOptions.builder(),
        (probe, comm) -> {
          List<LinkEvent> events = new ArrayList<>();
          LinkMonitor monitor =
              probe.monitor(MonitorOptions.builder().listener(events::add).build());
          for (int next = 0; next < phases.size(); next++) {
            phase.set(next);
            runRounds(monitor, comm, 6);
          }
          assertThat(events).hasSize(changes);
          return null;
        });
  }

  @Test
  void aChangeThatTheRetestDoesNotConfirmIsNotReported() {
    SimulatedJob.run(
        createNetwork(),
        ProbeOptions.builder(),
        (probe, comm) -> {
          List<LinkEvent> events = new ArrayList<>();
          Schedule one = Schedule.ofPairs(4, List.of(new int[] {1, 3}));
          LinkMonitor monitor =
              probe.monitor(MonitorOptions.builder().schedule(one).listener(events::add).build());
          for (int round = 0; round < 20; round++) {
            throttled = round % 2 == 1;
            runRounds(monitor, comm, 1);
          }
          assertThat(events).isEmpty();
          return null;
        });
  }

  @ParameterizedTest
  @CsvSource({"0.01, 2000", "0.002, 3000", "0.01, 100000"})
  void usesItsBudgetAndNoMore(double overhead, long stepMicros) {
    SimulatedJob.run(
        createNetwork(),
        ProbeOptions.builder(),
        (probe, comm) -> {
          LinkMonitor monitor = probe.monitor(MonitorOptions.builder().overhead(overhead).build());
          long start = comm.nanoTime();
          for (long step = 0; step < 12_000_000 / stepMicros; step++) {
            SimulatedNetwork.compute(comm, Duration.ofNanos(1000 * stepMicros));
            monitor.step();
          }
          long addedNanos = comm.nanoTime() - start - 12_000_000_000L;
          assertThat(addedNanos / 12e9).isBetween(overhead / 10, overhead);
          assertThat(monitor.statistics().spent().toNanos())
              .isCloseTo(addedNanos, withinPercentage(1));
          return null;
        });
  }

  @Test
  void theSnapshotAndTheSampleListenerShowValuesFaultsAndCoverage(@TempDir Path directory) {
    throttled = true;
    List<LinkSample> samples = new ArrayList<>();
    MonitorSnapshot snapshot =
        SimulatedJob.run(
                createNetwork(),
                ProbeOptions.builder(),
                (probe, comm) -> {
                  MonitorOptions.Builder options = MonitorOptions.builder();
                  LinkMonitor monitor =
                      probe.monitor(
                          (probe.rank() == 2 ? options.sampleListener(samples::add) : options)
                              .build());
                  runRounds(monitor, comm, 6);
                  return monitor.getSnapshot();
                })
            .get(2);

    assertThat(snapshot.faults()).extracting(LinkEvent::ranks).containsExactly(List.of(1, 3));
    assertThat(snapshot.links())
        .hasSize(6)
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("age")
        .isSubsetOf(samples);
    assertThat(snapshot.links()).allMatch(link -> link.age().compareTo(Duration.ZERO) > 0);
    assertThat(snapshot.links().get(4).now().bandwidthBytesPerSecond())
        .isCloseTo(1e9, withinPercentage(15));
    assertThat(snapshot.faults().get(0).baseline().bandwidthBytesPerSecond())
        .isCloseTo(4e9, withinPercentage(15));
    assertThat(snapshot.hosts())
        .hasSize(4)
        .allSatisfy(
            host ->
                assertThat(host.now().bandwidthBytesPerSecond())
                    .isCloseTo(4e9, withinPercentage(15)));
    assertThat(snapshot.coverage().measuredLinks())
        .isEqualTo(snapshot.coverage().totalLinks())
        .isEqualTo(6);
    Results.save(snapshot, directory.resolve("monitor.json"));
    assertThat(Results.load(directory.resolve("monitor.json"))).isEqualTo(snapshot);
    assertThat(TextReport.of(snapshot))
        .contains(
            "1 open fault",
            "rank 1 (node1) and rank 3 (node3) is slower than its peers from the start",
            "4 of 4");
  }

  @Test
  void aRoundThatThePeerMissesIsSkippedAndNotCounted() {
    SimulatedJob.run(
        SimulatedNetwork.builder(2),
        ProbeOptions.builder(),
        (probe, comm) -> {
          LinkMonitor monitor = probe.monitor();
          long initialCount = monitor.statistics().rounds();
          SimulatedNetwork.compute(comm, Duration.ofSeconds(100L * probe.rank()));
          for (int step = 0; step < 20; step++) {
            SimulatedNetwork.compute(comm, Duration.ofSeconds(1));
            monitor.step();
          }
          assertThat(monitor.statistics().rounds()).isEqualTo(initialCount);
          assertThat(monitor.statistics().failures()).isZero();
          assertThat(monitor.getSnapshot().coverage().skippedRounds()).isPositive();
          return null;
        });
  }

  @Test
  void measuresOnlyTheNamedPairs() {
    Set<List<Integer>> measured = new HashSet<>();
    SimulatedJob.run(
        createNetwork()
            .faults(
                m -> {
                  if (m.bytes() > 10_000) {
                    measured.add(List.of(m.from(), m.to()));
                  }
                  return Fate.DELIVERED;
                }),
        ProbeOptions.builder(),
        (probe, comm) -> {
          Schedule named = Schedule.ofPairs(4, List.of(new int[] {2, 1}));
          runRounds(probe.monitor(MonitorOptions.builder().schedule(named).build()), comm, 3);
          return null;
        });

    assertThat(measured).containsOnly(List.of(1, 2), List.of(2, 1));
  }

  private LinkReport testLinks(String... hosts) {
    return SimulatedJob.run(
            createNetwork().hosts(List.of(hosts)),
            p -> p.links(LinkOptions.builder().keepMatrix(true).build()))
        .get(0);
  }

  @Test
  void aSavedBaselineShowsWhatPeersCannotAndAPartialMatchIsReported() {
    LinkReport saved = testLinks("node3", "other", "node1", "another");
    SimulatedJob.run(
        createNetwork().links((from, to) -> SLOW),
        ProbeOptions.builder(),
        (probe, comm) -> {
          MonitorOptions.Builder options = MonitorOptions.builder();
          LinkMonitor monitor =
              probe.monitor((probe.rank() == 0 ? options.baseline(saved) : options).build());
          runRounds(monitor, comm, 6);
          assertThat(monitor.getSnapshot().faults())
              .extracting(LinkEvent::ranks)
              .containsExactly(List.of(1, 3));
          assertThat(monitor.getSnapshot().hostsWithoutBaseline())
              .containsExactly("node0", "node2");
          return null;
        });
  }

  @Test
  void aBaselineOfOtherHostsIsRejectedOnAllRanks() {
    MonitorOptions options =
        MonitorOptions.builder().baseline(testLinks("a", "b", "c", "d")).build();

    assertThat(
            SimulatedJob.run(
                createNetwork(), p -> SimulatedJob.captureOutcome(() -> p.monitor(options))))
        .allSatisfy(
            outcome -> {
              assertThat(((ProbeException) outcome).kind())
                  .isEqualTo(ProbeException.Kind.BAD_INPUT);
              assertThat((ProbeException) outcome)
                  .hasMessageContainingAll("node0, node1", "a, b, c, d");
            });
  }

  @Test
  void aBaselineWithoutItsMatrixIsRejectedOnAllRanks() {
    List<Object> outcomes =
        SimulatedJob.run(
            createNetwork(),
            p ->
                SimulatedJob.captureOutcome(
                    () -> p.monitor(MonitorOptions.builder().baseline(p.links()).build())));

    assertThat(outcomes)
        .allSatisfy(e -> assertThat((ProbeException) e).hasMessageContaining("keepMatrix"));
  }

  @ParameterizedTest
  @CsvSource({"700", "701", "703", "720", "780"})
  void continuesAfterLostMessages(int lost) {
    AtomicInteger sent = new AtomicInteger();
    AtomicInteger started = new AtomicInteger();
    SimulatedJob.run(
        createNetwork()
            .faults(
                m ->
                    started.get() == 4 && m.bytes() != 3 && sent.incrementAndGet() / 3 == lost
                        ? Fate.LOST
                        : Fate.DELIVERED),
        ProbeOptions.builder().timeout(Duration.ofSeconds(1)),
        (probe, comm) -> {
          LinkMonitor monitor = probe.monitor();
          started.incrementAndGet();
          ByteBuffer halo = ByteBuffer.allocate(3);
          for (int step = 0; step < 120; step++) {
            SimulatedNetwork.compute(comm, Duration.ofSeconds(1));
            comm.exchange(halo, 1, halo, 1, probe.rank() ^ 1, 32_767, 100_000_000_000L);
            comm.exchange(halo, 1, halo, 1, probe.rank() ^ 2, 32_767, 100_000_000_000L);
            monitor.step();
          }
          assertThat(monitor.statistics().rounds()).isGreaterThan(30);
          assertThat(monitor.getSnapshot().faults()).isEmpty();
          return null;
        });
    assertThat(sent.get() / 3).as("the messages were sent and lost").isGreaterThan(lost);
  }

  @Test
  void neitherADeadRankNorAListenerNorAClosedProbeThrows() {
    throttled = true;
    AtomicBoolean dead = new AtomicBoolean();
    SimulatedJob.run(
        createNetwork()
            .faults(m -> dead.get() && m.from() == 2 ? Fate.SENDER_DIES : Fate.DELIVERED),
        ProbeOptions.builder().timeout(Duration.ofSeconds(1)),
        (probe, comm) -> {
          List<List<String>> faultyHosts = new ArrayList<>();
          MonitorOptions options =
              MonitorOptions.builder()
                  .sampleListener(sample -> Integer.parseInt("oops"))
                  .listener(
                      event -> {
                        faultyHosts.add(event.hosts());
                        throw new AssertionError("from the listener");
                      })
                  .build();
          LinkMonitor monitor = probe.monitor(options);
          for (int step = 0; step < 60; step++) {
            SimulatedNetwork.compute(comm, Duration.ofSeconds(1));
            dead.compareAndSet(false, step == 5);
            monitor.step();
          }
          assertThat(faultyHosts).containsExactly(List.of("node1", "node3"), List.of("node2"));
          probe.close();
          Duration spent = monitor.statistics().spent();
          for (int step = 0; step < 1000; step++) {
            monitor.step();
          }
          assertThat(monitor.getSnapshot().statistics().spent()).isEqualTo(spent);
          return null;
        });
  }

  @Test
  void nullSettingsAreBadInput() {
    List<Consumer<MonitorOptions.Builder>> setters =
        List.of(
            options -> options.listener(null).build(),
            options -> options.sampleListener(null).build(),
            options -> options.schedule(null).build(),
            options -> options.baseline(null).build());
    for (Consumer<MonitorOptions.Builder> setter : setters) {
      assertThatThrownBy(() -> setter.accept(MonitorOptions.builder()))
          .isInstanceOf(ProbeException.class)
          .hasMessageContaining("must be set, but is null");
    }
  }
}
