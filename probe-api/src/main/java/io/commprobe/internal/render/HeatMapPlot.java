package io.commprobe.internal.render;

import io.commprobe.internal.render.HeatGrid.Cell;
import io.commprobe.internal.render.HeatGrid.Quantity;
import io.commprobe.internal.render.HeatGrid.State;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Heat maps of bandwidth and latency, with shapes for the verdicts. All cells of a map share one
 * scale, so that it shows the distance between switches too.
 */
final class HeatMapPlot {
  private static final int MAX_SIDE = 64;
  private static final double MAP_PIXELS = 448;
  private static final double LABEL_HEIGHT = 13;
  private static final int LABEL_LENGTH = 14;
  private static final int TOOLTIP_NAME_LENGTH = 64;
  private static final double MIN_PIXELS_FOR_VALUE = 28;
  private static final int MAX_RINGS = 24;
  private static final double[] SLOWDOWNS = {1.05, 1.15, 1.5, 2, 3, 5};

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
    plot.grid.listQuantities().forEach(plot::drawMap);
    svg.closeElement();
    plot.drawLegend();
  }

  private void drawMap(Quantity quantity) {
    String size = report.bytes() == 0 ? "" : " at " + Formats.formatSize(report.bytes());
    svg.openFigure(
        quantity == Quantity.LATENCY ? "Latency in us" : "Bandwidth in MB/s" + size,
        (int) (margin + MAP_PIXELS + 12),
        (int) (margin + MAP_PIXELS + 24));
    svg.openElement("g", "transform", "translate(" + (int) margin + " 20)")
        .openElement("g", "class", "cells");
    Optional<Double> reference = grid.findBestReferenceMicros(quantity);
    List<Marker> markers = new ArrayList<>();
    for (int row = 0; row < grid.countRows(); row++) {
      for (int column = 0; column < grid.countRows(); column++) {
        Cell cell = grid.findCell(quantity, row, column).orElse(null);
        if (cell != null) {
          int shade =
              HeatGrid.countReached(SLOWDOWNS, reference.map(us -> cell.micros() / us).orElse(1.0));
          drawCell(quantity, cell, shade, column * cellPixels, row * cellPixels)
              .ifPresent(markers::add);
        }
      }
    }
    svg.closeElement();
    drawAxes();
    drawSwitches();
    for (Marker marker : markers) {
      drawMarker(marker.state, marker.x, marker.y, Math.min(4.5, 0.3 * cellPixels));
      if (cellPixels < 12 && markers.size() <= MAX_RINGS) {
        svg.openCircle("ring", marker.x, marker.y, 10).closeElement();
      }
    }
    svg.closeElement().closeElement();
    reference.ifPresent(micros -> drawScale(quantity, micros));
    svg.closeElement();
  }

  /** Draws a cell, and returns the marker of its verdict, which is drawn above all cells. */
  private Optional<Marker> drawCell(Quantity quantity, Cell cell, int shade, double x, double y) {
    boolean failed = cell.state() == State.FAILED;
    // An overlap of 0.1 pixels hides the gaps that rounding would leave.
    svg.openRectangle(failed ? "failed" : "s" + shade, x, y, cellPixels + 0.1, cellPixels + 0.1)
        .addElement("title", formatTooltip(quantity, cell))
        .closeElement();
    double centerX = x + cellPixels / 2;
    double centerY = y + cellPixels / 2;
    if (!failed && cellPixels >= MIN_PIXELS_FOR_VALUE) {
      double value =
          quantity == Quantity.LATENCY
              ? cell.micros()
              : Link.toBytesPerSecond(report.bytes(), cell.micros()) / 1e6;
      String style = shade > SLOWDOWNS.length / 2 ? "value light" : "value";
      double fontSize = Math.min(13, 0.26 * cellPixels);
      svg.addElement(
          "text",
          Formats.formatNumber(value, 3),
          "class",
          style,
          "x",
          centerX,
          "y",
          centerY + fontSize / 3,
          "font-size",
          fontSize);
      centerY = y + cellPixels / 5;
    }
    return Optional.of(new Marker(centerX, centerY, cell.state()))
        .filter(marker -> failed || marker.state == State.SLOW);
  }

  private String formatTooltip(Quantity quantity, Cell cell) {
    Link link = cell.link();
    boolean directional = quantity == Quantity.BANDWIDTH && link.hasFlag(Link.Flag.DIRECTIONAL);
    String ends =
        formatEnd(cell.sender())
            + (directional ? " to " : " and ")
            + formatEnd(link.rankA() + link.rankB() - cell.sender());
    if (cell.state() == State.FAILED) {
      return ends + ": failed";
    }
    double slowdown = grid.computeSlowdown(quantity, link, cell.sender());
    return (ends + ": " + grid.formatValue(quantity, cell.micros()) + ", ")
        + (slowdown > 0 ? Formats.formatFixed(slowdown, 2) + "x the reference time, " : "")
        + Formats.formatConstant(cell.state() == State.CONTENDED ? link.verdict() : cell.state())
        + (link.hasFlag(Link.Flag.SHARED_ADAPTER) ? ", on a shared adapter" : "");
  }

  private String formatEnd(int rank) {
    return abbreviateName(FindingRenderer.formatEnd(report, rank), TOOLTIP_NAME_LENGTH);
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
      drawBoundary("boundary", row * cellPixels);
    }
    svg.openRectangle("frame", 0, 0, MAP_PIXELS, MAP_PIXELS).closeElement();
  }

  /** Separates the switches, and names those above the map whose name fits. */
  private void drawSwitches() {
    int labelCount = grid.getLabels().size();
    double labelPixels = cellPixels / grid.countLabelsPerRow();
    int start = 0;
    for (int end = 1; end <= labelCount; end++) {
      List<String> path = grid.getSwitchPath(start);
      if (end < labelCount && grid.getSwitchPath(end).equals(path)) {
        continue;
      }
      double width = (end - start) * labelPixels;
      // Without this bound, the lines between thousands of switches would cover the cells.
      if (end < labelCount && width >= MAP_PIXELS / MAX_SIDE) {
        drawBoundary("switch", end * labelPixels);
      }
      String name = path.isEmpty() ? "" : abbreviateName(path.get(path.size() - 1), LABEL_LENGTH);
      if (width >= 7 * name.length() && !name.isEmpty()) {
        svg.addElement(
            "text", name, "x", end * labelPixels - width / 2, "y", -6, "text-anchor", "middle");
      }
      start = end;
    }
  }

  private void drawBoundary(String style, double offset) {
    svg.addLine(style, offset, 0, offset, MAP_PIXELS).addLine(style, 0, offset, MAP_PIXELS, offset);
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

  /** Labels each shade with the value at which it begins. */
  private void drawScale(Quantity quantity, double referenceMicros) {
    svg.openElement("p", "class", "legend");
    for (int shade = 0; shade <= SLOWDOWNS.length; shade++) {
      String style = "s" + shade;
      double slowdown = shade == 0 ? 1 : SLOWDOWNS[shade - 1];
      svg.addLegendEntry(
          grid.formatValue(quantity, slowdown * referenceMicros)
              + (shade == 0 ? " (1x)" : " (" + slowdown + "x)"),
          () -> drawSwatch(style));
    }
    svg.closeElement();
  }

  private void drawLegend() {
    svg.openElement("p", "class", "legend");
    svg.addLegendEntry("slow", () -> drawMarker(State.SLOW, 8, 8, 5));
    svg.addLegendEntry(
        "failed",
        () -> {
          drawSwatch("failed");
          drawMarker(State.FAILED, 8, 8, 4);
        });
    svg.addLegendEntry("not tested", () -> drawSwatch("untested"));
    svg.closeElement();
    svg.addElement(
        "p",
        grid.getCaption()
            + " A shade begins at its value. Thick lines separate switches. Hover over a cell for its values.",
        "class",
        "note");
  }

  private void drawSwatch(String style) {
    svg.openRectangle(style, 0, 0, 16, 16).closeElement();
  }
}
