package io.commprobe.internal.monitor;

import io.commprobe.Mode;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks up this job's links in a saved link test. Ranks move between jobs, so hosts are matched.
 */
final class SavedBaseline {
  private static final int MAX_NAMED_HOSTS = 4;

  final int bytes;
  private final LinkMatrix matrix;
  private final HostIndex hosts;
  private final HostIndex savedHosts;

  SavedBaseline(LinkReport report, HostIndex hosts) {
    if (report.conditions().mode() != Mode.PING_PONG) {
      throw Checks.createBadInput("the baseline's mode", "PING_PONG", report.conditions().mode());
    }
    matrix =
        report
            .matrix()
            .orElseThrow(
                () ->
                    Checks.createBadInput(
                        "the baseline", "a link test with keepMatrix", "one without"));
    bytes = report.bytes();
    this.hosts = hosts;
    savedHosts = new HostIndex(report.conditions().hosts());
    if (listUnmatchedHosts().length == hosts.countHosts()) {
      throw Checks.createBadInput(
          "the baseline",
          "a link test of at least one of this job's hosts (" + formatHosts(hosts) + ")",
          "one of " + formatHosts(savedHosts));
    }
  }

  private static String formatHosts(HostIndex index) {
    return IntStream.range(0, Math.min(MAX_NAMED_HOSTS, index.countHosts()))
            .mapToObj(index::getName)
            .collect(Collectors.joining(", "))
        + (index.countHosts() > MAX_NAMED_HOSTS ? ", ..." : "");
  }

  /** Returns the numbers of this job's hosts that the saved test lacks. */
  long[] listUnmatchedHosts() {
    return IntStream.range(0, hosts.countHosts())
        .filter(host -> savedHosts.findRanks(hosts.getName(host)).isEmpty())
        .asLongStream()
        .toArray();
  }

  /**
   * Returns the healthy saved link between the ranks at the same positions on the same hosts, or
   * else any healthy one between those two hosts, or null.
   */
  @Nullable Link findLink(int rankA, int rankB) {
    List<Integer> ranksA = listSavedRanks(rankA);
    List<Integer> ranksB = listSavedRanks(rankB);
    int limit = hosts.isSameHost(rankA, rankB) ? 1 : Integer.MAX_VALUE; // sockets differ
    for (int savedA : ranksA.subList(0, Math.min(limit, ranksA.size()))) {
      for (int savedB : ranksB.subList(0, Math.min(limit, ranksB.size()))) {
        Link link = savedA == savedB ? null : matrix.link(savedA, savedB).orElse(null);
        if (link != null && (link.verdict() == Verdict.OK || link.verdict() == Verdict.CONTENDED)) {
          return link;
        }
      }
    }
    return null;
  }

  /** Returns the saved ranks of a rank's host, starting with the one at the rank's position. */
  private List<Integer> listSavedRanks(int rank) {
    int host = hosts.getHost(rank);
    List<Integer> ranks = new ArrayList<>(savedHosts.findRanks(hosts.getName(host)));
    Collections.rotate(ranks, -hosts.getRanks(host).indexOf(rank));
    return ranks;
  }
}
