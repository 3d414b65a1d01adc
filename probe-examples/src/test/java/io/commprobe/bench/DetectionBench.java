package io.commprobe.bench;

import io.commprobe.bench.RandomCluster.Fault;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import java.util.Arrays;
import java.util.List;

/** How often a link test names exactly the fault of a {@link RandomCluster}. */
public final class DetectionBench {
  private DetectionBench() {}

  /** Takes the first seed, the number of seeds, and optionally faults. Runs without MPI. */
  public static void main(String[] args) {
    long firstSeed = Long.parseLong(args[0]);
    int seedCount = Integer.parseInt(args[1]);
    List<Fault> faults = Arrays.stream(args).skip(2).map(Fault::valueOf).toList();
    for (Fault fault : faults.isEmpty() ? List.of(Fault.values()) : faults) {
      int correctCount = 0;
      for (long seed = firstSeed; seed < firstSeed + seedCount; seed++) {
        RandomCluster cluster = new RandomCluster(seed, fault);
        LinkReport report = cluster.testLinks();
        if (cluster.isDiagnosedBy(report)) {
          correctCount++;
        } else {
          System.err.println(cluster + " gave " + report.findings());
        }
      }
      BenchmarkOutput.print(
          "exact diagnoses, fault " + Formats.formatConstant(fault),
          100.0 * correctCount / seedCount,
          "%");
    }
  }
}
