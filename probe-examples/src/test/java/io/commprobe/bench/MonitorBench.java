package io.commprobe.bench;

import io.commprobe.Communicator;
import io.commprobe.Probe;
import io.commprobe.monitor.LinkEvent;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.monitor.MonitorOptions;
import io.commprobe.testing.Faults.Fate;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The default monitor in simulated jobs. Takes "overhead", "bytes", "compute", "healthy", or
 * "scale" with the numbers of hosts and of ranks on each. All printed times are simulated.
 */
public final class MonitorBench {
  private static final SimulatedLink FAST = SimulatedLink.of(1.5, 12e9);
  private static final SimulatedLink HALVED = SimulatedLink.of(1.5, 6e9);
  private static final int FAULT_STEP = 5;
  private static final int COMPUTE_JOBS = 200;
  private static final int MAX_CONTROL_BYTES = 2048;

  /** The length of a step on a rank. */
  private interface Load {
    double getSeconds(int rank, int step);
  }

  /** An application. It ends after its steps, or after the monitor's first event. */
  private record Application(int stepCount, boolean hasBarrier, Load load) {}

  private int currentStep;
  private int lastStep = Integer.MAX_VALUE;
  private int eventCount;
  private long roundCount;
  private List<Integer> namedRanks = List.of();

  private MonitorBench() {}

  /** Runs without MPI. */
  public static void main(String[] args) {
    switch (args[0]) {
      case "overhead" -> printOverheads();
      case "scale" -> printDetectionTime(Integer.parseInt(args[1]), Integer.parseInt(args[2]));
      case "bytes" -> List.of(4, 64).forEach(MonitorBench::printControlBytes);
      case "compute" -> printComputeDetection();
      case "healthy" -> createFabrics().forEach(MonitorBench::printFalseEvents);
      default -> throw new IllegalArgumentException("unknown benchmark " + args[0]);
    }
  }

  private static void printOverheads() {
    printOverhead("balanced, 1 s steps", new Application(600, true, (rank, step) -> 1));
    printOverhead("balanced, 10 ms steps", new Application(6000, true, (rank, step) -> 0.01));
    printOverhead("random imbalance", new Application(2000, true, MonitorBench::getJitter));
    printOverhead(
        "alternating load, no barrier",
        new Application(1000, false, (rank, step) -> step % 2 == rank % 2 ? 1.5 : 0.5));
    printOverhead(
        "checkpoints",
        new Application(1000, true, (rank, step) -> isCheckpoint(rank, step) ? 90 : 1));
  }

  private static void printOverhead(String name, Application application) {
    double withMonitor = new MonitorBench().runJob(createNetwork(8), application, true);
    double withoutMonitor = new MonitorBench().runJob(createNetwork(8), application, false);
    BenchmarkOutput.print(
        "added wall time, " + name, 100 * (withMonitor / withoutMonitor - 1), "%");
  }

  private static void printDetectionTime(int hostCount, int slots) {
    MonitorBench bench = new MonitorBench();
    int slowHost = hostCount * 3 / 4;
    SimulatedNetwork.Builder network =
        createNetwork(hostCount * slots)
            .hosts(listHosts(hostCount * slots, slots))
            .links(
                (from, to) ->
                    bench.currentStep >= FAULT_STEP
                            && (from / slots == slowHost) != (to / slots == slowHost)
                        ? HALVED
                        : FAST);
    double seconds = bench.runJob(network, new Application(120, true, (rank, step) -> 1), true);
    BenchmarkOutput.print(
        "events on " + hostCount + " hosts of " + slots, bench.eventCount, "events");
    BenchmarkOutput.print("from halved bandwidth to the event", seconds - FAULT_STEP, "s");
  }

  /** Counts all messages but the measured ones, in the rounds of two steps on 64 hosts. */
  private static void printControlBytes(int ranksPerHost) {
    int rankCount = 64 * ranksPerHost;
    long[] byteCount = new long[1];
    boolean[] isCounting = new boolean[1];
    SimulatedNetwork.Builder network =
        createNetwork(rankCount)
            .hosts(listHosts(rankCount, ranksPerHost))
            .faults(
                message -> {
                  byteCount[0] +=
                      isCounting[0] && message.bytes() <= MAX_CONTROL_BYTES ? message.bytes() : 0;
                  return Fate.DELIVERED;
                });
    long roundCount =
        network
            .build()
            .run(
                comm -> {
                  LinkMonitor monitor = Probe.over(comm).monitor();
                  long before = monitor.statistics().rounds();
                  SimulatedNetwork.awaitBarrier(comm);
                  isCounting[0] = true;
                  for (int step = 0; step < 2; step++) {
                    SimulatedNetwork.compute(comm, Duration.ofSeconds(4));
                    SimulatedNetwork.awaitBarrier(comm);
                    monitor.step(4_000_000_000L);
                  }
                  return monitor.statistics().rounds() - before;
                })
            .get(0);
    BenchmarkOutput.print(
        "received by a rank in a round, 64 hosts of " + ranksPerHost,
        (double) byteCount[0] / rankCount / roundCount,
        "B");
  }

  private static List<String> listHosts(int rankCount, int ranksPerHost) {
    return IntStream.range(0, rankCount).mapToObj(rank -> "node" + rank / ranksPerHost).toList();
  }

