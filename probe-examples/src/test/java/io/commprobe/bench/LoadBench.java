package io.commprobe.bench;

import io.commprobe.Probe;
import io.commprobe.group.LoadResult;
import io.commprobe.mpi.MpiProbe;
import java.util.Arrays;
import java.util.List;

/**
 * Benchmarks of {@code measureLoad}. With the argument {@code peer RUNS}, it is compared with the C
 * loop in the library that the property "baseline" names, on one or two hosts. With {@code shaped
 * HOST_MBIT BISECTION_MBIT}, it is compared with the rates of test hosts.
 */
public final class LoadBench {
  private static final int LARGE_BYTES = 1 << 20;

  /** TCP's payload, in bytes a second, of one Mbit/s on the wire. */
  private static final double BYTES_PER_MBIT = 1e6 / 8 * 1448 / 1514;

  private LoadBench() {}

  private static native double measureInC(int bytes, int untimedCount, int windowCount);

  /** Runs under mpirun. */
  public static void main(String[] args) {
    try (Probe probe = MpiProbe.start()) {
      long start = System.nanoTime();
      LoadResult load = probe.measureLoad();
      BenchmarkOutput.print("first call", (System.nanoTime() - start) / 1e6, "ms");
      if (args[0].equals("peer")) {
        System.load(System.getProperty("baseline"));
        compareWithC(probe, Integer.parseInt(args[1]));
      } else {
        printShapedRatios(
            load,
            BYTES_PER_MBIT * Double.parseDouble(args[1]),
            BYTES_PER_MBIT * Double.parseDouble(args[2]));
      }
    }
  }

  private static void printShapedRatios(LoadResult load, double hostRate, double bisectionRate) {
    double[] ratios =
        load.hosts().stream()
            .mapToDouble(host -> host.getBytesPerSecond() / hostRate)
            .sorted()
            .toArray();
    BenchmarkOutput.print("slowest host over shaped", ratios[0], "x");
    BenchmarkOutput.print("fastest host over shaped", ratios[ratios.length - 1], "x");
    BenchmarkOutput.print(
        "bisection over shaped", load.bisectionBytesPerSecond() / bisectionRate, "x");
    BenchmarkOutput.print("congestion factor", load.congestionFactor(), "x");
  }

  // The counts are osu_mbw_mr's defaults. C measures two sizes, in one direction and with all
  // ranks.
  private static void compareWithC(Probe probe, int runCount) {
    double[][] ratios = new double[3][runCount];
    for (int run = 0; run < runCount; run++) {
      long start = System.nanoTime();
      List<LoadResult.Rate> rates = probe.measureLoad().hosts().get(0).rates();
      long middle = System.nanoTime();
      LoadResult.Rate rate = rates.get(rates.size() - 1);
      ratios[0][run] = rate.messagesPerSecond() / measureInC(8, 10, 100);
      ratios[1][run] = rate.bytesPerSecond() / measureInC(LARGE_BYTES, 2, 20) / LARGE_BYTES;
      ratios[2][run] = (double) (middle - start) / (System.nanoTime() - middle);
    }
    double[] medians = Arrays.stream(ratios).mapToDouble(BenchmarkOutput::computeMedian).toArray();
    BenchmarkOutput.print("message rate over C", medians[0], "x");
    BenchmarkOutput.print("bandwidth over C", medians[1], "x");
    BenchmarkOutput.print("duration over C", medians[2], "x");
  }
}
