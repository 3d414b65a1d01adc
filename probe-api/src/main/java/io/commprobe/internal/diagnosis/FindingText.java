package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Link;
import io.commprobe.links.Verdict;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Writes the description of the finding with this scope, ranks, hosts and direction. */
record FindingText(
    Diagnosis diagnosis,
    int bytes,
    Scope scope,
    List<Integer> ranks,
    List<String> hosts,
    Direction direction) {
  /**
   * Returns the subject, the number of links and the symptoms.
   *
   * @param local whether the links are those inside a host
   * @param causes one cause of each symptom
   */
  String describe(boolean local, int badCount, int linkCount, Collection<Cause> causes) {
    String links =
        scope == Scope.LINK
            ? "the link"
            : (badCount == linkCount ? "all " : badCount + " of ")
                + Formats.formatCount(linkCount, "link");
    return describeSubject(local)
        + ": "
        + links
        + " "
        + causes.stream().map(this::describeSymptom).collect(Collectors.joining(" and "))
        + (scope == Scope.CPU
            ? "; shared memory is affected, so the cause is the CPU and not the network"
            : "");
  }

  private String describeSubject(boolean local) {
    return switch (scope) {
      case UPLINK -> "the uplink of the rack of " + String.join(", ", hosts);
      case HOST -> hosts.get(0) + (local ? ", shared memory" : "");
      case HOST_PAIR -> String.join(" and ", hosts);
      case RANK, CPU -> ranks.stream().map(this::formatRank).collect(Collectors.joining(", "));
      case LINK -> formatRank(ranks.get(0)) + " and " + formatRank(ranks.get(1));
    };
  }

  // The only rank of a host is just that host, as in a table that has no ranks.
  private String formatRank(int rank) {
    HostIndex index = diagnosis.fabric().getHosts();
    int host = index.getHost(rank);
    return index.getRanks(host).size() == 1
        ? index.getName(host)
        : Formats.formatRank(rank, index.getName(host));
  }

  private String describeSymptom(Cause cause) {
    Link link = cause.typicalLink().getLink();
    Reference reference = diagnosis.getClassifier(cause).getReference(cause.typicalLink());
    return switch (cause.symptom()) {
      case LATENCY ->
          "at "
              + Formats.formatFixed(cause.slowdown(), 2)
              + (reference.isLimit() ? "x the maximum latency (" : "x the reference latency (")
              + Formats.formatMicros(link.latencyMicros())
              + " against "
              + Formats.formatMicros(reference.micros())
              + ")";
      case BANDWIDTH ->
          "at "
              + Formats.formatFixed(1 / cause.slowdown(), 2)
              + (reference.isLimit()
                  ? "x of the minimum bandwidth ("
                  : "x of the reference bandwidth (")
              + Formats.formatBandwidth(Link.toBytesPerSecond(bytes, link.worseTransferMicros()))
              + " against "
              + Formats.formatBandwidth(Link.toBytesPerSecond(bytes, reference.micros()))
              + ")"
              + describeDirection();
      case INTERMITTENT -> "stalled intermittently";
      case TIMEOUT ->
          link.verdict() == Verdict.FAILED && link.flags().isEmpty() ? "failed" : "timed out";
      case CORRUPTION -> "corrupted data";
    };
  }

  private String describeDirection() {
    boolean outbound = direction == Direction.OUTBOUND;
    if (direction == Direction.BOTH) {
      return "";
    }
    if (scope == Scope.LINK || scope == Scope.HOST_PAIR) {
      List<String> ends =
          hosts.get(0).equals(hosts.get(1))
              ? ranks.stream().map(rank -> "rank " + rank).toList()
              : hosts;
      return " from " + ends.get(outbound ? 0 : 1) + " to " + ends.get(outbound ? 1 : 0) + " only";
    }
    return outbound ? " when sending" : " when receiving";
  }
}
