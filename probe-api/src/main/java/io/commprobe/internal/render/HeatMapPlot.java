package io.commprobe.internal.render;

import static io.commprobe.internal.render.Markup.abbreviateName;

import io.commprobe.internal.render.HeatGrid.Cell;
import io.commprobe.internal.render.HeatGrid.Quantity;
import io.commprobe.internal.render.HeatGrid.State;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    int labelLength =
        grid.getLabels().stream().mapToInt(name -> formatLabel(name).length()).max().orElse(0);
    margin = 14 + 7.5 * labelLength;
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
    svg.openElement("g", "transform", "translate(" + (int) margin + " 20)");
    svg.openElement("g", "class", "cells", "font-size", getValueFontSize());
    Optional<Double> reference = grid.findBestReferenceMicros(quantity);
    List<Cell> cells = grid.listCells(quantity, 0, grid.countRows());
    for (Cell cell : cells) {
      double slowdown = reference.map(micros -> cell.micros() / micros).orElse(1.0);
      drawCell(quantity, cell, HeatGrid.countReached(SLOWDOWNS, slowdown));
    }
    svg.closeElement();
    drawAxes();
    drawSwitches();
    List<Cell> bad = cells.stream().filter(cell -> cell.state().compareTo(State.OK) > 0).toList();
    for (Cell cell : bad) {
      double x = (cell.column() + 0.5) * cellPixels;
      double y = (cell.row() + (showsValue(cell) ? 0.2 : 0.5)) * cellPixels;
      drawMarker(cell.state(), x, y, Math.min(4.5, 0.3 * cellPixels));
      if (cellPixels < 12 && bad.size() <= MAX_RINGS) {
        svg.addCircle("ring", x, y, 10, "");
      }
    }
    svg.closeElement().closeElement();
    reference.ifPresent(micros -> drawScale(quantity, micros));
    svg.closeElement();
  }

  private double getValueFontSize() {
    return Math.min(13, 0.26 * cellPixels);
  }

  private boolean showsValue(Cell cell) {
    return cell.state() != State.FAILED && cellPixels >= MIN_PIXELS_FOR_VALUE;
  }

  private void drawCell(Quantity quantity, Cell cell, int shade) {
    double x = cell.column() * cellPixels;
    double y = cell.row() * cellPixels;
    double side = cellPixels + 0.1; // the overlap hides the gaps that rounding would leave
    String style = cell.state() == State.FAILED ? "failed" : "s" + shade;
    svg.addRectangle(style, x, y, side, side, formatTooltip(quantity, cell));
    if (showsValue(cell)) {
      double value =
          quantity == Quantity.LATENCY
              ? cell.micros()
              : Link.toBytesPerSecond(report.bytes(), cell.micros()) / 1e6;
      svg.addLabel(
          shade > SLOWDOWNS.length / 2 ? "value light" : "value",
          x + cellPixels / 2,
          y + cellPixels / 2 + getValueFontSize() / 3,
          Formats.formatNumber(value, 3));
    }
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
      svg.addCircle("slow", x, y, radius, "");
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
    svg.addRectangle("frame", 0, 0, MAP_PIXELS, MAP_PIXELS, "");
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
        svg.addLabel("middle", end * labelPixels - width / 2, -6, name);
      }
      start = end;
    }
  }

  private void drawBoundary(String style, double offset) {
    svg.addLine(style, offset, 0, offset, MAP_PIXELS).addLine(style, 0, offset, MAP_PIXELS, offset);
  }

  private void drawLabel(String name, double x, double y) {
    svg.addLabel(faultyHosts.contains(name) ? "end faulty" : "end", x, y, formatLabel(name));
  }

  // Most hosts have the same domain, so a long name loses that first.
  private static String formatLabel(String name) {
    boolean dropDomain = name.length() > LABEL_LENGTH && name.indexOf('.') > 3;
    return abbreviateName(dropDomain ? name.substring(0, name.indexOf('.')) : name, LABEL_LENGTH);
  }

  /** Labels each shade with the value at which it begins. */
  private void drawScale(Quantity quantity, double referenceMicros) {
    Map<String, Runnable> legend = new LinkedHashMap<>();
    for (int shade = 0; shade <= SLOWDOWNS.length; shade++) {
      String style = "s" + shade;
      double slowdown = shade == 0 ? 1 : SLOWDOWNS[shade - 1];
      String value = grid.formatValue(quantity, slowdown * referenceMicros);
      legend.put(value + (shade == 0 ? " (1x)" : " (" + slowdown + "x)"), () -> drawSwatch(style));
    }
    svg.addLegend(legend);
  }

  private void drawLegend() {
    Map<String, Runnable> legend = new LinkedHashMap<>();
    legend.put("slow", () -> drawMarker(State.SLOW, 8, 8, 5));
    legend.put(
        "failed",
        () -> {
          drawSwatch("failed");
          drawMarker(State.FAILED, 8, 8, 4);
        });
    legend.put("not tested", () -> drawSwatch("untested"));
    svg.addLegend(legend);
    svg.addNote(
        grid.getCaption()
            + " A shade begins at its value. Thick lines separate switches. Hover over a cell for its values.");
  }

  private void drawSwatch(String style) {
    svg.addRectangle(style, 0, 0, 16, 16, "");
  }
}
