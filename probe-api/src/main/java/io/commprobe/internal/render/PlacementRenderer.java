package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import io.commprobe.placement.Placement;
import io.commprobe.placement.Placement.Load;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Renders a placement: its predicted gain, and the traffic of the adapters and uplinks. */
final class PlacementRenderer {
  /** The busiest adapters that the table lists, and as many uplinks. The plot has all. */
  private static final int MAX_ROWS = 8;

  private static final Chart.Series BEFORE = new Chart.Series("extra", "before, if different");
  private static final Chart.Series AFTER = new Chart.Series("point", "after");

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
    List<Load> adapters = placement.loads().stream().filter(load -> !load.uplink()).toList();
    List<Load> uplinks = placement.loads().stream().filter(Load::uplink).toList();
    writer.drawPlot(
        svg ->
            Chart.drawCharts(
                plotLoads("adapter", adapters, svg), plotLoads("uplink", uplinks, svg)));
    new Table<>(Stream.concat(selectBusiest(adapters), selectBusiest(uplinks)).toList())
        .addColumn("busiest links", l -> (l.uplink() ? "uplink of " : "adapter of ") + l.name())
        .addColumn("MB/s", load -> load.bytesPerSecond() > 0 ? load.bytesPerSecond() / 1e6 : "")
        .addColumn("bytes before", Load::bytesBefore)
        .addColumn("bytes after", Load::bytesAfter)
        .writeTo(writer);
  }

  private static Stream<Load> selectBusiest(List<Load> loads) {
    ToDoubleFunction<Load> time =
        load ->
            Math.max(load.bytesBefore(), load.bytesAfter()) / Math.max(1, load.bytesPerSecond());
    return loads.stream().sorted(Comparator.comparingDouble(time).reversed()).limit(MAX_ROWS);
  }

  private static Chart plotLoads(String kind, List<Load> loads, Markup svg) {
    Chart chart =
        new Chart(
            svg,
            "Traffic of each " + kind,
            Axis.forNames(kind, loads.stream().map(Load::name).toList()),
            Axis.forValuesFromZero("kB in one exchange"));
    for (int index = 0; index < loads.size(); index++) {
      Load load = loads.get(index);
      chart.addPoint(BEFORE, index, load.bytesBefore() / 1e3, load.name() + " before");
      chart.addPoint(AFTER, index, load.bytesAfter() / 1e3, load.name() + " after");
    }
    return chart;
  }
}
