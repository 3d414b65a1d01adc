package io.commprobe.internal.render;

import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.render.HeatGrid.Cell;
import io.commprobe.internal.render.HeatGrid.State;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Heat maps of latency and bandwidth, in shades of one hue, with shapes for the verdicts. */
final class HeatMapPlot {
  private static final int MAX_SIDE = 64;
  private static final double MAP_PIXELS = 448;
  private static final double LABEL_HEIGHT = 13;
  private static final int LABEL_LENGTH = 14;
  private static final int TOOLTIP_NAME_LENGTH = 48;
  private static final int MAX_RINGS = 24;
  private static final double[] SLOWDOWNS = {1.1, 1.25, 1.5, 2, 3, 5};

  private record Marker(double x, double y, State state) {}

  private final LinkReport report;
  private final Markup svg;
  private final HeatGrid grid;
  private final Set<String> faultyHosts;
  private final double cellPixels;
  private final double margin;

  private HeatMapPlot(LinkReport report, Markup svg) {
    this.report = report;
    this.svg = svg;
    grid = new HeatGrid(report, MAX_SIDE);
    faultyHosts = Set.copyOf(report.getFaultyHosts());
    cellPixels = MAP_PIXELS / grid.countRows();
    margin =
        14
            + 7.5
                * grid.getLabels().stream()
                    .mapToInt(name -> formatLabel(name).length())
                    .max()
                    .orElse(0);
  }

  static void drawHeatMaps(LinkReport report, Markup svg) {
    HeatMapPlot plot = new HeatMapPlot(report, svg);
    svg.openElement("div", "class", "figures");
    plot.drawMap(Metric.TRANSFER, "Bandwidth at " + Formats.formatSize(report.bytes()));
    plot.drawMap(Metric.LATENCY, "Latency");
    svg.closeElement();
    plot.drawLegend();
  }

  private void drawMap(Metric metric, String caption) {
    svg.openFigure(caption, (int) (margin + MAP_PIXELS + 12), (int) (margin + MAP_PIXELS + 8));
    svg.openElement("g", "transform", "translate(" + (int) margin + " 8)")
        .openElement("g", "class", "cells");
    List<Marker> markers = new ArrayList<>();
    for (int row = 0; row < grid.countRows(); row++) {
      for (int column = 0; column < grid.countRows(); column++) {
        double x = column * cellPixels;
        double y = row * cellPixels;
        grid.findCell(metric, row, column).ifPresent(cell -> drawCell(cell, x, y, markers));
      }
    }
    svg.closeElement();
    drawAxes();
    for (Marker marker : markers) {
      drawMarker(marker.state, marker.x, marker.y, Math.min(6, 0.3 * cellPixels));
      if (cellPixels < 12 && markers.size() <= MAX_RINGS) {
        svg.openCircle("ring", marker.x, marker.y, 10).closeElement();
      }
    }
    svg.closeElement().closeElement().closeElement();
  }

  private void drawCell(Cell cell, double x, double y, List<Marker> markers) {
    String style = cell.state() == State.FAILED ? "failed" : "s" + cell.countReached(SLOWDOWNS);
    // An overlap of 0.1 pixels hides the gaps that rounding would leave.
    svg.openRectangle(style, x, y, cellPixels + 0.1, cellPixels + 0.1)
        .addElement("title", formatTooltip(cell))
        .closeElement();
    if (cell.state() == State.SLOW || cell.state() == State.FAILED) {
      markers.add(new Marker(x + cellPixels / 2, y + cellPixels / 2, cell.state()));
    }
  }

  private String formatTooltip(Cell cell) {
    Link link = cell.link();
    String ranks =
        formatRank(cell.sender())
            + (link.hasFlag(Link.Flag.DIRECTIONAL) ? " to " : " and ")
            + formatRank(link.rankA() + link.rankB() - cell.sender());
    if (cell.state() == State.FAILED) {
      return ranks + ": failed";
    }
    double bandwidth =
        Link.toBytesPerSecond(report.bytes(), link.getTransferMicrosFrom(cell.sender()));
    return String.join(
        ", ",
        ranks + ": " + Formats.formatMicros(link.latencyMicros()),
        Formats.formatBandwidth(bandwidth),
        Formats.formatFixed(cell.slowdown(), 2) + "x the reference time",
        Formats.formatConstant(cell.state()));
  }

