package io.commprobe.bench;

import io.commprobe.Probe;
import io.commprobe.bench.RandomCluster.Fault;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.function.Predicate;

/** How often a link test names exactly the fault of a simulated cluster, or none if it has none. */
public final class DetectionBench {
  /** A link test, and whether its report is the expected one. */
  private record Trial(String cluster, LinkReport report, Predicate<LinkReport> isExpected) {}

  private DetectionBench() {}

  /** Takes the first seed, the number of seeds, and optionally a pattern for the cases' names. */
  public static void main(String[] args) {
    long firstSeed = Long.parseLong(args[0]);
    int seedCount = Integer.parseInt(args[1]);
    Map<String, LongFunction<Trial>> cases = createCases();
    cases.keySet().removeIf(name -> args.length > 2 && !name.matches(args[2]));
    cases.forEach(
        (name, trials) -> {
          int correctCount = 0;
          for (long seed = firstSeed; seed < firstSeed + seedCount; seed++) {
            Trial trial = trials.apply(seed);
            if (trial.isExpected.test(trial.report)) {
              correctCount++;
            } else {
              System.err.println(
                  trial.cluster + " gave " + trial.report.findings() + " " + trial.report.reason());
            }
          }
          BenchmarkOutput.print("exact diagnoses, " + name, 100.0 * correctCount / seedCount, "%");
        });
  }

  private static Map<String, LongFunction<Trial>> createCases() {
    Map<String, LongFunction<Trial>> cases = new TreeMap<>();
    for (Fault fault : Fault.values()) {
      cases.put(
          "racks, fault " + Formats.formatConstant(fault),
          seed -> {
            RandomCluster cluster = new RandomCluster(seed, fault);
            return new Trial(cluster.toString(), cluster.testLinks(), cluster::isDiagnosedBy);
          });
    }
    for (HealthyFabric fabric : HealthyFabric.values()) {
      String name = Formats.formatConstant(fabric);
      cases.put(name + ", healthy", seed -> runTrial(fabric, seed, 1, LinkReport::healthy));
      cases.put(
          name + ", a host at 0.7x",
          seed ->
              runTrial(
                  fabric, seed, 0.7, report -> report.getFaultyHosts().equals(List.of("node0"))));
    }
    return cases;
  }

  private static Trial runTrial(
      HealthyFabric fabric, long seed, double share, Predicate<LinkReport> isExpected) {
    LinkReport report =
        fabric.createNetwork(seed, share).run(comm -> Probe.over(comm).links()).get(0);
    return new Trial(
        "seed " + seed + ", " + fabric + " of " + report.schedule(), report, isExpected);
  }
}
