package io.commprobe.internal.render;

import io.commprobe.Measurement;
import io.commprobe.RoundTrips;
import io.commprobe.internal.util.Formats;
import java.util.Arrays;

/** A histogram of a measurement's single round trips, halved. */
final class DistributionPlot {
  private static final int MAX_BINS = 60;

  private DistributionPlot() {}

  static void draw(Measurement measurement, Markup svg) {
    svg.addElement("h2", "Distribution");
    RoundTrips trips = measurement.roundTrips();
    // The bin width is a whole number of nanoseconds, to avoid aliasing with the timestamps.
    long minNanos = Math.round(1e3 * trips.percentileMicros(0));
    double spanNanos = 1.25 * (1e3 * trips.percentileMicros(99) - minNanos) + 1;
    double binNanos = Math.ceil(spanNanos / MAX_BINS);
    int[] counts = new int[(int) Math.ceil(spanNanos / binNanos)];
    int overflowCount = 0;
    for (int i = 0; i < trips.count(); i++) {
      double bin = Math.max(0, (trips.endNanos(i) - trips.startNanos(i) - minNanos) / binNanos);
      if (bin < counts.length) {
        counts[(int) bin]++;
      } else {
        overflowCount++;
      }
    }
    double minMicros = minNanos / 2e3;
    double binMicros = binNanos / 2e3;
    Chart chart =
        Chart.openChart(
            svg,
            Formats.formatCount(trips.count(), "round trip") + ", timed one by one",
            Axis.createLinear(
                "half a round trip, microseconds",
                Math.max(0, minMicros - 2 * binMicros),
                minMicros + (counts.length + 2) * binMicros),
            Axis.createLinear(
                "round trips", 0, Math.max(5, 1.15 * Arrays.stream(counts).max().orElse(0))));
    for (int bin = 0; bin < counts.length; bin++) {
      drawBar(
          chart, minMicros + bin * binMicros, minMicros + (bin + 1) * binMicros, counts[bin], svg);
    }
    double median = trips.percentileMicros(50) / 2;
    chart.drawMarker(median, "p50 " + Formats.formatMicros(median), true);
    measurement
        .p99OneWayMicros()
        .ifPresent(p99 -> chart.drawMarker(p99, "p99 " + Formats.formatMicros(p99), true));
    chart.closeChart();
    String longest = Formats.formatMicros(trips.percentileMicros(100) / 2);
    svg.addElement(
        "p",
        "Each round trip includes one clock read. "
            + (overflowCount > 0 ? "Beyond the right edge: " + overflowCount + ". " : "")
            + ("Half the longest is " + longest + "."),
        "class",
        "note");
  }

  private static void drawBar(Chart chart, double from, double to, int count, Markup svg) {
    if (count > 0) {
      double height = Math.max(1.5, chart.toPixelY(0) - chart.toPixelY(count));
      svg.openRectangle(
          "bar",
          chart.toPixelX(from),
          chart.toPixelY(0) - height,
          0.9 * (chart.toPixelX(to) - chart.toPixelX(from)),
          height);
      svg.addElement(
              "title",
              Formats.formatNumber(from) + " to " + Formats.formatMicros(to) + ": " + count)
          .closeElement();
    }
  }
}
