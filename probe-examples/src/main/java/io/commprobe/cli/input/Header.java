package io.commprobe.cli.input;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A line that names a column of sizes, and one of times or rates.
 *
 * @param line the line
 * @param columns its columns, including any without a name
 * @param names the words of each column; empty for one without a name
 * @param hasCommas whether the line contains a comma, so that commas in rows may be separators
 * @param sizeIndex the column of message sizes
 * @param timeIndex the column that best represents the one-way time, or -1
 * @param bandwidthIndex the first column of bytes or bits per second, or -1
 */
record Header(
    Line line,
    List<Column> columns,
    List<String> names,
    boolean hasCommas,
    int sizeIndex,
    int timeIndex,
    int bandwidthIndex) {
  private static final Pattern HINT = Pattern.compile("(?i)size|byte|len");
  private static final Pattern SUFFIX = Pattern.compile("[(\\[/].*|in|[^(\\[]*[)\\]]");
  private static final Pattern PREFIX = Pattern.compile(Column.QUALIFIER + "|one way|round trip|/");
  // "Time Mean [s]", "BW peak[MB/sec]", "99% percentile[usec]"
  private static final Pattern TRAILING_QUALIFIER =
      Pattern.compile(
          "(?i)(time|latency|bw|bandwidth) (mean|avg|average|median|peak|min|max)[(\\[]|[\\d.]+% percentile|tps average");
  private static final Pattern SIZE_WITH_UNIT = Pattern.compile("(size|length) (bytes|b|[km]i?b)");

  private Header(Line line, List<Column> columns, boolean hasCommas) {
    this(
        line,
        columns,
        columns.stream().map(Column::words).toList(),
        hasCommas,
        findSizeIndex(columns),
        findTimeIndex(columns),
        findFirst(columns, Column::isBandwidth));
  }

  /** Returns whether {@code text} could be a header; a quick test before {@link #parse}. */
  static boolean isCandidate(String text) {
    return HINT.matcher(text).find();
  }

  /** Returns the header that stands for a table's missing one. */
  static Header of(String names) {
    return parse(Line.of(0, names)).orElseThrow();
  }

  /** Parses {@code line} with the separators that give the columns of {@code firstRow}, if any. */
  static Optional<Header> parse(Line line, Optional<Line> firstRow) {
    List<Header> candidates =
        Stream.of(line, line.splitAtAll(true, "  "), line.splitAtAll(true, " "))
            .flatMap(split -> parse(split).stream())
            .map(header -> new Header(header.line, header.columns, line.text().contains(",")))
            .toList();
    return candidates.stream()
        .filter(header -> firstRow.map(header::resplit).filter(header::fits).isPresent())
        // A row shorter than the header fits too, but is the worse match.
        .min(
            Comparator.comparing(
                header ->
                    header.resplit(firstRow.orElseThrow()).cells().size()
                        < header.countNamedColumns()))
        .or(() -> parse(line));
  }

  private static Optional<Header> parse(Line line) {
    if (line.cells().stream().anyMatch(NumberParser::isNumeral)) {
      return Optional.empty();
    }
    boolean spaced = line.separator() == ' ';
    List<Column> columns =
        (spaced ? splitNames(line.text()) : line.cells()).stream().map(Column::of).toList();
    long sizeCount = columns.stream().filter(Column::isSize).count();
    long metricCount =
        columns.stream().filter(column -> column.isTime() || column.isRate()).count();
    // A sentence may mention a size and a time too, but among many other words.
    boolean prose =
        spaced
            ? 2 * (sizeCount + metricCount) < columns.size()
            : columns.stream().anyMatch(column -> column.words().split(" ", -1).length > 6);
    return sizeCount > 0 && metricCount > 0 && !prose
        ? Optional.of(new Header(line, columns, line.separator() == ','))
        : Optional.empty();
  }

  // Between spaces, a name may be several words: "# Size  Avg Latency (us)".
  private static List<String> splitNames(String text) {
    List<String> names = new ArrayList<>();
    for (String run :
        text.replace('"', ' ').replaceFirst("^[\\s#%\\\\]+", "").strip().split(" {2,}", -1)) {
      String previous = "";
      List<String> words = List.of(run.split(" ", -1));
      for (int i = 0; i < words.size(); i++) {
        String word = words.get(i);
        String following = i + 1 < words.size() ? words.get(i + 1) : "";
        if (!previous.isEmpty()
            && (continuesName(previous, word)
                || TRAILING_QUALIFIER.matcher(previous + " " + word + following).lookingAt())) {
          names.add(names.remove(names.size() - 1) + " " + word);
        } else {
          names.add(word);
        }
        previous = word;
      }
    }
    return names;
  }

  private static boolean continuesName(String previous, String word) {
    Column before = Column.of(previous);
    Column next = Column.of(word);
    return SUFFIX.matcher(word).matches()
        || PREFIX.matcher(before.words()).matches()
        || ((next.words().matches("time|latency") || Units.findMicros(next.words()).isPresent())
            && before.isTime()
            && before.findTimeUnit().isEmpty())
        || SIZE_WITH_UNIT.matcher(before.words() + " " + next.words()).matches()
        || (before.words().equals("bandwidth") && next.isRate());
  }

  private static int findFirst(List<Column> columns, Predicate<Column> predicate) {
    return IntStream.range(0, columns.size())
        .filter(i -> predicate.test(columns.get(i)))
        .findFirst()
        .orElse(-1);
  }

  // With a derived datatype, OSU's "Size" is the extent in memory and not what is sent.
  private static int findSizeIndex(List<Column> columns) {
    int index = findFirst(columns, column -> column.words().equals("transmit size"));
    return index >= 0 ? index : findFirst(columns, Column::isSize);
  }

  private static int findTimeIndex(List<Column> columns) {
    int best = columns.stream().mapToInt(Column::getPreference).min().orElseThrow();
    return findFirst(columns, column -> best < 3 && column.getPreference() == best);
  }

  /** Returns this header as it occurs again in another line. */
  Header repeatAt(int number) {
    Line other = new Line(number, line.text(), line.separator(), line.cells());
    return new Header(other, columns, names, hasCommas, sizeIndex, timeIndex, bandwidthIndex);
  }

  /** Returns the column with exactly these words, or -1. */
  int findColumn(String words) {
    return names.indexOf(words);
  }

  /** Rejects a header with several equally likely size or time columns. */
  void checkUnambiguous() {
    int best = timeIndex() < 0 ? -1 : columns.get(timeIndex()).getPreference();
    List<String> times =
        columns.stream().filter(c -> c.getPreference() == best).map(Column::title).toList();
    List<String> sizes = columns.stream().filter(Column::isSize).map(Column::title).toList();
    if (times.size() > 1 || (sizes.size() > 1 && findColumn("transmit size") < 0)) {
      throw line.createError(
          "keep only one of the columns " + String.join(", ", times.size() > 1 ? times : sizes));
    }
  }

  /** Returns {@code row} split so that it fits this header, or unchanged if no split does. */
  Line resplit(Line row) {
    // A text cell may contain other separators, so the header's own comes first.
    Line own = line.separator() == ' ' ? row : row.splitAt(line.separator());
    return fits(own)
        ? own
        : Stream.of(row, row.splitAtAll(false, " "), row.splitAtAll(hasCommas, " "))
            .filter(this::fits)
            .findFirst()
            .orElse(row);
  }

  private int countNamedColumns() {
    return names.size() - Collections.frequency(names, "");
  }

  /** Returns whether {@code row} has these columns, and numbers as its size and its value. */
  boolean fits(Line row) {
    int valueIndex = Math.max(0, timeIndex() < 0 ? bandwidthIndex() : timeIndex());
    return align(row)
        .filter(
            cells ->
                NumberParser.isNumeral(cells.get(sizeIndex()))
                    && NumberParser.isNumeral(cells.get(valueIndex)))
        .isPresent();
  }

  /** Returns a row's cell for each column, unless the row has another shape. */
  Optional<List<String>> align(Line row) {
    // Between spaces there are no empty cells, so none can stand under a column without a name.
    if (row.cells().size() == columns.size() && (row.separator() != ' ' || !names.contains(""))) {
      return Optional.of(row.cells());
    }
    // Tabs may be doubled to align the columns, and empty cells may be added or omitted at the end.
    List<String> filled = new ArrayList<>(row.getFilledCells());
    if (filled.size() == countNamedColumns()) {
      return Optional.of(
          columns.stream().map(c -> c.words().isEmpty() ? "" : filled.remove(0)).toList());
    }
    List<String> cells = row.cells();
    boolean sameForm = row.separator() == line.separator() && row.separator() != ' ';
    return sameForm && cells.stream().skip(columns.size()).allMatch(String::isEmpty)
        ? Optional.of(
            IntStream.range(0, columns.size())
                .mapToObj(i -> i < cells.size() ? cells.get(i) : "")
                .toList())
        : Optional.empty();
  }
}
