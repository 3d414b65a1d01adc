package io.commprobe.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A message of 100,000 bytes takes 100 us at 1 GB/s, and arrives 1 us after it is sent. */
class ContentionTest {
  private static final int BYTES = 100_000;
  private static final long TIMEOUT_NANOS = 1_000_000_000;

  private record Send(int from, int to, int startMicros, int count) {
    Send(int from, int to) {
      this(from, to, 0, 1);
    }
  }

  /** Returns a network with one rank for each letter, which names its host. */
  private static SimulatedNetwork.Builder createNetwork(String hosts) {
    return SimulatedNetwork.builder(hosts.length()).hosts(List.of(hosts.split("")));
  }

  /** Returns when each send has arrived, in microseconds. A rank takes part in at most one. */
  private static List<Long> runSends(SimulatedNetwork.Builder network, Send... sends) {
    List<Long> endMicros =
        network
            .build()
            .run(
                comm -> {
                  ByteBuffer buffer = ByteBuffer.allocate(BYTES);
                  for (Send send : sends) {
                    if (comm.rank() == send.from) {
                      SimulatedNetwork.compute(comm, Duration.ofNanos(1000L * send.startMicros));
                      comm.exchange(buffer, send.count, buffer, 0, send.to, 0, TIMEOUT_NANOS);
                    } else if (comm.rank() == send.to) {
                      comm.exchange(buffer, 0, buffer, send.count, send.from, 0, TIMEOUT_NANOS);
                    }
                  }
                  return Math.round(comm.nanoTime() / 1e3);
                });
    return Arrays.stream(sends).map(send -> endMicros.get(send.to)).toList();
  }

  @Test
  void adaptersAreUnlimitedByDefault() {
    assertThat(runSends(createNetwork("aabb"), new Send(0, 2), new Send(1, 3)))
        .containsExactly(11L, 11L);
  }

  @Test
  void singleTransferRunsAtMinimumOfLinkAdaptersAndUplinks() {
    for (int bottleneck = 0; bottleneck < 5; bottleneck++) {
      double[] rates = {4e9, 4e9, 4e9, 4e9, 4e9};
      rates[bottleneck] = 1e9;
      SimulatedNetwork.Builder network =
          createNetwork("ab")
              .links((from, to) -> SimulatedLink.of(1, rates[0]))
              .adapters(host -> rates[host.equals("a") ? 1 : 2])
              .racks(host -> host, rack -> rates[rack.equals("a") ? 3 : 4]);

      assertThat(runSends(network, new Send(0, 1))).containsExactly(101L);
    }
  }

  @Test
  void ranksShareEachDirectionOfTheirAdapter() {
    SimulatedNetwork.Builder network = createNetwork("aabc").adapters(1e9);

    assertThat(runSends(network, new Send(0, 2), new Send(1, 3))).containsExactly(201L, 201L);
    assertThat(runSends(network, new Send(2, 0), new Send(3, 1))).containsExactly(201L, 201L);
    assertThat(runSends(network, new Send(0, 2), new Send(3, 1))).containsExactly(101L, 101L);
    assertThat(runSends(network, new Send(0, 1), new Send(2, 3))).containsExactly(11L, 101L);
  }

  @Test
  void ratesChangeWhenTransfersStartAndFinish() {
    SimulatedNetwork.Builder network = createNetwork("aabc").adapters(1e9);

    assertThat(runSends(network, new Send(0, 2), new Send(1, 3, 50, 1)))
        .containsExactly(151L, 201L);
    assertThat(runSends(network, new Send(0, 2, 0, 3), new Send(1, 3))).containsExactly(401L, 201L);
  }

  @Test
  void capacityThatOneTransferCannotUseGoesToOthers() {
    SimulatedNetwork.Builder slowLink =
        createNetwork("aabc")
            .adapters(1e9)
            .links((from, to) -> SimulatedLink.of(1, to == 2 ? 0.2e9 : 10e9));
    SimulatedNetwork.Builder slowReceiver =
        createNetwork("aabc").adapters(host -> host.equals("b") ? 0.2e9 : 1e9);

    assertThat(runSends(slowLink, new Send(0, 2), new Send(1, 3))).containsExactly(501L, 126L);
    assertThat(runSends(slowReceiver, new Send(0, 2), new Send(1, 3))).containsExactly(501L, 126L);
  }

  @Test
  void transfersBetweenRacksShareEachDirectionOfUplinks() {
    SimulatedNetwork.Builder network =
        createNetwork("abcd")
            .racks(host -> host.compareTo("c") < 0 ? "left" : "right", rack -> 1e9);

    assertThat(runSends(network, new Send(0, 2), new Send(1, 3))).containsExactly(201L, 201L);
    assertThat(runSends(network, new Send(0, 2), new Send(3, 1))).containsExactly(101L, 101L);
    assertThat(runSends(network, new Send(0, 1), new Send(2, 3))).containsExactly(11L, 11L);
  }

  @Test
  void capacityIsReadForEachMessage() {
    AtomicInteger callCount = new AtomicInteger();
    SimulatedNetwork.Builder network =
        createNetwork("ab")
            .adapters(host -> host.equals("a") ? 1e9 / callCount.incrementAndGet() : 5e9);

    assertThat(runSends(network, new Send(0, 1, 0, 3))).containsExactly(601L);
  }

  @Test
  void eachDirectionOfBidirectionalTrafficHasItsOwnLink() {
    List<Long> endMicros =
        createNetwork("ab")
            .adapters(2e9)
            .links((from, to) -> SimulatedLink.of(from == 0 ? 7 : 1, from == 0 ? 1e9 : 10e9))
            .build()
            .run(
                comm -> {
                  ByteBuffer out = ByteBuffer.allocate(BYTES);
                  comm.exchange(
                      out, 2, ByteBuffer.allocate(BYTES), 2, 1 - comm.rank(), 0, TIMEOUT_NANOS);
                  return Math.round(comm.nanoTime() / 1e3);
                });

    assertThat(endMicros).containsExactly(200L, 207L);
  }

  @Test
  void transferContinuesAfterTimeoutOfBothSides() {
    List<String> outcomes =
        createNetwork("ab")
            .adapters(1e9)
            .build()
            .run(
                comm -> {
                  ByteBuffer buffer = ByteBuffer.allocate(BYTES);
                  if (comm.rank() == 0) {
                    return comm.send(buffer.put(BYTES - 1, (byte) 7), 1, 0, 10_000)
                        + " "
                        + comm.nanoTime();
                  }
                  return comm.receive(buffer, 0, 0, 20_000)
                      + " "
                      + comm.receive(buffer, 0, 0, TIMEOUT_NANOS)
                      + " "
                      + comm.nanoTime()
                      + " "
                      + buffer.get(BYTES - 1);
                });

    assertThat(outcomes).containsExactly("false 10000", "false true 101000 7");
  }
}
