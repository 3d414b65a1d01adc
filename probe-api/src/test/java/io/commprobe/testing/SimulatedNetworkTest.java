package io.commprobe.testing;

import static io.commprobe.testing.SimulatedNetwork.awaitBarrier;
import static io.commprobe.testing.SimulatedNetwork.compute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.commprobe.Communicator;
import io.commprobe.ProbeException;
import io.commprobe.SimulatedJob;
import io.commprobe.Timing;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SimulatedNetworkTest {
  private static final long TIMEOUT_NANOS = 1_000_000_000;

  private static Timing measureWithNoise(long seed) {
    SimulatedNetwork.Builder network =
        SimulatedNetwork.builder(3)
            .adapters(1e9)
            .stalls((from, to) -> 0.1, Duration.ofNanos(900))
            .noise(0.1)
            .seed(seed);
    return SimulatedJob.run(network, probe -> probe.between(0, 2).measure(9000)).get(0).timing();
  }

  /** Runs one round trip of empty messages between ranks 0 and 1, and returns its duration. */
  private static long timeRoundTrip(Communicator comm) {
    ByteBuffer empty = ByteBuffer.allocate(0);
    long startNanos = comm.nanoTime();
    for (int sender = 0; sender < 2; sender++) {
      boolean completed =
          comm.rank() == sender
              ? comm.send(empty, 1 - sender, 0, TIMEOUT_NANOS)
              : comm.receive(empty, sender, 0, TIMEOUT_NANOS);
      assertThat(completed).isTrue();
    }
    return comm.nanoTime() - startNanos;
  }

  @Test
  void runDependsOnlyOnSeed() {
    assertThat(measureWithNoise(1))
        .isEqualTo(measureWithNoise(1))
        .isNotEqualTo(measureWithNoise(2));
  }

  @Test
  void twoRanksThatBothSendFirstTimeOut() {
    List<Long> timeoutTimes =
        SimulatedNetwork.builder(2)
            .build()
            .run(
                comm ->
                    comm.send(ByteBuffer.allocate(1), 1 - comm.rank(), 0, 5_000)
                        ? -1
                        : comm.nanoTime());

    assertThat(timeoutTimes).containsExactly(5_000L, 5_000L);
  }

  @Test
  void pollSeesMessageFromItsArrivalTimeOn() {
    List<Long> endTimes =
        SimulatedNetwork.builder(2)
            .build()
            .run(
                comm -> {
                  ByteBuffer empty = ByteBuffer.allocate(0);
                  if (comm.rank() == 1) {
                    compute(comm, Duration.ofNanos(4_050));
                    comm.send(empty, 0, 0, TIMEOUT_NANOS);
                  }
                  while (comm.rank() == 0 && !comm.receive(empty, 1, 0, 0)) {
                    compute(comm, Duration.ofNanos(100));
                  }
                  return comm.nanoTime();
                });

    assertThat(endTimes).containsExactly(5_100L, 5_100L);
  }

  @Test
  void computationsEndInOrderOfVirtualTime() {
    List<Long> endTimes = new ArrayList<>();
    SimulatedNetwork.builder(4)
        .build()
        .run(
            comm -> {
              for (int step = 0; step < 50; step++) {
                compute(comm, Duration.ofNanos(70 - 13 * comm.rank()));
                endTimes.add(comm.nanoTime());
              }
              return null;
            });

    assertThat(endTimes).hasSize(200).isSorted();
  }

  @Test
  void linkChangeAfterComputationAffectsOnlyLaterMessages() {
    AtomicBoolean degraded = new AtomicBoolean();
    List<Long> roundTripNanos = new ArrayList<>();
    SimulatedNetwork.builder(3)
        .links((from, to) -> SimulatedLink.of(degraded.get() ? 5 : 1, 1e9))
        .build()
        .run(
            comm -> {
              if (comm.rank() == 2) {
                compute(comm, Duration.ofNanos(3_500));
                degraded.set(true);
              }
              for (int i = 0; i < 4 && comm.rank() < 2; i++) {
                long nanos = timeRoundTrip(comm);
                if (comm.rank() == 0) {
                  roundTripNanos.add(nanos);
                }
              }
              return null;
            });

    assertThat(roundTripNanos).containsExactly(2_000L, 2_000L, 10_000L, 10_000L);
  }

  @Test
  void barrierReleasesAllRanksAtTimeOfLast() {
    List<Long> endTimes =
        SimulatedNetwork.builder(3)
            .build()
            .run(
                comm -> {
                  for (int step = 0; step < 3; step++) {
                    compute(comm, Duration.ofNanos(comm.rank() == step ? 500 : 10));
                    awaitBarrier(comm);
                  }
                  return comm.nanoTime();
                });

    assertThat(endTimes).containsExactly(1_500L, 1_500L, 1_500L);
  }

  @Test
  void barrierFailsIfRankHasEnded() {
    SimulatedNetwork network = SimulatedNetwork.builder(3).build();

    assertThatThrownBy(
            () ->
                network.run(
                    comm -> {
                      if (comm.rank() != 1) {
                        awaitBarrier(comm);
                      }
                      return null;
                    }))
        .isInstanceOf(ProbeException.class)
        .hasMessage("rank 1 ended without calling awaitBarrier");
  }

  @Test
  void stallsDelayGivenShareOfOneDirection() {
    List<List<Long>> roundTripNanos =
        SimulatedNetwork.builder(2)
            .stalls((from, to) -> from == 1 ? 0.25 : 0, Duration.ofMillis(1))
            .build()
            .run(comm -> Stream.generate(() -> timeRoundTrip(comm)).limit(400).toList());

    assertThat(roundTripNanos.get(0)).containsOnly(2_000L, 1_002_000L);
    assertThat(Collections.frequency(roundTripNanos.get(0), 1_002_000L)).isBetween(70, 130);
  }

  @Test
  void failureOfOneRankFailsRunAndReleasesBarrier() {
    SimulatedNetwork network = SimulatedNetwork.builder(3).build();

    assertThatThrownBy(
            () ->
                network.run(
                    comm -> {
                      int quotient = 1 / (comm.rank() - 1);
                      awaitBarrier(comm);
                      return quotient;
                    }))
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void invalidSettingsAreRejected() {
    assertThatThrownBy(() -> SimulatedNetwork.builder(0))
        .hasMessageContaining("between 1 and 4096");
    assertThatThrownBy(() -> SimulatedNetwork.builder(2).hosts(List.of("a")))
        .hasMessageContaining("hosts");
    assertThatThrownBy(() -> SimulatedLink.of(1, 0)).hasMessageContaining("bandwidth");
    assertThatThrownBy(() -> SimulatedNetwork.builder(2).adapters(0))
        .hasMessage("bytesPerSecond must be above 0, but is 0.0");
    assertRunFails(SimulatedNetwork.builder(2).adapters(host -> -1), "bytesPerSecond of node0");
    assertRunFails(SimulatedNetwork.builder(2).racks(host -> null, rack -> 1), "the rack of node0");
    assertRunFails(
        SimulatedNetwork.builder(2).stalls((from, to) -> 2, Duration.ZERO),
        "stall from rank 0 to rank 1");
    assertRunFails(
        SimulatedNetwork.builder(2).links((from, to) -> null), "link from rank 0 to rank 1");
  }

  private static void assertRunFails(SimulatedNetwork.Builder network, String expectedText) {
    assertThatThrownBy(() -> network.build().run(SimulatedNetworkTest::timeRoundTrip))
        .isInstanceOf(ProbeException.class)
        .hasMessageContaining(expectedText);
  }
}
