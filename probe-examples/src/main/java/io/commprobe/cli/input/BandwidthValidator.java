package io.commprobe.cli.input;

import io.commprobe.Measurement;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.List;

/**
 * Checks that a table's bandwidth is bytes / time. In a table that fails, the time is not that of
 * one message in one direction, or its unit is wrong.
 */
final class BandwidthValidator {
  /** Covers binary prefixes (7% for GiB) and the rounding of both columns. */
  private static final double TOLERANCE = 1.2;

  /** Smaller values have too few digits where two decimals are printed. */
  private static final double MIN_BANDWIDTH = 0.05;

  private final List<Double> ratios = new ArrayList<>();
  private final List<Double> slowestRatios = new ArrayList<>();

  void addRow(double bandwidth, Measurement measurement, double slowestMicros) {
    if (bandwidth >= MIN_BANDWIDTH && measurement.bytes() > 0) {
      ratios.add(bandwidth * measurement.oneWayMicros() / measurement.bytes());
      slowestRatios.add(bandwidth * slowestMicros / measurement.bytes());
    }
  }

  void validate(Header header) {
    if (ratios.isEmpty()) {
      return;
    }
    Column column = header.columns().get(header.bandwidthIndex());
    double[] units = getMegabytesPerUnit(column);
    double ratio = computeMedian(ratios);
    for (double unit : units) {
      // "Gb" and "GB" are equal once letter case is ignored, so both bits and bytes are accepted.
      for (double scale : new double[] {unit, unit / 8}) {
        if (isNearOne(ratio * scale) || isNearOne(computeMedian(slowestRatios) * scale)) {
          return;
        }
      }
    }
    boolean bits = column.hasWord(".*(bps|bits?)") || column.title().matches(".*[kKMG]b/.*");
    throw header
        .line()
        .createError(
            "'"
                + column.title()
                + "' is "
                + Formats.formatNumber(ratio * units[0] / (bits ? 8 : 1), 2)
                + " x bytes / one-way time, so this is not a ping-pong table, or its time is a round trip or has another unit");
  }

  private static double[] getMegabytesPerUnit(Column column) {
    List<String> prefixes = List.of("", "k", "m", "g", "t");
    for (int i = 0; i < prefixes.size(); i++) {
      if (column.hasWord(prefixes.get(i) + "i?(b|bps|bits?|bytes?)")) {
        return new double[] {Math.pow(1000, i - 2)};
      }
    }
    return new double[] {1, 1e-6, 1e-3, 1e3};
  }

  private static boolean isNearOne(double ratio) {
    return ratio > 1 / TOLERANCE && ratio < TOLERANCE;
  }

  private static double computeMedian(List<Double> values) {
    return OrderStatistics.computeMedian(values.stream().mapToDouble(value -> value).toArray());
  }
}
