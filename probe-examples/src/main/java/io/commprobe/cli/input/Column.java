package io.commprobe.cli.input;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the name of a column says about it.
 *
 * @param title the name as written
 * @param words its words in lower case, with single spaces between them
 */
record Column(String title, String words) {
  private static final String TIME_NOUN =
      "time|times|timing|latency|lat|t|duration|rtt|roundtrip|trip|oneway|way";
  private static final String SIZE_NOUN = "size|length|len|bytes?|nbytes|msgsize|msglen";
  static final String QUALIFIER =
      "avg|average|mean|median|min|max|tail|p\\d+|one|round|half|transfer|transmit|pure|coll|message|msg|in";

  private static final Pattern RATE =
      Pattern.compile(
          "bandwidth|throughput|\\bbw\\b|\\brate\\b|/ ?(s|sec|second)\\b|[bt]ps\\b|per (s|sec|second)\\b|\\b[kmg]bits?\\b");

  private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();
  private static final Pattern CAMEL_CASE_BOUNDARY = Pattern.compile("(?<=[a-z]{2})(?=[A-Z][a-z])");
  private static final Pattern SPLIT_UNIT = Pattern.compile("\\b(micro|milli|nano) s");

  // A corrupted micro sign stays in its word, since the remainder would mean seconds.
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\d?\uFFFD]+|/");

  static Column of(String title) {
    String lower = CAMEL_CASE_BOUNDARY.matcher(title).replaceAll(" ").toLowerCase(Locale.ROOT);
    String words =
        WORD.matcher(lower.replace('\u00b5', 'u').replace('\u03bc', 'u'))
            .results()
            .map(MatchResult::group)
            .collect(Collectors.joining(" "));
    return new Column(
        title, SPLIT_UNIT.matcher(words.replace("1 way", "one way")).replaceAll("$1s"));
  }

  /** Returns whether a word matches this pattern. */
  boolean hasWord(String pattern) {
    Matcher matcher = compileOnce(pattern).matcher("");
    for (String word : words.split(" ", -1)) {
      if (matcher.reset(word).matches()) {
        return true;
      }
    }
    return false;
  }

  private boolean hasOnlyWords(String pattern) {
    return Arrays.stream(words.split(" ", -1)).allMatch(compileOnce(pattern).asMatchPredicate());
  }

  private static Pattern compileOnce(String regex) {
    return PATTERNS.computeIfAbsent(regex, Pattern::compile);
  }

  // "time / s" is a time in seconds, not a rate.
  boolean isRate() {
    return RATE.matcher(words).find() && !words.matches("(" + TIME_NOUN + ") / \\w+");
  }

  /** Returns whether this is a rate of bytes or bits, and not of messages. */
  boolean isBandwidth() {
    return isRate() && hasWord("bandwidth|bw|throughput|[kmgt]?i?(b|bps|bits?|bytes?)");
  }

  boolean isTime() {
    return (hasWord(TIME_NOUN) || findTimeUnit().isPresent()) && !isRate();
  }

  boolean isSize() {
    return hasWord(SIZE_NOUN) && !isRate() && !isTime();
  }

  /** Returns the rank of this column as the one-way time: 0 is best, and 3 is unsuitable. */
  int getPreference() {
    if (!isTime()
        || hasWord(
            "min|minimum|max|maximum|low|high|p\\d+|tail|reverse|std|stddev|stdev|sd|sigma|err|error|total|percentile|variance|jitter")) {
      return 3;
    }
    if (hasWord("avg|average|mean") || isRoundTrip()) {
      return 2;
    }
    return hasWord("oneway|way") ? 0 : 1;
  }

  private boolean isRoundTrip() {
    return hasWord("rtt|roundtrip|trip") && !hasWord("half");
  }

  /** Returns the microseconds in the time unit that is named, if any. */
  Optional<Double> findTimeUnit() {
    return streamTimeUnits().max(Double::compare);
  }

  private Stream<Double> streamTimeUnits() {
    return Arrays.stream(words.split(" ", -1)).flatMap(word -> Units.findMicros(word).stream());
  }

  /** Returns the one-way microseconds per unit of this column. */
  double getOneWayMicrosPerUnit(Line header) {
    long unitCount = streamTimeUnits().distinct().count();
    boolean known =
        unitCount == 0
            ? hasOnlyWords(TIME_NOUN + "|" + QUALIFIER) && !title.matches(".*[(\\[].*")
            : unitCount == 1;
    if (!known || hasWord("x?\\d.*")) {
      throw header.createError("the unit of '" + title + "' is not known; use ns, us, ms or s");
    }
    return findTimeUnit().orElse(1.0) / (isRoundTrip() ? 2 : 1);
  }

  /** Returns the bytes per unit of this column. */
  double getBytesPerUnit(Line header) {
    if (!hasOnlyWords(
        SIZE_NOUN
            + "|"
            + QUALIFIER
            + "|b|kib|mib|/|of|n|num|number|payload|block|buffer|packet|data")) {
      throw header.createError("the unit of '" + title + "' is not known; use bytes, KiB or MiB");
    }
    if (hasWord("mib")) {
      return 1 << 20;
    }
    return hasWord("kib") ? 1 << 10 : 1;
  }
}
