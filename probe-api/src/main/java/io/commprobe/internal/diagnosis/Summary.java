package io.commprobe.internal.diagnosis;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.links.Finding;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.RoundSummary;
import io.commprobe.links.Tier;
import io.commprobe.links.Topology;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The conclusions of a link test, as {@link LinkReport} describes them. */
public record Summary(
    List<Finding> findings,
    List<Tier> tiers,
    LinkReport.Counts counts,
    String reason,
    Topology topology,
    List<String> distantHosts) {
  /** Returns the hosts that some findings name. */
  public static Set<String> collectHosts(List<Finding> findings) {
    return findings.stream()
        .flatMap(finding -> finding.hosts().stream())
        .collect(Collectors.toSet());
  }

  /** Returns this summary with further findings. */
  public Summary addFindings(List<Finding> added) {
    List<Finding> all =
        Stream.concat(findings.stream(), added.stream())
            .sorted(Comparator.comparingDouble(finding -> -finding.slowdown()))
            .toList();
    return new Summary(all, tiers, counts, reason, topology, distantHosts);
  }

  /** Returns the report of the test that had these settings and measurements. */
  public LinkReport createReport(
      String schedule,
      int bytes,
      List<RoundSummary> rounds,
      Optional<LinkMatrix> matrix,
      Set<Caveat> caveats,
      Conditions conditions,
      LinkCriteria criteria,
      Map<String, String> slurmNames) {
    return new LinkReport(
        schedule,
        bytes,
        findings,
        tiers,
        counts,
        rounds,
        matrix,
        caveats,
        conditions,
        criteria,
        reason.isEmpty(),
        reason,
        topology,
        distantHosts,
        slurmNames);
  }
}
