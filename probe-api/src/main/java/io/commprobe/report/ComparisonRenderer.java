package io.commprobe.report;

import io.commprobe.Result;
import io.commprobe.group.OperationsResult;
import io.commprobe.internal.render.ComparisonPlots;
import io.commprobe.internal.render.ReportWriter;
import io.commprobe.internal.render.ResultRenderer;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import io.commprobe.report.Comparison.Change;
import io.commprobe.report.Comparison.Outcome;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Stream;

/** Renders comparisons. They are above the package {@code render}, which has the other results. */
final class ComparisonRenderer {
  private static final int MAX_LISTED_CHANGES = 100;
  private static final int MAX_PLOTTED_CHANGES = 2_000;
  private static final int MAX_DETAILED_PARTS = 8;

  // Regressions rank highest; within an outcome, faults and then the largest changes.
  private static final Comparator<Change> IMPORTANCE =
      Comparator.comparing(Change::outcome)
          .thenComparingDouble(
              change -> Math.abs(Math.log1p(change.relativeChange().orElse(Double.MAX_VALUE))));

  private ComparisonRenderer() {}

  /** Renders a comparison or any other result. */
  static void renderResult(Result result, ReportWriter writer) {
    if (result instanceof Comparison comparison) {
      renderParts(Map.of("", comparison), writer);
    } else {
      ResultRenderer.renderResult(result, writer);
    }
  }

  /** Renders comparisons by their names, with details of the worst ones. */
  static void renderParts(Map<String, Comparison> parts, ReportWriter writer) {
    Checks.requireBetween("the number of comparisons", 1, Integer.MAX_VALUE, parts.size());
    Comparison first = parts.values().iterator().next();
    String threshold = Formats.formatPercent(first.threshold());
    writer.writeTitle(formatVerdict(parts.values()) + " (threshold " + threshold + ")");
    if (parts.size() == 1) {
      renderDetails(first, writer);
      return;
    }
    List<Map.Entry<String, Comparison>> sorted = new ArrayList<>(parts.entrySet());
    sorted.sort(
        Map.Entry.comparingByValue(Comparator.comparing(Comparison::getOutcome).reversed()));
    writer.writeTable(
        List.of("table", "outcome"),
        sorted.stream()
            .map(part -> List.of(part.getKey(), formatVerdict(List.of(part.getValue()))))
            .toList());
    for (Map.Entry<String, Comparison> part :
        sorted.subList(0, Math.min(sorted.size(), MAX_DETAILED_PARTS))) {
      writer.writeHeading("Table: " + part.getKey());
      renderDetails(part.getValue(), writer);
    }
  }

  private static String formatVerdict(Collection<Comparison> parts) {
    boolean inconclusive = parts.stream().anyMatch(c -> c.getOutcome() == Outcome.INCONCLUSIVE);
    long regressedCount = countChanges(parts, Outcome.REGRESSED);
    long inconclusiveCount = countChanges(parts, Outcome.INCONCLUSIVE);
    return (regressedCount > 0
            ? "Regression: "
            : inconclusive ? "Inconclusive: " : "No regression: ")
        + (regressedCount + " worse, " + countChanges(parts, Outcome.IMPROVED) + " better, ")
        + (inconclusiveCount > 0 ? inconclusiveCount + " inconclusive, " : "")
        + (countChanges(parts, Outcome.UNCHANGED) + " unchanged");
  }

  private static long countChanges(Collection<Comparison> parts, Outcome outcome) {
    return parts.stream().mapToLong(part -> part.countChanges(outcome)).sum();
  }

  private static void renderDetails(Comparison comparison, ReportWriter writer) {
    String subject =
        comparison.current() instanceof LinkReport
            ? "links"
            : comparison.current() instanceof OperationsResult ? "operation" : "bytes";
    long totalCount = Arrays.stream(Outcome.values()).mapToLong(comparison::countChanges).sum();
    boolean bySize = subject.equals("bytes");
    ComparisonPlots.drawPlots(() -> selectPoints(comparison, bySize), bySize, writer);
    boolean listsAll = totalCount <= MAX_LISTED_CHANGES;
    if (listsAll || totalCount > comparison.countChanges(Outcome.UNCHANGED)) {
      Stream<Change> listed =
          listsAll ? comparison.changes() : selectMostImportant(comparison, MAX_LISTED_CHANGES);
      writer.writeHeading(
          listsAll ? "Changes" : "The largest changes; --format csv lists every value");
      writer.writeTable(
          List.of(subject, "metric", "old us", "new us", "change", "noise", "outcome"),
          listed.map(ComparisonRenderer::formatRow).toList());
    }
    if (!comparison.notes().isEmpty()) {
      writer.writeHeading("Notes");
      comparison.notes().forEach(writer::writeParagraph);
    }
    List<List<String>> rows = new ArrayList<>();
    comparison.baselines().forEach(baseline -> rows.add(formatConditions("old", baseline)));
    rows.add(formatConditions("new", comparison.current()));
    writer.writeHeading("Conditions");
    writer.writeTable(
        List.of("result", "time", "hosts", "library or source"), rows.stream().distinct().toList());
  }

  /** Of very many values, selects the largest differences and the first unchanged values. */
  private static List<ComparisonPlots.Point> selectPoints(Comparison comparison, boolean bySize) {
    return Stream.concat(
            comparison.changes().limit(MAX_PLOTTED_CHANGES),
            selectMostImportant(comparison, MAX_PLOTTED_CHANGES))
        .filter(c -> c.relativeChange().isPresent() && !(bySize && c.subject().equals("0")))
        .distinct()
        .map(change -> createPoint(change, bySize))
        .toList();
  }

  private static ComparisonPlots.Point createPoint(Change change, boolean bySize) {
    double oldMicros = change.beforeMicros().orElseThrow();
    return new ComparisonPlots.Point(
        change.subject() + ", " + change.figure(),
        bySize ? Double.parseDouble(change.subject()) : oldMicros,
        oldMicros,
        change.afterMicros().orElseThrow(),
        change.noise(),
        change.outcome() == Outcome.REGRESSED);
  }

  private static Stream<Change> selectMostImportant(Comparison comparison, int count) {
    Queue<Change> selected = new PriorityQueue<>(IMPORTANCE);
    comparison
        .streamDifferences()
        .forEachOrdered(
            change -> {
              selected.add(change);
              if (selected.size() > count) {
                selected.remove();
              }
            });
    return selected.stream().sorted(IMPORTANCE.reversed());
  }

  private static List<String> formatRow(Change change) {
    String outcome =
        change.outcome() == Outcome.UNCHANGED ? "" : Formats.formatConstant(change.outcome());
    if (change.relativeChange().isEmpty()) {
      return List.of(change.subject(), change.figure(), "", "", "", "", outcome);
    }
    double relativeChange = change.relativeChange().getAsDouble();
    return List.of(
        change.subject(),
        change.figure(),
        Formats.formatNumber(change.beforeMicros().orElseThrow()),
        Formats.formatNumber(change.afterMicros().orElseThrow()),
        (relativeChange > 0 ? "+" : "") + Formats.formatPercent(relativeChange),
        Formats.formatPercent(change.noise()),
        outcome);
  }

  private static List<String> formatConditions(String side, Result result) {
    Instant time = result.conditions().time();
    Map<String, String> known = ResultRenderer.describeConditions(result);
    return List.of(
        side,
        time.equals(Instant.EPOCH) ? "not known" : time.truncatedTo(ChronoUnit.SECONDS).toString(),
        known.getOrDefault("hosts", "not known"),
        known.getOrDefault("library", result.conditions().path()));
  }
}
