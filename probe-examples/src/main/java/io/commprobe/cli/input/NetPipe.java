package io.commprobe.cli.input;

import io.commprobe.Conditions;
import io.commprobe.Measurement;
import java.util.List;

/**
 * NetPIPE's output file. It has no header, but each row gives both a time and a rate, and a table
 * is read as NetPIPE's only if the two agree.
 */
final class NetPipe {
  static final String NAME = "NetPIPE";

  private static final double BITS_PER_MEGABIT = 1 << 20;

  private NetPipe() {}

  static List<Measurement> readMeasurements(List<Line> rows) {
    NumberParser numberParser = new NumberParser();
    rows.forEach(row -> row.cells().forEach(numberParser::observe));
    Conditions conditions = Conditions.of(NAME);
    return rows.stream().map(row -> readRow(row, numberParser, conditions)).toList();
  }

  private static Measurement readRow(Line row, NumberParser numberParser, Conditions conditions) {
    double[] values =
        row.getFilledCells().stream()
            .mapToDouble(cell -> numberParser.parse(cell, "value", row))
            .toArray();
    double micros =
        switch (values.length) {
          case 3 -> computeVersion3Micros(8 * values[0], values[1], values[2]);
          case 5 -> computeVersion5Micros(8 * values[0], values[1], values[4]);
          default -> Double.NaN;
        };
    if (Double.isNaN(micros)) {
      throw row.createError(
          "these are neither NetPIPE's columns nor just bytes and microseconds; "
              + Table.ADD_HEADER);
    }
    return RowReader.createMeasurement(row, values[0], micros, conditions);
  }

  // Seconds have eight decimals and the rate has six, so on a fast link the rate is the more exact.
  private static double computeVersion3Micros(double bits, double megabits, double seconds) {
    double fromRate = bits / BITS_PER_MEGABIT / megabits;
    if (Math.abs(fromRate - seconds) > 1e-8 + seconds * (0.001 + 1e-6 / megabits)) {
      return Double.NaN;
    }
    return 1e6 * (megabits / 1e-6 > seconds / 1e-8 ? fromRate : seconds);
  }

  // Bytes; mean, lowest and highest Gbit/s with three decimals; microseconds with two.
  private static double computeVersion5Micros(double bits, double gigabits, double micros) {
    double fromTime = bits / 1e3 / micros;
    return Math.abs(fromTime - gigabits) <= 0.001 + gigabits * (0.001 + 0.01 / micros)
        ? micros
        : Double.NaN;
  }
}
