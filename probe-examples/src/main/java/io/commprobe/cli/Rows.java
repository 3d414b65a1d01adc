package io.commprobe.cli;

import com.google.gson.stream.JsonWriter;
import io.commprobe.internal.util.Formats;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/**
 * A machine-readable table that is streamed as CSV or JSON. Each column is a function of an item.
 * Its value is a number, text, a constant or a set of constants, or else empty: null, an empty
 * optional or a number that is not finite.
 */
final class Rows<T> {
  private static final CSVFormat CSV = CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get();

  private interface ItemWriter<T> {
    void writeItem(T item) throws IOException;
  }

  private final Supplier<Stream<T>> items;
  private final Map<String, Function<T, ?>> columns = new LinkedHashMap<>();

  /** Creates a table with a row for each item, and no columns yet. */
  Rows(Supplier<Stream<T>> items) {
    this.items = items;
  }

  /** Adds a column, and returns this table. */
  Rows<T> add(String name, Function<T, ?> toValue) {
    columns.put(name, toValue);
    return this;
  }

  /** Leaves every column empty but these, and returns this table. */
  Rows<T> fillOnly(String... names) {
    columns.replaceAll((name, toValue) -> List.of(names).contains(name) ? toValue : item -> "");
    return this;
  }

  /** Returns the text of a value. A fraction has six significant digits. */
  static String formatCell(@Nullable Object value) {
    if (value instanceof Double || value instanceof Float) {
      double number = ((Number) value).doubleValue();
      return Double.isFinite(number) ? Formats.formatNumber(number, 6) : "";
    } else if (value instanceof Enum<?> constant) {
      return Formats.formatConstant(constant);
    } else if (value instanceof Set<?> constants) {
      return constants.stream().sorted().map(Rows::formatCell).collect(Collectors.joining(" "));
    }
    return value == null ? "" : value.toString();
  }

  private static @Nullable Object unwrap(@Nullable Object value) {
    if (value instanceof OptionalDouble number) {
      return number.orElse(Double.NaN);
    }
    return value instanceof Optional<?> optional ? optional.orElse(null) : value;
  }

  void writeCsv(Writer out) throws IOException {
    out.write(String.join(",", columns.keySet()) + "\n");
    StringBuilder line = new StringBuilder();
    writeItems(
        item -> {
          line.setLength(0);
          boolean first = true;
          for (Function<T, ?> column : columns.values()) {
            Object value = unwrap(column.apply(item));
            if (value instanceof String text && !text.isEmpty()) {
              CSV.print(escapeFormula(text), line, first);
            } else {
              line.append(first ? "" : ",").append(formatCell(value));
            }
            first = false;
          }
          out.append(line.append('\n'));
        });
  }

  /** Returns text that a spreadsheet does not evaluate as a formula. */
  private static String escapeFormula(String text) {
    String escaped = Formats.escapeControlCharacters(text);
    String stripped = escaped.stripLeading();
    return !stripped.isEmpty() && "=+-@".indexOf(stripped.charAt(0)) >= 0 ? "'" + escaped : escaped;
  }

  /** Writes an array with one object for each row. */
  void writeJson(Writer out) throws IOException {
    JsonWriter json = new JsonWriter(out);
    json.setIndent("  ");
    json.beginArray();
    writeItems(
        item -> {
          json.beginObject();
          for (Map.Entry<String, Function<T, ?>> column : columns.entrySet()) {
            Object value = unwrap(column.getValue().apply(item));
            String text = formatCell(value);
            json.name(column.getKey());
            if (value instanceof Number && !text.isEmpty()) {
              json.jsonValue(text);
            } else {
              json.value(text.isEmpty() ? null : text);
            }
          }
          json.endObject();
        });
    json.endArray();
    out.write('\n');
  }

  // A stream's iterator would buffer all rows of a nested flatMap.
  private void writeItems(ItemWriter<T> writer) throws IOException {
    try {
      items
          .get()
          .forEachOrdered(
              item -> {
                try {
                  writer.writeItem(item);
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
