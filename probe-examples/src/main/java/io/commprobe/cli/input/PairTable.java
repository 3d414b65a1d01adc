package io.commprobe.cli.input;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Result;
import io.commprobe.links.LinkMatrix;
import java.io.IOException;
import java.io.LineNumberReader;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the rows of pair tables and square matrices in a file, among titles and comments. */
public final class PairTable {
  /**
   * The links of a table.
   *
   * @param bytes the message size of the bandwidths; 0 if the table has none
   */
  public record Links(LinkMatrix matrix, Conditions conditions, int bytes) implements Result {
    @Override
    public Set<Caveat> caveats() {
      return Set.of();
    }
  }

  private static final int MAX_TITLES = 20;
  private static final int MAX_QUOTED_LINES = 20;
  private final String fileName;
  private final PairRowReader rows = new PairRowReader();

  // The lines of text since the last row, the latest first.
  private final List<Line> titles = new ArrayList<>();
  private @Nullable PairColumns columns;

  // The receiver of each column of a square matrix; empty in a pair table.
  private List<String> receivers = List.of();

  private PairTable(String fileName) {
    this.fileName = fileName;
  }

  /** Returns the links in a text, or throws {@code BAD_INPUT}. */
  static Links readLinks(String fileName, Reader text) throws IOException {
    PairTable table = new PairTable(fileName);
    LineNumberReader in = new LineNumberReader(text);
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      if (line.chars().anyMatch(Character::isLetterOrDigit)) {
        table.acceptLine(in.getLineNumber(), Line.normalize(completeQuotedCell(line, in)));
      }
    }
    if (table.columns == null) {
      throw Line.createFileError(
          "it is not a saved link test or a square matrix of hosts, and no header names two hosts"
              + " and a latency or a bandwidth, like source,destination,latency_us,bandwidth_mb_per_s");
    }
    return table.rows.createLinks(fileName, table.columns.header);
  }

  /** Returns {@code line} with the further lines of a quoted cell that it leaves open. */
  private static String completeQuotedCell(String line, LineNumberReader in) throws IOException {
    Line first = new Line(in.getLineNumber(), line, ' ', List.of());
    String joined = line;
    while (Line.hasOpenCell(joined)) {
      String next = in.readLine();
      if (next == null || in.getLineNumber() > first.number() + MAX_QUOTED_LINES) {
        throw first.createError("a quoted cell has no closing quotation mark");
      }
      joined += "\n" + next;
    }
    return joined;
  }

  private void acceptLine(int number, String text) {
    boolean comment = text.stripLeading().startsWith("#");
    if (!comment && acceptRow(new Line(number, text, ' ', List.of()))) {
      titles.clear();
      return;
    }
    // A unit in brackets belongs to the name before it, also where spaces separate the columns.
    Line line = Line.of(number, text.replaceAll("^\\s*#+| +(?=[(\\[])", ""));
    Optional<PairColumns> header = PairColumns.parseHeader(line);
    if (header.isPresent()) {
      columns = header.get();
      receivers = List.of();
    } else if (!comment && columns != null && isDamagedRow(columns, line)) {
      String form =
          columns.square
              ? "one of its hosts and then " + receivers.size() + " values in each row, which"
              : "two hosts in each row, and values that";
      throw line.createError(
          "the table in line "
              + columns.header.number()
              + " needs "
              + form
              + " are numbers or empty");
    }
    // The next line may show that this one is the header of a square matrix.
    titles.add(0, line);
    titles.subList(Math.min(titles.size(), MAX_TITLES), titles.size()).clear();
  }

  /** Tells a row that cannot be read from a remark, a summary or the header of another matrix. */
  private boolean isDamagedRow(PairColumns table, Line text) {
    Line line = text.splitAt(table.header.separator());
    List<String> cells = line.getFilledCells();
    if (cells.isEmpty()
        || cells.get(0).matches("(?i)(total|sum|average|avg|mean|median|min|max)\\W*")
        || (table.square && cells.containsAll(receivers))) {
      return false;
    }
    return rows.hasHost(cells.get(0))
        || (cells.size() > 2
            && (line.separator() != ' ' || NumberParser.isNumeral(cells.get(cells.size() - 1))));
  }

  private boolean acceptRow(Line unsplit) {
    if (!titles.isEmpty()) {
      detectMatrix(titles.get(0), unsplit.splitAt(titles.get(0).separator()));
    }
    if (columns == null) {
      return false;
    }
    Line line = unsplit.splitAt(columns.header.separator());
    if (receivers.isEmpty()) {
      return rows.acceptRow(columns, line);
    }
    List<String> cells = removeBorders(line);
    int senderIndex = findName(receivers, cells.get(0));
    int cellCount = receivers.size() + 1;
    boolean isRow =
        senderIndex >= 0
            && cells.size() >= cellCount
            && cells.stream().skip(cellCount).allMatch(String::isEmpty);
    for (int index = 0; isRow && index < receivers.size(); index++) {
      List<String> pair =
          List.of(receivers.get(senderIndex), receivers.get(index), cells.get(index + 1));
      isRow = rows.acceptRow(columns, new Line(line.number(), line.text(), ',', pair));
    }
    return isRow;
  }

  private static int findName(List<String> names, String name) {
    return IntStream.range(0, names.size())
        .filter(index -> names.get(index).equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }

  /** Starts a square matrix if {@code row} has values after a name that {@code header} lists. */
  private void detectMatrix(Line header, Line row) {
    List<String> names = removeBorders(header);
    List<String> cells = removeBorders(row);
    // The header may lack the corner cell.
    int start = cells.size() > names.size() && !cells.get(cells.size() - 1).isEmpty() ? 0 : 1;
    List<String> hosts = names.stream().skip(start).filter(name -> !name.isEmpty()).toList();
    long valueCount = cells.stream().skip(1).filter(PairRowReader::isValue).count();
    // Below a header, a row with a second host belongs to that header.
    if (hosts.size() < 2
        || findName(hosts, cells.get(0)) < 0
        || valueCount < (columns == null ? 1 : Math.max(2, cells.size() - 1))) {
      return;
    }
    List<String> labels = new ArrayList<>(names.subList(0, start));
    titles.stream().skip(1).forEach(title -> labels.add(String.join(" ", title.getFilledCells())));
    labels.add(fileName);
    receivers = hosts;
    columns =
        labels.stream()
            .flatMap(label -> PairColumns.parseMatrixTitle(header, label).stream())
            .findFirst()
            .orElseThrow(
                () ->
                    header.createError(
                        "name the quantity and its unit in the corner cell or in a title, such as"
                            + " latency_us or bandwidth_mb_per_s"));
  }

  /** Returns the cells, without the empty ones outside the borders of a Markdown table. */
  private static List<String> removeBorders(Line line) {
    List<String> cells = line.cells();
    boolean bordered = line.text().strip().matches("\\|.*\\|") && cells.size() > 2;
    return bordered ? cells.subList(1, cells.size() - 1) : cells;
  }
}
