package io.commprobe.cli;

import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.group.GroupTiming;
import io.commprobe.group.LoadResult;
import io.commprobe.group.OperationMeasurement;
import io.commprobe.group.OperationsResult;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Tier;
import io.commprobe.links.Verdict;
import io.commprobe.monitor.LinkEvent;
import io.commprobe.monitor.LinkSample;
import io.commprobe.monitor.MonitorSnapshot;
import io.commprobe.placement.Placement;
import io.commprobe.report.Comparison;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The CSV table of each kind of result. */
final class ResultCsv {
  /** A row of a load measurement, with the cells that its part has. */
  private record LoadRow(String part, Object name, Map<String, ?> cells) {}

  private ResultCsv() {}

  static Rows<?> createTable(Result result) {
    if (result instanceof Measurement measurement) {
      return createSizeTable(List.of(measurement), List.of());
    } else if (result instanceof SweepResult sweep) {
      return createSizeTable(sweep.measurements(), sweep.refinements());
    } else if (result instanceof LinkReport report) {
      return createLinkTable(report);
    } else if (result instanceof MonitorSnapshot snapshot) {
      return createMonitorTable(snapshot);
    } else if (result instanceof Placement placement) {
      return createPlacementTable(placement);
    } else if (result instanceof GroupResult group) {
      return createGroupTable(group);
    } else if (result instanceof LoadResult load) {
      return createLoadTable(load);
    } else if (result instanceof OperationsResult operations) {
      return createOperationTable(operations);
    }
    return createChangeTable(Map.of("", (Comparison) result));
  }

  /** Lists each refinement in the row of the next larger size, or else in the last row. */
  private static Rows<?> createSizeTable(List<Measurement> sizes, List<Measurement> refinements) {
    IdentityHashMap<Measurement, String> refinementCells = new IdentityHashMap<>();
    int row = 0;
    for (Measurement refinement : refinements) {
      while (row < sizes.size() - 1 && sizes.get(row).bytes() < refinement.bytes()) {
        row++;
      }
      refinementCells.merge(sizes.get(row), formatRefinement(refinement), (a, b) -> a + " " + b);
    }
    Rows<Measurement> table =
        new Rows<>(sizes::stream)
            .add("bytes", Measurement::bytes)
            .add("one_way_us", Measurement::oneWayMicros)
            .add("mb_per_s", m -> m.bandwidthBytesPerSecond() / 1e6);
    return addStatistics(table, Measurement::timing, Measurement::p99OneWayMicros)
        .add("messages_per_s", Measurement::messagesPerSecond)
        .add("reverse_us", m -> m.reverse().map(Timing::medianMicros))
        .add("reverse_mb_per_s", m -> m.reverse().map(timing -> m.bytes() / timing.medianMicros()))
        .add("mode", m -> m.conditions().mode())
        .add("caveats", Measurement::caveats)
        .add("direction", m -> formatDirection(m.conditions().mode()))
        .add("verified_messages", Measurement::verifiedMessages)
        .add("refinements", m -> refinementCells.getOrDefault(m, ""));
  }

  private static String formatRefinement(Measurement refinement) {
    Timing timing = refinement.timing();
    return Stream.of(
            refinement.bytes(), timing.medianMicros(), timing.lowMicros(), timing.highMicros())
        .map(Rows::formatCell)
        .collect(Collectors.joining(":"));
  }

  private static <T> Rows<T> addStatistics(
      Rows<T> table, Function<T, Timing> toTiming, Function<T, ?> toP99Micros) {
    return table
        .add("low_us", toTiming.andThen(Timing::lowMicros))
        .add("high_us", toTiming.andThen(Timing::highMicros))
        .add("min_us", toTiming.andThen(Timing::minMicros))
        .add("mean_us", toTiming.andThen(Timing::meanMicros))
        .add("p99_us", toP99Micros)
        .add("samples", toTiming.andThen(Timing::samples))
        .add("repetitions", toTiming.andThen(Timing::repetitions));
  }

  private static <T> Rows<T> addGroupTiming(Rows<T> table, Function<T, GroupTiming> toTime) {
    table.add("median_us", toTime.andThen(GroupTiming::medianMicros));
    return addStatistics(
            table, toTime.andThen(GroupTiming::timing), toTime.andThen(ResultCsv::getP99Micros))
        .add("slowest_rank", toTime.andThen(GroupTiming::slowestRank))
        .add("caveats", toTime.andThen(GroupTiming::caveats));
  }

  private static double getP99Micros(GroupTiming time) {
    return time.hasP99() ? time.p99Micros() : Double.NaN;
  }

  private static Rows<?> createGroupTable(GroupResult group) {
    Rows<GroupMeasurement> table = new Rows<>(group.measurements()::stream);
    addGroupTiming(table.add("bytes", GroupMeasurement::bytes), GroupMeasurement::time)
        .add("non_blocking_us", m -> m.overlap().map(o -> o.nonBlocking().medianMicros()))
        .add("overlap_percent", m -> m.overlap().map(o -> 100 * o.fraction()))
        .add("operation", m -> group.getOperationName())
        .add("buffer", m -> group.bufferKind())
        .add("working_set_bytes", m -> group.workingSetBytes());
    boolean imported = group.importedDefinition().isPresent();
    return imported ? table.fillOnly("bytes", "median_us", "operation") : table;
  }

