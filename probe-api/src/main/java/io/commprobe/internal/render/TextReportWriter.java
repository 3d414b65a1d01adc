package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.escapeControlCharacters;

import io.commprobe.links.LinkReport;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes plain text, optionally with ANSI colors. */
public final class TextReportWriter implements ReportWriter {
  private final StringBuilder text = new StringBuilder();
  private final boolean color;
  private boolean sectionIsEmpty;

  public TextReportWriter(boolean color) {
    this.color = color;
  }

  public CharSequence text() {
    return text;
  }

  @Override
  public void writeTitle(String title) {
    text.append(escapeControlCharacters(title)).append('\n');
  }

  @Override
  public void writeHeading(String heading) {
    text.append('\n').append(escapeControlCharacters(heading)).append('\n');
    sectionIsEmpty = true;
  }

  @Override
  public void writeParagraph(String line) {
    appendLine(escapeControlCharacters(line));
  }

  @Override
  public void writeAlert(String line) {
    appendLine(
        color
            ? "\033[1m" + escapeControlCharacters(line) + "\033[0m"
            : escapeControlCharacters(line));
  }

  @Override
  public void writeProperties(Map<String, String> properties) {
    startBlock();
    int width = properties.keySet().stream().mapToInt(String::length).max().orElse(0);
    properties.forEach(
        (label, value) -> writeParagraph(label + " ".repeat(width - label.length() + 2) + value));
  }

  @Override
  public void writeTable(
      List<String> header, List<List<String>> rows, Set<Integer> highlightedRows) {
    startBlock();
    int[] widths = header.stream().mapToInt(String::length).toArray();
    for (List<String> row : rows) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], escapeControlCharacters(row.get(i)).length());
      }
    }
    boolean[] numeric = ReportWriter.findNumericColumns(header, rows);
    writeRow(header, widths, numeric);
    rows.forEach(row -> writeRow(row, widths, numeric));
  }

  @Override
  public void drawHeatMap(LinkReport report) {
    writeHeading("Heat map");
    TerminalHeatMap.renderLines(report, color).forEach(this::appendLine);
  }

  private void writeRow(List<String> cells, int[] widths, boolean[] numeric) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < widths.length; i++) {
      String cell = escapeControlCharacters(cells.get(i));
      String padding = " ".repeat(widths[i] - cell.length());
      line.append(numeric[i] ? padding + cell : cell + padding).append("  ");
    }
    appendLine(line.toString());
  }

  private void startBlock() {
    if (!sectionIsEmpty) {
      text.append('\n');
    }
  }

  private void appendLine(String line) {
    text.append(("  " + line).stripTrailing()).append('\n');
    sectionIsEmpty = false;
  }
}
