package io.commprobe.report;

import io.commprobe.internal.stats.QuickSelect;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Verdict;
import io.commprobe.report.Matching.Statistic;
import io.commprobe.report.Matching.Time;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Steps through the pairs of one host with itself and with later hosts, and reduces the links of
 * the current pair to their median and worst times. It allocates nothing for a pair of one link.
 */
final class HostPairCursor {
  /** The names of the times, by index. A pair with one usable link has no worst time. */
  static final List<String> METRICS =
      List.of("latency", "worst latency", "transfer time", "worst transfer time");

  static final int FIRST_TRANSFER_METRIC = 2;

  /** A link matrix, whose ranks are grouped by the hosts that are compared. */
  static final class Source {
    private final LinkMatrix matrix;
    private final int[] hostByRank;
    private final List<List<Integer>> ranksByHost = new ArrayList<>();
    // For each host, the two ranks of its links whose lower rank is on a later host.
    private final long[][] reversedPairsByHost;

    Source(LinkReport report, Map<String, Integer> indexByHost) {
      matrix = report.matrix().orElseThrow();
      hostByRank =
          report.conditions().hosts().stream()
              .mapToInt(host -> indexByHost.getOrDefault(host, -1))
              .toArray();
      LongStream.Builder[] builders = new LongStream.Builder[indexByHost.size()];
      Arrays.setAll(builders, host -> LongStream.builder());
      indexByHost.forEach((name, host) -> ranksByHost.add(new ArrayList<>()));
      int earliestHost = Integer.MAX_VALUE;
      for (int rank = hostByRank.length - 1; rank >= 0; rank--) {
        int host = hostByRank[rank];
        if (host >= 0) {
          ranksByHost.get(host).add(rank);
          earliestHost = Math.min(earliestHost, host);
        }
        for (Link link :
            host > earliestHost ? matrix.listLinksToHigherRanks(rank) : List.<Link>of()) {
          int other = hostByRank[link.rankB()];
          if (other >= 0 && other < host) {
            builders[other].add(Longs.pack(rank, link.rankB()));
          }
        }
      }
      reversedPairsByHost =
          Arrays.stream(builders).map(b -> b.build().toArray()).toArray(long[][]::new);
    }

    private List<Link> listLinks(int host) {
      List<Link> links = new ArrayList<>();
      ranksByHost.get(host).forEach(rank -> links.addAll(matrix.listLinksToHigherRanks(rank)));
      links.removeIf(link -> hostByRank[link.rankB()] < host);
      for (long ranks : reversedPairsByHost[host]) {
        links.add(matrix.link(Longs.getHigh(ranks), Longs.getLow(ranks)).orElseThrow());
      }
      links.sort((a, b) -> getPeer(a) - getPeer(b));
      return links;
    }

    private int getPeer(Link link) {
      return Math.max(hostByRank[link.rankA()], hostByRank[link.rankB()]);
    }
  }

  private final Source source;
  private final List<Link> links;
  private final double[] samples;
  // By metric; 0 if the pair lacks the time.
  private final double[] micros = new double[METRICS.size()];
  private final double[] errors = new double[METRICS.size()];
  private int start;
  private int end;
  private int peer = -1;
  private int failedCount;
  private boolean sharedAdapter;
  private boolean transferMinimum;

  HostPairCursor(Source source, int host) {
    this.source = source;
    links = source.listLinks(host);
    samples = new double[links.size()];
  }

  /** Moves to the next pair, and returns whether there is one. */
  boolean moveToNext() {
    if (end == links.size()) {
      return false;
    }
    start = end;
    peer = source.getPeer(links.get(start));
    failedCount = 0;
    sharedAdapter = false;
    transferMinimum = false;
    for (; end < links.size() && source.getPeer(links.get(end)) == peer; end++) {
      Link link = links.get(end);
      failedCount += link.verdict() == Verdict.FAILED ? 1 : 0;
      sharedAdapter |= link.hasFlag(Link.Flag.SHARED_ADAPTER);
      transferMinimum |= link.hasFlag(Link.Flag.TRANSFER_MINIMUM);
    }
    summarizeTimes(0);
    summarizeTimes(FIRST_TRANSFER_METRIC);
    return true;
  }

  /** Moves forward to the pair with this peer, and returns whether it was tested. */
  boolean moveTo(int expectedPeer) {
    boolean hasMore = true;
    while (peer < expectedPeer && hasMore) {
      hasMore = moveToNext();
    }
    return peer == expectedPeer;
  }

  /** Computes a median at {@code metric}, and the worst time at the index after it. */
  private void summarizeTimes(int metric) {
    boolean transfer = metric == FIRST_TRANSFER_METRIC;
    int count = 0;
    double errorSum = 0;
    double worstMicros = 0;
    for (int i = start; i < end; i++) {
      Link link = links.get(i);
      double time = transfer ? link.worseTransferMicros() : link.latencyMicros();
      double error = transfer ? link.transferError() : link.latencyError();
      if (time > 0 && (transfer || !link.hasFlag(Link.Flag.LATENCY_CPU_WAIT))) {
        samples[count++] = time;
        errorSum += error;
        if (time > worstMicros) {
          worstMicros = time;
          errors[metric + 1] = error;
        }
      }
    }
    micros[metric] = count > 1 ? QuickSelect.selectMedian(samples, count) : worstMicros;
    errors[metric] = errorSum / Math.max(1, count);
    micros[metric + 1] = count > 1 ? worstMicros : 0;
  }

  /** Returns the index of the pair's later host. */
  int getPeer() {
    return peer;
  }

  int countLinks() {
    return end - start;
  }

  int countFailedLinks() {
    return failedCount;
  }

  /** Returns whether any of the links shared an adapter with other links. */
  boolean sharesAdapter() {
    return sharedAdapter;
  }

  boolean hasTime(int metric) {
    return micros[metric] > 0;
  }

  /** Returns a time. In place of a worst time that the pair lacks, it returns the median. */
  double getMicros(int metric) {
    return micros[resolveMetric(metric)];
  }

  /** Returns {@link #getMicros} with its error. */
  Time getTime(int metric) {
    boolean minimum = transferMinimum && metric >= FIRST_TRANSFER_METRIC;
    return new Time(
        getMicros(metric),
        errors[resolveMetric(metric)],
        minimum ? Statistic.MINIMUM : Statistic.MEDIAN);
  }

  private int resolveMetric(int metric) {
    return hasTime(metric) ? metric : metric & ~1;
  }
}
