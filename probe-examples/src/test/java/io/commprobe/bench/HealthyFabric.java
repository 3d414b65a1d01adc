package io.commprobe.bench;

import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;

/** The shapes of real networks. A seed chooses the job's hosts, their ranks and their speed. */
enum HealthyFabric {
  /** Hosts anywhere in a tree of three levels, so that many are alone on their switch. */
  SCATTERED_ALLOCATION,
  /** Consecutive hosts of such a tree, whose uplinks are oversubscribed. */
  THREE_LEVEL_TREE,
  /** Groups of routers, between which a path has one to three hops. */
  DRAGONFLY,
  /** Hosts anywhere in a torus of 8 by 8 by 8, whose latency grows with each hop. */
  TORUS,
  /** A latency of 15 to 60 us for each pair. */
  CLOUD,
  /** Half of each host's ranks have 0.8 of the bandwidth, and more latency. */
  FAR_SOCKETS,
  /** Two or four adapters on each host. */
  SEVERAL_ADAPTERS;

  private static final int SLOT_COUNT = 512;

  /** Returns a network whose {@code node0} has a share of the other hosts' bandwidth. */
  SimulatedNetwork createNetwork(long seed, double firstHostShare) {
    SplittableRandom random = new SplittableRandom(seed);
    int hostCount = random.nextInt(3, 17);
    int railCount = this == SEVERAL_ADAPTERS ? 2 * random.nextInt(1, 3) : 1;
    int rankCount =
        this == FAR_SOCKETS ? 2 * random.nextInt(1, 4) : railCount * random.nextInt(1, 3);
    double bandwidth = this == CLOUD ? 3e9 : random.nextDouble(6e9, 50e9);
    int firstSlot = random.nextInt(SLOT_COUNT - hostCount);
    int[] slots =
        this == THREE_LEVEL_TREE
            ? IntStream.range(firstSlot, firstSlot + hostCount).toArray()
            : random.ints(0, this == TORUS ? SLOT_COUNT : 64).distinct().limit(hostCount).toArray();
    ToDoubleBiFunction<Integer, Integer> latency = createLatency(random);
    double oversubscription = random.nextDouble(1, 4);
    SimulatedNetwork.Builder network =
        SimulatedNetwork.builder(hostCount * rankCount)
            .hosts(
                IntStream.range(0, hostCount * rankCount)
                    .mapToObj(rank -> "node" + rank / rankCount)
                    .toList())
            .links(
                (from, to) ->
                    from / rankCount == to / rankCount
                        ? SimulatedLink.of(0.4, 9e9)
                        : SimulatedLink.of(
                            latency.applyAsDouble(slots[from / rankCount], slots[to / rankCount]),
                            bandwidth * (Math.min(from, to) < rankCount ? firstHostShare : 1)))
            .rails(
                railCount, (host, rail) -> bandwidth * (host.equals("node0") ? firstHostShare : 1))
            .rendezvous(64 << 10, Duration.ofNanos(5000))
            .noise(0.03)
            .spikes(0.01, 10)
            .seed(seed);
    if (this == FAR_SOCKETS) {
      network.positions(
          position -> 2 * position < rankCount ? 1 : 0.8,
          position -> 2 * position < rankCount ? 0 : 0.2);
    } else if (this == THREE_LEVEL_TREE) {
      network.switches(
          host -> {
            int slot = slots[Integer.parseInt(host.substring(4))];
            return List.of("pod" + slot / 16, "leaf" + slot / 4);
          },
          name -> bandwidth * (name.startsWith("pod") ? 8 : 4) / oversubscription);
    }
    return network.build();
  }

  private ToDoubleBiFunction<Integer, Integer> createLatency(SplittableRandom random) {
    double base = random.nextDouble(0.8, 2);
    double level = random.nextDouble(1.17, 1.5);
    long pairSeed = random.nextLong();
    ToDoubleBiFunction<Integer, Integer> draw =
        (a, b) ->
            new SplittableRandom(pairSeed + SLOT_COUNT * Math.min(a, b) + Math.max(a, b))
                .nextDouble();
    return (a, b) ->
        switch (this) {
          case CLOUD -> 15 + 45 * draw.applyAsDouble(a, b);
          case TORUS -> base * (1 + 0.75 / 12 * countTorusHops(a, b));
          case DRAGONFLY -> {
            int hops =
                a / 2 == b / 2
                    ? 0
                    : a / 16 == b / 16 ? 1 : 2 + (int) (3 * draw.applyAsDouble(a / 2, b / 2));
            yield base * (1 + 0.3 * hops);
          }
          default -> base * Math.pow(level, a / 4 == b / 4 ? 0 : a / 16 == b / 16 ? 1 : 2);
        };
  }

  private static int countTorusHops(int a, int b) {
    return IntStream.of(1, 8, 64)
        .map(stride -> Math.abs(a / stride % 8 - b / stride % 8))
        .map(distance -> Math.min(distance, 8 - distance))
        .sum();
  }
}
