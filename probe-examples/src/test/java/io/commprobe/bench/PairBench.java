package io.commprobe.bench;

import com.sun.management.ThreadMXBean;
import io.commprobe.Caveat;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.PingPong;
import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.examples.EuroBen;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.monitor.MonitorOptions;
import io.commprobe.mpi.MpiProbe;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Two ranks on either path, with default settings. The argument selects what is printed: "latency"
 * and "sweep" for the first call of a JVM, "intervals", "ratios" or "costs".
 */
public final class PairBench {
  private static final int ROUNDS = 15;
  private static final int SLOW_ROUNDS = 3;
  private static final int LATER_CALLS = 20;
  private static final int[] SIZES = {1, 4 << 10, 1 << 20};

  private PairBench() {}

  /** Runs under mpirun. */
  public static void main(String[] args) {
    long start = System.nanoTime();
    try (Probe probe = MpiProbe.start()) {
      double startMillis = (System.nanoTime() - start) / 1e6;
      PingPong link = probe.between(0, 1);
      switch (args[0]) {
        case "latency" -> printFirstLatency(link, startMillis);
        case "sweep" -> printSweeps(link);
        case "intervals" -> printIntervals(link);
        case "ratios" -> printRatiosToC(link);
        case "costs" -> {
          printDurations(probe, link);
          printAllocation();
          printIdleStep(probe);
        }
        default -> throw new IllegalArgumentException("unknown argument " + args[0]);
      }
    }
  }

  private static void printFirstLatency(PingPong link, double startMillis) {
    long start = System.nanoTime();
    Measurement first = link.latency();
    double millis = (System.nanoTime() - start) / 1e6;
    BenchmarkOutput.print("first latency() time over C", Baseline.measureRatio(first), "x");
    BenchmarkOutput.print("first latency()", millis, "ms");
    BenchmarkOutput.print("start, with MPI_Init", startMillis, "ms");
  }

  // It uses no lambda before the first sweep, so that the JVM is as cold as an application's.
  private static void printSweeps(PingPong link) {
    long start = System.nanoTime();
    SweepResult first = sweepAndFit(link);
    double firstMillis = (System.nanoTime() - start) / 1e6;
    double[] ratios = new double[SIZES.length];
    for (int i = 0; i < SIZES.length; i++) {
      ratios[i] =
          Baseline.measureRatio(first.measurements().get(Integer.numberOfTrailingZeros(SIZES[i])));
    }
    BenchmarkOutput.print("first sweep", firstMillis, "ms");
    BenchmarkOutput.print(
        "warm sweep",
        BenchmarkOutput.computeMedian(
            7, () -> BenchmarkOutput.measureMillis(() -> sweepAndFit(link))),
        "ms");
    for (int i = 0; i < SIZES.length; i++) {
      BenchmarkOutput.print(
          "first sweep's time over C at " + Formats.formatSize(SIZES[i]), ratios[i], "x");
    }
    for (Measurement size : first.measurements()) {
      BenchmarkOutput.print("size " + size.bytes(), size.oneWayMicros(), "us");
    }
  }

  private static void printIntervals(PingPong link) {
    List<SweepResult> sweeps = Stream.generate(link::sweep).limit(3 * LATER_CALLS).toList();
    for (int bytes : SIZES) {
      int index = Integer.numberOfTrailingZeros(bytes);
      printCoverage(
          "sweep() at ", sweeps.stream().map(sweep -> sweep.measurements().get(index)).toList());
      printCoverage(
          "measure() at ",
          Stream.generate(() -> link.measure(bytes)).limit(6 * LATER_CALLS).toList());
    }
  }

  private static void printCoverage(String call, List<Measurement> calls) {
    String name = call + Formats.formatSize(calls.get(0).bytes());
    double[] medians = calls.stream().mapToDouble(Measurement::oneWayMicros).toArray();
    double[] halfWidths = new double[calls.size() - LATER_CALLS];
    int coveredCount = 0;
    int missedCount = 0;
    for (int i = 0; i < halfWidths.length; i++) {
      Timing timing = calls.get(i).timing();
      double later =
          OrderStatistics.computeMedian(Arrays.copyOfRange(medians, i + 1, i + 1 + LATER_CALLS));
      coveredCount += timing.lowMicros() <= later && later <= timing.highMicros() ? 1 : 0;
      missedCount += calls.get(i).caveats().contains(Caveat.PRECISION_MISSED) ? 1 : 0;
      halfWidths[i] = 100 * timing.relativeError();
    }
    BenchmarkOutput.print(name + ", coverage", 100.0 * coveredCount / halfWidths.length, "%");
    BenchmarkOutput.print(name + ", half-width", OrderStatistics.computeMedian(halfWidths), "%");
    BenchmarkOutput.print(
        name + ", precision missed", 100.0 * missedCount / halfWidths.length, "%");
  }

