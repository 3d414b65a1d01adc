package io.commprobe.cli.input;

import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Converts the rows under a header into measurements. */
final class RowReader {
  private final Header header;
  private final List<Row> rows;
  private final NumberParser numberParser = new NumberParser();
  private final double bytesPerUnit;

  RowReader(Header header, List<Line> lines) {
    this.header = header;
    bytesPerUnit = header.columns().get(header.sizeIndex()).getBytesPerUnit(header.line());
    rows =
        lines.stream()
            .map(line -> new Row(line, header, alignCells(header, line), numberParser))
            .toList();
    for (Row row : rows) {
      row.cells().forEach(numberParser::observe);
      if (bytesPerUnit == 1) {
        numberParser.observeInteger(row.cells().get(header.sizeIndex()));
      }
    }
    if (lines.stream().anyMatch(line -> line.separator() == ';')) {
      int index = header.timeIndex() < 0 ? header.bandwidthIndex() : header.timeIndex();
      numberParser.observeSemicolonColumn(
          rows.stream().map(row -> row.cells().get(index)).toList());
    }
  }

  private static List<String> alignCells(Header header, Line line) {
    Optional<List<String>> cells = header.align(line);
    if (cells.isEmpty()) {
      int valueCount = line.getFilledCells().size();
      boolean commas = line.separator() == ',' && valueCount > header.columns().size();
      throw line.createError(
          ("it has "
                  + Formats.formatCount(valueCount, "value")
                  + " for "
                  + header.columns().size()
                  + " columns")
              + (commas ? "; with commas inside numbers, separate the columns by semicolons" : ""));
    }
    return cells.get();
  }

  List<Row> getRows() {
    return rows;
  }

  /**
   * Reads the time column.
   *
   * @param onePair whether a bandwidth column must be bytes / time, and an empty message takes time
   */
  List<Measurement> readTimes(Conditions conditions, boolean onePair) {
    double microsPerUnit =
        header.columns().get(header.timeIndex()).getOneWayMicrosPerUnit(header.line());
    boolean ownFormat = SweepCsv.matches(header);
    BandwidthValidator validator = new BandwidthValidator();
    List<Measurement> measurements = new ArrayList<>();
    for (Row row : rows) {
      double micros = microsPerUnit * row.parseCell(header.timeIndex(), "time");
      if (!onePair && micros == 0 && parseBytes(row) == 0) {
        continue;
      }
      Measurement measurement = createMeasurement(row.line(), parseBytes(row), micros, conditions);
      measurements.add(ownFormat ? SweepCsv.addColumns(measurement, row) : measurement);
      int index = header.bandwidthIndex();
      if (index >= 0 && onePair && !ownFormat && NumberParser.isNumeral(row.cells().get(index))) {
        // IMB computes the bandwidth of concurrent groups from the slowest one.
        double slowestMicros = row.findNumber("t max usec").orElse(micros);
        validator.addRow(row.parseCell(index, "bandwidth"), measurement, slowestMicros);
      }
    }
    validator.validate(header);
    return measurements;
  }

  /** Reads OSU's bandwidth column as the time per message. Omits rows that were rounded to 0. */
  List<Measurement> readBandwidths(Conditions conditions) {
    Column column = header.columns().get(header.bandwidthIndex());
    if (!column.words().matches(".*\\bmb(ytes)? (/|per) s(ec)?")) {
      throw header.line().createError("the unit of '" + column.title() + "' must be MB/s");
    }
    List<Measurement> measurements = new ArrayList<>();
    for (Row row : rows) {
      double bytes = parseBytes(row);
      double bytesPerMicro = row.parseCell(header.bandwidthIndex(), "bandwidth");
      if (bytesPerMicro != 0) {
        measurements.add(createMeasurement(row.line(), bytes, bytes / bytesPerMicro, conditions));
      }
    }
    return measurements;
  }

  private double parseBytes(Row row) {
    if (row.getCell("validation").startsWith("fail") || row.findNumber("defects").orElse(0.0) > 0) {
      throw row.line().createError("the benchmark reports corrupted data");
    }
    return bytesPerUnit * row.parseCell(header.sizeIndex(), "size");
  }

  /** Returns a measurement, or rejects the line that its values came from. */
  static Measurement createMeasurement(
      Line line, double bytes, double micros, Conditions conditions) {
    if (bytes != Math.rint(bytes) || bytes < 0 || bytes > Checks.MAX_BYTES) {
      throw line.createError(
          "the size must be a whole number of bytes between 0 and " + Checks.MAX_BYTES);
    }
    if (!(micros > 0 && micros <= 1e12)) {
      throw line.createError("the time must be above 0 and at most a million seconds");
    }
    return Measurement.of((int) bytes, micros, conditions);
  }

  static Conditions createConditions(String source, Mode mode) {
    Conditions c = Conditions.of(source);
    return new Conditions(
        c.library(), c.path(), c.jvm(), c.ranks(), c.hosts(), c.time(), mode, c.options(), "");
  }
}
