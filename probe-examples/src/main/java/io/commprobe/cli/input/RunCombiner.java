package io.commprobe.cli.input;

import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Result;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.group.BufferKind;
import io.commprobe.group.Collective;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.group.GroupTiming;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Turns a log's tables into results. */
final class RunCombiner {
  /** Runs that differ by more than this factor probably measured different links. */
  private static final double MAX_SPREAD = 2;

  private static final int MAX_LISTED_NAMES = 8;

  // A pair before a collective, ping-pong before stream, a named tool, more processes, no options.
  private static final Comparator<Table> PREFERENCE =
      Comparator.comparing((Table table) -> table.findSuite().isPresent())
          .thenComparing(Table::getMode)
          .thenComparing(table -> table.banner().isEmpty())
          .thenComparing(table -> -BenchmarkName.of(table).processCount())
          .thenComparing(table -> BenchmarkName.of(table).options().size());

  private final Map<BenchmarkName, List<Table>> runsByName = new LinkedHashMap<>();

  /** Keeps the tables whose name has the words of {@code selector}. */
  RunCombiner(List<Table> tables, String selector) {
    for (Table table : tables) {
      runsByName.computeIfAbsent(BenchmarkName.of(table), unused -> new ArrayList<>()).add(table);
    }
    if (runsByName.keySet().stream().noneMatch(name -> name.matches(selector))) {
      throw Line.createFileError("--table '" + selector + "' matches none of " + listNames());
    }
    runsByName.keySet().removeIf(name -> !name.matches(selector));
  }

  private String listNames() {
    return Formats.formatList(
        runsByName.keySet().stream().map(name -> "'" + name + "'").toList(), MAX_LISTED_NAMES);
  }

  /** Returns every run by itself, or throws if one cannot be read. */
  List<Run> readAllRuns() {
    List<Run> all = new ArrayList<>();
    runsByName.forEach(
        (name, runs) -> {
          for (Table run : runs) {
            if (run.findSuite().isEmpty() && run.findError().isPresent()) {
              throw run.findError().orElseThrow();
            }
            Result result = combineRuns(name, List.of(run), note -> {});
            all.add(new Run(name.toString(), run.label(), run.rows().get(0).number(), result));
          }
        });
    return all;
  }

  /** Returns the median over the runs of the preferred benchmark. */
  Result readPreferred(Consumer<String> notes) {
    Table firstTable = runsByName.values().iterator().next().get(0);
    int tableCount = runsByName.values().stream().mapToInt(List::size).sum();
    runsByName.values().forEach(runs -> runs.removeIf(run -> run.findError().isPresent()));
    runsByName.values().removeIf(List::isEmpty);
    List<Table> runs =
        runsByName.values().stream()
            .min(Comparator.comparing(list -> list.get(0), PREFERENCE))
            .orElseThrow(() -> firstTable.findError().orElseThrow());
    BenchmarkName name = BenchmarkName.of(runs.get(0));
    if (runs.size() < tableCount) {
      runsByName.remove(name);
      notes.accept(
          ("read " + name.source() + " from line " + runs.get(0).rows().get(0).number())
              + (", and skipped " + Formats.formatCount(tableCount - runs.size(), "table"))
              + (runsByName.isEmpty()
                  ? " of other benchmarks"
                  : "; --table selects " + listNames()));
    }
    return combineRuns(name, runs, notes);
  }

  private static Result combineRuns(BenchmarkName name, List<Table> runs, Consumer<String> notes) {
    Table first = runs.get(0);
    Map<Integer, List<Measurement>> bySize = groupBySize(runs);
    List<String> remarks = new ArrayList<>(name.options());
    describeRuns(bySize.values()).ifPresent(remarks::add);
    remarks.forEach(notes);

    // The source keeps the remarks, so that a saved result and a report show them.
    Conditions original = bySize.values().iterator().next().get(0).conditions();
    remarks.add(0, original.path());
    Conditions conditions = RowReader.createConditions(String.join("; ", remarks), original.mode());
    List<Measurement> measurements =
        bySize.values().stream().map(repeats -> combineRepeats(repeats, conditions)).toList();
    List<Integer> skippedSizes =
        runs.stream()
            .flatMap(run -> run.rows().stream())
            .flatMap(row -> Table.findSkippedSize(row).stream())
            .filter(bytes -> !bySize.containsKey(bytes))
            .distinct()
            .toList();
    if (first.findSuite().isPresent()) {
      Optional<Collective> collective = first.banner().flatMap(Banner::findCollective);
      List<GroupMeasurement> times =
          measurements.stream().map(RunCombiner::toGroupMeasurement).toList();
      return new GroupResult(
          collective, 0, BufferKind.DIRECT, 0, times, skippedSizes, conditions, first.findSuite());
    }
    return SweepResult.of(
        measurements,
        runs.size() == 1 ? SweepCsv.readRefinements(first, conditions) : List.of(),
        skippedSizes);
  }

  private static GroupMeasurement toGroupMeasurement(Measurement point) {
    GroupTiming time = new GroupTiming(point.timing(), point.timing().highMicros(), 0, Set.of());
    return new GroupMeasurement(point.bytes(), time, Optional.empty());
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
