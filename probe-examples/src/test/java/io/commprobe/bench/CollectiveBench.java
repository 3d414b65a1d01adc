package io.commprobe.bench;

import io.commprobe.Probe;
import io.commprobe.group.Collective;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupOptions;
import io.commprobe.group.Operation;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import io.commprobe.mpi.MpiProbe;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Benchmarks of {@code measureCollective}. The argument is {@code accuracy}, which compares it with
 * the C loop in the library that the property "baseline" names, or {@code duration} and the name of
 * a collective, {@code exchange} or {@code operations}.
 */
public final class CollectiveBench {
  private static final long[] SIZES = {8, 64, 512, 4 << 10, 32 << 10, 256 << 10, 1 << 20};

  /** These start at one instant in C too, since their time after a barrier depends on its exit. */
  private static final Set<Collective> ROOTED =
      Set.of(Collective.BROADCAST, Collective.REDUCE, Collective.GATHER, Collective.SCATTER);

  private static final int RUN_COUNT = 11;
  private static final int C_REPETITIONS = 101;

  private CollectiveBench() {}

  private static native void timeInC(
      int collective, int bytes, boolean commonStart, double[] micros);

  /** Runs under mpirun. */
  public static void main(String[] args) {
    try (Probe probe = MpiProbe.start()) {
      if (args[0].equals("duration")) {
        timeCalls(probe, args[1]);
        return;
      }
      System.load(System.getProperty("baseline"));
      for (Collective collective : Collective.values()) {
        compareWithC(probe, collective);
      }
    }
  }

  private static void timeCalls(Probe probe, String name) {
    double[] millis = new double[6];
    for (int run = 0; run < millis.length; run++) {
      long start = System.nanoTime();
      switch (name) {
        case "exchange" -> probe.measureExchange(List.of(1 - probe.rank()));
        case "operations" -> probe.measureOperations(List.of(Operation.of("idle", () -> {})));
        default -> probe.measureCollective(Collective.valueOf(name.toUpperCase(Locale.ROOT)));
      }
      millis[run] = (System.nanoTime() - start) / 1e6;
    }
    BenchmarkOutput.print(name + ", first call", millis[0], "ms");
    BenchmarkOutput.print(
        name + ", warm call",
        OrderStatistics.computeMedian(Arrays.copyOfRange(millis, 1, millis.length)),
        "ms");
  }

  @SuppressWarnings("EnumOrdinal") // the C loop declares its constants in the same order
  private static void compareWithC(Probe probe, Collective collective) {
    GroupOptions options = GroupOptions.builder().sizes(SIZES).build();
    Map<Integer, double[]> ratiosBySize = new TreeMap<>();
    double[] micros = new double[C_REPETITIONS];
    for (int run = 0; run < RUN_COUNT; run++) {
      for (GroupMeasurement measurement :
          probe.measureCollective(collective, options).measurements()) {
        timeInC(collective.ordinal(), measurement.bytes(), ROOTED.contains(collective), micros);
        ratiosBySize.computeIfAbsent(measurement.bytes(), bytes -> new double[RUN_COUNT])[run] =
            measurement.medianMicros() / OrderStatistics.computeMedian(micros);
      }
    }
    ratiosBySize.forEach(
        (bytes, ratios) ->
            BenchmarkOutput.print(
                Formats.formatConstant(collective) + " of " + Formats.formatSize(bytes) + " over C",
                OrderStatistics.computeMedian(ratios),
                "x"));
  }
}