  private static Rows<?> createOperationTable(OperationsResult operations) {
    String lead = operations.leadSignificant() ? "fastest" : "fastest within the noise";
    Rows<OperationMeasurement> table = new Rows<>(operations.measurements()::stream);
    return addGroupTiming(table.add("operation", OperationMeasurement::name), m -> m.time())
        .add("note", m -> m.name().equals(operations.getFastestName()) ? lead : "");
  }

  private static Rows<?> createLinkTable(LinkReport report) {
    if (report.matrix().isEmpty()) {
      throw new ProbeException(
          ProbeException.Kind.BAD_INPUT,
          "CSV lists every link, but this link test has no matrix; use another format");
    }
    List<String> hosts = report.conditions().hosts();
    List<String> switches =
        hosts.stream()
            .map(host -> String.join("/", report.topology().getSwitchPath(host)))
            .toList();
    boolean ranksKnown = !report.conditions().ranks().isEmpty();
    Function<Link, Optional<Tier>> findTier =
        link -> report.findTier(hosts.get(link.rankA()), hosts.get(link.rankB()));
    DoubleUnaryOperator toRate =
        micros -> omitZero(Link.toBytesPerSecond(report.bytes(), micros) / 1e6);
    return new Rows<>(() -> report.matrix().stream().<Link>mapMulti(LinkMatrix::forEach))
        .add("rank_a", link -> ranksKnown ? link.rankA() : "")
        .add("rank_b", link -> ranksKnown ? link.rankB() : "")
        .add("host_a", link -> hosts.get(link.rankA()))
        .add("host_b", link -> hosts.get(link.rankB()))
        .add("one_way_us", link -> omitZero(link.latencyMicros()))
        .add("mb_per_s", link -> toRate.applyAsDouble(link.worseTransferMicros()))
        .add("verdict", link -> link.verdict() == Verdict.FAILED ? Verdict.SLOW : link.verdict())
        .add("bytes", link -> report.bytes() == 0 ? "" : report.bytes())
        .add(
            "a_to_b_mb_per_s", l -> toRate.applyAsDouble(isDirectional(l) ? l.transferMicros() : 0))
        .add("b_to_a_mb_per_s", l -> toRate.applyAsDouble(isDirectional(l) ? l.reverseMicros() : 0))
        .add("note", link -> link.verdict() == Verdict.FAILED ? describeFailure(link) : "")
        .add("direction", link -> link.transferMicros() == 0 ? "" : formatDirection(report, link))
        .add("flags", Link::flags)
        .add("switch_a", link -> switches.get(link.rankA()))
        .add("switch_b", link -> switches.get(link.rankB()))
        .add("reference_us", link -> findTier.apply(link).map(t -> omitZero(t.latencyMicros())))
        .add(
            "reference_mb_per_s",
            link -> findTier.apply(link).map(t -> omitZero(t.bandwidthBytesPerSecond() / 1e6)));
  }

  /** In a result, 0 stands for a value that was not measured. */
  private static double omitZero(double value) {
    return value == 0 ? Double.NaN : value;
  }

  private static boolean isDirectional(Link link) {
    return link.hasFlag(Link.Flag.DIRECTIONAL);
  }

  private static String describeFailure(Link link) {
    boolean timedOut = link.hasFlag(Link.Flag.TIMED_OUT);
    if (timedOut == link.hasFlag(Link.Flag.CORRUPTED)) {
      return "failed: timed out or corrupted its data";
    }
    return timedOut ? "failed: timed out" : "failed: corrupted its data";
  }

  /** Returns the direction that a link's {@code mb_per_s} applies to. */
  private static String formatDirection(LinkReport report, Link link) {
    if (isDirectional(link)) {
      return link.reverseMicros() > link.transferMicros() ? "b-to-a" : "a-to-b";
    }
    if (report.conditions().mode() == Mode.BIDIRECTIONAL) {
      return formatDirection(Mode.BIDIRECTIONAL);
    }
    // A table without a message size is another tool's, whose traffic is not known.
    return report.bytes() == 0 ? "" : formatDirection(Mode.PING_PONG);
  }

  /** Returns the direction that a time in {@code mode} applies to. */
  private static String formatDirection(Mode mode) {
    return switch (mode) {
      case PING_PONG -> "round-trip";
      case STREAM -> "a-to-b";
      case BIDIRECTIONAL -> "sum-of-both";
    };
  }

