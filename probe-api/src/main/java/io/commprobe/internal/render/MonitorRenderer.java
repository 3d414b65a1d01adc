package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import io.commprobe.monitor.LinkEvent.Speed;
import io.commprobe.monitor.LinkSample;
import io.commprobe.monitor.MonitorSnapshot;
import io.commprobe.monitor.MonitorSnapshot.Coverage;
import io.commprobe.monitor.MonitorSnapshot.HostState;
import io.commprobe.monitor.StepTimes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Renders a monitor's snapshot: open faults, the step, events, and the slowest hosts and links. */
final class MonitorRenderer {
  private static final int MAX_HOST_ROWS = 32;
  private static final int MAX_LINK_ROWS = 16;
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
      writer.writeTable(
          List.of("ms", "computation", "waiting for the slowest rank", "communication", "total"),
          List.of(
              formatStep("now", snapshot.step().get()),
              formatStep("baseline", snapshot.baselineStep().get())));
    }
    if (!snapshot.timeline().isEmpty()) {
      writer.writeHeading("Timeline");
      writer.drawPlot(svg -> TimelinePlot.draw(snapshot, svg));
      writer.writeTable(
          List.of("s", "event"),
          snapshot.timeline().stream()
              .map(event -> List.of(formatSeconds(event.elapsed(), 1), event.toString()))
              .toList());
    }
    List<Row> hosts = snapshot.hosts().stream().map(host -> createRow(snapshot, host)).toList();
    writeTable(writer, "Hosts", "host", MAX_HOST_ROWS, hosts);
    List<Row> links = snapshot.links().stream().map(link -> createRow(snapshot, link)).toList();
    writeTable(writer, "Links", "link", MAX_LINK_ROWS, links);
  }

  private static List<String> formatStep(String name, StepTimes step) {
    return List.of(
        name,
        Formats.formatFixed(step.computeMicros() / 1e3, 3),
        Formats.formatFixed(step.waitMicros() / 1e3, 3),
        Formats.formatFixed(step.communicationMicros() / 1e3, 3),
        Formats.formatFixed(step.totalMicros() / 1e3, 3));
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

    List<String> formatCells() {
      return List.of(
          name,
          formatValue(now.latencyMicros()),
          formatValue(baseline.latencyMicros()),
          formatValue(now.bandwidthBytesPerSecond() / 1e6),
          formatValue(baseline.bandwidthBytesPerSecond() / 1e6),
          age,
          state);
    }

    private static String formatValue(double value) {
      return value == 0 ? "-" : Formats.formatNumber(value);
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

  private static void writeTable(
      ReportWriter writer, String heading, String nameColumn, int maxRows, List<Row> rows) {
    List<Row> shown = new ArrayList<>(rows);
    if (rows.size() > maxRows) {
      shown.sort(
          Comparator.comparing((Row row) -> row.state().equals("ok"))
              .thenComparingDouble(row -> -row.computeSlowdown()));
    }
    writer.writeHeading(
        heading + (rows.size() > maxRows ? ": the " + maxRows + " worst of " + rows.size() : ""));
    writer.writeTable(
        List.of(nameColumn, "latency us", "baseline us", "MB/s", "baseline MB/s", "age s", "state"),
        shown.stream().limit(maxRows).map(Row::formatCells).toList(),
        IntStream.range(0, shown.size())
            .filter(i -> shown.get(i).state().equals(FAULT))
            .boxed()
            .collect(Collectors.toSet()));
  }
}
