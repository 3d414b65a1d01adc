package io.commprobe.cli.input;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Expands a host list of Slurm, such as {@code rack[1-2]n[01-08,12],login}. */
final class HostList {
  private static final int MAX_NAMES = 1 << 20;

  // Text without brackets, a list of ranges in brackets, or the end of a name.
  private static final Pattern TOKEN = Pattern.compile("([^\\[\\],\\s]+)|\\[([^\\[\\]]*)]|[,\\s]");
  private static final Pattern RANGE = Pattern.compile("(\\d{1,18})(?:-(\\d{1,18}))?");

  private HostList() {}

  /** Returns the names in {@code list}, or throws an error of {@code line}. */
  static List<String> expandNames(String list, Line line) {
    List<String> names = new ArrayList<>();
    List<String> prefixes = List.of("");
    Matcher token = TOKEN.matcher(list + ",");
    for (int index = 0; index <= list.length(); index = token.end()) {
      if (!token.region(index, list.length() + 1).lookingAt()) {
        throw line.createError("the brackets in '" + list + "' do not match");
      }
      if (token.group(1) == null && token.group(2) == null) {
        prefixes.stream().filter(name -> !name.isEmpty()).forEach(names::add);
        prefixes = List.of("");
        continue;
      }
      int maxCount = (MAX_NAMES - names.size()) / prefixes.size();
      List<String> parts =
          token.group(1) != null
              ? List.of(token.group(1))
              : expandRanges(token.group(2), maxCount, line);
      prefixes = prefixes.stream().flatMap(prefix -> parts.stream().map(prefix::concat)).toList();
    }
    return names;
  }

  /** Pads each number with zeros to the width of its range's lower bound, as Slurm does. */
  private static List<String> expandRanges(String ranges, int maxCount, Line line) {
    List<String> numbers = new ArrayList<>();
    for (String text : ranges.split(",", -1)) {
      Matcher range = RANGE.matcher(text.strip());
      long low = range.matches() ? Long.parseLong(range.group(1)) : -1;
      long high = low < 0 || range.group(2) == null ? low : Long.parseLong(range.group(2));
      if (low < 0 || high < low) {
        throw line.createError("'" + text + "' is not a number or an ascending range like 01-16");
      }
      if (numbers.size() + high - low >= maxCount) {
        throw line.createError("a host list may have at most " + MAX_NAMES + " names");
      }
      for (long number = low; number <= high; number++) {
        String digits = Long.toString(number);
        numbers.add("0".repeat(Math.max(0, range.group(1).length() - digits.length())) + digits);
      }
    }
    return numbers;
  }
}
