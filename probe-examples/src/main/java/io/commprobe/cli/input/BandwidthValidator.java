package io.commprobe.cli.input;

import io.commprobe.Measurement;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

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
    Optional<Units.Rate> unit = Units.findRate(column.title());
    List<Double> scales =
        unit.map(u -> List.of(u.scale() / 1e6)).orElse(List.of(1.0, 1e-6, 1e-3, 1e3));
    double ratio = computeMedian(ratios);
    double slowestRatio = computeMedian(slowestRatios);
    // "Gb" and "GB" are equal once letter case is lost, so both bits and bytes are accepted.
    if (scales.stream()
        .flatMap(scale -> Stream.of(scale, scale / 8))
        .noneMatch(scale -> isNearOne(ratio * scale) || isNearOne(slowestRatio * scale))) {
      String factor =
          Formats.formatNumber(
              ratio * unit.map(Units.Rate::getBytesPerSecond).orElse(1e6) / 1e6, 2);
      throw header
          .line()
          .createError(
              ("'" + column.title() + "' is " + factor)
                  + " x bytes / one-way time, so this is not a ping-pong table, or its time is a round trip or has another unit");
    }
  }

  private static boolean isNearOne(double ratio) {
    return ratio > 1 / TOLERANCE && ratio < TOLERANCE;
  }

  private static double computeMedian(List<Double> values) {
    return OrderStatistics.computeMedian(values.stream().mapToDouble(value -> value).toArray());
  }
}