  private String formatRank(int rank) {
    return Formats.formatRank(
        rank, abbreviateName(report.conditions().hosts().get(rank), TOOLTIP_NAME_LENGTH));
  }

  private void drawMarker(State state, double x, double y, double radius) {
    if (state == State.SLOW) {
      svg.openCircle("slow", x, y, radius).closeElement();
    } else {
      svg.addLine("cross", x - radius, y - radius, x + radius, y + radius);
      svg.addLine("cross", x - radius, y + radius, x + radius, y - radius);
    }
  }

  // If not every label fits, the hosts in the findings have priority.
  private void drawAxes() {
    List<String> names = grid.getLabels();
    List<Double> usedOffsets = new ArrayList<>();
    for (int index :
        IntStream.range(0, names.size())
            .boxed()
            .sorted(Comparator.comparing(i -> !faultyHosts.contains(names.get(i))))
            .toList()) {
      double offset = (index + 0.5) * cellPixels / grid.countLabelsPerRow() + 4;
      if (usedOffsets.stream().allMatch(used -> Math.abs(used - offset) >= LABEL_HEIGHT)) {
        usedOffsets.add(offset);
        drawLabel(names.get(index), -6, offset);
        svg.openElement("g", "transform", "rotate(-90)");
        drawLabel(names.get(index), -MAP_PIXELS - 6, offset);
        svg.closeElement();
      }
    }
    for (int row = 1; cellPixels >= LABEL_HEIGHT && row < grid.countRows(); row++) {
      double offset = row * cellPixels;
      svg.addLine("boundary", offset, 0, offset, MAP_PIXELS)
          .addLine("boundary", 0, offset, MAP_PIXELS, offset);
    }
    svg.openRectangle("frame", 0, 0, MAP_PIXELS, MAP_PIXELS).closeElement();
  }

  private void drawLabel(String name, double x, double y) {
    String style = faultyHosts.contains(name) ? "faulty" : "host";
    svg.addElement("text", formatLabel(name), "class", style, "x", x, "y", y, "text-anchor", "end");
  }

  // Most hosts have the same domain, so a long name loses that first.
  private static String formatLabel(String name) {
    boolean dropDomain = name.length() > LABEL_LENGTH && name.indexOf('.') > 3;
    return abbreviateName(dropDomain ? name.substring(0, name.indexOf('.')) : name, LABEL_LENGTH);
  }

  private static String abbreviateName(String name, int length) {
    int half = length / 2;
    return name.length() <= length
        ? name
        : name.substring(0, half - 1) + "…" + name.substring(name.length() - half);
  }

  private void drawLegend() {
    svg.openElement("p", "class", "legend").addElement("span", "Time over the reference:");
    for (int level = 0; level <= SLOWDOWNS.length; level++) {
      String style = "s" + level;
      String label = level == 0 ? "under " + SLOWDOWNS[0] + "x" : SLOWDOWNS[level - 1] + "x";
      svg.addLegendEntry(
          level == SLOWDOWNS.length ? label + " or more" : label, () -> drawSwatch(style));
    }
    svg.addLegendEntry("slow", () -> drawMarker(State.SLOW, 8, 8, 5));
    svg.addLegendEntry(
        "failed",
        () -> {
          drawSwatch("failed");
          drawMarker(State.FAILED, 8, 8, 4);
        });
    svg.addLegendEntry("not tested", () -> drawSwatch("untested"));
    svg.closeElement();
    svg.addElement("p", grid.getCaption() + " Hover over a cell for its values.", "class", "note");
  }

  private void drawSwatch(String style) {
    svg.openRectangle(style, 0, 0, 16, 16).closeElement();
  }
}
