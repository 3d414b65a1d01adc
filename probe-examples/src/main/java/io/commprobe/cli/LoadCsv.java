package io.commprobe.cli;

import io.commprobe.group.GroupTiming;
import io.commprobe.group.LoadResult;
import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.List;

/** The CSV table of a load measurement. The first column says what a row describes. */
final class LoadCsv {
  private static final String COLUMNS =
      "part,name,senders,mb_per_s,messages_per_s,median_us,p99_us,ratio";

  private LoadCsv() {}

  static Rows createTable(LoadResult load) {
    List<List<Object>> rows = new ArrayList<>();
    for (LoadResult.Host host : load.hosts()) {
      for (LoadResult.Rate rate : host.rates()) {
        rows.add(
            List.of(
                "host",
                host.name(),
                rate.rankCount(),
                rate.bytesPerSecond() / 1e6,
                rate.messagesPerSecond(),
                "",
                "",
                ""));
      }
    }
    if (load.bisectionBytesPerSecond() > 0) {
      rows.add(
          List.of(
              "bisection",
              "",
              load.hosts().size() / 2,
              load.bisectionBytesPerSecond() / 1e6,
              "",
              "",
              "",
              ""));
    }
    for (LoadResult.Switch uplink : load.switches()) {
      rows.add(
          List.of(
              "switch",
              uplink.name(),
              uplink.hostCount(),
              uplink.bytesPerSecond() / 1e6,
              "",
              "",
              "",
              uplink.oversubscription()));
    }
    for (LoadResult.Latency latency : load.latencies()) {
      LoadResult.Latency idle = load.latencies().get(0);
      rows.add(createTimeRow("latency", latency.traffic(), latency.oneWay(), idle.oneWay()));
      rows.add(
          createTimeRow("allreduce", latency.traffic(), latency.allreduce(), idle.allreduce()));
    }
    return new Rows(COLUMNS, rows::stream);
  }

  private static List<Object> createTimeRow(
      String part, LoadResult.Traffic traffic, GroupTiming time, GroupTiming idle) {
    return List.of(
        part,
        Formats.formatConstant(traffic),
        "",
        "",
        "",
        time.medianMicros(),
        time.hasP99() ? time.p99Micros() : "",
        time.medianMicros() / idle.medianMicros());
  }
}
