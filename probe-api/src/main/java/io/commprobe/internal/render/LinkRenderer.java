package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.formatCount;

import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkReport;
import io.commprobe.links.RoundSummary;
import io.commprobe.links.Tier;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Renders a link test. */
final class LinkRenderer {
  private static final int MAX_LISTED_ROUNDS = 16;

  private LinkRenderer() {}

  static void renderLinkReport(LinkReport report, ReportWriter writer) {
    int rankCount = report.conditions().ranks().size();
    writer.writeTitle(
        "Link test of "
            + (rankCount == 0 ? "" : formatCount(rankCount, "rank") + " on ")
            + formatCount(Set.copyOf(report.conditions().hosts()).size(), "host"));
    FindingRenderer.renderVerdict(report, writer);
    if (report.matrix().isPresent()) {
      writer.drawHeatMap(report);
    }
    TopologyRenderer.renderTopology(report, writer);
    FindingRenderer.renderBadLinks(report, writer);
    writer.writeHeading("Links");
    writer.writeProperties(describeTest(report));
    new Table<>(report.tiers())
        .addColumn("tier", Tier::name)
        .addColumn("links", Tier::links)
        .addMeasured("reference latency us", Tier::latencyMicros)
        .addMeasured("reference MB/s", tier -> tier.bandwidthBytesPerSecond() / 1e6)
        .writeTo(writer);
    if (!report.rounds().isEmpty()) {
      renderRounds(report.rounds(), writer);
    }
  }

  private static Map<String, String> describeTest(LinkReport report) {
    LinkReport.Counts counts = report.counts();
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put(
        "tested",
        (counts.total() + ": " + counts.ok() + " ok, " + counts.contended() + " contended, ")
            + (counts.slow() + " slow, " + counts.failed() + " failed"));
    properties.put("schedule", report.schedule());
    properties.put("message size", report.bytes() == 0 ? "" : Formats.formatSize(report.bytes()));
    LinkCriteria criteria = report.criteria();
    properties.put("tolerance", Formats.formatPercent(criteria.tolerance()));
    if (criteria.minBandwidthBytesPerSecond() > 0) {
      properties.put(
          "minimum bandwidth", Formats.formatBandwidth(criteria.minBandwidthBytesPerSecond()));
    }
    if (criteria.maxLatencyMicros() > 0) {
      properties.put("maximum latency", Formats.formatMicros(criteria.maxLatencyMicros()));
    }
    if (report.aggregateBytesPerSecond() > 0) {
      properties.put(
          "aggregate bandwidth",
          Formats.formatBandwidth(report.aggregateBytesPerSecond())
              + " (median of the fullest rounds)");
    }
    properties.values().removeIf(String::isEmpty);
    return properties;
  }

  private static void renderRounds(List<RoundSummary> rounds, ReportWriter writer) {
    int listedCount = rounds.size() <= MAX_LISTED_ROUNDS ? rounds.size() : MAX_LISTED_ROUNDS / 2;
    writer.writeHeading(
        listedCount == rounds.size()
            ? "Rounds"
            : "Rounds: the " + listedCount + " of " + rounds.size() + " with the slowest links");
    List<RoundSummary> listed =
        rounds.stream()
            .sorted(Comparator.comparingDouble(RoundSummary::minBytesPerSecond))
            .limit(listedCount)
            .sorted(Comparator.comparingLong(RoundSummary::round))
            .toList();
    new Table<>(listed)
        .addColumn("round", RoundSummary::round)
        .addColumn("links", RoundSummary::links)
        .addMeasured("worst latency us", RoundSummary::maxLatencyMicros)
        .addMeasured("worst MB/s", round -> round.minBytesPerSecond() / 1e6)
        .addMeasured("total MB/s", round -> round.totalBytesPerSecond() / 1e6)
        .writeTo(writer);
  }
}
