package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** A table with one row for each item. It omits a column that is empty in every row. */
final class Table<T> {
  private final List<T> items;
  private final Map<String, Function<T, Object>> columns = new LinkedHashMap<>();
  private Predicate<T> highlighted = item -> false;

  Table(List<T> items) {
    this.items = items;
  }

  /**
   * Writes a heading, and returns a table of up to {@code maxRows} items, which are worst first.
   */
  static <T> Table<T> beginSection(
      ReportWriter writer, String heading, List<T> items, int maxRows) {
    writer.writeHeading(
        heading + (items.size() > maxRows ? ": the " + maxRows + " worst of " + items.size() : ""));
    return new Table<>(items.subList(0, Math.min(maxRows, items.size())));
  }

  /** Adds a column. A {@link Double} is shown with four significant digits. */
  Table<T> addColumn(String name, Function<T, Object> cell) {
    columns.put(name, cell);
    return this;
  }

  /** Adds a column in which 0 stands for a value that was not measured. */
  Table<T> addMeasured(String name, ToDoubleFunction<T> cell) {
    return addColumn(name, item -> cell.applyAsDouble(item) > 0 ? cell.applyAsDouble(item) : "-");
  }

  Table<T> highlightRows(Predicate<T> condition) {
    highlighted = condition;
    return this;
  }

  void writeTo(ReportWriter writer) {
    columns.values().removeIf(column -> items.stream().map(column).allMatch(""::equals));
    List<List<String>> rows = new ArrayList<>();
    Set<Integer> highlightedRows = new HashSet<>();
    for (T item : items) {
      if (highlighted.test(item)) {
        highlightedRows.add(rows.size());
      }
      rows.add(columns.values().stream().map(column -> formatCell(column.apply(item))).toList());
    }
    if (!rows.isEmpty()) {
      writer.writeTable(List.copyOf(columns.keySet()), rows, highlightedRows);
    }
  }

  private static String formatCell(Object value) {
    return value instanceof Double number ? Formats.formatNumber(number) : value.toString();
  }
}
