package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import io.commprobe.placement.Placement;
import io.commprobe.placement.Placement.Load;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Renders a placement: its predicted gain, and the traffic of the adapters and uplinks. */
final class PlacementRenderer {
  /** The busiest adapters that the table lists, and as many uplinks. The plot has all. */
  private static final int MAX_ROWS = 8;

  private PlacementRenderer() {}

  static void renderPlacement(Placement placement, ReportWriter writer) {
    List<Integer> ranks = placement.newRanks();
    writer.writeTitle("Placement of " + Formats.formatCount(ranks.size(), "rank"));
    long keptCount = IntStream.range(0, ranks.size()).filter(i -> ranks.get(i) == i).count();
    List<Integer> spare =
        IntStream.range(0, ranks.size()).filter(i -> ranks.get(i) < 0).boxed().toList();
    writer.writeParagraph(
        ("Predicted speed-up of the exchange: "
                + Formats.formatFixed(placement.predictedSpeedup(), 2))
            + ("x. Ranks that keep their number: " + keptCount + ".")
            + (spare.isEmpty()
                ? ""
                : " Spare ranks: " + Formats.formatList(spare, MAX_ROWS) + "."));
    List<List<String>> rows = new ArrayList<>();
    for (String kind : List.of("adapter", "uplink")) {
      List<Load> loads =
          placement.loads().stream()
              .filter(load -> load.uplink() == kind.equals("uplink"))
              .toList();
      if (!loads.isEmpty()) {
        writer.drawPlot(svg -> drawLoads(kind, loads, svg));
      }
      loads.stream()
          .sorted(Comparator.comparingDouble(PlacementRenderer::computeMaxTime).reversed())
          .limit(MAX_ROWS)
          .forEach(load -> rows.add(createRow(kind, load)));
    }
    writer.writeTable(List.of("busiest links", "MB/s", "bytes before", "bytes after"), rows);
  }

  private static double computeMaxTime(Load load) {
    return Math.max(load.bytesBefore(), load.bytesAfter()) / Math.max(1, load.bytesPerSecond());
  }

  private static List<String> createRow(String kind, Load load) {
    return List.of(
        kind + " of " + load.name(),
        load.bytesPerSecond() > 0 ? Formats.formatMegabytes(load.bytesPerSecond()) : "",
        Long.toString(load.bytesBefore()),
        Long.toString(load.bytesAfter()));
  }

  private static void drawLoads(String kind, List<Load> loads, Markup svg) {
    long maxBytes = 1;
    Map<Double, String> ticks = new TreeMap<>();
    for (int i = 0; i < loads.size(); i++) {
      maxBytes =
          Math.max(maxBytes, Math.max(loads.get(i).bytesBefore(), loads.get(i).bytesAfter()));
      if (i % (loads.size() / 5 + 1) == 0) {
        ticks.put(i + 0.5, loads.get(i).name());
      }
    }
    Chart chart =
        Chart.openChart(
            svg,
            "Traffic of each " + kind,
            new Axis(kind, 0, loads.size(), false, ticks),
            Axis.createLinear("kB in one exchange", 0, 1.1 * maxBytes / 1e3));
    for (int i = 0; i < loads.size(); i++) {
      Load load = loads.get(i);
      chart.drawPoint("extra", i + 0.5, load.bytesBefore() / 1e3, load.name() + " before");
      chart.drawPoint("point", i + 0.5, load.bytesAfter() / 1e3, load.name() + " after");
    }
    chart.closeChart();
    svg.openElement("p", "class", "legend");
    svg.addLegendPoint("before, if different", "extra");
    svg.addLegendPoint("after", "point");
    svg.closeElement();
  }
}
