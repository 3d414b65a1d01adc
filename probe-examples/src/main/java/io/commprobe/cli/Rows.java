package io.commprobe.cli;

import com.google.gson.stream.JsonWriter;
import io.commprobe.internal.util.Formats;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;

/**
 * A machine-readable table that is streamed as CSV or JSON.
 *
 * @param header the column names, separated by commas
 * @param cells the rows; a cell is a number or a string, which is empty if there is no value
 */
record Rows(String header, Supplier<Stream<List<Object>>> cells) {
  private static final CSVFormat CSV = CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get();

  private interface RowWriter {
    void writeRow(List<Object> row) throws IOException;
  }

  /** Returns {@code value} with the precision of a cell: six significant digits. */
  static String formatDouble(double value) {
    return Formats.formatNumber(value, 6);
  }

  /** Returns the cell for an optional value. */
  static Object toCell(OptionalDouble value) {
    return value.isPresent() ? value.getAsDouble() : "";
  }

  void writeCsv(Writer out) throws IOException {
    out.write(header + "\n");
    StringBuilder line = new StringBuilder();
    writeRows(
        row -> {
          Object[] values = row.toArray();
          Arrays.setAll(values, i -> formatCell(values[i]));
          line.setLength(0);
          CSV.printRecord(line, values);
          out.append(line);
        });
  }

  private static Object formatCell(Object cell) {
    if (cell instanceof Double number) {
      return Double.isFinite(number) ? formatDouble(number) : "";
    }
    return cell instanceof String text ? escapeFormula(text) : cell;
  }

  /** Returns text that a spreadsheet does not evaluate as a formula. */
  private static String escapeFormula(String text) {
    String escaped = Formats.escapeControlCharacters(text);
    String stripped = escaped.stripLeading();
    return !stripped.isEmpty() && "=+-@".indexOf(stripped.charAt(0)) >= 0 ? "'" + escaped : escaped;
  }

  /** Writes an array with one object for each row. */
  void writeJson(Writer out) throws IOException {
    String[] names = header.split(",", -1);
    JsonWriter json = new JsonWriter(out);
    json.setIndent("  ");
    json.beginArray();
    writeRows(
        row -> {
          json.beginObject();
          for (int i = 0; i < names.length; i++) {
            writeJsonValue(row.get(i), json.name(names[i]));
          }
          json.endObject();
        });
    json.endArray();
    out.write('\n');
  }

  private static void writeJsonValue(Object cell, JsonWriter json) throws IOException {
    String formatted = formatCell(cell).toString();
    if (formatted.isEmpty()) {
      json.nullValue();
    } else if (cell instanceof Number) {
      json.value(new BigDecimal(formatted));
    } else {
      json.value(cell.toString());
    }
  }

  // A stream's iterator would buffer all rows of a nested flatMap.
  private void writeRows(RowWriter writer) throws IOException {
    try {
      cells
          .get()
          .forEachOrdered(
              row -> {
                try {
                  writer.writeRow(row);
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
