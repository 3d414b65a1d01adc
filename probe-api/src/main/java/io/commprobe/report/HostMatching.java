package io.commprobe.report;

import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import io.commprobe.report.Comparison.Change;
import io.commprobe.report.Matching.Medium;
import io.commprobe.report.Matching.Series;
import io.commprobe.report.Matching.Time;
import io.commprobe.report.Matching.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Matches link matrices by host names. Ranks have no identity across jobs, so the links between two
 * hosts are compared by their median and their worst time. There is one series for each host.
 */
final class HostMatching implements Matching {
  private final List<String> hosts;
  // The baselines, and then the current result.
  private final List<LinkReport> reports;
  private final List<HostPairCursor.Source> sources;
  private final int currentIndex;
  // By report and host. Computing a series again writes the same values.
  private final long[][] matchedLinkCounts;
  private final Set<String> omissions = ConcurrentHashMap.newKeySet();

  HostMatching(List<LinkReport> baselines, LinkReport current) {
    hosts = current.conditions().hosts().stream().distinct().toList();
    Map<String, Integer> indexByHost = new HashMap<>();
    hosts.forEach(host -> indexByHost.put(host, indexByHost.size()));
    reports = Stream.concat(baselines.stream(), Stream.of(current)).toList();
    sources = reports.stream().map(r -> new HostPairCursor.Source(r, indexByHost)).toList();
    currentIndex = baselines.size();
    matchedLinkCounts = new long[reports.size()][hosts.size()];
  }

  @Override
  public Stream<Series> streamSeries(double minRatio) {
    return IntStream.range(0, hosts.size()).mapToObj(host -> new Row(host, minRatio).match());
  }

  /** Matches the pairs of one host with itself and with later hosts. */
  private final class Row {
    private final int host;
    private final double minRatio;
    private final HostPairCursor[] cursors = new HostPairCursor[reports.size()];
    private final HostPairCursor current;
    private final List<Value> values = new ArrayList<>();
    private final List<Change> faults = new ArrayList<>();
    // The baselines that tested the current pair, and those whose transfer times are comparable.
    private final List<HostPairCursor> tested = new ArrayList<>();
    private final List<HostPairCursor> comparable = new ArrayList<>();
    private int omittedCount;

    Row(int host, double minRatio) {
      this.host = host;
      this.minRatio = minRatio;
      Arrays.setAll(cursors, i -> new HostPairCursor(sources.get(i), host));
      current = cursors[currentIndex];
    }

    Series match() {
      long[] linkCounts = new long[cursors.length];
      while (current.moveToNext()) {
        tested.clear();
        comparable.clear();
        for (int i = 0; i < currentIndex; i++) {
          if (cursors[i].moveTo(current.getPeer())) {
            linkCounts[i] += cursors[i].countLinks();
            tested.add(cursors[i]);
            if (hasComparableTransfer(i)) {
              comparable.add(cursors[i]);
            }
          }
        }
        if (!tested.isEmpty()) {
          linkCounts[currentIndex] += current.countLinks();
          for (int metric = 0; metric < HostPairCursor.METRICS.size(); metric++) {
            if (metric % 2 == 0 || current.hasTime(metric)) {
              addValue(metric, metric < HostPairCursor.FIRST_TRANSFER_METRIC ? tested : comparable);
            }
          }
          addFailures();
        }
      }
      for (int i = 0; i < linkCounts.length; i++) {
        matchedLinkCounts[i][host] = linkCounts[i];
      }
      return new Series(values, List.of(), faults, omittedCount);
    }

    private boolean hasComparableTransfer(int baselineIndex) {
      LinkReport before = reports.get(baselineIndex);
      LinkReport after = reports.get(currentIndex);
      // The schedules are checked too, because a file of format version 1 has no flags.
      if (current.sharesAdapter()
          && !cursors[baselineIndex].sharesAdapter()
          && !before.schedule().equals(after.schedule())) {
        omissions.add(
            "transfer times were not compared where only the later schedule shared adapters");
        return false;
      }
      return before.bytes() == after.bytes();
    }

    private void addValue(int metric, List<HostPairCursor> baselines) {
      double micros = current.getMicros(metric);
      boolean hasBaseline = false;
      boolean isClose = false;
      for (int i = 0; i < baselines.size(); i++) {
        double before = baselines.get(i).getMicros(metric);
        hasBaseline |= before > 0;
        isClose |= micros < minRatio * before && before < minRatio * micros;
      }
      String name = HostPairCursor.METRICS.get(metric);
      if (isClose) {
        omittedCount++;
      } else if (hasBaseline && micros > 0) {
        int peer = current.getPeer();
        List<Time> times =
            baselines.stream().map(c -> c.getTime(metric)).filter(t -> t.micros() > 0).toList();
        Medium medium = Medium.of(reports.get(currentIndex), host == peer);
        values.add(
            new Value(
                () -> formatSubject(host, peer), name, times, current.getTime(metric), medium));
      } else if (metric % 2 == 0 && (hasBaseline || micros > 0)) {
        omissions.add("the " + name + " of some hosts is usable in only one result");
      }
    }

    /** Adds a fault if the share of failed links is above or below that of every baseline. */
    private void addFailures() {
      int signSum = 0;
      for (HostPairCursor before : tested) {
        signSum +=
            Long.signum(
                (long) current.countFailedLinks() * before.countLinks()
                    - (long) before.countFailedLinks() * current.countLinks());
      }
      if (Math.abs(signSum) == tested.size()) {
        String description =
            "failed links: "
                + formatFailures(tested.get(0))
                + " before, "
                + formatFailures(current)
                + " now";
        faults.add(
            Change.ofFault(formatSubject(host, current.getPeer()), description, signSum > 0));
      }
    }
  }

  private static String formatFailures(HostPairCursor pair) {
    return pair.countFailedLinks() + " of " + pair.countLinks();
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
