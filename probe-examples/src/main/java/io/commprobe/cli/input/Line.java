package io.commprobe.cli.input;

import io.commprobe.ProbeException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;

/**
 * A line of text, split into cells.
 *
 * @param number its line number in the file, from 1
 * @param text the line without its log prefix
 * @param separator the character between the cells; a space stands for any run of spaces
 * @param cells the cells, trimmed and unquoted
 */
record Line(int number, String text, char separator, List<String> cells) {
  private static final Pattern SPACES = Pattern.compile(" +");
  private static final Pattern OPEN_CELL = Pattern.compile("(^|[,;\\t])\"([^\"]++|\"\")*+$");
  private static final int QUOTED_CHARACTERS = 60;

  private static final Pattern ANSI_ESCAPE = Pattern.compile("\\e\\[[\\d;?]*+[A-Za-z]|\uFEFF");
  // A single no-break space before three digits groups them, unless it is the only separator.
  private static final Pattern UNICODE_SPACE =
      Pattern.compile("(?<!\\d)[\\p{Zs}&&[^ ]]|[\\p{Zs}&&[^ ]](?!\\d{3}(?!\\d))");

  /** Returns a line without colour codes and Unicode spaces. */
  static String normalize(String line) {
    if (line.chars().allMatch(c -> c != '\033' && c < 0x7f)) {
      return line;
    }
    String spaced = UNICODE_SPACE.matcher(ANSI_ESCAPE.matcher(line).replaceAll("")).replaceAll(" ");
    return spaced.matches(".*[\\s;|,].*") ? spaced : spaced.replaceAll("\\p{Zs}", " ");
  }

  /** Returns whether {@code text} ends inside a quoted cell, which the next line continues. */
  static boolean hasOpenCell(String text) {
    return text.indexOf('"') >= 0
        && !text.startsWith("#")
        && text.chars().filter(c -> c == '"').count() % 2 == 1
        && OPEN_CELL.matcher(text).find();
  }

  static Line of(int number, String text) {
    char separator = findSeparator(text);
    return new Line(number, text, separator, split(text, separator));
  }

  Line splitAt(char other) {
    return other == separator && !cells.isEmpty()
        ? this
        : new Line(number, text, other, split(text, other));
  }

  /**
   * Returns this line split at every kind of separator at once, for tools that mix them.
   *
   * @param commas whether a comma is a separator too, and not a decimal mark
   * @param replacement the spaces that replace each separator in {@link #text}
   */
  Line splitAtAll(boolean commas, String replacement) {
    String spaced =
        (commas ? text.replace(",", replacement) : text).replaceAll("[;|\\t\u00b1]", replacement);
    return new Line(number, spaced, ' ', split(spaced, ' '));
  }

  private static char findSeparator(String text) {
    for (char candidate : new char[] {';', '|', '\t'}) {
      if (text.strip().indexOf(candidate) >= 0) {
        return candidate;
      }
    }
    if (text.indexOf(',') < 0) {
      return ' ';
    }
    // In "8 0,25" the comma belongs to a number.
    List<String> words = split(text, ' ');
    boolean spacedNumbers = words.size() > 1 && words.stream().allMatch(NumberParser::isNumeral);
    return spacedNumbers ? ' ' : ',';
  }

  private static List<String> split(String text, char separator) {
    String[] cells =
        separator == ' '
            ? SPACES.split(text.replace('"', ' ').strip())
            : splitDelimited(text, separator);
    Arrays.setAll(cells, i -> cells[i].strip());
    return List.of(cells);
  }

  private static String[] splitDelimited(String text, char separator) {
    if (text.indexOf('"') < 0) {
      return text.split("\\" + separator, -1);
    }
    CSVFormat format = CSVFormat.DEFAULT.builder().setDelimiter(separator).get();
    String trimmed = text.replace(separator + " \"", separator + "\"").stripTrailing();
    try (CSVParser parser = CSVParser.parse(separator == '\t' ? text : trimmed, format)) {
      return parser.iterator().next().values();
    } catch (IOException | UncheckedIOException e) {
      // A log's quotation marks may be unbalanced.
      return splitDelimited(text.replace('"', ' '), separator);
    }
  }

  List<String> getFilledCells() {
    return cells.contains("") ? cells.stream().filter(cell -> !cell.isEmpty()).toList() : cells;
  }

  /** Returns the exception for an error in this line. */
  ProbeException createError(String cause) {
    String excerpt = text.strip().replaceAll("\\s+", " ");
    if (excerpt.length() > QUOTED_CHARACTERS) {
      excerpt = excerpt.substring(0, QUOTED_CHARACTERS) + "...";
    }
    return createFileError("line " + number + " (" + excerpt + "): " + cause);
  }

  static ProbeException createFileError(String message) {
    return new ProbeException(ProbeException.Kind.BAD_INPUT, message);
  }
}
