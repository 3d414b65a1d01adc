package io.commprobe.internal.render;

import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.render.HeatGrid.Cell;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A heat map that fits a terminal. Color only repeats what the symbols show. */
final class TerminalHeatMap {
  private static final int MAX_SIDE = 32;
  private static final String SYMBOLS = ".:+*#X";
  private static final int[] BACKGROUNDS = {254, 153, 111, 69, 214, 201};
  private static final double[] SLOWDOWNS = {1.25, 1.5, 2};

  private TerminalHeatMap() {}

  static List<String> renderLines(LinkReport report, boolean color) {
    HeatGrid grid = new HeatGrid(report, MAX_SIDE);
    List<String> lines = new ArrayList<>();
    for (int row = 0; row < grid.countRows(); row++) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < grid.countRows(); column++) {
        line.append(
            Stream.of(
                    grid.findCell(Metric.LATENCY, row, column),
                    grid.findCell(Metric.TRANSFER, row, column))
                .flatMap(Optional::stream)
                .reduce(Cell::selectWorse)
                .map(cell -> renderCell(cell, color))
                .orElse("  "));
      }
      String label = grid.getLabels().get(row * grid.countLabelsPerRow());
      lines.add(line + " " + Formats.escapeControlCharacters(label));
    }
    lines.add(grid.getCaption());
    lines.add("Latency or transfer time:  . under 1.25x  : under 1.5x  + under 2x  * more");
    lines.add("Verdict:  # slow  X failed  (blank: not tested)");
    return lines;
  }

  private static String renderCell(Cell cell, boolean color) {
    int level =
        switch (cell.state()) {
          case OK, CONTENDED -> cell.countReached(SLOWDOWNS);
          case SLOW -> SYMBOLS.indexOf('#');
          case FAILED -> SYMBOLS.indexOf('X');
        };
    String symbol = SYMBOLS.charAt(level) + " ";
    return color ? "\033[30;48;5;" + BACKGROUNDS[level] + "m" + symbol + "\033[0m" : symbol;
  }
}