  /** The ranks have steady shares of 0.6 to 1.4, a jitter of up to 15%, and checkpoints. */
  private static void printComputeDetection() {
    int namedCount = 0;
    for (int seed = 0; seed < COMPUTE_JOBS; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      int rankCount = random.nextInt(2, 9);
      int slowRank = random.nextInt(rankCount);
      int faultStep = random.nextInt(30, 60);
      int offset = 1000 * seed;
      double jitter = random.nextDouble(0.75);
      double[] shares = random.doubles(rankCount, 0.6, 1.4).toArray();
      Load load =
          (rank, step) ->
              (rank == 0 && step % 40 == 39 ? 5 : 0)
                  + shares[rank]
                      / 2
                      * (1 + jitter * (getJitter(rank, offset + step) - 1))
                      * (rank == slowRank && step >= faultStep ? 1.3 : 1);
      MonitorBench bench = new MonitorBench();
      bench.runJob(
          createNetwork(rankCount).seed(seed), new Application(faultStep + 100, true, load), true);
      namedCount +=
          bench.eventCount == 1
                  && bench.currentStep >= faultStep
                  && bench.namedRanks.equals(List.of(slowRank))
              ? 1
              : 0;
    }
    BenchmarkOutput.print(
        "of " + COMPUTE_JOBS + " jobs, a rank slowed 1.3x is named in", namedCount, "jobs");
  }

  private static Map<String, SimulatedNetwork.Builder> createFabrics() {
    double[] draws = new SplittableRandom(1).doubles(64).toArray();
    Map<String, SimulatedNetwork.Builder> fabrics = new LinkedHashMap<>();
    fabrics.put(
        "three levels",
        createNetwork(8)
            .adapters(12e9)
            .links(
                (a, b) -> SimulatedLink.of(a / 2 == b / 2 ? 1.1 : a / 4 == b / 4 ? 1.7 : 2.3, 25e9))
            .racks(host -> "rack" + (host.charAt(4) - '0') / 4, rack -> 12e9));
    fabrics.put(
        "cloud",
        createNetwork(8)
            .links(
                (a, b) ->
                    SimulatedLink.of(15 + 45 * draws[8 * Math.min(a, b) + Math.max(a, b)], 3e9)));
    // Groups of four hosts; one pair of hosts has the cable between them, and the others detour.
    fabrics.put(
        "dragonfly",
        createNetwork(8)
            .links(
                (a, b) ->
                    SimulatedLink.of(
                        a / 4 == b / 4
                            ? 1.3
                            : 1.7 + 0.3 * (Math.min(a % 4, 1) + Math.min(b % 4, 1)),
                        12e9)));
    fabrics.put(
        "torus",
        createNetwork(8)
            .links(
                (a, b) ->
                    SimulatedLink.of(
                        0.8 + 0.2 * Math.min(Math.abs(a - b), 8 - Math.abs(a - b)), 12e9)));
    fabrics.put(
        "far sockets and two rails",
        createNetwork(8)
            .hosts(listHosts(8, 2))
            .rails(2, (host, rail) -> 12e9)
            .positions(position -> position == 0 ? 1 : 0.8, position -> 0.3 * position));
    return fabrics;
  }

  private static void printFalseEvents(String name, SimulatedNetwork.Builder network) {
    MonitorBench bench = new MonitorBench();
    Load load = (rank, step) -> isCheckpoint(rank, step) ? 90 : 10 * getJitter(rank, step);
    double seconds =
        bench.runJob(
            network.rendezvous(8192, Duration.ofNanos(5000)),
            new Application(7000, true, load),
            true);
    BenchmarkOutput.print("healthy run, " + name, seconds / 3600, "h");
    BenchmarkOutput.print("rounds, " + name, (double) bench.roundCount, "rounds");
    BenchmarkOutput.print("events, " + name, bench.eventCount, "events");
  }

  private void recordEvent(int rank, LinkEvent event) {
    if (rank == 0) {
      eventCount++;
      lastStep = Math.min(lastStep, currentStep);
      namedRanks = event.ranks();
    }
  }

  private static SimulatedNetwork.Builder createNetwork(int rankCount) {
    return SimulatedNetwork.builder(rankCount)
        .links((from, to) -> FAST)
        .noise(0.05)
        .spikes(0.01, 10);
  }

  private static double getJitter(int rank, int step) {
    return new SplittableRandom(1_000_003L * rank + step).nextDouble(0.8, 1.2);
  }

  private static boolean isCheckpoint(int rank, int step) {
    return rank == 0 && step % 100 == 99;
  }

  /** Returns the wall time of the steps on the slowest rank, in seconds. */
  private double runJob(
      SimulatedNetwork.Builder network, Application application, boolean monitors) {
    return Collections.max(network.build().run(comm -> runRank(comm, application, monitors)));
  }

  private double runRank(Communicator comm, Application application, boolean monitors) {
    MonitorOptions options =
        MonitorOptions.builder().listener(event -> recordEvent(comm.rank(), event)).build();
    LinkMonitor monitor = monitors ? Probe.over(comm).monitor(options) : null;
    long start = comm.nanoTime();
    for (int step = 0; step < application.stepCount() && step <= lastStep; step++) {
      long nanos = (long) (1e9 * application.load().getSeconds(comm.rank(), step));
      SimulatedNetwork.compute(comm, Duration.ofNanos(nanos));
      currentStep = step;
      if (monitor != null) {
        monitor.step(nanos);
        roundCount = monitor.statistics().rounds();
      }
      if (application.hasBarrier()) {
        SimulatedNetwork.awaitBarrier(comm);
      }
    }
    return (comm.nanoTime() - start) / 1e9;
  }
}