  private static Rows<?> createMonitorTable(MonitorSnapshot snapshot) {
    Predicate<LinkSample> answered = link -> link.now().latencyMicros() > 0;
    return new Rows<>(snapshot.links()::stream)
        .add("rank_a", LinkSample::rankA)
        .add("rank_b", LinkSample::rankB)
        .add("host_a", LinkSample::hostA)
        .add("host_b", LinkSample::hostB)
        .add("one_way_us", link -> omitZero(link.now().latencyMicros()))
        .add("mb_per_s", link -> omitZero(link.now().bandwidthBytesPerSecond() / 1e6))
        .add("baseline_us", link -> omitZero(link.baseline().latencyMicros()))
        .add("baseline_mb_per_s", link -> omitZero(link.baseline().bandwidthBytesPerSecond() / 1e6))
        .add("bytes", link -> snapshot.bytes())
        .add("round", LinkSample::round)
        .add("direction", link -> answered.test(link) ? "slower-of-both" : "")
        .add("note", l -> l.pending() ? "retest pending" : answered.test(l) ? "" : "no answer")
        .add("fault", link -> findFaultScopes(snapshot, link))
        .add("age_s", link -> snapshot.elapsed().isZero() ? "" : link.age().toMillis() / 1e3);
  }

  private static Set<?> findFaultScopes(MonitorSnapshot snapshot, LinkSample link) {
    return snapshot.faults().stream()
        .filter(fault -> fault.includes(link))
        .map(LinkEvent::scope)
        .collect(Collectors.toSet());
  }

  private static Rows<?> createPlacementTable(Placement placement) {
    List<String> hosts = placement.conditions().hosts();
    return new Rows<>(() -> IntStream.range(0, placement.newRanks().size()).boxed())
        .add("rank", rank -> rank)
        .add("host", rank -> hosts.isEmpty() ? "" : hosts.get(rank))
        .add("new_rank", placement::getNewRank);
  }

  private static Rows<?> createLoadTable(LoadResult load) {
    List<LoadRow> rows = new ArrayList<>();
    for (LoadResult.Host host : load.hosts()) {
      for (LoadResult.Rate rate : host.rates()) {
        Map<String, Object> cells = createRateCells(rate.rankCount(), rate.bytesPerSecond());
        cells.put("messages_per_s", rate.messagesPerSecond());
        rows.add(new LoadRow("host", host.name(), cells));
      }
    }
    if (load.bisectionBytesPerSecond() > 0) {
      int senderCount = load.hosts().size() / 2;
      rows.add(
          new LoadRow(
              "bisection", "", createRateCells(senderCount, load.bisectionBytesPerSecond())));
    }
    for (LoadResult.Switch uplink : load.switches()) {
      Map<String, Object> cells = createRateCells(uplink.hostCount(), uplink.bytesPerSecond());
      cells.put("ratio", uplink.oversubscription());
      rows.add(new LoadRow("switch", uplink.name(), cells));
    }
    for (LoadResult.Latency loaded : load.latencies()) {
      LoadResult.Latency idle = load.latencies().get(0);
      rows.add(createTimeRow("latency", loaded.traffic(), loaded.oneWay(), idle.oneWay()));
      rows.add(createTimeRow("allreduce", loaded.traffic(), loaded.allreduce(), idle.allreduce()));
    }
    Rows<LoadRow> table =
        new Rows<>(rows::stream).add("part", LoadRow::part).add("name", LoadRow::name);
    Stream.of("senders", "mb_per_s", "messages_per_s", "median_us", "p99_us", "ratio")
        .forEach(name -> table.add(name, row -> row.cells.get(name)));
    return table;
  }

  private static Map<String, Object> createRateCells(int senderCount, double bytesPerSecond) {
    return new HashMap<>(Map.of("senders", senderCount, "mb_per_s", bytesPerSecond / 1e6));
  }

  private static LoadRow createTimeRow(
      String part, LoadResult.Traffic traffic, GroupTiming time, GroupTiming idle) {
    double micros = time.medianMicros();
    double ratio = micros / idle.medianMicros();
    return new LoadRow(
        part, traffic, Map.of("median_us", micros, "p99_us", getP99Micros(time), "ratio", ratio));
  }

  /** Returns the changes of comparisons. Of several, each figure starts with its name. */
  static Rows<?> createChangeTable(Map<String, Comparison> comparisons) {
    record Item(String name, Comparison.Change change) {}
    Function<Map.Entry<String, Comparison>, Stream<Item>> streamItems =
        part -> part.getValue().changes().map(change -> new Item(part.getKey(), change));
    return new Rows<>(() -> comparisons.entrySet().stream().flatMap(streamItems))
        .add("subject", i -> i.change.subject())
        .add("figure", i -> (comparisons.size() > 1 ? i.name + ": " : "") + i.change.figure())
        .add("old_us", i -> i.change.beforeMicros())
        .add("new_us", i -> i.change.afterMicros())
        .add("change_percent", i -> 100 * i.change.relativeChange().orElse(Double.NaN))
        .add("noise_percent", i -> i.change.afterMicros().isEmpty() ? "" : 100 * i.change.noise())
        .add("outcome", i -> i.change.outcome());
  }
}
