package io.commprobe.report;

import io.commprobe.links.Finding;
import io.commprobe.links.LinkReport;
import io.commprobe.report.Comparison.Change;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Matches the findings of link tests by their scope and their hosts. */
final class FindingMatching {
  // A known fault that takes a quarter longer again is a new one.
  private static final double MAX_SLOWDOWN_RATIO = 1.25;

  private FindingMatching() {}

  /** Returns the findings that no baseline has, and those that only the baselines all have. */
  static List<Change> findChanges(List<LinkReport> baselines, LinkReport current) {
    List<Change> changes = new ArrayList<>();
    for (Finding finding : current.findings()) {
      if (baselines.stream().noneMatch(baseline -> hasFinding(baseline, finding))) {
        changes.add(createChange(finding, "new: ", true));
      }
    }
    Set<String> hosts = Set.copyOf(current.conditions().hosts());
    for (Finding finding : baselines.get(0).findings()) {
      if (current.judged()
          && hosts.containsAll(finding.hosts())
          && current.findings().stream().noneMatch(known -> isSameComponent(known, finding))
          && baselines.stream().allMatch(baseline -> hasFinding(baseline, finding))) {
        changes.add(createChange(finding, "gone: ", false));
      }
    }
    return changes;
  }

  private static Change createChange(Finding finding, String prefix, boolean isNew) {
    return Change.ofFault(
        String.join(" - ", finding.hosts()), prefix + finding.description(), isNew);
  }

  private static boolean hasFinding(LinkReport report, Finding finding) {
    return report.findings().stream()
        .anyMatch(
            known ->
                isSameComponent(known, finding)
                    && (known.slowdown() == 0 // not recorded in format version 1
                        || finding.slowdown() <= MAX_SLOWDOWN_RATIO * known.slowdown()));
  }

  /** Returns whether {@code known} names the component of {@code finding}, or one that has it. */
  private static boolean isSameComponent(Finding known, Finding finding) {
    if (known.scope() == Finding.Scope.UPLINK) {
      // Two jobs can have different hosts below one switch.
      return finding.scope() == known.scope()
          && !Collections.disjoint(known.hosts(), finding.hosts());
    }
    boolean isWider =
        known.scope() != Finding.Scope.CPU && known.scope().compareTo(finding.scope()) > 0;
    return (known.scope() == finding.scope() || isWider)
        && finding.hosts().containsAll(known.hosts());
  }
}
