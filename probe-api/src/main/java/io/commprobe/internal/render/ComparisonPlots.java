package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import io.commprobe.report.Comparison.Change;
import io.commprobe.report.Comparison.Outcome;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** Plots of a comparison: the times against size, and each change beside its noise. */
final class ComparisonPlots {
  private ComparisonPlots() {}

  /** Draws changes of times. If {@code bySize}, their subjects are message sizes above 0. */
  static void drawPlots(List<Change> changes, boolean bySize, Markup svg) {
    ToDoubleFunction<Change> toX =
        change ->
            bySize ? Double.parseDouble(change.subject()) : change.beforeMicros().orElseThrow();
    DoubleSummaryStatistics range = changes.stream().mapToDouble(toX).summaryStatistics();
    Axis xAxis =
        bySize
            ? Axis.forMessageSizes(range.getMin(), range.getMax())
            : Axis.createLogarithmic("old time in microseconds", range.getMin(), range.getMax());
    svg.openElement("div", "class", "figures");
    if (bySize) {
      DoubleStream micros =
          changes.stream()
              .flatMapToDouble(
                  c -> DoubleStream.concat(c.beforeMicros().stream(), c.afterMicros().stream()));
      Chart chart = Chart.openChart(svg, "Time", xAxis, createAxis("microseconds", micros));
      for (Change change : changes) {
        double x = chart.toPixelX(toX.applyAsDouble(change));
        svg.openCircle("extra", x, chart.toPixelY(change.beforeMicros().orElseThrow()), 3.5)
            .closeElement();
        drawPoint(change, x, chart.toPixelY(change.afterMicros().orElseThrow()), svg);
      }
      chart.closeChart();
    }
    DoubleStream ratios =
        changes.stream().flatMapToDouble(c -> DoubleStream.of(1, computeRatio(c)));
    Chart chart = Chart.openChart(svg, "Change", xAxis, createAxis("new time / old time", ratios));
    for (Change change : changes) {
      double x = chart.toPixelX(toX.applyAsDouble(change));
      double ratio = 1 + change.noise();
      svg.addLine("frame", x, chart.toPixelY(1 / ratio), x, chart.toPixelY(ratio));
    }
    for (Change change : changes) {
      drawPoint(
          change,
          chart.toPixelX(toX.applyAsDouble(change)),
          chart.toPixelY(computeRatio(change)),
          svg);
    }
    chart.closeChart();
    svg.closeElement().openElement("p", "class", "legend");
    if (bySize) {
      svg.addLegendEntry("old", () -> svg.openCircle("extra", 8, 8, 3.5).closeElement());
    }
    svg.addLegendEntry("new", () -> svg.openCircle("point", 8, 8, 3.5).closeElement());
    svg.addLegendEntry("regressed", () -> svg.openCircle("failed", 8, 8, 3.5).closeElement());
    svg.addLegendEntry("noise", () -> svg.addLine("frame", 8, 0, 8, 16));
    svg.closeElement();
  }

  private static Axis createAxis(String label, DoubleStream values) {
    DoubleSummaryStatistics range = values.summaryStatistics();
    return Axis.createLogarithmic(label, range.getMin(), range.getMax());
  }

  private static double computeRatio(Change change) {
    return 1 + change.relativeChange().orElseThrow();
  }

  private static void drawPoint(Change change, double x, double y, Markup svg) {
    String tooltip =
        change.subject()
            + ", "
            + change.figure()
            + ": "
            + Formats.formatNumber(computeRatio(change), 3)
            + "x";
    svg.openCircle(change.outcome() == Outcome.REGRESSED ? "failed" : "point", x, y, 2.8);
    svg.addElement("title", tooltip).closeElement();
  }
}
