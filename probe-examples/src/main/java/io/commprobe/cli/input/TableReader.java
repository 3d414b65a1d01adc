package io.commprobe.cli.input;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the tables in a log, among titles, warnings and line prefixes. */
final class TableReader {
  private static final int MAX_ROWS = 200_000;
  private static final int MAX_LINE_LENGTH = 2_000;
  private static final int MAX_CAPTIONS = 12;

  /** The number of lines below a header that are searched for its first row. */
  private static final int LOOKAHEAD_LINES = 100;

  /** After this many consecutive lines of text, a number may belong to another program's output. */
  private static final int INTERRUPTION_LINES = 3;

  private static final Pattern OWN_REPORT =
      Pattern.compile("(EuroBen s|S)weep of \\d+ sizes?( between .*)?");

  private final List<String> lines;
  private final int entriesPerLine;
  private final List<Table> tables = new ArrayList<>();
  private final List<Line> captions = new ArrayList<>();
  private final Set<String> currentSizes = new HashSet<>();
  private final Map<String, Header> headersByText = new HashMap<>();
  private final NetPipeConsole netPipe = new NetPipeConsole();
  private LinePrefix prefix;
  private Optional<Banner> banner = Optional.empty();
  private Optional<Banner> unsupportedBanner = Optional.empty();
  private Optional<Header> header = Optional.empty();
  private Optional<Table> current = Optional.empty();
  private String label = "";
  private boolean lacksSizes;
  private int rowCount;
  private int textLineCount;

  private TableReader(List<String> lines, int entriesPerLine, LinePrefix prefix) {
    this.lines = lines;
    this.entriesPerLine = entriesPerLine;
    this.prefix = prefix;
  }

  /** Returns the runs in {@code text}: at least one. */
  static List<Table> readTables(String text) {
    List<String> lines =
        text.lines()
            .map(line -> line.length() > MAX_LINE_LENGTH ? "" : Line.normalize(line))
            .toList();
    TableReader reader = new TableReader(lines, 1, LinePrefix.NONE);
    List<Table> tables = reader.findTables();
    if (tables.isEmpty()) {
      List<String> rewritten = LabelledRows.rewriteLines(lines);
      tables =
          new TableReader(rewritten, LabelledRows.ENTRIES_PER_LINE, LinePrefix.NONE).findTables();
    }
    if (tables.isEmpty()) {
      tables =
          lines.stream()
              .flatMap(line -> LinePrefix.findBeforeNumbers(line).stream())
              .findFirst()
              .map(prefix -> new TableReader(lines, 1, prefix).findTables())
              .filter(found -> found.stream().anyMatch(table -> table.rows().size() > 2))
              .orElse(List.of());
    }
    if (tables.isEmpty()) {
      throw reader
          .unsupportedBanner
          .flatMap(Banner::findError)
          .or(
              () ->
                  reader.header.map(h -> h.line().createError("this header has no rows below it")))
          .orElseGet(
              () ->
                  Line.createFileError(
                      "it is not a saved result, and has no table of sizes and times in UTF-8; "
                          + Table.SUPPORTED
                          + "; a table of hosts is read by diagnose"));
    }
    return tables.stream().flatMap(table -> RunSplitter.splitTable(table).stream()).toList();
  }

  private List<Table> findTables() {
    for (int index = 0; index < lines.size(); index++) {
      if (!lines.get(index).isBlank()) {
        acceptLine(index);
      }
    }
    tables.addAll(netPipe.finish());
    if (tables.stream().anyMatch(table -> table.header().isPresent())) {
      tables.removeIf(table -> table.header().isEmpty());
    }
    return tables;
  }

  private void acceptLine(int index) {
    String text = prefix.removeFrom(lines.get(index));
    if (text.isBlank()) {
      return;
    }
    Line line = createLine(index, text);
    if (OWN_REPORT.matcher(text).matches()) {
      throw line.createError("a text report is not read back; save the sweep as JSON or CSV");
    }
    if (netPipe.accept(line)) {
      countRow(line);
      return;
    }
    Optional<Banner> newBanner = Banner.parse(line);
    if (newBanner.isPresent()) {
      banner = newBanner;
      unsupportedBanner = unsupportedBanner.or(() -> newBanner.filter(b -> b.mode().isEmpty()));
      header = Optional.empty();
      current = Optional.empty();
      label = getLastCaption();
      lacksSizes = false;
      captions.clear();
      captions.add(line);
    } else if (!acceptHeader(index)) {
      Line sized = lacksSizes ? addSizeCell(line) : line;
      Line row = header.map(h -> h.resplit(sized)).orElse(sized);
      if (isRow(row) && (textLineCount < INTERRUPTION_LINES || resumesTable(row))) {
        addRow(row);
      } else if (text.chars().anyMatch(Character::isLetter)) {
        textLineCount++;
        captions.add(line);
        captions.subList(0, Math.max(0, captions.size() - MAX_CAPTIONS)).clear();
      }
    }
  }

  private Line createLine(int index, String text) {
    return Line.of(index / entriesPerLine + 1, text);
  }

