package io.commprobe.internal.render;

import io.commprobe.LinearFit;
import io.commprobe.Measurement;
import io.commprobe.ProbeException;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.internal.util.Formats;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.Stream;

/** Log-log plots of a sweep's time and bandwidth, with intervals, segments and switches. */
final class SweepPlots {
  private static final int STEPS_PER_SEGMENT = 48;

  private final Markup svg;
  private final SweepResult sweep;
  private final List<LinearFit> segments;
  private final List<Measurement> points;

  private SweepPlots(SweepResult sweep, Markup svg) {
    this.svg = svg;
    this.sweep = sweep;
    segments = getSegments(sweep);
    points =
        Stream.concat(sweep.refinements().stream(), sweep.measurements().stream())
            .filter(point -> point.bytes() > 0)
            .toList();
  }

  static void drawPlots(SweepResult sweep, Markup svg) {
    SweepPlots plots = new SweepPlots(sweep, svg);
    if (!plots.points.isEmpty()) {
      svg.openElement("div", "class", "figures");
      plots.drawPlot("Time", "microseconds", (bytes, micros) -> micros);
      plots.drawPlot("Bandwidth", "MB/s", (bytes, micros) -> bytes / micros);
      svg.closeElement();
      plots.drawLegend();
    }
  }

  private static List<LinearFit> getSegments(SweepResult sweep) {
    try {
      return sweep.model().segments().size() > 1 ? sweep.model().segments() : List.of(sweep.fit());
    } catch (ProbeException e) {
      return List.of(); // The report's section on the fit gives the reason.
    }
  }

  private void drawPlot(String caption, String unit, DoubleBinaryOperator metric) {
    DoubleSummaryStatistics sizes =
        points.stream().mapToDouble(Measurement::bytes).summaryStatistics();
    DoubleSummaryStatistics values = new DoubleSummaryStatistics();
    for (Measurement point : points) {
      values.accept(metric.applyAsDouble(point.bytes(), point.oneWayMicros()));
      point
          .reverse()
          .ifPresent(
              timing -> values.accept(metric.applyAsDouble(point.bytes(), timing.medianMicros())));
    }
    Chart chart =
        Chart.openChart(
            svg,
            caption,
            Axis.forMessageSizes(sizes.getMin(), sizes.getMax()),
            Axis.createLogarithmic(unit, values.getMin(), values.getMax()));
    for (int i = 0; i < segments.size(); i++) {
      LinearFit segment = segments.get(i);
      if (i > 0) {
        long bytes = segment.fromBytes();
        double y =
            chart.toPixelY(metric.applyAsDouble((double) bytes, segment.predictMicros(bytes)));
        boolean labelAtTop =
            2 * y > chart.toPixelY(values.getMin()) + chart.toPixelY(values.getMax());
        chart.drawMarker((double) bytes, Formats.formatSize(bytes), labelAtTop);
      }
      drawSegment(chart, segment, sizes, metric);
    }
    Set<Measurement> refinements = new HashSet<>(sweep.refinements());
    for (Measurement point : points) {
      point
          .reverse()
          .ifPresent(reverse -> drawPoint(chart, "reverse", point.bytes(), reverse, metric));
      drawPoint(
          chart,
          refinements.contains(point) ? "extra" : "point",
          point.bytes(),
          point.timing(),
          metric);
    }
    chart.closeChart();
  }

  private void drawSegment(
      Chart chart, LinearFit line, DoubleSummaryStatistics sizes, DoubleBinaryOperator metric) {
    double from = Math.max((double) line.fromBytes(), sizes.getMin());
    double to = Math.max(from, Math.min((double) line.toBytes(), sizes.getMax()));
    StringJoiner vertices = new StringJoiner(" ");
    for (int step = 0; step <= STEPS_PER_SEGMENT; step++) {
      double bytes = from * Math.pow(to / from, step / (double) STEPS_PER_SEGMENT);
      double value =
          metric.applyAsDouble(bytes, line.latencyMicros() + bytes * line.microsPerByte());
      vertices.add(
          Formats.formatFixed(chart.toPixelX(bytes), 1)
              + ","
              + Formats.formatFixed(chart.toPixelY(value), 1));
    }
    svg.openElement("polyline", "class", "model", "points", vertices).closeElement();
  }

  private void drawPoint(
      Chart chart, String style, int bytes, Timing timing, DoubleBinaryOperator metric) {
    chart.drawInterval(
        "interval",
        bytes,
        metric.applyAsDouble(bytes, timing.lowMicros()),
        metric.applyAsDouble(bytes, timing.highMicros()));
    String tooltip =
        (Formats.formatSize(bytes) + ": " + Formats.formatMicros(timing.medianMicros()))
            + (", " + Formats.formatBandwidth(1e6 * bytes / timing.medianMicros()));
    chart.drawPoint(style, bytes, metric.applyAsDouble(bytes, timing.medianMicros()), tooltip);
  }

  private void drawLegend() {
    svg.openElement("p", "class", "legend");
    boolean intervals = points.stream().anyMatch(point -> point.timing().samples() > 1);
    svg.addLegendPoint(intervals ? "median, with its 95% interval" : "measured", "point");
    if (points.stream().anyMatch(point -> point.reverse().isPresent())) {
      svg.addLegendPoint("reverse direction", "reverse");
    }
    if (!sweep.refinements().isEmpty()) {
      svg.addLegendPoint("measured to locate a switch", "extra");
    }
    if (!segments.isEmpty()) {
      svg.addLegendEntry("fitted segment", () -> svg.addLine("model", 0, 8, 16, 8));
    }
    if (segments.size() > 1) {
      svg.addLegendEntry("switch", () -> svg.addLine("marker", 8, 0, 8, 16));
    }
    if (sweep.measurements().get(0).bytes() == 0) {
      svg.addElement("span", "0 B cannot be shown on a logarithmic axis.");
    }
    svg.closeElement();
  }
}
