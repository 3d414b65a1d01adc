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
        change -> bySize ? Double.parseDouble(change.subject()) : getOld(change);
    DoubleSummaryStatistics range = changes.stream().mapToDouble(toX).summaryStatistics();
    Axis xAxis =
        bySize
            ? Axis.forMessageSizes(range.getMin(), range.getMax())
            : Axis.createLogarithmic("old time in microseconds", range.getMin(), range.getMax());
    svg.openElement("div", "class", "figures");
    if (bySize) {
      DoubleStream micros =
          changes.stream().flatMapToDouble(c -> DoubleStream.of(getOld(c), getNew(c)));
      Chart chart = Chart.openChart(svg, "Time", xAxis, createAxis("microseconds", micros));
      for (Change change : changes) {
        chart.drawPoint(
            "extra",
            toX.applyAsDouble(change),
            getOld(change),
            Formats.formatMicros(getOld(change)));
        drawPoint(chart, change, toX.applyAsDouble(change), getNew(change));
      }
      chart.closeChart();
    }
    DoubleStream ratios =
        changes.stream().flatMapToDouble(c -> DoubleStream.of(1, getNew(c) / getOld(c)));
    Chart chart = Chart.openChart(svg, "Change", xAxis, createAxis("new time / old time", ratios));
    changes.forEach(
        c -> chart.drawInterval("frame", toX.applyAsDouble(c), 1 / (1 + c.noise()), 1 + c.noise()));
    changes.forEach(c -> drawPoint(chart, c, toX.applyAsDouble(c), getNew(c) / getOld(c)));
    chart.closeChart();
    svg.closeElement().openElement("p", "class", "legend");
    if (bySize) {
      svg.addLegendPoint("old", "extra");
    }
    svg.addLegendPoint("new", "point");
    svg.addLegendPoint("regressed", "failed");
    svg.addLegendEntry("noise", () -> svg.addLine("frame", 8, 0, 8, 16));
    svg.closeElement();
  }

  private static Axis createAxis(String label, DoubleStream values) {
    DoubleSummaryStatistics range = values.summaryStatistics();
    return Axis.createLogarithmic(label, range.getMin(), range.getMax());
  }

  private static double getOld(Change change) {
    return change.beforeMicros().orElseThrow();
  }

  private static double getNew(Change change) {
    return change.afterMicros().orElseThrow();
  }

  private static void drawPoint(Chart chart, Change change, double x, double y) {
    String ratio = Formats.formatNumber(getNew(change) / getOld(change), 3);
    String style = change.outcome() == Outcome.REGRESSED ? "failed" : "point";
    chart.drawPoint(style, x, y, change.subject() + ", " + change.figure() + ": " + ratio + "x");
  }
}
