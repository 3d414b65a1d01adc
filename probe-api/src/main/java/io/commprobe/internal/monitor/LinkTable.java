package io.commprobe.internal.monitor;

import io.commprobe.internal.diagnosis.RankPair;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.monitor.LinkEvent.Speed;
import io.commprobe.monitor.LinkSample;
import io.commprobe.monitor.MonitorSnapshot.HostState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The latest samples that this rank has received, for its snapshot and its listener. */
final class LinkTable {
  private static final int LARGE_CAPACITY = 8192;
  private static final int SMALL_CAPACITY = 256;
  private static final int MAX_RANKS_WITH_LARGE_TABLES = 128;

  /** A host's latest links may turn out to have a fault at their other ends. */
  private static final int SAMPLES_PER_HOST = 4;

  private record Row(Sample sample, boolean isOutlier, long round, long receivedNanos) {}

  private final HostIndex hosts;
  private final SharedState state;
  private final int bytes;
  private final int capacity;
  private final Map<RankPair, Row> links = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<Integer, List<Row>> rowsOfHost = new TreeMap<>();
  private final BitSet measuredHosts = new BitSet();
  private final List<Row> unpublished = new ArrayList<>();

  LinkTable(HostIndex hosts, int rank, SharedState state, int bytes) {
    this.hosts = hosts;
    this.state = state;
    this.bytes = bytes;
    boolean isLarge = rank == 0 || hosts.countRanks() <= MAX_RANKS_WITH_LARGE_TABLES;
    capacity = isLarge ? LARGE_CAPACITY : SMALL_CAPACITY;
  }

  void addSample(Sample sample, boolean isOutlier, long nowNanos) {
    Row row = new Row(sample, isOutlier, state.getRoundCount(), nowNanos);
    unpublished.add(row);
    links.put(sample.getPair(), row);
    if (links.size() > capacity) {
      links.remove(links.keySet().iterator().next());
    }
    if (hosts.countHosts() == 1 || !hosts.isSameHost(sample.rankA(), sample.rankB())) {
      for (int host : List.of(hosts.getHost(sample.rankA()), hosts.getHost(sample.rankB()))) {
        List<Row> rows = rowsOfHost.computeIfAbsent(host, key -> new ArrayList<>());
        rows.add(0, row);
        rows.subList(Math.min(rows.size(), SAMPLES_PER_HOST), rows.size()).clear();
        measuredHosts.set(host, measuredHosts.get(host) || !sample.hasFailed());
      }
    }
  }

  /** Returns the samples since the last call of this method. */
  List<LinkSample> takeNewSamples() {
    List<LinkSample> samples =
        unpublished.stream().map(row -> createSample(row, row.receivedNanos())).toList();
    unpublished.clear();
    return samples;
  }

  List<LinkSample> listLinks(long nowNanos) {
    return links.values().stream()
        .map(row -> createSample(row, nowNanos))
        .sorted(Comparator.comparingInt(LinkSample::rankA).thenComparingInt(LinkSample::rankB))
        .toList();
  }

  int countMeasuredHosts() {
    return measuredHosts.cardinality();
  }

  List<HostState> listHosts(long nowNanos) {
    List<HostState> states = new ArrayList<>();
    rowsOfHost.forEach(
        (host, rows) -> {
          int rank = hosts.getRanks(host).get(0);
          Row row =
              rows.stream()
                  .filter(r -> !hasFaultElsewhere(host, r))
                  .findFirst()
                  .orElse(rows.get(0));
          boolean isDead =
              state.faults.listOpen(Fault.Cause.UNREACHABLE).stream()
                  .anyMatch(
                      fault -> Fault.namesHosts(fault.scope()) && fault.contains(hosts, rank));
          LinkSample link = createSample(row, nowNanos);
          Speed now = isDead ? new Speed(0, 0) : link.now();
          states.add(
              new HostState(
                  hosts.getName(host),
                  now,
                  link.baseline(),
                  link.round(),
                  link.age(),
                  link.pending()));
        });
    return states;
  }

  /** Returns whether a link has an open fault that is not on {@code host} or its uplink. */
  private boolean hasFaultElsewhere(int host, Row row) {
    int rankA = row.sample().rankA();
    int rankB = row.sample().rankB();
    int near = hosts.getHost(rankA) == host ? rankA : rankB;
    return hosts.countHosts() > 2
        && state.faults.listCovering(rankA, rankB).stream()
            .anyMatch(fault -> fault.contains(hosts, rankA + rankB - near));
  }

  private LinkSample createSample(Row row, long nowNanos) {
    Sample sample = row.sample();
    return new LinkSample(
        sample.rankA(),
        sample.rankB(),
        hosts.getName(hosts.getHost(sample.rankA())),
        hosts.getName(hosts.getHost(sample.rankB())),
        sample.getSpeed(bytes),
        sample.getBaselineSpeed(bytes),
        row.round(),
        Duration.ofNanos(nowNanos - row.receivedNanos()),
        row.isOutlier() && !state.faults.isCovered(sample));
  }
}
