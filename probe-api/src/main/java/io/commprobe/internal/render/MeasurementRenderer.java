package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.formatMicros;
import static io.commprobe.internal.util.Formats.formatNumber;

import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.RoundTrips;
import io.commprobe.Timing;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

/** Renders one measurement. */
final class MeasurementRenderer {
  private static final int MAX_BINS = 60;
  private static final Chart.Series PERCENTILE = new Chart.Series("marker", "");

  private MeasurementRenderer() {}

  static void renderMeasurement(Measurement measurement, ReportWriter writer) {
    writer.writeTitle(
        "Messages of "
            + Formats.formatSize(measurement.bytes())
            + ResultRenderer.formatRankPair(measurement.conditions()));
    if (measurement.reverse().isPresent()) {
      writer.writeHeading(formatDirection(measurement, 0));
    }
    Map<String, String> properties = describeTiming(measurement, measurement.timing());
    String singles = " (of " + measurement.roundTrips().count() + " single round trips)";
    measurement.p99OneWayMicros().ifPresent(p -> properties.put("p99", formatMicros(p) + singles));
    writer.writeProperties(properties);
    if (measurement.reverse().isPresent()) {
      writer.writeHeading(formatDirection(measurement, 1));
      writer.writeProperties(describeTiming(measurement, measurement.reverse().get()));
    }
    if (measurement.roundTrips().count() > 0) {
      writer.drawPlot(svg -> drawDistribution(measurement, svg));
    }
  }

  private static String formatDirection(Measurement measurement, int senderIndex) {
    List<Integer> ranks = measurement.conditions().ranks();
    if (ranks.size() != 2) {
      return senderIndex == 0 ? "Forward" : "Reverse";
    }
    return "Rank " + ranks.get(senderIndex) + " to rank " + ranks.get(1 - senderIndex);
  }

  private static Map<String, String> describeTiming(Measurement measurement, Timing timing) {
    Mode mode = measurement.conditions().mode();
    boolean pingPong = mode == Mode.PING_PONG;
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put(
        pingPong ? "one-way time" : "time per message",
        formatMicros(timing.medianMicros()) + " (median)");
    if (timing.samples() > 1) {
      properties.put(
          timing.samples() < OrderStatistics.MIN_INTERVAL_SAMPLES ? "range" : "95% interval",
          formatNumber(timing.lowMicros()) + " to " + formatMicros(timing.highMicros()));
    }
    properties.put("minimum", formatMicros(timing.minMicros()));
    properties.put("mean", formatMicros(timing.meanMicros()));
    String repetitions =
        Formats.formatCount(timing.repetitions(), pingPong ? "round trip" : "window");
    properties.put("samples", timing.samples() + " (" + repetitions + ")");
    double rate = 1e6 / timing.medianMicros();
    String suffix = mode == Mode.BIDIRECTIONAL ? " (sum of both directions)" : "";
    properties.put("bandwidth", Formats.formatBandwidth(measurement.bytes() * rate) + suffix);
    if (!pingPong) {
      properties.put("message rate", formatNumber(rate) + " messages/s" + suffix);
    }
    return properties;
  }

  /** Draws a histogram of the single round trips, halved. */
  private static void drawDistribution(Measurement measurement, Markup svg) {
    RoundTrips trips = measurement.roundTrips();
    // The bin width is a whole number of nanoseconds, to avoid aliasing with the timestamps.
    long minNanos = Math.round(1e3 * trips.percentileMicros(0));
    double spanNanos = 1.25 * (1e3 * trips.percentileMicros(99) - minNanos) + 1;
    double binNanos = Math.ceil(spanNanos / MAX_BINS);
    int binCount = (int) Math.ceil(spanNanos / binNanos);
    int[] counts = new int[binCount + 1]; // the last counts what is beyond the bins
    for (int i = 0; i < trips.count(); i++) {
      double bin = (trips.endNanos(i) - trips.startNanos(i) - minNanos) / binNanos;
      counts[(int) Math.max(0, Math.min(binCount, bin))]++;
    }
    DoubleUnaryOperator toMicros = bin -> Math.max(0, minNanos + bin * binNanos) / 2e3;
    Axis xAxis =
        Axis.createLinear(
            "half a round trip, microseconds",
            toMicros.applyAsDouble(-2),
            toMicros.applyAsDouble(binCount + 2));
    Chart chart =
        new Chart(
            svg,
            Formats.formatCount(trips.count(), "round trip") + ", timed one by one",
            (min, max) -> xAxis,
            (min, max) -> Axis.createLinear("round trips", 0, Math.max(5, 1.15 * max)));
    for (int bin = 0; bin < binCount; bin++) {
      double from = toMicros.applyAsDouble(bin);
      String range = formatNumber(from) + " to " + formatMicros(toMicros.applyAsDouble(bin + 1));
      if (counts[bin] > 0) {
        double to = toMicros.applyAsDouble(bin + 0.9);
        chart.addBar("bar", from, to, 0, counts[bin], range + ": " + counts[bin]);
      }
    }
    double median = trips.percentileMicros(50) / 2;
    chart.addMarker(PERCENTILE, median, 0, "p50 " + formatMicros(median));
    measurement
        .p99OneWayMicros()
        .ifPresent(p99 -> chart.addMarker(PERCENTILE, p99, 0, "p99 " + formatMicros(p99)));
    svg.addElement("h2", "Distribution");
    Chart.drawCharts(chart);
    svg.addNote(
        "Each round trip includes one clock read. "
            + (counts[binCount] > 0 ? "Beyond the right edge: " + counts[binCount] + ". " : "")
            + ("Half the longest is " + formatMicros(trips.percentileMicros(100) / 2) + "."));
  }
}
