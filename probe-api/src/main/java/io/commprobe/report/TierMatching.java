package io.commprobe.report;

import io.commprobe.internal.util.Checks;
import io.commprobe.links.Finding;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Tier;
import io.commprobe.links.Verdict;
import io.commprobe.report.Comparison.Change;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Matches link tests that lack a matrix, by the names of tiers and the hosts of findings. */
final class TierMatching implements Matching {
  private final List<Value> values = new ArrayList<>();
  private final List<Change> faults = new ArrayList<>();

  TierMatching(List<LinkReport> baselines, LinkReport current) {
    for (Tier tier : current.tiers()) {
      boolean sameHost = tier.name().equals("shared memory") && !Matching.isSimulated(current);
      addValue(tier, "latency", Tier::latencyMicros, baselines, sameHost);
      addValue(
          tier,
          "transfer time",
          other -> 1e6 * current.bytes() / other.bandwidthBytesPerSecond(),
          baselines.stream().filter(baseline -> baseline.bytes() == current.bytes()).toList(),
          sameHost);
    }
    for (Finding finding : current.findings()) {
      if (baselines.stream().anyMatch(baseline -> hasHosts(baseline, finding))
          && baselines.stream().noneMatch(baseline -> hasFinding(baseline, finding))) {
        addFault(finding, true);
      }
    }
    for (Finding finding : baselines.get(0).findings()) {
      if (hasHosts(current, finding)
          && !hasFinding(current, finding)
          && baselines.stream().allMatch(baseline -> hasFinding(baseline, finding))) {
        addFault(finding, false);
      }
    }
    if (values.isEmpty() && faults.isEmpty()) {
      throw Checks.createBadInput("the number of tiers in both results", "at least 1", 0);
    }
  }

  private void addValue(
      Tier tier,
      String metric,
      ToDoubleFunction<Tier> toMicros,
      List<LinkReport> baselines,
      boolean sameHost) {
    Time time = new Time(toMicros.applyAsDouble(tier), 0);
    List<Time> baselineTimes =
        baselines.stream()
            .flatMap(baseline -> baseline.tiers().stream())
            .filter(other -> other.name().equals(tier.name()))
            .map(other -> new Time(toMicros.applyAsDouble(other), 0))
            .filter(TierMatching::isMeasured)
            .toList();
    if (isMeasured(time) && !baselineTimes.isEmpty()) {
      values.add(new Value(tier::name, metric, baselineTimes, time, sameHost));
    }
  }

  private static boolean isMeasured(Time time) {
    return time.micros() > 0 && Double.isFinite(time.micros());
  }

  private void addFault(Finding finding, boolean isNew) {
    String description = (isNew ? "new: " : "gone: ") + finding.description();
    faults.add(Matching.createFault(String.join(" - ", finding.hosts()), description, isNew));
  }

  private static boolean hasHosts(LinkReport report, Finding finding) {
    return report.conditions().hosts().containsAll(finding.hosts());
  }

  /** Returns whether {@code report} has {@code finding}, or a wider one that includes it. */
  private static boolean hasFinding(LinkReport report, Finding finding) {
    return report.findings().stream()
        .anyMatch(
            known ->
                finding.hosts().containsAll(known.hosts())
                    && known.scope().compareTo(finding.scope()) >= 0
                    && (known.verdict() == Verdict.FAILED || finding.verdict() != Verdict.FAILED));
  }

  @Override
  public Stream<Series> streamSeries() {
    return Stream.of(new Series(values, List.of()));
  }

  @Override
  public List<Change> getFaults() {
    return faults;
  }

  @Override
  public List<String> getNotes() {
    return List.of("a result has no matrix, so only tiers and findings were compared");
  }
}
