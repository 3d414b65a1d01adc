package io.commprobe.report;

import io.commprobe.internal.stats.QuickSelect;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Verdict;
import io.commprobe.report.Matching.Time;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reduces the links between two hosts of one link matrix to their median and worst times. */
final class HostPairSummarizer {
  /** The metrics of a pair of hosts, in the order of their indices. */
  static final List<String> METRICS =
      List.of("latency", "worst latency", "transfer time", "worst transfer time");

  /** How many of the first {@link #METRICS} are latencies. */
  static final int LATENCY_METRIC_COUNT = 2;

  // With more hosts, the rows would take more memory than the matrix, so they are recomputed.
  private static final int MAX_CACHED_HOSTS = 256;

  /**
   * The links from one host to itself and to each later host, by the distance between their
   * indices. There can be millions of such pairs, so they are not objects.
   */
  static final class Row {
    final int[] linkCounts;
    final int[] failedCounts;

    /** Whether any of the links shared an adapter with other links. */
    final boolean[] sharedAdapters;

    private final double[][] micros;
    private final double[][] errors;

    private Row(int pairCount) {
      linkCounts = new int[pairCount];
      failedCounts = new int[pairCount];
      sharedAdapters = new boolean[pairCount];
      micros = new double[METRICS.size()][pairCount];
      errors = new double[METRICS.size()][pairCount];
    }

    int countTimedLinks(int pairIndex) {
      return linkCounts[pairIndex] - failedCounts[pairIndex];
    }

    double getMicros(int pairIndex, int metricIndex) {
      return micros[metricIndex][pairIndex];
    }

    Time getTime(int pairIndex, int metricIndex) {
      return new Time(micros[metricIndex][pairIndex], errors[metricIndex][pairIndex]);
    }
  }

  /** Collects the times of one metric, in an array that is reused for every host pair. */
  private static final class Accumulator {
    private double[] micros = new double[1];
    private int count;
    private double errorSum;
    private double worstMicros;
    private double worstError;

    void add(double value, double error) {
      if (count == micros.length) {
        micros = Arrays.copyOf(micros, 2 * count);
      }
      micros[count++] = value;
      errorSum += error;
      if (value > worstMicros) {
        worstMicros = value;
        worstError = error;
      }
    }

    /**
     * Stores the median as {@code metricIndex} and the worst time as the next one, and resets this.
     */
    void drainTo(Row row, int pairIndex, int metricIndex) {
      row.micros[metricIndex][pairIndex] =
          count == 1 ? micros[0] : QuickSelect.selectMedian(micros, count);
      row.errors[metricIndex][pairIndex] = errorSum / count;
      row.micros[metricIndex + 1][pairIndex] = worstMicros;
      row.errors[metricIndex + 1][pairIndex] = worstError;
      count = 0;
      errorSum = 0;
      worstMicros = 0;
    }
  }

  private final LinkMatrix matrix;
  private final int[][] ranksByHost;
  private final Map<Integer, Row> cachedRows = new HashMap<>();
  private final Accumulator latency = new Accumulator();
  private final Accumulator transfer = new Accumulator();

  /** Creates a summarizer whose host indices refer to {@code hosts}. */
  HostPairSummarizer(LinkReport report, List<String> hosts) {
    HostIndex index = new HostIndex(report.conditions().hosts());
    matrix = report.matrix().orElseThrow();
    ranksByHost =
        hosts.stream()
            .map(host -> index.findRanks(host).stream().mapToInt(rank -> rank).toArray())
            .toArray(int[][]::new);
  }

  // Synchronized because the accumulators are shared, and Comparison.changes() may run in parallel.
  synchronized Row getRow(int hostA) {
    return ranksByHost.length <= MAX_CACHED_HOSTS
        ? cachedRows.computeIfAbsent(hostA, this::summarizeRow)
        : summarizeRow(hostA);
  }

  private Row summarizeRow(int hostA) {
    Row row = new Row(ranksByHost.length - hostA);
    for (int pairIndex = 0; pairIndex < row.linkCounts.length; pairIndex++) {
      for (int rankA : ranksByHost[hostA]) {
        for (int rankB : ranksByHost[hostA + pairIndex]) {
          if (pairIndex > 0 || rankA < rankB) {
            addLink(row, pairIndex, rankA, rankB);
          }
        }
      }
      if (row.countTimedLinks(pairIndex) > 0) {
        latency.drainTo(row, pairIndex, 0);
        transfer.drainTo(row, pairIndex, LATENCY_METRIC_COUNT);
      }
    }
    return row;
  }

  private void addLink(Row row, int pairIndex, int rankA, int rankB) {
    Link link = matrix.link(rankA, rankB).orElse(null);
    if (link == null) {
      return;
    }
    row.linkCounts[pairIndex]++;
    row.sharedAdapters[pairIndex] |= link.hasFlag(Link.Flag.SHARED_ADAPTER);
    if (link.verdict() == Verdict.FAILED) {
      row.failedCounts[pairIndex]++;
    } else {
      latency.add(link.latencyMicros(), link.latencyError());
      transfer.add(link.worseTransferMicros(), link.transferError());
    }
  }
}
