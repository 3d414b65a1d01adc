package io.commprobe.cli.input;

import java.util.List;
import java.util.regex.Pattern;

/** Reads the numbers of one table, with the decimal mark that the table as a whole shows. */
final class NumberParser {
  private static final String EXPONENT = "(?:[eE][+-]?\\d{1,3})?";
  private static final String GROUP_SEPARATORS = " '\u2019\u00a0\u202f";
  private static final Pattern WITH_POINT = compileNumeral('.', ',');
  private static final Pattern WITH_COMMA = compileNumeral(',', '.');
  private static final Pattern GROUP_SEPARATOR = Pattern.compile("[" + GROUP_SEPARATORS + "]");
  private static final Pattern GROUPED_INTEGER = Pattern.compile("[1-9]\\d{0,2}[.,](?!000)\\d{3}");

  private boolean pointObserved;
  private boolean commaObserved;

  private static Pattern compileNumeral(char mark, char group) {
    String integerPart = "(?:\\d++|[1-9]\\d{0,2}(?:[" + group + GROUP_SEPARATORS + "]\\d{3}){1,6})";
    return Pattern.compile(
        "[+-]?(?:" + integerPart + "(?:[" + mark + "]\\d++)?|[" + mark + "]\\d++)" + EXPONENT);
  }

  /** Returns whether a cell is like 1234.5, which needs no regular expression. */
  private static boolean isPlain(String cell) {
    int point = cell.indexOf('.');
    for (int i = 0; i < cell.length(); i++) {
      if (i != point && (cell.charAt(i) < '0' || cell.charAt(i) > '9')) {
        return false;
      }
    }
    return point < cell.length() - 1;
  }

  static boolean isNumeral(String cell) {
    return isPlain(cell)
        || (!cell.isEmpty()
            && Character.isDigit(cell.charAt(cell.length() - 1))
            && (WITH_POINT.matcher(cell).matches() || WITH_COMMA.matcher(cell).matches()));
  }

  /** Infers the decimal mark from a cell that can be read in only one way. */
  void observe(String cell) {
    if (pointObserved && isPlain(cell)) {
      return;
    }
    boolean point = WITH_POINT.matcher(cell).matches();
    boolean comma = WITH_COMMA.matcher(cell).matches();
    pointObserved |= point && !comma;
    commaObserved |= comma && !point;
  }

  /**
   * Infers the decimal mark from a count of bytes: it has no fraction, so a mark in it groups
   * digits.
   */
  void observeInteger(String cell) {
    if (GROUPED_INTEGER.matcher(cell).matches()) {
      pointObserved |= cell.contains(",");
      commaObserved |= cell.contains(".");
    }
  }

  /**
   * Infers the decimal mark from a column between semicolons: a comma in every row is a decimal
   * mark.
   */
  void observeSemicolonColumn(List<String> cells) {
    commaObserved |= !pointObserved && cells.stream().allMatch(cell -> cell.contains(","));
  }

  double parse(String cell, String valueName, Line line) {
    if (!commaObserved && isPlain(cell)) {
      return Double.parseDouble(cell);
    }
    if (!isNumeral(cell)) {
      throw line.createError(
          "the "
              + valueName
              + (cell.isEmpty() ? " is missing" : " '" + cell + "' is not a number"));
    }
    boolean point = WITH_POINT.matcher(cell).matches();
    boolean ambiguous =
        point
            && WITH_COMMA.matcher(cell).matches()
            && (cell.contains(",")
                ? pointObserved == commaObserved
                : cell.contains(".") && pointObserved && commaObserved);
    if (ambiguous) {
      throw line.createError(
          "the mark in '"
              + cell
              + "' could start decimals or group thousands; write numbers like 1234.5");
    }
    boolean decimalComma = !point || (commaObserved && !pointObserved);
    String digits = GROUP_SEPARATOR.matcher(cell).replaceAll("");
    return Double.parseDouble(
        decimalComma ? digits.replace(".", "").replace(',', '.') : digits.replace(",", ""));
  }
}
