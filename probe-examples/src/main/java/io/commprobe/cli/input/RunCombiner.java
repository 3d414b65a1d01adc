package io.commprobe.cli.input;

import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Selects one benchmark among a log's tables, and combines its runs by their median. */
final class RunCombiner {
  /** Runs that differ by more than this factor probably measured different links. */
  private static final double MAX_SPREAD = 2;

  private static final Pattern GROUP_COUNT = Pattern.compile("(?i)(\\d+)\\W+groups\\W+of\\b");

  private static final Pattern OSU_OPTION =
      Pattern.compile("(send|receive) buffer on (device|managed)|persistent(?= test)");

  /** Ping-pong before stream before bidirectional; then one pair, a named tool, no options. */
  private static final Comparator<Table> PREFERENCE =
      Comparator.comparing(Table::getMode)
          .thenComparing(table -> describeConcurrency(table).isPresent())
          .thenComparing(table -> table.banner().isEmpty())
          .thenComparing(table -> describeVariant(table).isPresent());

  private RunCombiner() {}

  static SweepResult combine(List<Table> tables, Consumer<String> notes) {
    List<Table> supported = tables.stream().filter(table -> table.findError().isEmpty()).toList();
    if (supported.isEmpty()) {
      throw tables.get(0).findError().orElseThrow();
    }
    Table first = supported.stream().min(PREFERENCE).orElseThrow();
    List<Table> runs =
        supported.stream()
            .filter(
                table ->
                    table.getSource().equals(first.getSource())
                        && describeVariant(table).equals(describeVariant(first))
                        && describeConcurrency(table).equals(describeConcurrency(first)))
            .toList();
    Map<Integer, List<Measurement>> bySize = groupBySize(runs);
    if (runs.size() < tables.size()) {
      notes.accept(
          "read "
              + first.getSource()
              + " from line "
              + first.rows().get(0).number()
              + ", and skipped "
              + Formats.formatCount(tables.size() - runs.size(), "table")
              + " of other benchmarks");
    }
    List<String> remarks = new ArrayList<>();
    describeVariant(first).ifPresent(remarks::add);
    describeConcurrency(first).ifPresent(remarks::add);
    describeRuns(bySize.values()).ifPresent(remarks::add);
    remarks.forEach(notes);

    // The source keeps the remarks, so that a saved result and a report show them.
    Conditions original = bySize.values().iterator().next().get(0).conditions();
    remarks.add(0, original.path());
    Conditions conditions = RowReader.createConditions(String.join("; ", remarks), original.mode());
    List<Integer> skippedSizes =
        runs.stream()
            .flatMap(run -> run.rows().stream())
            .flatMap(row -> Table.findSkippedSize(row).stream())
            .filter(bytes -> !bySize.containsKey(bytes))
            .distinct()
            .toList();
    return SweepResult.of(
        bySize.values().stream().map(repeats -> combineRepeats(repeats, conditions)).toList(),
        runs.size() == 1 ? SweepCsv.readRefinements(first, conditions) : List.of(),
        skippedSizes);
  }

  private static Map<Integer, List<Measurement>> groupBySize(List<Table> runs) {
    List<Measurement> all = runs.stream().flatMap(run -> run.readMeasurements().stream()).toList();
    if (all.isEmpty()) {
      throw runs.get(0).rows().get(0).createError("no row of this table has a measurement");
    }
    if (all.stream().map(measurement -> measurement.conditions().mode()).distinct().count() > 1) {
      throw Line.createFileError("its rows have different modes; keep one mode in a file");
    }
    return all.stream()
        .collect(Collectors.groupingBy(Measurement::bytes, TreeMap::new, Collectors.toList()));
  }

  /** Returns the options in OSU's title lines that change what a program measures. */
  private static Optional<String> describeVariant(Table table) {
    String options =
        table.captions().stream()
            .flatMap(line -> OSU_OPTION.matcher(Column.of(line.text()).words()).results())
            .map(MatchResult::group)
            .distinct()
            .collect(Collectors.joining(", "));
    return Optional.of(options).filter(text -> !text.isEmpty());
  }

  private static Optional<String> describeConcurrency(Table table) {
    Optional<String> count =
        table.captions().stream()
            .flatMap(line -> GROUP_COUNT.matcher(line.text()).results())
            .map(match -> match.group(1))
            .findFirst();
    if (count.isPresent() || table.getSource().equals(Banner.MULTI_PING_PONG)) {
      return Optional.of(count.orElse("several") + " pairs ran concurrently");
    }
    return Optional.of("the mean over all pairs, which ran concurrently")
        .filter(note -> table.getSource().equals(Banner.MULTI_LATENCY));
  }

  private static Optional<String> describeRuns(Collection<List<Measurement>> sizes) {
    int runCount = sizes.stream().mapToInt(List::size).max().orElseThrow();
    if (runCount == 1) {
      return Optional.empty();
    }
    double spread =
        OrderStatistics.computeMedian(
            sizes.stream()
                .filter(repeats -> repeats.size() > 1)
                .map(repeats -> Arrays.stream(getMicros(repeats)).summaryStatistics())
                .mapToDouble(micros -> micros.getMax() / micros.getMin())
                .toArray());
    String warning =
        ", which differ by a factor of "
            + Formats.formatFixed(spread, 1)
            + " and may have had different settings";
    return Optional.of(
        "the median of " + runCount + " runs" + (spread > MAX_SPREAD ? warning : ""));
  }

  private static double[] getMicros(List<Measurement> repeats) {
    return repeats.stream().mapToDouble(Measurement::oneWayMicros).toArray();
  }

  private static Measurement combineRepeats(List<Measurement> repeats, Conditions conditions) {
    return new Measurement(
        repeats.get(0).bytes(),
        combineTimings(repeats.stream().map(Measurement::timing).toList()).orElseThrow(),
        combineTimings(repeats.stream().flatMap(repeat -> repeat.reverse().stream()).toList()),
        RoundTrips.none(),
        repeats.stream().flatMap(repeat -> repeat.caveats().stream()).collect(Collectors.toSet()),
        conditions,
        repeats.stream().mapToInt(Measurement::verifiedMessages).min().orElseThrow());
  }

  /** Returns the median of the runs, with their range as its interval. */
  private static Optional<Timing> combineTimings(List<Timing> runs) {
    if (runs.size() < 2) {
      return runs.stream().findFirst();
    }
    double[] micros = runs.stream().mapToDouble(Timing::medianMicros).toArray();
    DoubleSummaryStatistics summary = Arrays.stream(micros).summaryStatistics();
    return Optional.of(
        new Timing(
            OrderStatistics.computeMedian(micros),
            summary.getMin(),
            summary.getMax(),
            summary.getMin(),
            summary.getAverage(),
            micros.length,
            micros.length));
  }
}
