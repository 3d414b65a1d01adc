package io.commprobe.monitor;

import io.commprobe.internal.util.Formats;
import io.commprobe.links.Finding;
import java.util.List;
import java.util.Locale;

/**
 * A confirmed fault, or its end. A fault of a host is one event, however many links it affects; the
 * ranks and values are then those of one of these links.
 *
 * @param change whether the fault began or ended
 * @param rankA the lower rank of the link
 * @param rankB the higher rank of the link
 * @param hostA the host of the lower rank
 * @param hostB the host of the higher rank
 * @param now the values of the retest; both 0 if there was no answer
 * @param baseline the values that the link was compared with; both 0 if there are none
 * @param scope the kind of component that is at fault: LINK, HOST_PAIR, RANK or HOST
 * @param ranks the rank at fault, or the two ranks of a link; empty if hosts are at fault
 * @param hosts the host of the rank or the host at fault, or the hosts at both ends of a link
 */
public record LinkEvent(
    Change change,
    int rankA,
    int rankB,
    String hostA,
    String hostB,
    Speed now,
    Speed baseline,
    Finding.Scope scope,
    List<Integer> ranks,
    List<String> hosts) {

  /** Whether a fault began or ended. Each fault has one DEGRADED and at most one RECOVERED. */
  public enum Change {
    DEGRADED,
    RECOVERED
  }

  /** The values of a link. The bandwidth is that of the slower direction. */
  public record Speed(double latencyMicros, double bandwidthBytesPerSecond) {
    @Override
    public String toString() {
      return latencyMicros == 0
          ? "no answer"
          : String.format(
              Locale.ROOT, "%.2f us and %.1f MB/s", latencyMicros, bandwidthBytesPerSecond / 1e6);
    }
  }

  /** Copies the lists. */
  public LinkEvent {
    ranks = List.copyOf(ranks);
    hosts = List.copyOf(hosts);
  }

  /** Creates an event of one link. */
  public LinkEvent(
      Change change, int rankA, int rankB, String hostA, String hostB, Speed now, Speed baseline) {
    this(
        change,
        rankA,
        rankB,
        hostA,
        hostB,
        now,
        baseline,
        Finding.Scope.LINK,
        List.of(rankA, rankB),
        List.of(hostA, hostB));
  }

  @Override
  public String toString() {
    return describeComponent()
        + " has "
        + Formats.formatConstant(change)
        + ": "
        + now
        + (baseline.latencyMicros() == 0 ? "" : ", against a baseline of " + baseline);
  }

  private String describeComponent() {
    if (scope == Finding.Scope.LINK) {
      return "the link between "
          + Formats.formatRank(rankA, hostA)
          + " and "
          + Formats.formatRank(rankB, hostB);
    }
    if (scope == Finding.Scope.HOST_PAIR) {
      return "the link between hosts " + hostA + " and " + hostB;
    }
    return ranks.isEmpty()
        ? "host " + String.join(", ", hosts)
        : Formats.formatRank(ranks.get(0), String.join(", ", hosts));
  }
}
