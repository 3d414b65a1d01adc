package io.commprobe.report;

import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import io.commprobe.report.Comparison.Change;
import io.commprobe.report.HostPairSummarizer.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Matches link matrices by host names. Ranks have no identity across jobs, so the links between two
 * hosts are compared by their median and their worst time.
 */
final class HostMatching implements Matching {
  private static final int METRIC_COUNT = HostPairSummarizer.METRICS.size();

  /** The pairs of {@code hostA} with itself and later hosts, in each baseline and in the result. */
  @SuppressWarnings("ArrayRecordComponent") // never compared, and read millions of times
  private record Rows(int hostA, Row[] baselines, Row current) {}

  private final List<String> hosts;
  private final List<HostPairSummarizer> baselines;
  private final HostPairSummarizer current;
  private final List<LinkReport> baselineReports;
  private final LinkReport currentReport;
  private final List<Change> faults = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  HostMatching(List<LinkReport> baselineReports, LinkReport currentReport) {
    this.baselineReports = baselineReports;
    this.currentReport = currentReport;
    // In the order of their ranks, so that the matrix is read row by row.
    hosts = currentReport.conditions().hosts().stream().distinct().toList();
    baselines =
        baselineReports.stream().map(report -> new HostPairSummarizer(report, hosts)).toList();
    current = new HostPairSummarizer(currentReport, hosts);
  }

  @Override
  public long scanSeries(Threshold threshold, Consumer<Series> action) {
    long[] matchedBaselineLinks = new long[baselines.size()];
    long matchedCurrentLinks = 0;
    long omittedCount = 0;
    boolean hasAddedContention = false;
    for (int hostA = 0; hostA < hosts.size(); hostA++) {
      Rows rows = getRows(hostA);
      List<Value> values = new ArrayList<>();
      for (int pairIndex = 0; pairIndex < rows.current.linkCounts.length; pairIndex++) {
        if (isMatched(rows, pairIndex)) {
          matchedCurrentLinks += rows.current.linkCounts[pairIndex];
          for (int i = 0; i < matchedBaselineLinks.length; i++) {
            matchedBaselineLinks[i] += rows.baselines[i].linkCounts[pairIndex];
            hasAddedContention |= addsContention(rows, pairIndex, i);
          }
          compareFailures(rows, pairIndex);
          omittedCount += addValues(rows, pairIndex, threshold, values);
        }
      }
      action.accept(new Series(values, List.of()));
    }
    long unmatchedBaselineLinks = 0;
    for (int i = 0; i < baselines.size(); i++) {
      if (matchedBaselineLinks[i] == 0) {
        throw Checks.createBadInput(
            "the number of host pairs tested in both results", "at least 1", 0);
      }
      unmatchedBaselineLinks += baselineReports.get(i).counts().total() - matchedBaselineLinks[i];
    }
    addUnmatchedNote("earlier", unmatchedBaselineLinks);
    addUnmatchedNote("later", currentReport.counts().total() - matchedCurrentLinks);
    if (hasAddedContention) {
      notes.add("transfer times were not compared where only the later schedule shared adapters");
    }
    return omittedCount;
  }

  private Rows getRows(int hostA) {
    Row[] rows = baselines.stream().map(baseline -> baseline.getRow(hostA)).toArray(Row[]::new);
    return new Rows(hostA, rows, current.getRow(hostA));
  }

  /** Returns whether the result and at least one baseline tested a pair. */
  private static boolean isMatched(Rows rows, int pairIndex) {
    boolean tested = false;
    for (Row baseline : rows.baselines) {
      tested |= baseline.linkCounts[pairIndex] > 0;
    }
    return tested && rows.current.linkCounts[pairIndex] > 0;
  }

  private void addUnmatchedNote(String run, long linkCount) {
    if (linkCount > 0) {
      notes.add(
          ("not compared: " + Formats.formatCount(linkCount, "link"))
              + (" between hosts paired only in the " + run + " run"));
    }
  }

