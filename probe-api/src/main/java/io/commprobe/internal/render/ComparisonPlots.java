package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;

/** Plots of a comparison: the times against size, and each change beside its noise. */
public final class ComparisonPlots {
  /**
   * One compared time.
   *
   * @param x the message size, or else the old time
   * @param noise the relative change that healthy launches can show
   */
  public record Point(
      String label, double x, double oldMicros, double newMicros, double noise, boolean regressed) {
    double getRatio() {
      return newMicros / oldMicros;
    }
  }

  private ComparisonPlots() {}

  /** Draws the points, if there are any. If {@code bySize}, they have message sizes above 0. */
  public static void drawPlots(Supplier<List<Point>> points, boolean bySize, ReportWriter writer) {
    writer.drawPlot(svg -> drawPlots(points.get(), bySize, svg));
  }

  private static void drawPlots(List<Point> points, boolean bySize, Markup svg) {
    if (points.isEmpty()) {
      return;
    }
    DoubleSummaryStatistics range = points.stream().mapToDouble(Point::x).summaryStatistics();
    Axis xAxis =
        bySize
            ? Axis.forMessageSizes(range.getMin(), range.getMax())
            : Axis.createLogarithmic("old time in microseconds", range.getMin(), range.getMax());
    svg.openElement("div", "class", "figures");
    if (bySize) {
      DoubleStream micros =
          points.stream().flatMapToDouble(p -> DoubleStream.of(p.oldMicros, p.newMicros));
      Chart chart = Chart.openChart(svg, "Time", xAxis, createAxis("microseconds", micros));
      for (Point point : points) {
        chart.drawPoint("extra", point.x, point.oldMicros, Formats.formatMicros(point.oldMicros));
        drawPoint(chart, point, point.newMicros);
      }
      chart.closeChart();
    }
    DoubleStream ratios = points.stream().flatMapToDouble(p -> DoubleStream.of(1, p.getRatio()));
    Chart chart = Chart.openChart(svg, "Change", xAxis, createAxis("new time / old time", ratios));
    points.forEach(p -> chart.drawInterval("frame", p.x, 1 / (1 + p.noise), 1 + p.noise));
    points.forEach(p -> drawPoint(chart, p, p.getRatio()));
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

  private static void drawPoint(Chart chart, Point point, double y) {
    String label = point.label + ": " + Formats.formatNumber(point.getRatio(), 3) + "x";
    chart.drawPoint(point.regressed ? "failed" : "point", point.x, y, label);
  }
}
