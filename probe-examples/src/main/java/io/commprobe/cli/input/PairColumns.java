package io.commprobe.cli.input;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The meaning of the columns of a pair table. An absent column has the index -1. */
final class PairColumns {
  private static final String SENDER =
      "source|src|from|sender|send|client|origin|local|initiator|tx";
  private static final String RECEIVER =
      "destination|dst|dest|to|receiver|recv|server|target|remote|peer|partner|responder|rx";
  private static final String HOST = "(" + SENDER + "|" + RECEIVER + ")?(host|node|machine)(name)?";
  private static final String QUALIFIER = "name|id|ip|first|second|left|right|other|[xy012]";
  private static final String HOST_WORD =
      String.join("|", "(" + HOST + ")[ab012]?", SENDER, RECEIVER, QUALIFIER, "[abij]");
  private static final String RANK_WORD = ".*rank[ab012]?";
  private static final String SPREAD = "std|stddev|stdev|sd|err|error|variance|jitter";

  final Line header;
  final boolean square;
  final List<Integer> hosts;
  final List<Integer> ranks;
  final int latency;
  final int bandwidth;
  final int size;
  final double oneWayMicrosPerUnit;
  final double bytesPerSecondPerUnit;
  final double bytesPerUnit;

  // The further columns of our own link CSV.
  final int forward;
  final int reverse;
  final int verdict;
  final int note;
  final int direction;
  final int flags;

  private final List<Column> columns;

  private PairColumns(Line header, boolean square) {
    this.header = header;
    this.square = square;
    columns = header.cells().stream().map(Column::of).toList();
    hosts = findEnds(PairColumns::isHost);
    ranks = findEnds(column -> column.hasWord(RANK_WORD));
    bandwidth =
        findBest(
            PairColumns::isBandwidth,
            Comparator.comparing(column -> column.hasWord("min|max|peak|p\\d+|reverse|to")));
    // Beside a bandwidth, a plain time is the duration of the test.
    boolean anyTime = bandwidth < 0;
    latency =
        findBest(
            column ->
                isLatency(column)
                    || (anyTime && column.isTime() && column.findTimeUnit().isPresent()),
            Comparator.<Column, Boolean>comparing(column -> !isLatency(column))
                .thenComparing(Column::getPreference));
    size = findColumn("(message |msg )?(size|length)( .*)?|bytes");
    forward = findColumn("a to b mb per s");
    reverse = findColumn("b to a mb per s");
    verdict = findColumn("verdict|status");
    note = findColumn("note");
    direction = findColumn("direction");
    flags = findColumn("flags");
    // Only a header's units are checked.
    oneWayMicrosPerUnit =
        hosts.isEmpty() || latency < 0 ? 1 : columns.get(latency).getOneWayMicrosPerUnit(header);
    bytesPerSecondPerUnit =
        hosts.isEmpty() || bandwidth < 0 ? 1 : parseRateUnit(columns.get(bandwidth));
    bytesPerUnit = hosts.isEmpty() || size < 0 ? 1 : columns.get(size).getBytesPerUnit(header);
  }

  /** Returns the columns of {@code line}, if it names two hosts and a latency or a bandwidth. */
  static Optional<PairColumns> parseHeader(Line line) {
    return Optional.of(new PairColumns(line, false)).filter(PairColumns::isComplete);
  }

  /**
   * Returns the columns of a square matrix's cells, each read as a row of sender, receiver and
   * value, if {@code title} names the quantity.
   */
  static Optional<PairColumns> parseMatrixTitle(Line header, String title) {
    List<String> cells = List.of("from", "to", title);
    Line line = new Line(header.number(), header.text(), header.separator(), cells);
    return Optional.of(new PairColumns(line, true)).filter(PairColumns::isComplete);
  }

  private boolean isComplete() {
    return !hosts.isEmpty() && (latency >= 0 || bandwidth >= 0);
  }

  private static boolean isHost(Column column) {
    return Arrays.stream(column.words().split(" ", -1)).allMatch(word -> word.matches(HOST_WORD))
        && !column.words().matches(QUALIFIER);
  }

  private static boolean isLatency(Column column) {
    return column.hasWord("latency|lat|rtt|roundtrip|trip|oneway|way|delay")
        && !isBandwidth(column);
  }

  private static boolean isBandwidth(Column column) {
    return column.isBandwidth() || Units.findRate(column.title()).isPresent();
  }

  /** Returns the first sender column and the first receiver column that match, or no column. */
  private List<Integer> findEnds(Predicate<Column> filter) {
    List<Integer> matches = listMatches(filter);
    Predicate<Integer> isReceiver = i -> columns.get(i).hasWord("(" + RECEIVER + ").*|.*[b2]");
    List<Integer> senders = matches.stream().filter(isReceiver.negate()).toList();
    List<Integer> receivers = matches.stream().filter(isReceiver).toList();
    if (senders.isEmpty() || receivers.isEmpty()) {
      return matches.size() == 2 ? matches : List.of();
    }
    return List.of(senders.get(0), receivers.get(0));
  }

  private int findBest(Predicate<Column> filter, Comparator<Column> order) {
    return listMatches(filter.and(column -> !column.hasWord(SPREAD))).stream()
        .min(Comparator.comparing(columns::get, order))
        .orElse(-1);
  }

  private int findColumn(String wordsPattern) {
    return listMatches(column -> column.words().matches(wordsPattern)).stream()
        .findFirst()
        .orElse(-1);
  }

  private List<Integer> listMatches(Predicate<Column> filter) {
    return IntStream.range(0, columns.size())
        .filter(index -> filter.test(columns.get(index)))
        .boxed()
        .toList();
  }

  private double parseRateUnit(Column column) {
    String cause = "the unit of '" + column.title() + "' is not known; use one like MB/s or Gbit/s";
    return Units.findRate(column.title())
        .orElseThrow(() -> header.createError(cause))
        .getBytesPerSecond();
  }
}
