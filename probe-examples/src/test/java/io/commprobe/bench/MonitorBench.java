package io.commprobe.bench;

import io.commprobe.Communicator;
import io.commprobe.Probe;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.monitor.MonitorOptions;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.Collections;
import java.util.SplittableRandom;

/**
 * The default monitor in simulated jobs. Takes "overhead", "scale" or "healthy". All printed times
 * are simulated.
 */
public final class MonitorBench {
  private static final SimulatedLink FAST = SimulatedLink.of(1.5, 12e9);
  private static final SimulatedLink HALVED = SimulatedLink.of(1.5, 6e9);
  private static final int FAULT_STEP = 5;

  /** The length of a step on a rank. */
  private interface Load {
    double getSeconds(int rank, int step);
  }

  /** An application. It ends after its steps, or after the monitor's first event. */
  private record Application(int stepCount, boolean hasBarrier, Load load) {}

  private int currentStep;
  private int eventCount;
  private long roundCount;

  private MonitorBench() {}

  /** Runs without MPI. */
  public static void main(String[] args) {
    switch (args[0]) {
      case "overhead" -> printOverheads();
      case "scale" -> printDetectionTime(1024);
      case "healthy" -> printFalseEvents();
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

  private static void printDetectionTime(int rankCount) {
    MonitorBench bench = new MonitorBench();
    int slowRank = rankCount * 3 / 4;
    SimulatedNetwork.Builder network =
        createNetwork(rankCount)
            .links(
                (from, to) ->
                    bench.currentStep >= FAULT_STEP && (from == slowRank || to == slowRank)
                        ? HALVED
                        : FAST);
    double seconds = bench.runJob(network, new Application(120, true, (rank, step) -> 1), true);
    BenchmarkOutput.print("events on " + rankCount + " hosts", bench.eventCount, "events");
    BenchmarkOutput.print("from halved bandwidth to the event", seconds - FAULT_STEP, "s");
  }

  private static void printFalseEvents() {
    MonitorBench bench = new MonitorBench();
    Load load =
        (rank, step) -> isCheckpoint(rank, step) ? 90 : 1 + (getJitter(rank, step) - 1) / 10;
    double seconds = bench.runJob(createNetwork(8), new Application(46_000, true, load), true);
    BenchmarkOutput.print("healthy run", seconds / 3600, "h");
    BenchmarkOutput.print("rounds in the healthy run", (double) bench.roundCount, "rounds");
    BenchmarkOutput.print("events in the healthy run", bench.eventCount, "events");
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
        MonitorOptions.builder().listener(event -> eventCount += comm.rank() == 0 ? 1 : 0).build();
    LinkMonitor monitor = monitors ? Probe.over(comm).monitor(options) : null;
    long start = comm.nanoTime();
    for (int step = 0; step < application.stepCount() && eventCount == 0; step++) {
      SimulatedNetwork.compute(
          comm, Duration.ofNanos((long) (1e9 * application.load().getSeconds(comm.rank(), step))));
      currentStep = step;
      if (monitor != null) {
        monitor.step();
        roundCount = monitor.statistics().rounds();
      }
      if (application.hasBarrier()) {
        SimulatedNetwork.awaitBarrier(comm);
      }
    }
    return (comm.nanoTime() - start) / 1e9;
  }
}
