package io.commprobe.bench;

import io.commprobe.Conditions;
import io.commprobe.Mode;
import io.commprobe.ProbeOptions;
import io.commprobe.Result;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Topology;
import io.commprobe.links.Verdict;
import io.commprobe.report.Comparison;
import io.commprobe.report.HtmlReport;
import io.commprobe.report.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Times the report, saving, loading and comparing of a synthetic link test of many ranks. */
public final class ReportBench {
  private ReportBench() {}

  /** Takes the rank count and the ranks per host, by default 4096 and 32, which need 512 MiB. */
  public static void main(String[] args) throws IOException {
    int ranks = args.length > 0 ? Integer.parseInt(args[0]) : 4096;
    LinkReport report = createReport(ranks, args.length > 1 ? Integer.parseInt(args[1]) : 32);
    Path file = Files.createTempFile("commprobe-bench", null);
    try {
      long start = System.nanoTime();
      HtmlReport.save(report, file);
      printStep(ranks, "HTML report", start, file);
      start = System.nanoTime();
      Results.save(report, file);
      printStep(ranks, "save as JSON", start, file);
      start = System.nanoTime();
      Result loaded = Results.load(file);
      printStep(ranks, "load from JSON", start, file);
      start = System.nanoTime();
      boolean regressed = Comparison.of(report, loaded).regressed();
      printStep(ranks, "compare", start, file);
      if (regressed || !loaded.equals(report)) {
        throw new IllegalStateException("the loaded result differs from the saved one");
      }
    } finally {
      Files.delete(file);
    }
  }

  private static void printStep(int ranks, String step, long startNanos, Path file)
      throws IOException {
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    System.out.printf(
        Locale.ROOT,
        "%d ranks  %-14s  %7.2f MB  %5.2f s%n",
        ranks,
        step,
        Files.size(file) / 1e6,
        seconds);
  }

  private static LinkReport createReport(int ranks, int ranksPerHost) {
    SplittableRandom random = new SplittableRandom(1);
    LinkMatrix.Builder matrix = LinkMatrix.builder(ranks);
    for (int a = 0; a < ranks; a++) {
      for (int b = a + 1; b < ranks; b++) {
        double scale = a / ranksPerHost == b / ranksPerHost ? 0.25 : 1;
        matrix.add(
            Link.of(a, b, scale * random.nextDouble(1.5, 1.6), scale * random.nextDouble(85, 90)));
      }
    }
    matrix.add(Link.of(ranks / 3, ranks - 1, 1.6, 350).with(Verdict.SLOW));
    List<Integer> allRanks = IntStream.range(0, ranks).boxed().toList();
    List<String> hosts = allRanks.stream().map(rank -> "node" + rank / ranksPerHost).toList();
    return new LinkReport(
        "all pairs",
        1 << 20,
        List.of(),
        List.of(),
        new LinkReport.Counts(ranks * (ranks - 1L) / 2 - 1, 0, 1, 0),
        List.of(),
        Optional.of(matrix.build()),
        Set.of(),
        new Conditions(
            "",
            "simulated",
            "",
            allRanks,
            hosts,
            Instant.EPOCH,
            Mode.PING_PONG,
            ProbeOptions.defaults(),
            ""),
        LinkCriteria.DEFAULT,
        true,
        "",
        Topology.NONE,
        List.of(),
        Map.of());
  }
}
