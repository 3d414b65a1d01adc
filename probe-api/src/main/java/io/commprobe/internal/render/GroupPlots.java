package io.commprobe.internal.render;

import io.commprobe.Timing;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.group.GroupTiming;
import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Plots of group times: the median with its interval, and the 99th percentile. */
final class GroupPlots {
  private static final String MEDIAN_LABEL = "median, with its interval";
  private static final int MAX_LABEL_CHARACTERS = 16;

  /** With more operations than this, their names would overlap on the axis. */
  private static final int MAX_LABELS = 6;

  /** One position on the horizontal axis. */
  private record Column(double x, String label, GroupTiming time, Optional<Timing> nonBlocking) {}

  private GroupPlots() {}

  /** Draws time against size. Size 0 is omitted, since the axis is logarithmic. */
  static void drawGroupPlot(GroupResult result, Markup svg) {
    List<Column> columns = new ArrayList<>();
    for (GroupMeasurement measurement : result.measurements()) {
      if (measurement.bytes() > 0) {
        columns.add(
            new Column(
                measurement.bytes(),
                Formats.formatSize(measurement.bytes()),
                measurement.time(),
                measurement.overlap().map(GroupMeasurement.Overlap::nonBlocking)));
      }
    }
    if (!columns.isEmpty()) {
      double maxBytes = columns.get(columns.size() - 1).x;
      drawColumns(
          columns,
          Axis.forMessageSizes(columns.get(0).x, maxBytes),
          result.importedDefinition().isPresent() ? "time" : MEDIAN_LABEL,
          svg);
    }
  }

  /** Draws named times side by side, in the map's order. */
  static void drawSideBySide(String axisLabel, Map<String, GroupTiming> timeByName, Markup svg) {
    List<Column> columns = new ArrayList<>();
    Map<Double, String> ticks = new TreeMap<>();
    timeByName.forEach(
        (name, time) -> {
          double x = columns.size() + 0.5;
          columns.add(new Column(x, name, time, Optional.empty()));
          if (timeByName.size() <= MAX_LABELS) {
            ticks.put(x, name.replaceFirst("(?s)^(.{" + MAX_LABEL_CHARACTERS + "}).+", "$1..."));
          }
        });
    drawColumns(columns, new Axis(axisLabel, 0, columns.size(), false, ticks), MEDIAN_LABEL, svg);
  }

  private static void drawColumns(List<Column> columns, Axis xAxis, String label, Markup svg) {
    DoubleSummaryStatistics range = new DoubleSummaryStatistics();
    for (Column column : columns) {
      range.accept(column.time.medianMicros());
      if (column.time.hasP99()) {
        range.accept(column.time.p99Micros());
      }
      column.nonBlocking.ifPresent(timing -> range.accept(timing.medianMicros()));
    }
    Axis yAxis = Axis.createLogarithmic("microseconds", range.getMin(), range.getMax());
    Chart chart = Chart.openChart(svg, "Time", xAxis, yAxis);
    for (Column column : columns) {
      Timing timing = column.time.timing();
      chart.drawInterval("interval", column.x, timing.lowMicros(), timing.highMicros());
      if (column.time.hasP99()) {
        drawPoint(chart, "extra", column, column.time.p99Micros());
      }
      column.nonBlocking.ifPresent(
          other -> drawPoint(chart, "reverse", column, other.medianMicros()));
      drawPoint(chart, "point", column, timing.medianMicros());
    }
    chart.closeChart();
    svg.openElement("p", "class", "legend");
    svg.addLegendPoint(label, "point");
    if (columns.stream().anyMatch(column -> column.time.hasP99())) {
      svg.addLegendPoint("99th percentile", "extra");
    }
    if (columns.stream().anyMatch(column -> column.nonBlocking.isPresent())) {
      svg.addLegendPoint("non-blocking median", "reverse");
    }
    svg.closeElement();
  }

  private static void drawPoint(Chart chart, String style, Column column, double micros) {
    chart.drawPoint(style, column.x, micros, column.label + ": " + Formats.formatMicros(micros));
  }
}
