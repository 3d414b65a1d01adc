package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.formatCount;
import static io.commprobe.internal.util.Formats.formatNumber;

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
    if (!report.tiers().isEmpty()) {
      writer.writeTable(
          List.of("tier", "links", "reference latency us", "reference MB/s"),
          report.tiers().stream().map(LinkRenderer::createTierRow).toList());
    }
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

  private static List<String> createTierRow(Tier tier) {
    return List.of(
        tier.name(),
        Long.toString(tier.links()),
        formatCell(tier.latencyMicros()),
        formatCell(tier.bandwidthBytesPerSecond() / 1e6));
  }

  /** A value that was not measured is 0. */
  private static String formatCell(double value) {
    return value > 0 ? formatNumber(value) : "-";
  }

  private static void renderRounds(List<RoundSummary> rounds, ReportWriter writer) {
    int listedCount = rounds.size() <= MAX_LISTED_ROUNDS ? rounds.size() : MAX_LISTED_ROUNDS / 2;
    writer.writeHeading(
        listedCount == rounds.size()
            ? "Rounds"
            : "Rounds: the " + listedCount + " of " + rounds.size() + " with the slowest links");
    writer.writeTable(
        List.of("round", "links", "worst latency us", "worst MB/s", "total MB/s"),
        rounds.stream()
            .sorted(Comparator.comparingDouble(RoundSummary::minBytesPerSecond))
            .limit(listedCount)
            .sorted(Comparator.comparingLong(RoundSummary::round))
            .map(LinkRenderer::createRoundRow)
            .toList());
  }

  private static List<String> createRoundRow(RoundSummary round) {
    return List.of(
        Long.toString(round.round()),
        Integer.toString(round.links()),
        formatCell(round.maxLatencyMicros()),
        formatCell(round.minBytesPerSecond() / 1e6),
        formatCell(round.totalBytesPerSecond() / 1e6));
  }
}
