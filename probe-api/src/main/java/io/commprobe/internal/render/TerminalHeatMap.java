package io.commprobe.internal.render;

import io.commprobe.internal.render.HeatGrid.Cell;
import io.commprobe.internal.render.HeatGrid.Quantity;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** A heat map that fits a terminal. Color only repeats what the symbols show. */
final class TerminalHeatMap {
  private static final int MAX_SIDE = 32;
  private static final int MAX_SEPARATED_SWITCHES = 8;
  private static final String SYMBOLS = " .:+*#X";
  private static final int[] BACKGROUNDS = {254, 153, 111, 69, 214, 201};
  private static final double[] SLOWDOWNS = {1.25, 1.5, 2};

  private TerminalHeatMap() {}

  static List<String> renderLines(LinkReport report, boolean color) {
    HeatGrid grid = new HeatGrid(report, MAX_SIDE);
    List<Quantity> quantities = grid.listQuantities();
    Set<String> faultyHosts = Set.copyOf(report.getFaultyHosts());
    List<String> labels =
        IntStream.range(0, grid.countRows())
            .mapToObj(row -> formatLabel(grid, row, faultyHosts))
            .toList();
    boolean separated =
        IntStream.range(0, grid.countRows()).filter(row -> startsSwitch(grid, row)).count()
            <= MAX_SEPARATED_SWITCHES;
    int labelWidth = labels.stream().mapToInt(String::length).max().orElse(0) + 1;
    List<String> lines = new ArrayList<>();
    for (int row = 0; row < grid.countRows(); row++) {
      StringBuilder line = new StringBuilder();
      int[] levels = findLevels(grid, row);
      for (int column = 0; column < levels.length; column++) {
        line.append(separated && column > 0 && startsSwitch(grid, column) ? "| " : "");
        line.append(formatSymbol(levels[column], color));
      }
      line.append(String.format(Locale.ROOT, " %-" + labelWidth + "s", labels.get(row)));
      for (Quantity quantity : quantities) {
        String median =
            grid.findMedianMicros(quantity, row)
                .map(us -> grid.formatValue(quantity, us))
                .orElse("-");
        line.append(String.format(Locale.ROOT, "%12s", median));
      }
      List<String> path = grid.getSwitchPath(row * grid.countLabelsPerRow());
      if (startsSwitch(grid, row) && !path.isEmpty()) {
        line.append("  ").append(Formats.escapeControlCharacters(path.get(path.size() - 1)));
      }
      lines.add(line.toString());
    }
    lines.add(grid.getCaption() + " A row ends with its medians.");
    lines.add("Time over the tier's reference:  . under 1.25x  : under 1.5x  + under 2x  * more");
    lines.add("Verdict:  # slow  X failed  (blank: not tested)");
    return lines;
  }

  /** A row of several hosts is named after a faulty one, if it has any, as in "node7 +3". */
  private static String formatLabel(HeatGrid grid, int row, Set<String> faultyHosts) {
    int start = row * grid.countLabelsPerRow();
    List<String> names =
        grid.getLabels()
            .subList(start, Math.min(grid.getLabels().size(), start + grid.countLabelsPerRow()));
    String name = names.stream().filter(faultyHosts::contains).findFirst().orElse(names.get(0));
    return Formats.escapeControlCharacters(name)
        + (names.size() > 1 ? " +" + (names.size() - 1) : "");
  }

  private static boolean startsSwitch(HeatGrid grid, int row) {
    int step = grid.countLabelsPerRow();
    return row == 0 || !grid.getSwitchPath(row * step).equals(grid.getSwitchPath((row - 1) * step));
  }

  /** Returns for each column the index of its worst quantity's symbol. */
  private static int[] findLevels(HeatGrid grid, int row) {
    int[] levels = new int[grid.countRows()];
    for (Quantity quantity : Quantity.values()) {
      for (Cell cell : grid.listCells(quantity, row, row + 1)) {
        levels[cell.column()] = Math.max(levels[cell.column()], getLevel(grid, quantity, cell));
      }
    }
    return levels;
  }

  private static String formatSymbol(int level, boolean color) {
    String symbol = SYMBOLS.charAt(level) + " ";
    return color && level > 0
        ? "\033[30;48;5;" + BACKGROUNDS[level - 1] + "m" + symbol + "\033[0m"
        : symbol;
  }

  private static int getLevel(HeatGrid grid, Quantity quantity, Cell cell) {
    return switch (cell.state()) {
      case OK, CONTENDED ->
          1
              + HeatGrid.countReached(
                  SLOWDOWNS, grid.computeSlowdown(quantity, cell.link(), cell.sender()));
      case SLOW -> SYMBOLS.indexOf('#');
      case FAILED -> SYMBOLS.indexOf('X');
    };
  }
}
