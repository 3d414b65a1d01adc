package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.formatNumber;
import static java.util.stream.Collectors.joining;

import io.commprobe.Result;
import io.commprobe.group.BufferKind;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.group.GroupTiming;
import io.commprobe.group.OperationsResult;
import io.commprobe.group.TimeDefinition;
import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Renders the results of collectives, exchanges and the application's operations. */
final class GroupRenderer {
  private static final List<String> TIMING_HEADER =
      List.of("median us", "low us", "high us", "p99 us", "repetitions", "slowest rank");

  private GroupRenderer() {}

  static void renderGroup(GroupResult result, ReportWriter writer) {
    String name = result.getOperationName();
    writer.writeTitle(
        Character.toUpperCase(name.charAt(0)) + name.substring(1) + formatRanks(result));
    writer.drawPlot(svg -> GroupPlots.drawGroupPlot(result, svg));
    if (result.importedDefinition().isPresent()) {
      writer.writeTable(
          List.of("bytes", "time us"),
          result.measurements().stream()
              .map(m -> List.of(Integer.toString(m.bytes()), formatNumber(m.medianMicros())))
              .toList());
      writer.writeParagraph(result.getTimeDefinition().description());
      return;
    }
    List<String> header = createRow("bytes", TIMING_HEADER);
    header.addAll(List.of("non-blocking us", "overlap"));
    List<List<String>> rows = new ArrayList<>();
    for (GroupMeasurement measurement : result.measurements()) {
      List<String> row =
          createRow(Integer.toString(measurement.bytes()), formatTiming(measurement.time()));
      row.addAll(measurement.overlap().map(GroupRenderer::formatOverlap).orElse(List.of("", "")));
      rows.add(row);
    }
    writeFilledColumns(header, rows, writer);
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
    Map<String, GroupTiming> timeByName = new LinkedHashMap<>();
    result.measurements().forEach(m -> timeByName.put(m.name(), m.time()));
    writer.drawPlot(svg -> GroupPlots.drawSideBySide("operation", timeByName, svg));
    writeFilledColumns(
        createRow("operation", TIMING_HEADER),
        result.measurements().stream()
            .map(m -> createRow(m.name(), formatTiming(m.time())))
            .toList(),
        writer);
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

  /** Writes a table without the columns that are empty in every row. It changes its arguments. */
  static void writeFilledColumns(
      List<String> header, List<List<String>> rows, ReportWriter writer) {
    for (int index = header.size() - 1; index >= 0; index--) {
      int column = index;
      if (rows.stream().allMatch(row -> row.get(column).isEmpty())) {
        header.remove(column);
        rows.forEach(row -> row.remove(column));
      }
    }
    writer.writeTable(header, rows);
  }

  static String formatRanks(Result result) {
    int rankCount = result.conditions().ranks().size();
    return rankCount == 0 ? "" : " on " + Formats.formatCount(rankCount, "rank");
  }

  private static List<String> createRow(String first, List<String> others) {
    List<String> row = new ArrayList<>(List.of(first));
    row.addAll(others);
    return row;
  }

  private static List<String> formatTiming(GroupTiming time) {
    return List.of(
        formatNumber(time.medianMicros()),
        formatNumber(time.timing().lowMicros()),
        formatNumber(time.timing().highMicros()),
        time.hasP99() ? formatNumber(time.p99Micros()) : "",
        Long.toString(time.timing().repetitions()),
        Integer.toString(time.slowestRank()));
  }

  private static List<String> formatOverlap(GroupMeasurement.Overlap overlap) {
    return List.of(
        formatNumber(overlap.nonBlocking().medianMicros()),
        Formats.formatPercent(overlap.fraction()));
  }
}
