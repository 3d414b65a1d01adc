package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import io.commprobe.monitor.LinkEvent;
import io.commprobe.monitor.LinkEvent.Speed;
import io.commprobe.monitor.LinkSample;
import io.commprobe.monitor.MonitorSnapshot;
import io.commprobe.monitor.MonitorSnapshot.Coverage;
import io.commprobe.monitor.MonitorSnapshot.HostState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Renders a monitor's snapshot: open faults, the step, events, and the slowest hosts and links. */
final class MonitorRenderer {
  private static final int MAX_HOST_ROWS = 32;
  private static final int MAX_LINK_ROWS = 16;
  private static final int MAX_BAR_ROWS = 10;
  private static final String FAULT = "FAULT";

  private MonitorRenderer() {}

  static void renderSnapshot(MonitorSnapshot snapshot, ReportWriter writer) {
    String faults =
        snapshot.faults().isEmpty()
            ? "no open fault"
            : Formats.formatCount(snapshot.faults().size(), "open fault");
    int unmeasuredCount = snapshot.coverage().totalHosts() - snapshot.coverage().measuredHosts();
    writer.writeTitle(
        "Link monitor: "
            + faults
            + (unmeasuredCount == 0
                ? ""
                : ", " + Formats.formatCount(unmeasuredCount, "host") + " not measured"));
    snapshot.faults().forEach(fault -> writer.writeAlert(fault.toString()));
    if (!snapshot.hostsWithoutBaseline().isEmpty()) {
      writer.writeAlert(
          "The saved baseline lacks " + String.join(", ", snapshot.hostsWithoutBaseline()) + ".");
    }
    writer.writeProperties(describeCoverage(snapshot));
    if (snapshot.step().isPresent() && snapshot.baselineStep().isPresent()) {
      writer.writeHeading("Step");
      new Table<>(
              List.of(
                  Map.entry("now", snapshot.step().get()),
                  Map.entry("baseline", snapshot.baselineStep().get())))
          .addColumn("ms", Map.Entry::getKey)
          .addColumn("computation", row -> formatMillis(row.getValue().computeMicros()))
          .addColumn(
              "waiting for the slowest rank", row -> formatMillis(row.getValue().waitMicros()))
          .addColumn("communication", row -> formatMillis(row.getValue().communicationMicros()))
          .addColumn("total", row -> formatMillis(row.getValue().totalMicros()))
          .writeTo(writer);
    }
    if (!snapshot.timeline().isEmpty()) {
      writer.writeHeading("Timeline");
      writer.drawPlot(svg -> drawTimeline(snapshot, svg));
      new Table<>(snapshot.timeline())
          .addColumn("s", event -> formatSeconds(event.elapsed(), 1))
          .addColumn("event", LinkEvent::toString)
          .writeTo(writer);
    }
    List<Row> hosts = snapshot.hosts().stream().map(host -> createRow(snapshot, host)).toList();
    renderRows(writer, "Hosts", "host", MAX_HOST_ROWS, hosts);
    List<Row> links = snapshot.links().stream().map(link -> createRow(snapshot, link)).toList();
    renderRows(writer, "Links", "link", MAX_LINK_ROWS, links);
  }

  private static String formatMillis(double micros) {
    return Formats.formatFixed(micros / 1e3, 3);
  }

  /** Draws each fault as a bar over time, with one row for each of the latest components. */
  private static void drawTimeline(MonitorSnapshot snapshot, Markup svg) {
    List<LinkEvent> events = new ArrayList<>(snapshot.timeline());
    Collections.reverse(events);
    List<String> rows =
        events.stream().map(LinkEvent::describeComponent).distinct().limit(MAX_BAR_ROWS).toList();
    double endSeconds = Math.max(1, snapshot.elapsed().toMillis() / 1e3);
    Chart chart =
        new Chart(
            svg,
            "Faults: red while open, blue if recovered",
            (min, max) -> Axis.createLinear("time since the monitor's start (s)", 0, endSeconds),
            (min, max) -> new Axis("", 0, rows.size(), false, Map.of()));
    rows.forEach(component -> chart.addText(0, rows.indexOf(component) + 0.5, component));
    // Going back in time, a recovery gives the end of the bar that the next event begins.
    Map<String, Double> recoverySeconds = new HashMap<>();
    for (LinkEvent event : events) {
      String component = event.describeComponent();
      double seconds = event.elapsed().toMillis() / 1e3;
      double top = rows.indexOf(component) + 0.5;
      if (event.change() == LinkEvent.Change.RECOVERED) {
        recoverySeconds.put(component, seconds);
      } else if (top > 0) {
        String style = recoverySeconds.containsKey(component) ? "bar" : "failed";
        double end = recoverySeconds.getOrDefault(component, endSeconds);
        chart.addBar(style, seconds, end, top - 0.04 * rows.size(), top, event.toString());
      }
    }
    Chart.drawCharts(chart);
  }

