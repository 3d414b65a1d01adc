package io.commprobe.cli;

import io.commprobe.internal.util.Formats;
import io.commprobe.monitor.LinkEvent.Speed;
import io.commprobe.monitor.LinkSample;
import io.commprobe.monitor.MonitorSnapshot;
import java.util.List;
import java.util.stream.Collectors;

/** The CSV table of a monitor's snapshot: one row for the latest sample of each link. */
final class MonitorCsv {
  private static final String COLUMNS =
      "rank_a,rank_b,host_a,host_b,one_way_us,mb_per_s,baseline_us,baseline_mb_per_s,bytes,round,"
          + "direction,note,fault,age_s";

  private MonitorCsv() {}

  static Rows createTable(MonitorSnapshot snapshot) {
    return new Rows(
        COLUMNS, () -> snapshot.links().stream().map(link -> createRow(snapshot, link)));
  }

  private static List<Object> createRow(MonitorSnapshot snapshot, LinkSample link) {
    Speed now = link.now();
    boolean answered = now.latencyMicros() > 0;
    return List.of(
        link.rankA(),
        link.rankB(),
        link.hostA(),
        link.hostB(),
        toCell(now.latencyMicros()),
        toCell(now.bandwidthBytesPerSecond() / 1e6),
        toCell(link.baseline().latencyMicros()),
        toCell(link.baseline().bandwidthBytesPerSecond() / 1e6),
        snapshot.bytes(),
        link.round(),
        answered ? "slower-of-both" : "",
        link.pending() ? "retest pending" : answered ? "" : "no answer",
        snapshot.faults().stream()
            .filter(fault -> fault.includes(link))
            .map(fault -> Formats.formatConstant(fault.scope()))
            .distinct()
            .collect(Collectors.joining(" ")),
        snapshot.elapsed().isZero() ? "" : link.age().toMillis() / 1e3);
  }

  /** A snapshot has 0 for a value that is absent. */
  private static Object toCell(double value) {
    return value > 0 ? value : "";
  }
}
