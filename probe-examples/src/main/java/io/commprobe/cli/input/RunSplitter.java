package io.commprobe.cli.input;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Splits a table in which sizes repeat, such as one of several host pairs, into its runs. */
final class RunSplitter {
  private static final String COUNTER =
      "|run|trial|iter|iteration|rep|repeat|repetition|sample|date|timestamp|job|jobid";

  // One sender for all rows is still part of the name of each pair.
  private static final String SENDER = "sender|src|source|from|client";

  private static final Pattern FRACTION = Pattern.compile("-?\\d*[.,]\\d+");

  private RunSplitter() {}

  static List<Table> splitTable(Table table) {
    Header header = table.header().orElse(null);
    if (header == null || !table.rows().stream().allMatch(header::fits)) {
      return List.of(table);
    }
    List<List<String>> cells =
        table.rows().stream().map(row -> header.align(row).orElseThrow()).toList();
    if (cells.stream().map(row -> row.get(header.sizeIndex())).distinct().count() == cells.size()) {
      return List.of(table);
    }
    int columnCount = header.columns().size();
    Set<Integer> keyIndices = new TreeSet<>();
    IntStream.range(0, columnCount).filter(i -> isKey(header, cells, i)).forEach(keyIndices::add);
    if (!keyIndices.isEmpty()) {
      IntStream.range(0, columnCount)
          .filter(i -> header.columns().get(i).hasWord(SENDER))
          .forEach(keyIndices::add);
    }
    boolean counted = header.columns().stream().anyMatch(column -> column.hasWord(COUNTER));
    List<Table> runs = new ArrayList<>();
    Map<String, Table> runByKey = new HashMap<>();
    Map<String, Set<String>> sizesByKey = new HashMap<>();
    Map<String, String> lastSizeByKey = new HashMap<>();
    for (int i = 0; i < cells.size(); i++) {
      String key =
          keyIndices.stream()
              .map(cells.get(i)::get)
              .collect(Collectors.joining(" - "))
              .toLowerCase(Locale.ROOT);
      String size = cells.get(i).get(header.sizeIndex());
      Set<String> sizes = sizesByKey.computeIfAbsent(key, unused -> new HashSet<>());
      // Adjacent or counted repeats are samples of one run. Other repeats start another run.
      boolean adjacent = size.equals(lastSizeByKey.put(key, size));
      Table run = runByKey.get(key);
      if (run == null || (sizes.contains(size) && !counted && !adjacent)) {
        run = table.createPart(key);
        runByKey.put(key, run);
        runs.add(run);
        sizes.clear();
      }
      sizes.add(size);
      run.rows().add(table.rows().get(i));
    }
    return runs;
  }

  /** A key has no fractions, is no measurement, and differs between the rows of some size. */
  private static boolean isKey(Header header, List<List<String>> cells, int index) {
    Column column = header.columns().get(index);
    if (column.isTime() || column.isRate() || column.hasWord(COUNTER + "|iterations|repetitions")) {
      return false;
    }
    int sizeIndex = header.sizeIndex();
    return !SweepCsv.matches(header)
        && cells.stream().noneMatch(row -> FRACTION.matcher(row.get(index)).matches())
        && cells.stream().map(row -> List.of(row.get(sizeIndex), row.get(index))).distinct().count()
            > cells.stream().map(row -> row.get(sizeIndex)).distinct().count();
  }
}
