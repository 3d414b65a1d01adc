package io.commprobe.report;

import io.commprobe.internal.stats.QuickSelect;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Verdict;
import io.commprobe.report.Matching.Statistic;
import io.commprobe.report.Matching.Time;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.LongStream;

/** Reduces the links between two hosts of one link matrix to their median and worst times. */
final class HostPairSummarizer {
  /**
   * The links between two hosts.
   *
   * @param peer the index of the later host
   * @param sharedAdapter whether any of them shared an adapter with other links
   * @param latency the median and, of several links, the worst; empty if it was not measured
   * @param transfer the same for the slower direction's transfer time
   */
  record Summary(
      int peer,
      int linkCount,
      int failedCount,
      boolean sharedAdapter,
      List<Time> latency,
      List<Time> transfer) {}

  private final LinkMatrix matrix;
  private final int[] hostByRank;
  private final List<List<Integer>> ranksByHost = new ArrayList<>();

  // For each host, the two ranks of its links whose lower rank is on a later host.
  private final long[][] reversedPairsByHost;

  /** Creates a summarizer of the links between the hosts that {@code indexByHost} has. */
  HostPairSummarizer(LinkReport report, Map<String, Integer> indexByHost) {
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
          builders[other].add((long) rank << Integer.SIZE | link.rankB());
        }
      }
    }
    reversedPairsByHost =
        Arrays.stream(builders).map(b -> b.build().toArray()).toArray(long[][]::new);
  }

  /** Returns the summaries of a host with itself and with later hosts, in their order. */
  Queue<Summary> summarizeHost(int host) {
    List<Link> links = new ArrayList<>();
    ranksByHost.get(host).forEach(rank -> links.addAll(matrix.listLinksToHigherRanks(rank)));
    links.removeIf(link -> hostByRank[link.rankB()] < host);
    for (long ranks : reversedPairsByHost[host]) {
      links.add(matrix.link((int) (ranks >> Integer.SIZE), (int) ranks).orElseThrow());
    }
    links.sort(Comparator.comparingInt(this::getPeer));
    Queue<Summary> summaries = new ArrayDeque<>();
    int start = 0;
    for (int end = 1; end <= links.size(); end++) {
      if (end == links.size() || getPeer(links.get(end)) != getPeer(links.get(start))) {
        summaries.add(summarizeLinks(links.subList(start, end)));
        start = end;
      }
    }
    return summaries;
  }

  private int getPeer(Link link) {
    return Math.max(hostByRank[link.rankA()], hostByRank[link.rankB()]);
  }

  private Summary summarizeLinks(List<Link> links) {
    int failedCount = 0;
    boolean sharedAdapter = false;
    List<Time> latencies = new ArrayList<>(links.size());
    List<Time> transfers = new ArrayList<>(links.size());
    for (Link link : links) {
      failedCount += link.verdict() == Verdict.FAILED ? 1 : 0;
      sharedAdapter |= link.hasFlag(Link.Flag.SHARED_ADAPTER);
      if (link.latencyMicros() > 0 && !link.hasFlag(Link.Flag.LATENCY_CPU_WAIT)) {
        latencies.add(new Time(link.latencyMicros(), link.latencyError(), Statistic.MEDIAN));
      }
      if (link.worseTransferMicros() > 0) {
        Statistic statistic =
            link.hasFlag(Link.Flag.TRANSFER_MINIMUM) ? Statistic.MINIMUM : Statistic.MEDIAN;
        transfers.add(new Time(link.worseTransferMicros(), link.transferError(), statistic));
      }
    }
    return new Summary(
        getPeer(links.get(0)),
        links.size(),
        failedCount,
        sharedAdapter,
        summarizeTimes(latencies),
        summarizeTimes(transfers));
  }

  private static List<Time> summarizeTimes(List<Time> times) {
    if (times.size() < 2) {
      return times;
    }
    double[] micros = times.stream().mapToDouble(Time::micros).toArray();
    Time median =
        new Time(
            QuickSelect.selectMedian(micros, micros.length),
            times.stream().mapToDouble(Time::error).sum() / micros.length,
            Collections.min(times, Comparator.comparing(Time::statistic)).statistic());
    return List.of(median, Collections.max(times, Comparator.comparingDouble(Time::micros)));
  }
}