  /** Returns whether the line at {@code index} is a header, and if so adopts it and its prefix. */
  private boolean acceptHeader(int index) {
    String text = lines.get(index);
    boolean barrier = header.isEmpty() && banner.filter(Banner::isBarrier).isPresent();
    if (!barrier && !Header.isCandidate(text)) {
      return false;
    }
    LinePrefix shared = prefix;
    Optional<Line> firstRow = Optional.empty();
    for (int next = index + 1;
        next < Math.min(lines.size(), index + LOOKAHEAD_LINES) && firstRow.isEmpty();
        next++) {
      Optional<LinePrefix> candidate = LinePrefix.findShared(text, lines.get(next));
      if (candidate.isPresent()) {
        shared = candidate.get();
        firstRow = Optional.of(createLine(next, shared.removeFrom(lines.get(next))));
      }
    }
    String unprefixed = shared.removeFrom(text);
    if (unprefixed.isBlank()) {
      return false;
    }
    Optional<Header> parsed =
        barrier
            ? parseHeader(
                createLine(index, "bytes  " + unprefixed.replace('#', ' ')),
                firstRow.map(TableReader::addSizeCell))
            : parseHeader(createLine(index, unprefixed), firstRow);
    if (parsed.isEmpty()) {
      return false;
    }
    endTable(header.map(Header::names).equals(parsed.map(Header::names)));
    header = parsed;
    prefix = shared;
    lacksSizes = barrier;
    textLineCount = 0;
    return true;
  }

  // A log repeats a few headers thousands of times, and parsing one takes as long as many rows.
  private Optional<Header> parseHeader(Line line, Optional<Line> firstRow) {
    Optional<Header> parsed =
        Optional.ofNullable(headersByText.get(line.text()))
            .filter(known -> firstRow.map(known::resplit).filter(known::fits).isPresent())
            .map(known -> known.repeatAt(line.number()))
            .or(() -> Header.parse(line, firstRow));
    parsed.ifPresent(found -> headersByText.put(line.text(), found));
    return parsed;
  }

  // A barrier counts as size 0.
  private static Line addSizeCell(Line row) {
    List<String> cells = row.getFilledCells();
    return !cells.isEmpty() && cells.stream().allMatch(NumberParser::isNumeral)
        ? Line.of(row.number(), "0  " + String.join("  ", cells))
        : row;
  }

  private String getLastCaption() {
    return captions.isEmpty() ? "" : captions.get(captions.size() - 1).text().strip();
  }

  // A banner also covers further tables with the same columns, unless their captions contradict it.
  private void endTable(boolean sameColumnsFollow) {
    if (current.isPresent()) {
      boolean continued = sameColumnsFollow && Table.findCaptionError(captions).isEmpty();
      if (!continued) {
        banner = Optional.empty();
      } else if (captions.stream().noneMatch(line -> TrafficKeywords.namesPingPong(line.text()))) {
        captions.addAll(0, current.get().captions());
      } else {
        banner = banner.filter(b -> b.mode().isPresent());
      }
    }
    current = Optional.empty();
  }

  // A corrupted row counts as a row, so that it is reported instead of being skipped as a remark.
  private boolean isRow(Line line) {
    List<String> cells = line.getFilledCells();
    if (cells.isEmpty() || cells.get(0).startsWith("#")) {
      return false;
    }
    long numberCount = cells.stream().filter(NumberParser::isNumeral).count();
    if (Table.findSkippedSize(line).isPresent()) {
      return true;
    }
    if (header.isEmpty() && current.isEmpty()) {
      return numberCount > 1 && numberCount == cells.size();
    }
    Optional<String> size = findSizeCell(line);
    String first = size.orElse(cells.get(0));
    if (NumberParser.isNumeral(first)) {
      // A sentence may start with a number too.
      return size.isPresent()
          || cells.size() == 1
          || (numberCount > 1 && cells.size() - numberCount < 3)
          || NumberParser.isNumeral(cells.get(1));
    }
    boolean sizeLike = first.isEmpty() || Character.isDigit(first.charAt(0));
    return sizeLike && numberCount > 0 && cells.size() - numberCount < 3;
  }

  // Only an intact row follows an interruption, and a known benchmark's sizes only increase.
  private boolean resumesTable(Line row) {
    if (header.isEmpty()) {
      return row.getFilledCells().size() > 1
          && row.getFilledCells().stream().allMatch(NumberParser::isNumeral);
    }
    if (!header.get().fits(row)) {
      return Table.findSkippedSize(row).isPresent();
    }
    return current.flatMap(Table::banner).isEmpty()
        || currentSizes.stream().allMatch(size -> compareSizes(size, getSizeCell(row)) < 0);
  }

  private static int compareSizes(String first, String second) {
    return first.length() == second.length()
        ? first.compareTo(second)
        : first.length() - second.length();
  }

  private String getSizeCell(Line row) {
    return findSizeCell(row).orElse(row.getFilledCells().get(0));
  }

  private Optional<String> findSizeCell(Line row) {
    return header.flatMap(h -> h.align(row).map(cells -> cells.get(h.sizeIndex())));
  }

  private void addRow(Line row) {
    if (Line.hasOpenCell(row.text())) {
      throw row.createError("a quoted cell has a line break, or no closing quotation mark");
    }
    String size = getSizeCell(row);
    // A title followed by a repeated size starts another table, even without a header.
    if (!captions.isEmpty() && currentSizes.contains(size)) {
      endTable(true);
    }
    if (current.isEmpty()) {
      current =
          Optional.of(
              new Table(
                  banner.filter(b -> b.announces(header)),
                  header,
                  List.copyOf(captions),
                  banner.isPresent() ? label : getLastCaption(),
                  "",
                  new ArrayList<>()));
      tables.add(current.get());
      currentSizes.clear();
    }
    current.get().rows().add(row);
    currentSizes.add(size);
    captions.clear();
    textLineCount = 0;
    countRow(row);
  }

  private void countRow(Line row) {
    if (++rowCount > MAX_ROWS) {
      throw row.createError("a file may have at most " + MAX_ROWS + " rows of numbers");
    }
  }
}
