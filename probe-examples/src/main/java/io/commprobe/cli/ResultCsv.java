package io.commprobe.cli;

import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.group.GroupTiming;
import io.commprobe.group.LoadResult;
import io.commprobe.group.OperationMeasurement;
import io.commprobe.group.OperationsResult;
import io.commprobe.internal.render.ResultRenderer;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import io.commprobe.monitor.MonitorSnapshot;
import io.commprobe.placement.Placement;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** The CSV table of each kind of result. */
final class ResultCsv {
  private static final String SIZE_COLUMNS =
      "bytes,one_way_us,mb_per_s,low_us,high_us,min_us,mean_us,p99_us,samples,repetitions,"
          + "messages_per_s,reverse_us,reverse_mb_per_s,mode,caveats,direction,verified_messages,"
          + "refinements";
  private static final String GROUP_TIMING_COLUMNS =
      "median_us,low_us,high_us,min_us,mean_us,p99_us,samples,repetitions,slowest_rank,caveats";
  private static final String GROUP_COLUMNS =
      "bytes,"
          + GROUP_TIMING_COLUMNS
          + ",non_blocking_us,overlap_percent,operation,buffer,working_set_bytes";

  private ResultCsv() {}

  static void write(Result result, Output.View view, Writer out) throws IOException {
    createTable(result, view).writeCsv(out);
  }

  private static Rows createTable(Result result, Output.View view) {
    if (result instanceof Measurement measurement && view == Output.View.EACH) {
      List<List<String>> rows = RoundTripView.createRows(measurement.roundTrips());
      return new Rows("rep,start_s,end_s,round_trip_us", () -> rows.stream().map(List::copyOf));
    } else if (result instanceof Measurement measurement) {
      return createSizeTable(List.of(measurement), List.of());
    } else if (result instanceof SweepResult sweep) {
      return createSizeTable(sweep.measurements(), sweep.refinements());
    } else if (result instanceof LinkReport report) {
      return LinkCsv.createTable(report);
    } else if (result instanceof MonitorSnapshot snapshot) {
      return MonitorCsv.createTable(snapshot);
    } else if (result instanceof Placement placement) {
      return PlacementCsv.createTable(placement);
    } else if (result instanceof GroupResult group) {
      return new Rows(
          GROUP_COLUMNS, () -> group.measurements().stream().map(m -> createGroupRow(group, m)));
    } else if (result instanceof LoadResult load) {
      return LoadCsv.createTable(load);
    } else if (result instanceof OperationsResult operations) {
      return new Rows(
          "operation," + GROUP_TIMING_COLUMNS + ",note",
          () -> operations.measurements().stream().map(m -> createOperationRow(operations, m)));
    }
    throw ResultRenderer.createUnknownKindError(result);
  }

  /** Lists each refinement in the row of the next larger size, or else in the last row. */
  private static Rows createSizeTable(
      List<Measurement> measurements, List<Measurement> refinements) {
    List<List<Object>> rows = new ArrayList<>();
    Deque<Measurement> remaining = new ArrayDeque<>(refinements);
    for (Measurement measurement : measurements) {
      boolean lastRow = rows.size() == measurements.size() - 1;
      StringJoiner refinementCell = new StringJoiner(" ");
      while (!remaining.isEmpty()
          && (lastRow || remaining.getFirst().bytes() <= measurement.bytes())) {
        refinementCell.add(formatRefinement(remaining.removeFirst()));
      }
      rows.add(createSizeRow(measurement, refinementCell.toString()));
    }
    return new Rows(SIZE_COLUMNS, rows::stream);
  }

  private static String formatRefinement(Measurement refinement) {
    Timing timing = refinement.timing();
    return DoubleStream.of(timing.medianMicros(), timing.lowMicros(), timing.highMicros())
        .mapToObj(Rows::formatDouble)
        .collect(Collectors.joining(":", refinement.bytes() + ":", ""));
  }

  private static List<Object> createSizeRow(Measurement measurement, String refinements) {
    Timing timing = measurement.timing();
    Optional<Timing> reverse = measurement.reverse();
    Mode mode = measurement.conditions().mode();
    return List.of(
        measurement.bytes(),
        timing.medianMicros(),
        measurement.bandwidthBytesPerSecond() / 1e6,
        timing.lowMicros(),
        timing.highMicros(),
        timing.minMicros(),
        timing.meanMicros(),
        Rows.toCell(measurement.p99OneWayMicros()),
        timing.samples(),
        timing.repetitions(),
        measurement.messagesPerSecond(),
        reverse.isEmpty() ? "" : reverse.get().medianMicros(),
        reverse.isEmpty() ? "" : measurement.bytes() / reverse.get().medianMicros(),
        Formats.formatConstant(mode),
        formatConstants(measurement.caveats()),
        formatDirection(mode),
        measurement.verifiedMessages(),
        refinements);
  }

  private static List<Object> createGroupRow(GroupResult group, GroupMeasurement measurement) {
    Optional<GroupMeasurement.Overlap> overlap = measurement.overlap();
    List<Object> row = startGroupRow(measurement.bytes(), measurement.time());
    row.add(overlap.isEmpty() ? "" : overlap.get().nonBlocking().medianMicros());
    row.add(overlap.isEmpty() ? "" : 100 * overlap.get().fraction());
    row.add(group.getOperationName());
    row.add(Formats.formatConstant(group.bufferKind()));
    row.add(group.workingSetBytes());
    if (group.importedDefinition().isPresent()) {
      // Another tool's log has only the size, one time and the operation.
      Collections.fill(row.subList(2, row.size()), "");
      row.set(List.of(GROUP_COLUMNS.split(",", -1)).indexOf("operation"), group.getOperationName());
    }
    return row;
  }

  private static List<Object> createOperationRow(
      OperationsResult operations, OperationMeasurement measurement) {
    List<Object> row = startGroupRow(measurement.name(), measurement.time());
    String lead = operations.leadSignificant() ? "fastest" : "fastest within the noise";
    row.add(measurement.name().equals(operations.getFastestName()) ? lead : "");
    return row;
  }

  private static List<Object> startGroupRow(Object key, GroupTiming time) {
    Timing timing = time.timing();
    return new ArrayList<>(
        List.of(
            key,
            timing.medianMicros(),
            timing.lowMicros(),
            timing.highMicros(),
            timing.minMicros(),
            timing.meanMicros(),
            time.hasP99() ? time.p99Micros() : "",
            timing.samples(),
            timing.repetitions(),
            time.slowestRank(),
            formatConstants(time.caveats())));
  }

  /**
   * Returns the direction that the time and bandwidth of a measurement in {@code mode} apply to.
   */
  static String formatDirection(Mode mode) {
    return switch (mode) {
      case PING_PONG -> "round-trip";
      case STREAM -> "a-to-b";
      case BIDIRECTIONAL -> "sum-of-both";
    };
  }

  static <E extends Enum<E>> String formatConstants(Set<E> constants) {
    return constants.stream()
        .sorted()
        .map(Formats::formatConstant)
        .collect(Collectors.joining(" "));
  }
}
