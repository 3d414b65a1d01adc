package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.formatMicros;
import static io.commprobe.internal.util.Formats.formatNumber;

import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.Timing;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Renders one measurement. */
final class MeasurementRenderer {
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
    measurement
        .p99OneWayMicros()
        .ifPresent(
            p99 ->
                properties.put(
                    "p99",
                    formatMicros(p99)
                        + " (of "
                        + measurement.roundTrips().count()
                        + " single round trips)"));
    writer.writeProperties(properties);
    if (measurement.reverse().isPresent()) {
      writer.writeHeading(formatDirection(measurement, 1));
      writer.writeProperties(describeTiming(measurement, measurement.reverse().get()));
    }
    if (measurement.roundTrips().count() > 0) {
      writer.drawPlot(svg -> DistributionPlot.draw(measurement, svg));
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
}
