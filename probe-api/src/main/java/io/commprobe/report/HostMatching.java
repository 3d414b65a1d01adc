package io.commprobe.report;

import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import io.commprobe.report.Comparison.Change;
import io.commprobe.report.HostPairSummarizer.Summary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Matches link matrices by host names. Ranks have no identity across jobs, so the links between two
 * hosts are compared by their median and their worst time. There is one series for each host.
 */
final class HostMatching implements Matching {
  private static final List<String> LATENCY_METRICS = List.of("latency", "worst latency");
  private static final List<String> TRANSFER_METRICS =
      List.of("transfer time", "worst transfer time");

  // With more hosts, the series would take more memory than the matrices, so they are recomputed.
  private static final int MAX_CACHED_HOSTS = 256;

  private final List<String> hosts;
  private final Map<Integer, Series> cachedSeries = new ConcurrentHashMap<>();

  // The baselines, and then the current result.
  private final List<LinkReport> reports;
  private final List<HostPairSummarizer> summarizers;
  private final int currentIndex;

  // By report and host. Computing a series again writes the same values.
  private final long[][] matchedLinkCounts;
  private final Set<String> omissions = ConcurrentHashMap.newKeySet();

  HostMatching(List<LinkReport> baselines, LinkReport current) {
    hosts = current.conditions().hosts().stream().distinct().toList();
    Map<String, Integer> indexByHost = new HashMap<>();
    hosts.forEach(host -> indexByHost.put(host, indexByHost.size()));
    reports = Stream.concat(baselines.stream(), Stream.of(current)).toList();
    summarizers = reports.stream().map(r -> new HostPairSummarizer(r, indexByHost)).toList();
    currentIndex = baselines.size();
    matchedLinkCounts = new long[reports.size()][hosts.size()];
  }

  @Override
  public Stream<Series> streamSeries() {
    return IntStream.range(0, hosts.size())
        .mapToObj(
            host ->
                hosts.size() <= MAX_CACHED_HOSTS
                    ? cachedSeries.computeIfAbsent(host, this::createSeries)
                    : createSeries(host));
  }

  private Series createSeries(int host) {
    List<Queue<Summary>> rows = summarizers.stream().map(s -> s.summarizeHost(host)).toList();
    Series series = new Series(new ArrayList<>(), List.of(), new ArrayList<>());
    long[] linkCounts = new long[reports.size()];
    for (Summary after : rows.get(currentIndex)) {
      int peer = after.peer();
      List<Summary> tested = new ArrayList<>(currentIndex);
      List<List<Time>> latencies = new ArrayList<>(currentIndex);
      List<List<Time>> transfers = new ArrayList<>(currentIndex);
      for (int i = 0; i < currentIndex; i++) {
        Queue<Summary> row = rows.get(i);
        while (!row.isEmpty() && row.element().peer() < peer) {
          row.remove();
        }
        Summary before = row.peek();
        if (before != null && before.peer() == peer) {
          linkCounts[i] += before.linkCount();
          tested.add(before);
          latencies.add(before.latency());
          transfers.add(hasComparableTransfer(i, before, after) ? before.transfer() : List.of());
        }
      }
      if (!tested.isEmpty()) {
        linkCounts[currentIndex] += after.linkCount();
        Supplier<String> subject = () -> formatSubject(host, peer);
        Medium medium = Medium.of(reports.get(currentIndex), host == peer);
        addValues(series, subject, LATENCY_METRICS, latencies, after.latency(), medium);
        addValues(series, subject, TRANSFER_METRICS, transfers, after.transfer(), medium);
        addFailures(series, subject, tested, after);
      }
    }
    for (int i = 0; i < linkCounts.length; i++) {
      matchedLinkCounts[i][host] = linkCounts[i];
    }
    return series;
  }

  private boolean hasComparableTransfer(int baselineIndex, Summary before, Summary after) {
    LinkReport baseline = reports.get(baselineIndex);
    LinkReport current = reports.get(currentIndex);
    // The schedules are checked too, because a file of format version 1 has no flags.
    if (after.sharedAdapter()
        && !before.sharedAdapter()
        && !baseline.schedule().equals(current.schedule())) {
      omissions.add(
          "transfer times were not compared where only the later schedule shared adapters");
      return false;
    }
    return baseline.bytes() == current.bytes();
  }

  private void addValues(
      Series series,
      Supplier<String> subject,
      List<String> metrics,
      List<List<Time>> baselines,
      List<Time> current,
      Medium medium) {
    for (int i = 0; i < Math.max(1, current.size()); i++) {
      List<Time> times = new ArrayList<>(baselines.size());
      for (List<Time> baseline : baselines) {
        if (!baseline.isEmpty()) {
          times.add(baseline.get(Math.min(i, baseline.size() - 1)));
        }
      }
      if (!current.isEmpty() && !times.isEmpty()) {
        series.values().add(new Value(subject, metrics.get(i), times, current.get(i), medium));
      } else if (!current.isEmpty() || !times.isEmpty()) {
        omissions.add("the " + metrics.get(0) + " of some hosts is usable in only one result");
      }
    }
  }

  /** Adds a fault if the share of failed links is above or below that of every baseline. */
  private static void addFailures(
      Series series, Supplier<String> subject, List<Summary> baselines, Summary after) {
    int signSum = 0;
    for (Summary before : baselines) {
      signSum +=
          Long.signum(
              (long) after.failedCount() * before.linkCount()
                  - (long) before.failedCount() * after.linkCount());
    }
    if (Math.abs(signSum) == baselines.size()) {
      Summary before = baselines.get(0);
      String description =
          ("failed links: " + before.failedCount() + " of " + before.linkCount() + " before, ")
              + (after.failedCount() + " of " + after.linkCount() + " now");
      series.faults().add(Change.ofFault(subject.get(), description, signSum > 0));
    }
  }

  private String formatSubject(int host, int peer) {
    String nameA = hosts.get(host);
    String nameB = hosts.get(peer);
    if (host == peer) {
      return "inside " + nameA;
    }
    return nameA.compareTo(nameB) < 0 ? nameA + " - " + nameB : nameB + " - " + nameA;
  }

  @Override
  public List<String> createNotes() {
    List<String> notes = new ArrayList<>(new TreeSet<>(omissions));
    for (int i = 0; i < reports.size(); i++) {
      long matchedCount = Arrays.stream(matchedLinkCounts[i]).sum();
      long unmatchedCount = reports.get(i).matrix().orElseThrow().countLinks() - matchedCount;
      if (matchedCount == 0) {
        throw Checks.createBadInput(
            "the number of host pairs tested in both results", "at least 1", 0);
      }
      if (unmatchedCount > 0) {
        notes.add(
            ("not compared: " + Formats.formatCount(unmatchedCount, "link"))
                + (" between hosts paired only in the "
                    + (i < currentIndex ? "earlier" : "later")
                    + " run"));
      }
    }
    return notes;
  }
}
