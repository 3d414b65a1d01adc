package io.commprobe.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.commprobe.Communicator;
import io.commprobe.ProbeOptions;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.Machine;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Switches, rails, positions, queues and CPU waits. Links have 1 us and 10 GB/s. */
class FabricTest {
  private static final long TIMEOUT_NANOS = 1_000_000_000;
  private static final int MEGABYTE = 1_000_000;

  private static SimulatedNetwork.Builder createTwoHosts(int ranksPerHost) {
    return SimulatedNetwork.builder(2 * ranksPerHost)
        .hosts(IntStream.range(0, 2 * ranksPerHost).mapToObj(i -> "h" + i / ranksPerHost).toList());
  }

  /** Sends from the lower half of the ranks to the upper half, and returns the arrival times. */
  private static List<Long> sendAcross(SimulatedNetwork.Builder network, int bytes) {
    List<Long> nanos = network.build().run(comm -> sendAcross(comm, bytes));
    return nanos.subList(nanos.size() / 2, nanos.size());
  }

  private static long sendAcross(Communicator comm, int bytes) {
    int half = comm.size() / 2;
    if (comm.rank() < half) {
      comm.send(ByteBuffer.allocate(bytes), comm.rank() + half, 0, TIMEOUT_NANOS);
    } else {
      comm.receive(ByteBuffer.allocate(bytes), comm.rank() - half, 0, TIMEOUT_NANOS);
    }
    return comm.nanoTime();
  }

  private static Machine getMachine(Communicator comm) {
    return new Endpoint(comm, ProbeOptions.defaults()).machine;
  }

  @Test
  void rendezvousDelaysOnlyLargeMessages() {
    var network = createTwoHosts(1).rendezvous(10_000, Duration.ofNanos(5000));
    assertThat(sendAcross(network, 9000)).containsExactly(1900L);
    assertThat(sendAcross(network, 10_000)).containsExactly(7000L);
  }

  @Test
  void transfersShareEveryUplinkBelowTheirCommonSwitch() {
    var network =
        SimulatedNetwork.builder(4)
            .switches(
                host -> List.of("core", host.compareTo("node2") < 0 ? "left" : "right", host),
                name -> name.equals("core") ? 1 : name.equals("left") ? 2e9 : 10e9)
            .uplinkLatency(Duration.ofNanos(100));
    assertThat(sendAcross(network, MEGABYTE)).containsExactly(1_001_400L, 1_001_400L);
  }

  @Test
  void ranksOfADeadRailShareTheNextOne() {
    var network = createTwoHosts(4).rails(4, (host, rail) -> rail == 3 ? 0 : 1e9);
    assertThat(sendAcross(network, MEGABYTE))
        .containsExactly(2_001_000L, 1_001_000L, 1_001_000L, 2_001_000L);
    assertThat(sendAcross(network.rails(2, (host, rail) -> 0), 1)).containsOnly(TIMEOUT_NANOS);
  }

  @Test
  void farPositionHasLessBandwidthAndMoreLatency() {
    var network = createTwoHosts(2).positions(index -> 1 - 0.5 * index, index -> 0.25 * index);
    assertThat(sendAcross(network, MEGABYTE)).containsExactly(101_000L, 201_500L);
  }

  @Test
  void smallMessageWaitsInEachFullQueue() {
    for (double capacity : new double[] {1e9, 20e9}) {
      List<Long> nanos =
          createTwoHosts(2)
              .adapters(capacity)
              .queues(8000)
              .build()
              .run(
                  comm -> {
                    SimulatedNetwork.compute(comm, Duration.ofNanos(comm.rank() % 2 * 50_000L));
                    return sendAcross(comm, comm.rank() % 2 == 0 ? MEGABYTE : 0);
                  });
      assertThat(nanos.get(3)).isEqualTo(capacity == 1e9 ? 67_000 : 51_000);
    }
  }

  @Test
  void cpuWaitsDelayARankAndShowInItsCounter() {
    List<Double> waitShares =
        SimulatedNetwork.builder(2)
            .cpuWaits(rank -> 0.5 * rank, Duration.ofMillis(1))
            .build()
            .run(
                comm -> {
                  ByteBuffer empty = ByteBuffer.allocate(0);
                  comm.receive(empty, 1 - comm.rank(), 0, TIMEOUT_NANOS);
                  long startNanos = comm.nanoTime();
                  SimulatedNetwork.compute(comm, Duration.ofSeconds(1));
                  assertThat((comm.nanoTime() - startNanos) / 1e9)
                      .isCloseTo(1 + comm.rank(), within(0.1));
                  return (double) getMachine(comm).readCpuWaitNanos() / comm.nanoTime();
                });
    assertThat(waitShares.get(0)).isZero();
    assertThat(waitShares.get(1)).isCloseTo(0.5, within(0.03));
  }

  @Test
  void eachRankHasItsOwnEnvironment() {
    var network = SimulatedNetwork.builder(2).environment(rank -> Map.of("NAME", "n" + rank));
    assertThat(network.build().<String>run(comm -> getMachine(comm).getEnvironment("NAME")))
        .containsExactly("n0", "n1");
  }
}
