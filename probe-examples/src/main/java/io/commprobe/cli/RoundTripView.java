package io.commprobe.cli;

import io.commprobe.Measurement;
import io.commprobe.RoundTrips;
import io.commprobe.internal.render.ReportWriter;
import io.commprobe.internal.render.ResultRenderer;
import io.commprobe.internal.util.Formats;
import java.util.AbstractList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A measurement as the list of its single round trips. */
final class RoundTripView {
  private RoundTripView() {}

  static void render(Measurement measurement, ReportWriter writer) {
    RoundTrips trips = measurement.roundTrips();
    double meanMicros = trips.meanMicros();
    writer.writeTitle(
        "Round trips of "
            + Formats.formatSize(measurement.bytes())
            + ResultRenderer.formatRankPair(measurement.conditions()));
    writer.writeTable(List.of("rep", "start s", "end s", "round trip us"), createRows(trips));
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put("average round trip", Formats.formatFixed(meanMicros, 3) + " us");
    properties.put("average one-way latency", Formats.formatFixed(meanMicros / 2, 3) + " us");
    writer.writeProperties(properties);
    ResultRenderer.renderFooter(measurement, writer);
  }

  static Rows<?> createTable(RoundTrips trips) {
    return new Rows<>(createRows(trips)::stream)
        .add("rep", row -> row.get(0))
        .add("start_s", row -> row.get(1))
        .add("end_s", row -> row.get(2))
        .add("round_trip_us", row -> row.get(3));
  }

  /** Returns number, start, end and duration of each round trip, formatted lazily. */
  private static List<List<String>> createRows(RoundTrips trips) {
    return new AbstractList<>() {
      @Override
      public List<String> get(int i) {
        return List.of(
            Integer.toString(i + 1),
            Formats.formatFixed(trips.startNanos(i) / 1e9, 9),
            Formats.formatFixed(trips.endNanos(i) / 1e9, 9),
            Formats.formatFixed(trips.micros(i), 3));
      }

      @Override
      public int size() {
        return trips.count();
      }
    };
  }
}
