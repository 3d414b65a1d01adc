package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.formatNumber;
import static java.util.stream.Collectors.joining;

import io.commprobe.Result;
import io.commprobe.group.BufferKind;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.group.GroupTiming;
import io.commprobe.group.OperationMeasurement;
import io.commprobe.group.OperationsResult;
import io.commprobe.group.TimeDefinition;
import io.commprobe.internal.render.Chart.Series;
import io.commprobe.internal.util.Formats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Renders the results of collectives, exchanges and the application's operations. */
final class GroupRenderer {
  private static final Series MEDIAN = new Series("point", "median, with its interval");
  private static final Series IMPORTED = new Series("point", "time");
  private static final Series P99 = new Series("extra", "99th percentile");
  private static final Series NON_BLOCKING = new Series("reverse", "non-blocking median");

  private GroupRenderer() {}

  static void renderGroup(GroupResult result, ReportWriter writer) {
    String name = result.getOperationName();
    writer.writeTitle(
        Character.toUpperCase(name.charAt(0)) + name.substring(1) + formatRanks(result));
    writer.drawPlot(svg -> drawSizes(result, svg));
    Table<GroupMeasurement> table =
        new Table<>(result.measurements()).addColumn("bytes", GroupMeasurement::bytes);
    if (result.importedDefinition().isPresent()) {
      table.addColumn("time us", GroupMeasurement::medianMicros).writeTo(writer);
      writer.writeParagraph(result.getTimeDefinition().description());
      return;
    }
    addTimingColumns(table, GroupMeasurement::time)
        .addColumn(
            "non-blocking us",
            m -> m.overlap().map(o -> formatNumber(o.nonBlocking().medianMicros())).orElse(""))
        .addColumn(
            "overlap", m -> m.overlap().map(o -> Formats.formatPercent(o.fraction())).orElse(""))
        .writeTo(writer);
    writer.writeParagraph(result.getTimeDefinition().description());
    if (!result.unreachedBytes().isEmpty()) {
      writer.writeAlert(
          "Not reached in the time budget: "
              + result.unreachedBytes().stream().map(Formats::formatSize).collect(joining(", ")));
    }
    Map<String, String> properties = new LinkedHashMap<>();
    if (result.collective().isEmpty()) {
      properties.put("neighbours", "up to " + result.maxNeighbours() + " for each rank");
    }
    properties.put("buffers", result.bufferKind() == BufferKind.DIRECT ? "direct" : "Java arrays");
    properties.put("working set", Formats.formatSize(result.workingSetBytes()));
    writer.writeHeading("Application");
    writer.writeProperties(properties);
  }

  static void renderOperations(OperationsResult result, ReportWriter writer) {
    int operationCount = result.measurements().size();
    writer.writeTitle(Formats.formatCount(operationCount, "operation") + formatRanks(result));
    List<String> names = result.measurements().stream().map(OperationMeasurement::name).toList();
    List<GroupTiming> times = result.measurements().stream().map(m -> m.time()).toList();
    writer.drawPlot(svg -> Chart.drawCharts(plotTimes("Time", "operation", names, times, svg)));
    Table<OperationMeasurement> table =
        new Table<>(result.measurements()).addColumn("operation", OperationMeasurement::name);
    addTimingColumns(table, OperationMeasurement::time).writeTo(writer);
    writer.writeParagraph(TimeDefinition.SLOWEST_RANK.description());
    if (operationCount > 1) {
      writer.writeParagraph(
          "The fastest is "
              + result.getFastestName()
              + (result.leadSignificant()
                  ? ", and its lead exceeds the noise."
                  : ", but its lead is within the noise."));
    }
  }

  private static String formatRanks(Result result) {
    int rankCount = result.conditions().ranks().size();
    return rankCount == 0 ? "" : " on " + Formats.formatCount(rankCount, "rank");
  }

  private static <T> Table<T> addTimingColumns(Table<T> table, Function<T, GroupTiming> time) {
    return table
        .addColumn("median us", time.andThen(GroupTiming::medianMicros))
        .addColumn("low us", time.andThen(t -> t.timing().lowMicros()))
        .addColumn("high us", time.andThen(t -> t.timing().highMicros()))
        .addColumn("p99 us", time.andThen(t -> t.hasP99() ? t.p99Micros() : ""))
        .addColumn("repetitions", time.andThen(t -> t.timing().repetitions()))
        .addColumn("slowest rank", time.andThen(GroupTiming::slowestRank));
  }

  /** Draws time against size. Size 0 is omitted, since the axis is logarithmic. */
  private static void drawSizes(GroupResult result, Markup svg) {
    Chart chart = new Chart(svg, "Time", Axis::forMessageSizes, Axis.forLogarithms("microseconds"));
    Series median = result.importedDefinition().isPresent() ? IMPORTED : MEDIAN;
    for (GroupMeasurement point : result.measurements()) {
      String size = Formats.formatSize(point.bytes());
      if (point.bytes() > 0) {
        addTiming(chart, median, point.bytes(), size, point.time());
        point
            .overlap()
            .map(overlap -> overlap.nonBlocking().medianMicros())
            .ifPresent(micros -> addPoint(chart, NON_BLOCKING, point.bytes(), size, micros));
      }
    }
    Chart.drawCharts(chart);
  }

  /** Returns a chart of named times side by side. */
  static Chart plotTimes(
      String caption, String axisLabel, List<String> names, List<GroupTiming> times, Markup svg) {
    Chart chart =
        new Chart(
            svg, caption, Axis.forNames(axisLabel, names), Axis.forLogarithms("microseconds"));
    for (int index = 0; index < names.size(); index++) {
      addTiming(chart, MEDIAN, index, names.get(index), times.get(index));
    }
    return chart;
  }

  private static void addTiming(Chart chart, Series median, int x, String name, GroupTiming time) {
    chart.addInterval(Chart.INTERVAL, x, time.timing().lowMicros(), time.timing().highMicros());
    if (time.hasP99()) {
      addPoint(chart, P99, x, name, time.p99Micros());
    }
    addPoint(chart, median, x, name, time.medianMicros());
  }

  private static void addPoint(Chart chart, Series series, int x, String name, double micros) {
    chart.addPoint(series, x, micros, name + ": " + Formats.formatMicros(micros));
  }
}
