package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.formatMegabytes;
import static io.commprobe.internal.util.Formats.formatNumber;

import io.commprobe.group.GroupTiming;
import io.commprobe.group.LoadResult;
import io.commprobe.group.LoadResult.Host;
import io.commprobe.group.LoadResult.Latency;
import io.commprobe.group.LoadResult.Rate;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Renders the network under load. */
final class LoadRenderer {
  /** The tables show this many of the slowest hosts and switches; CSV and JSON have all. */
  private static final int MAX_ROWS = 16;

  private LoadRenderer() {}

  static void renderLoad(LoadResult load, ReportWriter writer) {
    writer.writeTitle("Load on " + Formats.formatCount(load.hosts().size(), "host"));
    Map<String, String> summary = new LinkedHashMap<>();
    summary.put(
        "host bandwidth",
        Formats.formatBandwidth(
                OrderStatistics.computeMedian(
                    load.hosts().stream().mapToDouble(Host::getBytesPerSecond).toArray()))
            + " (median)");
    if (load.bisectionBytesPerSecond() > 0) {
      summary.put("bisection bandwidth", Formats.formatBandwidth(load.bisectionBytesPerSecond()));
    }
    if (load.congestionFactor() > 0) {
      summary.put("congestion factor", formatRatio(load.congestionFactor()));
    }
    writer.writeProperties(summary);
    load.omissions().forEach(writer::writeParagraph);
    renderScaling(load.hosts(), writer);
    writeWorstRows(
        "Hosts",
        List.of("host", "MB/s", "messages/s", "ranks that fill it"),
        load.hosts().stream()
            .sorted(Comparator.comparingDouble(Host::getBytesPerSecond))
            .map(
                host ->
                    List.of(
                        host.name(),
                        formatMegabytes(host.getBytesPerSecond()),
                        formatNumber(host.getMessagesPerSecond()),
                        "" + host.getSaturatingRankCount()))
            .toList(),
        writer);
    writeWorstRows(
        "Switches",
        List.of("switch", "hosts", "uplink MB/s", "oversubscription"),
        load.switches().stream()
            .sorted(Comparator.comparingDouble(uplink -> -uplink.oversubscription()))
            .map(
                uplink ->
                    List.of(
                        uplink.name(),
                        "" + uplink.hostCount(),
                        formatMegabytes(uplink.bytesPerSecond()),
                        formatRatio(uplink.oversubscription())))
            .toList(),
        writer);
    if (!load.latencies().isEmpty()) {
      renderLatencies(load.latencies(), writer);
    }
  }

  private static String formatRatio(double ratio) {
    return Formats.formatFixed(ratio, 2);
  }

  private static void writeWorstRows(
      String heading, List<String> header, List<List<String>> rows, ReportWriter writer) {
    if (!rows.isEmpty()) {
      writer.writeHeading(
          heading
              + (rows.size() > MAX_ROWS ? ", the worst " + MAX_ROWS + " of " + rows.size() : ""));
      writer.writeTable(header, rows.subList(0, Math.min(MAX_ROWS, rows.size())));
    }
  }

  private static void renderScaling(List<Host> hosts, ReportWriter writer) {
    Map<Integer, List<Rate>> ratesByCount = new TreeMap<>();
    hosts.stream()
        .flatMap(host -> host.rates().stream())
        .forEach(
            rate ->
                ratesByCount
                    .computeIfAbsent(rate.rankCount(), count -> new ArrayList<>())
                    .add(rate));
    writer.writeHeading("Ranks sending at once, on the median host");
    writer.drawPlot(
        svg ->
            drawRates(ratesByCount, "Bandwidth", "MB/s", rate -> rate.bytesPerSecond() / 1e6, svg));
    writer.drawPlot(
        svg ->
            drawRates(
                ratesByCount,
                "Rate of 8 B messages",
                "millions/s",
                rate -> rate.messagesPerSecond() / 1e6,
                svg));
    writer.writeTable(
        List.of("ranks", "MB/s", "messages/s"),
        ratesByCount.values().stream()
            .map(
                rates ->
                    List.of(
                        "" + rates.get(0).rankCount(),
                        formatMegabytes(computePercentile(rates, Rate::bytesPerSecond, 0.5)),
                        formatNumber(computePercentile(rates, Rate::messagesPerSecond, 0.5))))
            .toList());
  }

  private static double computePercentile(
      List<Rate> rates, ToDoubleFunction<Rate> value, double fraction) {
    return OrderStatistics.computePercentile(rates.stream().mapToDouble(value).toArray(), fraction);
  }

  /** Draws the median host, and a line from the slowest to the fastest. */
  private static void drawRates(
      Map<Integer, List<Rate>> ratesByCount,
      String caption,
      String unit,
      ToDoubleFunction<Rate> value,
      Markup svg) {
    Map<Double, String> ticks = new TreeMap<>();
    ratesByCount.keySet().forEach(count -> ticks.put((double) count, count.toString()));
    double max =
        ratesByCount.values().stream().flatMap(List::stream).mapToDouble(value).max().orElseThrow();
    Chart chart =
        Chart.openChart(
            svg,
            caption + ": the median host and the range",
            new Axis(
                "ranks sending at once",
                1 / 1.3,
                1.3 * Collections.max(ticks.keySet()),
                true,
                ticks),
            Axis.createLinear(unit, 0, max > 0 ? 1.1 * max : 1));
    ratesByCount.forEach(
        (count, rates) -> {
          double median = computePercentile(rates, value, 0.5);
          chart.drawInterval(
              "interval",
              count,
              computePercentile(rates, value, 0),
              computePercentile(rates, value, 1));
          chart.drawPoint("point", count, median, formatNumber(median) + " " + unit);
        });
    chart.closeChart();
  }

  private static void renderLatencies(List<Latency> latencies, ReportWriter writer) {
    writer.writeHeading("Congestion");
    List<List<String>> rows = new ArrayList<>();
    Map<String, GroupTiming> plotted = new LinkedHashMap<>();
    for (String operation : List.of("latency", "allreduce")) {
      Function<Latency, GroupTiming> select =
          operation.equals("latency") ? Latency::oneWay : Latency::allreduce;
      GroupTiming idle = select.apply(latencies.get(0));
      for (Latency latency : latencies) {
        GroupTiming time = select.apply(latency);
        String traffic = Formats.formatConstant(latency.traffic());
        plotted.putIfAbsent(traffic, time);
        rows.add(
            new ArrayList<>(
                List.of(
                    operation,
                    traffic,
                    formatNumber(time.medianMicros()),
                    formatRatio(time.medianMicros() / idle.medianMicros()),
                    time.hasP99() ? formatNumber(time.p99Micros()) : "",
                    time.hasP99() && idle.hasP99()
                        ? formatRatio(time.p99Micros() / idle.p99Micros())
                        : "",
                    "" + time.timing().samples())));
      }
    }
    writer.drawPlot(svg -> GroupPlots.drawSideBySide("latency under traffic", plotted, svg));
    GroupRenderer.writeFilledColumns(
        new ArrayList<>(
            List.of("8 B", "traffic", "median us", "ratio", "p99 us", "p99 ratio", "repetitions")),
        rows,
        writer);
  }
}