  private static void printRatiosToC(PingPong link) {
    for (int bytes : new int[] {1, 300, 4 << 10, 50_000, 1 << 20}) {
      double ratio =
          BenchmarkOutput.computeMedian(ROUNDS, () -> Baseline.measureRatio(link.measure(bytes)));
      BenchmarkOutput.print("time over C at " + Formats.formatSize(bytes), ratio, "x");
    }
    BenchmarkOutput.print(
        "time over polling C at 1 B",
        BenchmarkOutput.computeMedian(ROUNDS, () -> Baseline.measureRatioToPolled(link.measure(1))),
        "x");
    BenchmarkOutput.print(
        "time at 1 B",
        BenchmarkOutput.computeMedian(ROUNDS, () -> link.measure(1).oneWayMicros()),
        "us");
    for (Mode mode : List.of(Mode.STREAM, Mode.BIDIRECTIONAL)) {
      for (int bytes : new int[] {8, 1 << 20}) {
        double ratio =
            BenchmarkOutput.computeMedian(
                bytes == 8 ? ROUNDS : SLOW_ROUNDS,
                () -> Baseline.measureRatio(link.inMode(mode).measure(bytes)));
        BenchmarkOutput.print(
            Formats.formatConstant(mode) + " time over C at " + Formats.formatSize(bytes),
            ratio,
            "x");
      }
    }
  }

  static SweepResult sweepAndFit(PingPong link) {
    SweepResult sweep = link.sweep();
    if (sweep.fit().latencyMicros() + sweep.predictMicros(1) <= 0) {
      throw new AssertionError(sweep);
    }
    return sweep;
  }

  private static void printDurations(Probe probe, PingPong link) {
    BenchmarkOutput.print(
        "warm latency()",
        BenchmarkOutput.computeMedian(ROUNDS, () -> BenchmarkOutput.measureMillis(link::latency)),
        "ms");
    BenchmarkOutput.print(
        "warm EuroBen sweep",
        BenchmarkOutput.computeMedian(
            5, () -> BenchmarkOutput.measureMillis(() -> link.sweep(EuroBen.sizes()))),
        "ms");
    BenchmarkOutput.print(
        "warm links()",
        BenchmarkOutput.computeMedian(
            SLOW_ROUNDS, () -> BenchmarkOutput.measureMillis(probe::links)),
        "ms");
  }

  // A call allocates its result. What grows with the count is what the messages allocate.
  private static void printAllocation() {
    int[] counts = {2100, 2100, 105_000};
    long[] bytes = new long[counts.length];
    for (int i = 0; i < counts.length; i++) {
      try (Probe probe = MpiProbe.start(ProbeOptions.builder().repetitions(counts[i]).build())) {
        PingPong link = probe.between(0, 1);
        bytes[i] =
            IntStream.range(0, 5)
                .mapToLong(run -> countAllocatedBytes(() -> link.measure(8)))
                .min()
                .orElseThrow();
      }
    }
    double perMessage = (bytes[2] - bytes[1]) / (2.0 * (counts[2] - counts[1]));
    BenchmarkOutput.print("allocated per message", Math.round(perMessage * 100) / 100.0, "B");
  }

  private static long countAllocatedBytes(Runnable run) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    run.run();
    return threads.getCurrentThreadAllocatedBytes() - before;
  }

  // Few blocks contain a synchronization, so the median block is all idle steps.
  private static void printIdleStep(Probe probe) {
    LinkMonitor monitor = probe.monitor(MonitorOptions.builder().build());
    int steps = 1_000_000;
    Runnable block =
        () -> {
          for (int i = 0; i < steps; i++) {
            monitor.step();
          }
        };
    BenchmarkOutput.print(
        "monitor's idle step",
        BenchmarkOutput.computeMedian(ROUNDS, () -> BenchmarkOutput.measureMillis(block))
            * 1e6
            / steps,
        "ns");
    BenchmarkOutput.print(
        "allocated by a million idle steps",
        BenchmarkOutput.computeMedian(ROUNDS, () -> (double) countAllocatedBytes(block)),
        "B");
  }
}