  private static Map<String, String> describeCoverage(MonitorSnapshot snapshot) {
    Coverage coverage = snapshot.coverage();
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put("hosts measured", coverage.measuredHosts() + " of " + coverage.totalHosts());
    properties.put("links measured", coverage.measuredLinks() + " of " + coverage.totalLinks());
    properties.put(
        "rounds",
        (snapshot.statistics().rounds() + " measured, " + coverage.skippedRounds() + " skipped, ")
            + (snapshot.statistics().failures() + " failed"));
    properties.put("last round", formatSeconds(coverage.sinceLastRound(), 3) + " s ago");
    properties.put("time spent", formatSeconds(snapshot.statistics().spent(), 3) + " s");
    properties.put("message size", Formats.formatSize(snapshot.bytes()));
    return properties;
  }

  private static String formatSeconds(Duration duration, int decimals) {
    return Formats.formatFixed(duration.toMillis() / 1e3, decimals);
  }

  private record Row(String name, Speed now, Speed baseline, String age, String state) {
    double computeSlowdown() {
      return now.latencyMicros() == 0
          ? Double.POSITIVE_INFINITY
          : Math.max(
              baseline.latencyMicros() == 0 ? 0 : now.latencyMicros() / baseline.latencyMicros(),
              baseline.bandwidthBytesPerSecond() / now.bandwidthBytesPerSecond());
    }
  }

  private static Row createRow(MonitorSnapshot snapshot, HostState host) {
    String state = formatState(snapshot.hasFault(host.host()), host.pending());
    return new Row(
        host.host(), host.now(), host.baseline(), formatAge(snapshot, host.age()), state);
  }

  private static Row createRow(MonitorSnapshot snapshot, LinkSample link) {
    String name =
        Formats.formatRank(link.rankA(), link.hostA())
            + " - "
            + Formats.formatRank(link.rankB(), link.hostB());
    boolean hasFault = snapshot.faults().stream().anyMatch(fault -> fault.includes(link));
    String state = formatState(hasFault, link.pending());
    return new Row(name, link.now(), link.baseline(), formatAge(snapshot, link.age()), state);
  }

  /** Snapshots of format 2 have no times. */
  private static String formatAge(MonitorSnapshot snapshot, Duration age) {
    return snapshot.elapsed().isZero() ? "-" : formatSeconds(age, 1);
  }

  private static String formatState(boolean hasFault, boolean isPending) {
    return hasFault ? FAULT : isPending ? "retest pending" : "ok";
  }

  private static void renderRows(
      ReportWriter writer, String heading, String nameColumn, int maxRows, List<Row> rows) {
    List<Row> shown = new ArrayList<>(rows);
    if (rows.size() > maxRows) {
      shown.sort(
          Comparator.comparing((Row row) -> row.state().equals("ok"))
              .thenComparingDouble(row -> -row.computeSlowdown()));
    }
    Table.beginSection(writer, heading, shown, maxRows)
        .addColumn(nameColumn, Row::name)
        .addMeasured("latency us", row -> row.now.latencyMicros())
        .addMeasured("baseline us", row -> row.baseline.latencyMicros())
        .addMeasured("MB/s", row -> row.now.bandwidthBytesPerSecond() / 1e6)
        .addMeasured("baseline MB/s", row -> row.baseline.bandwidthBytesPerSecond() / 1e6)
        .addColumn("age s", Row::age)
        .addColumn("state", Row::state)
        .highlightRows(row -> row.state.equals(FAULT))
        .writeTo(writer);
  }
}
