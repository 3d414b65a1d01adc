package io.commprobe.cli.input;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The text that a launcher, a logger or a mail client put at the start of each line. It is inferred
 * from the table: whatever the header and the rows start with alike, ignoring the values of numbers
 * and the names of days and months.
 */
final class LinePrefix {
  private static final int MAX_TOKENS = 100;
  private static final String NUMBER = "\\d++";
  private static final String CALENDAR_NAME =
      "(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
  private static final Pattern CALENDAR = Pattern.compile(CALENDAR_NAME);
  private static final Pattern TOKEN = Pattern.compile("\\d+|\\p{L}+|\\S");
  private static final Pattern TABLE_SYNTAX = Pattern.compile("[\\s,;|\"#%]*");
  private static final Pattern ROW_START = Pattern.compile("[\\s\",;|]*+\\d++[\\s\",;|.]");
  private static final Pattern TAGGED_NUMBERS =
      Pattern.compile(
          "([#%]++|[^#]*(?:[>\\]]:?|:(?=\\s)|\\d:\\d\\d(?:[.,]\\d+)?Z?(?=\\s)))\\s*+\\d++[\\s.,][\\d\\s.,eE+-]*+");

  static final LinePrefix NONE = new LinePrefix("");

  private final Pattern pattern;
  private final boolean removedInsideLines;

  private LinePrefix(String example) {
    List<String> tokens =
        TOKEN.matcher(example).results().limit(MAX_TOKENS).map(MatchResult::group).toList();
    pattern =
        Pattern.compile(
            tokens.stream().map(token -> "\\s*+" + toRegex(token)).collect(Collectors.joining()),
            Pattern.CASE_INSENSITIVE);
    // A launcher tags each piece of output that it forwards, even in the middle of a line.
    removedInsideLines = tokens.contains("]");
  }

  /**
   * Returns the longest prefix of both lines that is not part of the table's own syntax, if a
   * number follows it in {@code row}.
   */
  static Optional<LinePrefix> findShared(String header, String row) {
    Matcher headerTokens = TOKEN.matcher(header);
    Matcher rowTokens = TOKEN.matcher(row);
    int headerEnd = 0;
    int rowEnd = 0;
    for (int count = 0;
        count < MAX_TOKENS
            && headerTokens.find()
            && rowTokens.find()
            && toRegex(headerTokens.group()).equals(toRegex(rowTokens.group()));
        count++) {
      if (!"\"#%".contains(headerTokens.group())) {
        headerEnd = headerTokens.end();
        rowEnd = rowTokens.end();
      }
    }
    if (!ROW_START.matcher(row.substring(rowEnd)).lookingAt()) {
      return Optional.empty();
    }
    String shared = header.substring(0, headerEnd);
    return Optional.of(TABLE_SYNTAX.matcher(shared).matches() ? NONE : new LinePrefix(shared));
  }

  /** Returns the tag, quotation mark, timestamp or comment sign before a row of numbers. */
  static Optional<LinePrefix> findBeforeNumbers(String row) {
    Matcher matcher = TAGGED_NUMBERS.matcher(row);
    return matcher.matches() ? Optional.of(new LinePrefix(matcher.group(1))) : Optional.empty();
  }

  private static String toRegex(String token) {
    if (Character.isDigit(token.charAt(0))) {
      return NUMBER;
    }
    return CALENDAR.matcher(token.toLowerCase(Locale.ROOT)).matches()
        ? CALENDAR_NAME
        : Pattern.quote(token);
  }

  /** Returns {@code text} without this prefix, or unchanged if it starts otherwise. */
  String removeFrom(String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.lookingAt()) {
      return text;
    }
    String remainder = text.substring(matcher.end());
    return removedInsideLines ? pattern.matcher(remainder).replaceAll(" ") : remainder;
  }
}
