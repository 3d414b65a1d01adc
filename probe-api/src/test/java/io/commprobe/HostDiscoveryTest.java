package io.commprobe;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.internal.protocol.HostDiscovery;
import io.commprobe.testing.SimulatedNetwork;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostDiscoveryTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  /** Counts what one rank receives, and drops what it sends to {@code unreachablePeers}. */
  private static final class Traffic {
    private final Set<Integer> peers = new HashSet<>();
    private final Set<Integer> unreachablePeers = new HashSet<>();
    private long receivedBytes;

    Communicator wrap(Communicator comm) {
      return (Communicator)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {Communicator.class},
              (proxy, method, arguments) -> {
                if (method.getName().equals("send")) {
                  peers.add((Integer) arguments[1]);
                  if (unreachablePeers.contains((Integer) arguments[1])) {
                    return true;
                  }
                }
                Object result = method.invoke(comm, arguments);
                if (method.getName().equals("receive") && (Boolean) result) {
                  receivedBytes += ((ByteBuffer) arguments[0]).getInt(4); // the frame's length
                }
                return result;
              });
    }
  }

  /** As in a real attach, the transport does not know the hosts. */
  private static SimulatedNetwork createNetwork(int rankCount) {
    return SimulatedNetwork.builder(rankCount).hosts(Collections.nCopies(rankCount, "x")).build();
  }

  private static List<Traffic> measureTraffic(int rankCount, IntFunction<String> hostOfRank) {
    List<String> expected = IntStream.range(0, rankCount).mapToObj(hostOfRank).toList();
    return createNetwork(rankCount)
        .run(
            comm -> {
              Traffic traffic = new Traffic();
              String host = hostOfRank.apply(comm.rank());
              assertThat(HostDiscovery.discoverHosts(traffic.wrap(comm), host, 7, TIMEOUT))
                  .isEqualTo(expected);
              return traffic;
            });
  }

  @Test
  void numbersHostsThatShareANameByTheirLowestRank() {
    List<String> names = List.of("localhost", "b c", "localhost", "localhost", "localhost");
    long[] ids = {9, 5, -2, 9, 4};

    assertThat(
            createNetwork(5)
                .run(
                    comm ->
                        HostDiscovery.discoverHosts(
                            comm, names.get(comm.rank()), ids[comm.rank()], TIMEOUT)))
        .containsOnly(List.of("localhost#1", "b c", "localhost#2", "localhost#1", "localhost#3"));
  }

  @Test
  void receivedBytesGrowByAtMostEightForEachRank() {
    long[] maxBytes = new long[2];
    for (int i = 0; i < 2; i++) {
      maxBytes[i] =
          measureTraffic(512 << i, rank -> "node" + rank % 3).stream()
              .mapToLong(traffic -> traffic.receivedBytes)
              .max()
              .orElseThrow();
    }

    assertThat(maxBytes[1] - maxBytes[0]).isBetween(4L * 512, 8L * 512);
  }

  @Test
  void noRankContactsMoreThanItsTreeNeighbours() {
    assertThat(measureTraffic(100, rank -> "node" + rank))
        .allMatch(traffic -> traffic.peers.size() <= 17)
        .filteredOn(traffic -> traffic.peers.size() == 1)
        .hasSizeGreaterThan(90);
  }

  @ParameterizedTest
  @CsvSource({"0, 3", "0, 2", "2, 5", "0, 4"})
  void avoidsADeadLinkAndLeavesTheTransportUsable(int rankA, int rankB) {
    List<Integer> hostCounts =
        createNetwork(6)
            .run(
                comm -> {
                  Traffic traffic = new Traffic();
                  if (comm.rank() == rankA || comm.rank() == rankB) {
                    traffic.unreachablePeers.add(rankA + rankB - comm.rank());
                  }
                  List<String> hosts =
                      HostDiscovery.discoverHosts(traffic.wrap(comm), "n", comm.rank(), TIMEOUT);
                  try (Probe probe = Probe.over(comm)) {
                    assertThat(probe.between(1, 4).measure(8).bytes()).isEqualTo(8);
                  }
                  return new HashSet<>(hosts).size();
                });

    assertThat(hostCounts).containsOnly(6);
  }

  @ParameterizedTest
  @CsvSource({"0, 1, true", "1, 2, true", "2, 3, true", "0, 2, true", "0, 1, false", "1, 2, false"})
  void avoidsADeadLinkBetweenHostsOfManyRanks(int hostA, int hostB, boolean roundRobin) {
    List<Integer> hosts =
        IntStream.range(0, 48).mapToObj(rank -> roundRobin ? rank % 4 : rank / 12).toList();

    List<List<String>> names =
        createNetwork(48)
            .run(
                comm -> {
                  Traffic traffic = new Traffic();
                  int host = hosts.get(comm.rank());
                  IntStream.range(0, 48)
                      .filter(peer -> host == hostA || host == hostB)
                      .filter(peer -> hosts.get(peer) == hostA + hostB - host)
                      .forEach(traffic.unreachablePeers::add);
                  return HostDiscovery.discoverHosts(traffic.wrap(comm), "" + host, 0, TIMEOUT);
                });

    assertThat(names).containsOnly(hosts.stream().map(String::valueOf).toList());
  }

  @Test
  void failsOnAllRanksIfOneIsAbsent() {
    List<Object> outcomes =
        createNetwork(6)
            .run(
                comm ->
                    comm.rank() == 5
                        ? "absent"
                        : SimulatedJob.captureOutcome(
                            () -> HostDiscovery.discoverHosts(comm, "n", 0, TIMEOUT)));

    assertThat(outcomes.subList(0, 5))
        .allSatisfy(outcome -> assertThat(outcome.toString()).contains("no answer from rank 5"));
  }
}
