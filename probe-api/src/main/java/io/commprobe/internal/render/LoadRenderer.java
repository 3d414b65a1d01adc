package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.formatNumber;

import io.commprobe.group.GroupTiming;
import io.commprobe.group.LoadResult;
import io.commprobe.group.LoadResult.Host;
import io.commprobe.group.LoadResult.Latency;
import io.commprobe.group.LoadResult.Rate;
import io.commprobe.group.LoadResult.Switch;
import io.commprobe.internal.render.Chart.Series;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Renders the network under load. */
final class LoadRenderer {
  /** The tables show this many of the slowest hosts and switches; CSV and JSON have all. */
  private static final int MAX_ROWS = 16;

  private static final Series MEDIAN_HOST = new Series("point", "the median host");
  private static final Series HOST_RANGE = new Series("interval", "the range of all hosts");

  private LoadRenderer() {}

  static void renderLoad(LoadResult load, ReportWriter writer) {
    writer.writeTitle("Load on " + Formats.formatCount(load.hosts().size(), "host"));
    Map<String, String> summary = new LinkedHashMap<>();
    double median = computeMedian(load.hosts(), Host::getBytesPerSecond);
    summary.put("host bandwidth", Formats.formatBandwidth(median) + " (median)");
    if (load.bisectionBytesPerSecond() > 0) {
      summary.put("bisection bandwidth", Formats.formatBandwidth(load.bisectionBytesPerSecond()));
    }
    if (load.congestionFactor() > 0) {
      summary.put("congestion factor", formatRatio(load.congestionFactor()));
    }
    writer.writeProperties(summary);
    load.omissions().forEach(writer::writeParagraph);
    renderScaling(load.hosts(), writer);
    List<Host> hosts =
        load.hosts().stream().sorted(Comparator.comparingDouble(Host::getBytesPerSecond)).toList();
    Table.beginSection(writer, "Hosts", hosts, MAX_ROWS)
        .addColumn("host", Host::name)
        .addColumn("MB/s", host -> host.getBytesPerSecond() / 1e6)
        .addColumn("messages/s", Host::getMessagesPerSecond)
        .addColumn("ranks that fill it", Host::getSaturatingRankCount)
        .writeTo(writer);
    List<Switch> switches = new ArrayList<>(load.switches());
    switches.sort(Comparator.comparingDouble(uplink -> -uplink.oversubscription()));
    if (!switches.isEmpty()) {
      Table.beginSection(writer, "Switches", switches, MAX_ROWS)
          .addColumn("switch", Switch::name)
          .addColumn("hosts", Switch::hostCount)
          .addColumn("uplink MB/s", uplink -> uplink.bytesPerSecond() / 1e6)
          .addColumn("oversubscription", uplink -> formatRatio(uplink.oversubscription()))
          .writeTo(writer);
    }
    if (!load.latencies().isEmpty()) {
      renderLatencies(load.latencies(), writer);
    }
  }

  private static String formatRatio(double ratio) {
    return Formats.formatFixed(ratio, 2);
  }

  private static <T> double computeMedian(List<T> items, ToDoubleFunction<T> value) {
    return OrderStatistics.computeMedian(items.stream().mapToDouble(value).toArray());
  }

  private static void renderScaling(List<Host> hosts, ReportWriter writer) {
    List<List<Rate>> steps =
        List.copyOf(
            hosts.stream()
                .flatMap(host -> host.rates().stream())
                .collect(Collectors.groupingBy(Rate::rankCount, TreeMap::new, Collectors.toList()))
                .values());
    writer.writeHeading("Ranks sending at once, on the median host");
    writer.drawPlot(
        svg ->
            Chart.drawCharts(
                plotRates(steps, "Bandwidth", "MB/s", Rate::bytesPerSecond, svg),
                plotRates(steps, "8 B messages", "millions/s", Rate::messagesPerSecond, svg)));
    new Table<>(steps)
        .addColumn("ranks", rates -> rates.get(0).rankCount())
        .addColumn("MB/s", rates -> computeMedian(rates, Rate::bytesPerSecond) / 1e6)
        .addColumn("messages/s", rates -> computeMedian(rates, Rate::messagesPerSecond))
        .writeTo(writer);
  }

  private static Chart plotRates(
      List<List<Rate>> steps,
      String caption,
      String unit,
      ToDoubleFunction<Rate> value,
      Markup svg) {
    // The axis also covers the fastest host.
    double fastest = steps.stream().flatMap(List::stream).mapToDouble(value).max().orElseThrow();
    Chart chart =
        new Chart(
            svg,
            caption,
            (min, max) -> Axis.createBinary("ranks sending at once", Long::toString, min, max),
            (min, max) -> Axis.forValuesFromZero(unit).fitRange(0, fastest / 1e6));
    for (List<Rate> rates : steps) {
      int count = rates.get(0).rankCount();
      double median = computeMedian(rates, value) / 1e6;
      DoubleSummaryStatistics range = rates.stream().mapToDouble(value).summaryStatistics();
      chart.addInterval(HOST_RANGE, count, range.getMin() / 1e6, range.getMax() / 1e6);
      chart.addPoint(MEDIAN_HOST, count, median, count + ": " + formatNumber(median) + " " + unit);
    }
    return chart;
  }

  private static void renderLatencies(List<Latency> latencies, ReportWriter writer) {
    record Row(String operation, String traffic, GroupTiming time, GroupTiming idle) {}
    List<String> names = latencies.stream().map(l -> Formats.formatConstant(l.traffic())).toList();
    List<GroupTiming> oneWay = latencies.stream().map(Latency::oneWay).toList();
    List<GroupTiming> allreduce = latencies.stream().map(Latency::allreduce).toList();
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      rows.add(i, new Row("latency", names.get(i), oneWay.get(i), oneWay.get(0)));
      rows.add(new Row("allreduce", names.get(i), allreduce.get(i), allreduce.get(0)));
    }
    writer.writeHeading("Congestion");
    writer.drawPlot(
        svg ->
            Chart.drawCharts(
                GroupRenderer.plotTimes("Latency", "traffic", names, oneWay, svg),
                GroupRenderer.plotTimes("8 B allreduce", "traffic", names, allreduce, svg)));
    new Table<>(rows)
        .addColumn("8 B", Row::operation)
        .addColumn("traffic", Row::traffic)
        .addColumn("median us", row -> row.time.medianMicros())
        .addColumn("ratio", row -> formatRatio(row.time.medianMicros() / row.idle.medianMicros()))
        .addColumn("p99 us", row -> row.time.hasP99() ? row.time.p99Micros() : "")
        .addColumn(
            "p99 ratio",
            row ->
                row.time.hasP99() && row.idle.hasP99()
                    ? formatRatio(row.time.p99Micros() / row.idle.p99Micros())
                    : "")
        .addColumn("repetitions", row -> row.time.timing().samples())
        .writeTo(writer);
  }
}
