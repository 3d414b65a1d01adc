package io.commprobe.internal.render;

import io.commprobe.links.LinkReport;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * An output format for reports: plain text or HTML. All arguments are plain text, which the writer
 * escapes. A writer omits the plots that its format does not support.
 */
public interface ReportWriter {
  /** Writes the title. Must be the first call. */
  void writeTitle(String text);

  /** Starts a section. */
  void writeHeading(String text);

  /** Writes a paragraph. */
  void writeParagraph(String text);

  /** Writes a highlighted paragraph. */
  void writeAlert(String text);

  /** Writes name-value pairs, in the map's order. */
  void writeProperties(Map<String, String> properties);

  /** Writes a table; each row has one cell for each column of {@code header}. */
  default void writeTable(List<String> header, List<List<String>> rows) {
    writeTable(header, rows, Set.of());
  }

  /** Writes a table, and in HTML highlights the rows with the indices {@code highlightedRows}. */
  void writeTable(List<String> header, List<List<String>> rows, Set<Integer> highlightedRows);

  /** Draws a plot, or any other markup that plain text leaves out. */
  default void drawPlot(Consumer<Markup> plot) {}

  /** Draws every link of a report that has its matrix. */
  void drawHeatMap(LinkReport report);

  /** Returns which columns are numeric and therefore right-aligned. */
  static boolean[] findNumericColumns(List<String> header, List<List<String>> rows) {
    boolean[] numeric = new boolean[header.size()];
    Arrays.fill(numeric, true);
    for (List<String> row : rows) {
      for (int i = 0; i < numeric.length; i++) {
        numeric[i] &= row.get(i).chars().allMatch(c -> "0123456789+-.%".indexOf(c) >= 0);
      }
    }
    return numeric;
  }
}