  /** Adds a fault if the share of failed links is above or below that of every baseline. */
  private void compareFailures(Rows rows, int pairIndex) {
    Row after = rows.current;
    Row before = after;
    int previousSign = 0;
    for (Row baseline : rows.baselines) {
      if (baseline.linkCounts[pairIndex] > 0) {
        int sign =
            Long.compare(
                (long) after.failedCounts[pairIndex] * baseline.linkCounts[pairIndex],
                (long) baseline.failedCounts[pairIndex] * after.linkCounts[pairIndex]);
        if (sign == 0 || sign == -previousSign) {
          return;
        }
        previousSign = sign;
        before = baseline;
      }
    }
    String description =
        ("failed links: " + before.failedCounts[pairIndex] + " of " + before.linkCounts[pairIndex])
            + (" before, "
                + after.failedCounts[pairIndex]
                + " of "
                + after.linkCounts[pairIndex]
                + " now");
    faults.add(
        Matching.createFault(formatSubject(rows.hostA, pairIndex), description, previousSign > 0));
  }

  private String formatSubject(int hostA, int pairIndex) {
    String nameA = hosts.get(hostA);
    String nameB = hosts.get(hostA + pairIndex);
    if (pairIndex == 0) {
      return "inside " + nameA;
    }
    return nameA.compareTo(nameB) < 0 ? nameA + " - " + nameB : nameB + " - " + nameA;
  }

  private boolean isComparable(Rows rows, int pairIndex, int metricIndex, int baselineIndex) {
    return rows.baselines[baselineIndex].countTimedLinks(pairIndex) > 0
        && (metricIndex < HostPairSummarizer.LATENCY_METRIC_COUNT
            || (baselineReports.get(baselineIndex).bytes() == currentReport.bytes()
                && !addsContention(rows, pairIndex, baselineIndex)));
  }

  // The schedules are checked too, because a file of format version 1 has no flags.
  private boolean addsContention(Rows rows, int pairIndex, int baselineIndex) {
    return rows.current.sharedAdapters[pairIndex]
        && !rows.baselines[baselineIndex].sharedAdapters[pairIndex]
        && !baselineReports.get(baselineIndex).schedule().equals(currentReport.schedule());
  }

  /** Adds a pair's values that exceed a threshold, or all without one. Returns how many do not. */
  private int addValues(
      Rows rows, int pairIndex, @Nullable Threshold threshold, List<Value> values) {
    int timedCount = rows.current.countTimedLinks(pairIndex);
    int omittedCount = 0;
    // The worst of one link is its median, so only every other metric applies.
    int step = timedCount > 1 ? 1 : 2;
    for (int metricIndex = 0; timedCount > 0 && metricIndex < METRIC_COUNT; metricIndex += step) {
      double minMicros = Double.POSITIVE_INFINITY;
      double maxMicros = 0;
      for (int i = 0; i < rows.baselines.length; i++) {
        if (isComparable(rows, pairIndex, metricIndex, i)) {
          minMicros = Math.min(minMicros, rows.baselines[i].getMicros(pairIndex, metricIndex));
          maxMicros = Math.max(maxMicros, rows.baselines[i].getMicros(pairIndex, metricIndex));
        }
      }
      if (maxMicros == 0) {
        continue;
      }
      if (threshold == null
          || threshold.isExceeded(
              rows.current.getMicros(pairIndex, metricIndex), minMicros, maxMicros)) {
        values.add(createValue(rows, pairIndex, metricIndex));
      } else {
        omittedCount++;
      }
    }
    return omittedCount;
  }

  private Value createValue(Rows rows, int pairIndex, int metricIndex) {
    List<Time> times = new ArrayList<>(rows.baselines.length);
    for (int i = 0; i < rows.baselines.length; i++) {
      if (isComparable(rows, pairIndex, metricIndex, i)) {
        times.add(rows.baselines[i].getTime(pairIndex, metricIndex));
      }
    }
    int hostA = rows.hostA;
    return new Value(
        () -> formatSubject(hostA, pairIndex),
        HostPairSummarizer.METRICS.get(metricIndex),
        times,
        rows.current.getTime(pairIndex, metricIndex),
        pairIndex == 0 && !Matching.isSimulated(currentReport));
  }

  private Series createSeries(Rows rows) {
    List<Value> values = new ArrayList<>();
    for (int pairIndex = 0; pairIndex < rows.current.linkCounts.length; pairIndex++) {
      addValues(rows, pairIndex, null, values);
    }
    return new Series(values, List.of());
  }

  @Override
  public Stream<Series> streamSeries() {
    return IntStream.range(0, hosts.size()).mapToObj(this::getRows).map(this::createSeries);
  }

  @Override
  public List<Change> getFaults() {
    return faults;
  }

  @Override
  public List<String> getNotes() {
    return notes;
  }
}
