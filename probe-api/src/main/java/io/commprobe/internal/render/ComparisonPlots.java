package io.commprobe.internal.render;

import io.commprobe.internal.render.Chart.Series;
import io.commprobe.internal.util.Formats;
import java.util.List;
import java.util.function.Supplier;

/** Plots of a comparison: the times against size, and each change beside its noise. */
public final class ComparisonPlots {
  /**
   * One compared time.
   *
   * @param x the message size, or else the old time
   * @param noise the relative change that healthy launches can show
   */
  public record Point(
      String label,
      double x,
      double oldMicros,
      double newMicros,
      double noise,
      boolean regressed) {}

  private static final Series OLD = new Series("extra", "old");
  private static final Series NEW = new Series("point", "new");
  private static final Series REGRESSED = new Series("failed", "regressed");
  private static final Series NOISE = new Series("frame", "noise");

  private ComparisonPlots() {}

  /** Draws the points, if there are any. If {@code bySize}, they have message sizes above 0. */
  public static void drawPlots(Supplier<List<Point>> points, boolean bySize, ReportWriter writer) {
    writer.drawPlot(svg -> drawPlots(points.get(), bySize, svg));
  }

  private static void drawPlots(List<Point> points, boolean bySize, Markup svg) {
    Axis.Scale xScale =
        bySize ? Axis::forMessageSizes : Axis.forLogarithms("old time in microseconds");
    Axis.Scale ratios = Axis.forLogarithms("new time / old time");
    Chart times = new Chart(svg, "Time", xScale, Axis.forLogarithms("microseconds"));
    Chart changes =
        new Chart(
            svg,
            "Change",
            xScale,
            (min, max) -> ratios.fitRange(Math.min(1, min), Math.max(1, max)));
    points.forEach(p -> changes.addInterval(NOISE, p.x, 1 / (1 + p.noise), 1 + p.noise));
    for (Point point : points) {
      Series series = point.regressed ? REGRESSED : NEW;
      double ratio = point.newMicros / point.oldMicros;
      String tooltip = point.label + ": " + Formats.formatNumber(ratio, 3) + "x";
      if (bySize) {
        times.addPoint(OLD, point.x, point.oldMicros, Formats.formatMicros(point.oldMicros));
        times.addPoint(series, point.x, point.newMicros, tooltip);
      }
      changes.addPoint(series, point.x, ratio, tooltip);
    }
    Chart.drawCharts(times, changes);
  }
}
