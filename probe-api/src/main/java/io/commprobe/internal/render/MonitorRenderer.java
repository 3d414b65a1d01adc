package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import io.commprobe.monitor.LinkEvent.Speed;
import io.commprobe.monitor.LinkSample;
import io.commprobe.monitor.MonitorSnapshot;
import io.commprobe.monitor.MonitorSnapshot.Coverage;
import io.commprobe.monitor.MonitorSnapshot.HostState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Renders a monitor's snapshot: open faults, coverage, and the slowest hosts and links. */
final class MonitorRenderer {
  private static final int MAX_HOST_ROWS = 32;
  private static final int MAX_LINK_ROWS = 16;
  private static final List<String> VALUE_COLUMNS =
      List.of("latency us", "baseline us", "MB/s", "baseline MB/s");

  private MonitorRenderer() {}

  static void renderSnapshot(MonitorSnapshot snapshot, ReportWriter writer) {
    writer.writeTitle(
        "Link monitor: "
            + (snapshot.healthy()
                ? "no open fault"
                : Formats.formatCount(snapshot.faults().size(), "open fault")));
    snapshot.faults().forEach(fault -> writer.writeAlert(fault.toString()));
    if (!snapshot.hostsWithoutBaseline().isEmpty()) {
      writer.writeAlert(
          "The saved baseline lacks " + String.join(", ", snapshot.hostsWithoutBaseline()) + ".");
    }
    writer.writeProperties(describeCoverage(snapshot));
    writeTable(
        writer,
        "Hosts",
        "host",
        MAX_HOST_ROWS,
        snapshot.hosts().stream().map(MonitorRenderer::createRow).toList());
    writeTable(
        writer,
        "Links",
        "link",
        MAX_LINK_ROWS,
        snapshot.links().stream().map(MonitorRenderer::createRow).toList());
  }

  private static Map<String, String> describeCoverage(MonitorSnapshot snapshot) {
    Coverage coverage = snapshot.coverage();
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put("hosts measured", coverage.measuredHosts() + " of " + coverage.totalHosts());
    properties.put("links measured", coverage.measuredLinks() + " of " + coverage.totalLinks());
    properties.put(
        "rounds",
        snapshot.statistics().rounds()
            + " measured, "
            + coverage.skippedRounds()
            + " skipped, "
            + snapshot.statistics().failures()
            + " failed");
    properties.put("last round", formatSeconds(coverage.sinceLastRound()) + " ago");
    properties.put("time spent", formatSeconds(snapshot.statistics().spent()));
    properties.put("message size", Formats.formatSize(snapshot.bytes()));
    return properties;
  }

  private static String formatSeconds(Duration duration) {
    return Formats.formatFixed(duration.toMillis() / 1e3, 3) + " s";
  }

  private record Row(String name, Speed now, Speed baseline) {
    double computeSlowdown() {
      return now.latencyMicros() == 0
          ? Double.POSITIVE_INFINITY
          : Math.max(
              baseline.latencyMicros() == 0 ? 0 : now.latencyMicros() / baseline.latencyMicros(),
              baseline.bandwidthBytesPerSecond() / now.bandwidthBytesPerSecond());
    }

    List<String> formatCells() {
      return List.of(
          name,
          formatValue(now.latencyMicros()),
          formatValue(baseline.latencyMicros()),
          formatValue(now.bandwidthBytesPerSecond() / 1e6),
          formatValue(baseline.bandwidthBytesPerSecond() / 1e6));
    }

    private static String formatValue(double value) {
      return value == 0 ? "-" : Formats.formatNumber(value);
    }
  }

  private static Row createRow(HostState host) {
    return new Row(host.host(), host.now(), host.baseline());
  }

  private static Row createRow(LinkSample link) {
    String name =
        Formats.formatRank(link.rankA(), link.hostA())
            + " - "
            + Formats.formatRank(link.rankB(), link.hostB());
    return new Row(name, link.now(), link.baseline());
  }

  private static void writeTable(
      ReportWriter writer, String heading, String nameColumn, int maxRows, List<Row> rows) {
    List<Row> shown = new ArrayList<>(rows);
    if (rows.size() > maxRows) {
      shown.sort(Comparator.comparingDouble(Row::computeSlowdown).reversed());
    }
    writer.writeHeading(
        heading + (rows.size() > maxRows ? ": the " + maxRows + " worst of " + rows.size() : ""));
    List<String> header = new ArrayList<>(VALUE_COLUMNS);
    header.add(0, nameColumn);
    writer.writeTable(header, shown.stream().limit(maxRows).map(Row::formatCells).toList());
  }
}
