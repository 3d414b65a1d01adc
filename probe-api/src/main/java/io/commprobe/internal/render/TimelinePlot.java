package io.commprobe.internal.render;

import io.commprobe.monitor.LinkEvent;
import io.commprobe.monitor.MonitorSnapshot;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Draws each fault of a monitor as a bar over time, with one row for each component. */
final class TimelinePlot {
  private static final int MAX_ROWS = 10;

  private TimelinePlot() {}

  static void draw(MonitorSnapshot snapshot, Markup svg) {
    List<LinkEvent> events = snapshot.timeline();
    List<String> rows =
        IntStream.range(0, events.size())
            .mapToObj(i -> events.get(events.size() - 1 - i).describeComponent())
            .distinct()
            .limit(MAX_ROWS)
            .toList();
    double endSeconds = Math.max(1, snapshot.elapsed().toMillis() / 1e3);
    Chart chart =
        Chart.openChart(
            svg,
            "Faults: red while open, blue if recovered",
            Axis.createLinear("time since the monitor's start (s)", 0, endSeconds),
            new Axis("", 0, rows.size(), false, Map.of()));
    for (int row = 0; row < rows.size(); row++) {
      double y = chart.toPixelY(row + 0.5);
      svg.addElement("text", rows.get(row), "x", chart.toPixelX(0) + 4, "y", y - 3);
      // Going back in time, a recovery gives the end of the bar that the next event begins.
      double end = endSeconds;
      for (int i = events.size() - 1; i >= 0; i--) {
        LinkEvent event = events.get(i);
        double seconds = event.elapsed().toMillis() / 1e3;
        if (!event.describeComponent().equals(rows.get(row))) {
          continue;
        }
        if (event.change() == LinkEvent.Change.RECOVERED) {
          end = seconds;
        } else {
          double x = chart.toPixelX(seconds);
          double width = Math.max(2, chart.toPixelX(end) - x);
          svg.openRectangle(end < endSeconds ? "bar" : "failed", x, y, width, 12);
          svg.addElement("title", event.toString()).closeElement();
        }
      }
    }
    chart.closeChart();
  }
}
