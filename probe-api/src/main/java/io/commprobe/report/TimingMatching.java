package io.commprobe.report;

import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.group.OperationMeasurement;
import io.commprobe.group.OperationsResult;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.stats.SampleError;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.report.Matching.Medium;
import io.commprobe.report.Matching.Series;
import io.commprobe.report.Matching.Statistic;
import io.commprobe.report.Matching.Time;
import io.commprobe.report.Matching.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Matches pair and group results by message size, and an application's operations by name. */
final class TimingMatching implements Matching {
  // No network is faster, so a table that names no hosts ran inside one.
  private static final double MIN_NETWORK_LATENCY_MICROS = 0.7;

  private static final Pattern TOOLS_WITH_MEANS = Pattern.compile("(?i)osu|omb|imb|mpich");

  /** Identifies a time within a result: by {@code bytes}, or by a non-empty {@code operation}. */
  private record Key(String metric, int bytes, String operation) {
    String format(IntFunction<String> sizeFormatter) {
      return operation.isEmpty() ? sizeFormatter.apply(bytes) : operation;
    }
  }

  private final Map<String, Series> seriesByMetric = new LinkedHashMap<>();
  private final List<String> notes = new ArrayList<>();

  TimingMatching(List<Result> baselines, Result current) {
    boolean bySize = !(current instanceof OperationsResult);
    Map<Key, Time> currentTimes = extractTimes(current);
    Map<Key, List<Time>> baselineTimes = new LinkedHashMap<>();
    for (Result baseline : baselines) {
      Map<Key, Time> times = extractTimes(baseline);
      if (Collections.disjoint(times.keySet(), currentTimes.keySet())) {
        throw Checks.createBadInput(
            "the number of " + (bySize ? "message sizes" : "operations") + " in both results",
            "at least 1",
            0);
      }
      times.forEach(
          (key, time) -> baselineTimes.computeIfAbsent(key, unused -> new ArrayList<>()).add(time));
    }
    Medium medium =
        Medium.of(
            current,
            Set.copyOf(current.conditions().hosts()).size() == 1
                || baselines.stream().anyMatch(TimingMatching::isSharedMemoryTable)
                || isSharedMemoryTable(current));
    currentTimes.forEach(
        (key, time) -> {
          List<Time> times = baselineTimes.get(key);
          if (times != null) {
            Series series =
                seriesByMetric.computeIfAbsent(
                    key.metric,
                    unused -> new Series(new ArrayList<>(), new ArrayList<>(), List.of(), 0));
            series
                .values()
                .add(
                    new Value(
                        () -> key.format(Integer::toString), key.metric, times, time, medium));
            if (bySize) {
              series.sizes().add(key.bytes);
            }
          }
        });
    String noun = bySize ? "size" : "operation";
    addUnmatchedNote(noun, "earlier", baselineTimes.keySet(), currentTimes.keySet());
    addUnmatchedNote(noun, "later", currentTimes.keySet(), baselineTimes.keySet());
  }

  private static boolean isSharedMemoryTable(Result result) {
    Conditions conditions = result.conditions();
    return conditions.hosts().isEmpty()
        && !conditions.path().isEmpty()
        && conditions.mode() == Mode.PING_PONG
        && result instanceof SweepResult sweep
        && sweep.measurements().stream()
            .anyMatch(m -> m.oneWayMicros() < MIN_NETWORK_LATENCY_MICROS);
  }

  /** Returns the times of a result in ascending size. A repeated size gets its median. */
  private static Map<Key, Time> extractTimes(Result result) {
    Map<Key, List<Timing>> timings = new LinkedHashMap<>();
    BiConsumer<Key, Timing> sink =
        (key, timing) -> timings.computeIfAbsent(key, unused -> new ArrayList<>()).add(timing);
    if (result instanceof GroupResult group) {
      for (GroupMeasurement measurement : group.measurements()) {
        // A collective of no data returns at once, and its time is the clock's resolution.
        if (measurement.bytes() == 0 && group.measurements().size() > 1) {
          continue;
        }
        sink.accept(new Key("time", measurement.bytes(), ""), measurement.time().timing());
        Key key = new Key("non-blocking time", measurement.bytes(), "");
        measurement.overlap().ifPresent(overlap -> sink.accept(key, overlap.nonBlocking()));
      }
    } else if (result instanceof OperationsResult operations) {
      for (OperationMeasurement measurement : operations.measurements()) {
        sink.accept(new Key("time", 0, measurement.name()), measurement.time().timing());
      }
    } else {
      for (Measurement measurement :
          result instanceof SweepResult sweep
              ? sweep.measurements()
              : List.of((Measurement) result)) {
        sink.accept(new Key("time", measurement.bytes(), ""), measurement.timing());
        Key key = new Key("reverse time", measurement.bytes(), "");
        measurement.reverse().ifPresent(reverse -> sink.accept(key, reverse));
      }
    }
    Statistic statistic =
        TOOLS_WITH_MEANS.matcher(result.conditions().path()).lookingAt()
            ? Statistic.MEAN
            : Statistic.MEDIAN;
    Map<Key, Time> times = new LinkedHashMap<>();
    timings.forEach(
        (key, repeats) ->
            times.put(
                key,
                new Time(
                    computeMedian(repeats, Timing::medianMicros),
                    computeMedian(repeats, TimingMatching::computeError),
                    statistic)));
    return times;
  }

  private static double computeError(Timing timing) {
    return SampleError.estimateError(
        timing.medianMicros(), timing.minMicros(), timing.relativeError());
  }

  private static double computeMedian(List<Timing> timings, ToDoubleFunction<Timing> statistic) {
    return OrderStatistics.computeMedian(timings.stream().mapToDouble(statistic).toArray());
  }

  private void addUnmatchedNote(String noun, String run, Set<Key> keys, Set<Key> otherKeys) {
    List<String> names =
        keys.stream()
            .filter(key -> key.metric.equals("time") && !otherKeys.contains(key))
            .map(key -> key.format(Formats::formatSize))
            .toList();
    Compatibility.describeUnmatched(noun, run, names).ifPresent(notes::add);
  }

  @Override
  public Stream<Series> streamSeries(double minRatio) {
    return seriesByMetric.values().stream();
  }

  @Override
  public List<String> createNotes() {
    return notes;
  }
}
