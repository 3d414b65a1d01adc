package io.commprobe.cli.input;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A line under a header.
 *
 * @param line the line
 * @param header the names of its columns
 * @param cells one cell for each column
 * @param numberParser the parser of the row's table
 */
record Row(Line line, Header header, List<String> cells, NumberParser numberParser) {
  double parseCell(int index, String valueName) {
    return numberParser.parse(cells.get(index), valueName, line);
  }

  /** Returns the cell of a column in lower case, or "" if the table has no such column. */
  String getCell(String column) {
    int index = header.findColumn(column);
    return index < 0 ? "" : cells.get(index).toLowerCase(Locale.ROOT);
  }

  Optional<Double> findNumber(String column) {
    return Optional.of(getCell(column))
        .filter(cell -> !cell.isEmpty())
        .map(cell -> numberParser.parse(cell, column, line));
  }
}
