package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.Formats;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding;
import io.commprobe.links.Finding.BadLink;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Link;
import io.commprobe.links.Symptom;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Writes the description of a finding. */
final class FindingText {
  private FindingText() {}

  /**
   * Returns the subject, the number of links and the symptoms of a finding.
   *
   * @param linkCount how many links through the subject were tested
   * @param local whether those are shared-memory links
   */
  static String describe(
      Finding finding, long linkCount, boolean local, TierThresholds thresholds, int bytes) {
    String links =
        finding.scope() == Scope.LINK
            ? "the link"
            : (finding.links() == linkCount ? "all " : finding.links() + " of ")
                + Formats.formatCount(linkCount, "link");
    List<String> symptoms = new ArrayList<>();
    for (Symptom symptom : Symptom.values()) {
      List<BadLink> affected =
          finding.badLinks().stream().filter(bad -> bad.symptoms().contains(symptom)).toList();
      if (finding.symptoms().contains(symptom)) {
        symptoms.add(
            switch (symptom) {
              case LATENCY -> describeTime(Metric.LATENCY, affected, thresholds, bytes);
              case BANDWIDTH ->
                  describeTime(Metric.TRANSFER, affected, thresholds, bytes)
                      + describeDirection(finding);
              case INTERMITTENT -> "stalled intermittently";
              case TIMEOUT -> "timed out";
              case CORRUPTION -> "corrupted data";
            });
      }
    }
    return describeSubject(finding, local)
        + ": "
        + links
        + " "
        + String.join(" and ", symptoms)
        + (finding.scope() == Scope.CPU
            ? "; shared memory is affected, so the cause is the CPU and not the network"
            : "");
  }

  private static String describeSubject(Finding finding, boolean local) {
    List<String> hosts = finding.hosts();
    return switch (finding.scope()) {
      case UPLINK -> "the uplink of the rack of " + String.join(", ", hosts);
      case HOST -> hosts.get(0) + (local ? ", shared memory" : "");
      case HOST_PAIR -> String.join(" and ", hosts);
      case RANK, CPU ->
          finding.ranks().stream()
              .map(rank -> Formats.formatRank(rank, hosts.get(0)))
              .collect(Collectors.joining(", "));
      case LINK ->
          Formats.formatRank(finding.ranks().get(0), hosts.get(0))
              + " and "
              + Formats.formatRank(finding.ranks().get(1), hosts.get(1));
    };
  }

  /**
   * Quotes the middle one of the worst links, so that one slower partner does not set the value.
   */
  private static String describeTime(
      Metric metric, List<BadLink> affected, TierThresholds thresholds, int bytes) {
    BadLink typical = affected.get(affected.size() / 2);
    double micros = metric.getMicros(typical.link());
    boolean overLimit = micros > thresholds.getLimitMicros(metric, typical.link());
    if (metric == Metric.LATENCY) {
      double compared = typical.referenceLatencyMicros();
      return "at "
          + Formats.formatFixed(micros / compared, 2)
          + "x the "
          + (overLimit ? "maximum" : "reference")
          + " latency ("
          + Formats.formatMicros(micros)
          + " against "
          + Formats.formatMicros(compared)
          + ")";
    }
    double compared = typical.referenceTransferMicros();
    return "at "
        + Formats.formatFixed(compared / micros, 2)
        + "x of the "
        + (overLimit ? "minimum" : "reference")
        + " bandwidth ("
        + Formats.formatBandwidth(Link.toBytesPerSecond(bytes, micros))
        + " against "
        + Formats.formatBandwidth(Link.toBytesPerSecond(bytes, compared))
        + ")";
  }

  private static String describeDirection(Finding finding) {
    boolean outbound = finding.direction() == Direction.OUTBOUND;
    if (finding.direction() == Direction.BOTH) {
      return "";
    }
    if (finding.scope() == Scope.LINK || finding.scope() == Scope.HOST_PAIR) {
      List<String> ends =
          finding.hosts().get(0).equals(finding.hosts().get(1))
              ? finding.ranks().stream().map(rank -> "rank " + rank).toList()
              : finding.hosts();
      return " from " + ends.get(outbound ? 0 : 1) + " to " + ends.get(outbound ? 1 : 0) + " only";
    }
    return outbound ? " when sending" : " when receiving";
  }
}
