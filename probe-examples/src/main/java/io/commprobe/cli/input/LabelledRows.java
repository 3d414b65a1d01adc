package io.commprobe.cli.input;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Rewrites rows such as "Size (B): 8, Time (s): 0.000002" as a table with a header. */
final class LabelledRows {
  private static final Pattern CELL =
      Pattern.compile(
          "(\\p{L}[^:=,;|\\t]{0,40}+)[:=]\\s*+(\\d[\\d.]*+(?:[eE][+-]?\\d++)?)(?=[,;|\\s]|$)");

  /** Each line becomes this many: a header or an empty line, and then its values or its text. */
  static final int ENTRIES_PER_LINE = 2;

  private LabelledRows() {}

  /** Returns the lines with a header in place of the labels. */
  static List<String> rewriteLines(List<String> lines) {
    List<String> table = new ArrayList<>();
    String header = "";
    for (String line : lines) {
      List<MatchResult> cells = CELL.matcher(line.replace('"', ' ')).results().toList();
      String labels = joinGroup(cells, 1);
      boolean isRow = cells.size() > 1 && Header.isCandidate(labels);
      table.add(isRow && !labels.equals(header) ? labels : "");
      header = isRow ? labels : header;
      table.add(isRow ? joinGroup(cells, 2) : line);
    }
    return table;
  }

  private static String joinGroup(List<MatchResult> cells, int group) {
    return cells.stream().map(cell -> cell.group(group)).collect(Collectors.joining(";"));
  }
}
