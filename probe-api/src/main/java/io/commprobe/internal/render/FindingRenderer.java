package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.formatCount;

import io.commprobe.internal.util.Formats;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding;
import io.commprobe.links.Finding.BadLink;
import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Symptom;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Renders the verdict of a link test, its findings and their bad links. */
final class FindingRenderer {
  private static final int MAX_LISTED_FINDINGS = 200;
  private static final int MAX_LISTED_LINKS = 64;

  private FindingRenderer() {}

  /** Renders what an operator acts on. */
  static void renderVerdict(LinkReport report, ReportWriter writer) {
    writer.writeHeading("Verdict");
    String links = formatCount(report.counts().total(), "link");
    String findings = formatCount(report.findings().size(), "finding");
    switch (report.getStatus()) {
      case HEALTHY -> writer.writeParagraph("Healthy: no finding among the " + links + " tested.");
      case NOT_JUDGED ->
          writer.writeAlert("Not judged: no finding among " + links + ", but no verdict either.");
      case FAULTY -> writer.writeAlert("Faulty: " + findings + " among " + links + ".");
    }
    if (!report.reason().isEmpty()) {
      writer.writeParagraph(report.reason());
    }
    if (!report.findings().isEmpty()) {
      renderFindings(report, writer);
      writer.writeHeading("Hosts to exclude");
      List<String> hosts = report.getHostsToExclude();
      writer.writeParagraph(
          hosts.isEmpty()
              ? "None: no finding puts the fault on a host itself."
              : "sbatch --exclude=" + quoteForShell(String.join(",", hosts)));
    }
    if (!report.distantHosts().isEmpty()) {
      writer.writeHeading("Distant hosts");
      writer.writeParagraph(Formats.formatList(report.distantHosts(), MAX_LISTED_FINDINGS));
      writer.writeParagraph(
          "Their latency is high by what more switches could add, which is no fault.");
    }
  }

  private static void renderFindings(LinkReport report, ReportWriter writer) {
    writer.writeHeading("Findings");
    new Table<>(report.findings().stream().limit(MAX_LISTED_FINDINGS).toList())
        .addColumn("slowdown", finding -> formatSlowdown(finding.slowdown()))
        .addColumn("finding", Finding::description)
        .writeTo(writer);
    int omittedCount = report.findings().size() - MAX_LISTED_FINDINGS;
    if (omittedCount > 0) {
      writer.writeParagraph("The JSON format lists " + omittedCount + " more.");
    }
  }

  private static String formatSlowdown(double slowdown) {
    if (Double.isInfinite(slowdown)) {
      return "failed";
    }
    return slowdown > 0 ? Formats.formatNumber(slowdown, 3) + "x" : "-";
  }

  /** Renders the worst links of the findings, beside their references. */
  static void renderBadLinks(LinkReport report, ReportWriter writer) {
    List<BadLink> links =
        report.findings().stream()
            .flatMap(finding -> finding.badLinks().stream())
            .distinct()
            .limit(MAX_LISTED_LINKS)
            .toList();
    if (links.isEmpty()) {
      return;
    }
    long badCount = report.counts().slow() + report.counts().failed();
    writer.writeHeading(
        links.size() < badCount
            ? "Bad links: the worst " + links.size() + " of " + badCount
            : "Bad links");
    List<List<String>> rows = new ArrayList<>();
    for (BadLink link : links) {
      link.symptoms().stream().sorted().forEach(each -> rows.add(createRow(report, link, each)));
    }
    writer.writeTable(List.of("from", "to", "direction", "symptom", "measured", "reference"), rows);
  }

  private static List<String> createRow(LinkReport report, BadLink badLink, Symptom symptom) {
    Link link = badLink.link();
    Direction direction = symptom == Symptom.BANDWIDTH ? badLink.direction() : Direction.BOTH;
    int sender = direction == Direction.INBOUND ? link.rankB() : link.rankA();
    int receiver = link.rankA() + link.rankB() - sender;
    List<String> row = new ArrayList<>();
    row.add(formatEnd(report, sender));
    row.add(formatEnd(report, receiver));
    String bothWays = link.hasFlag(Link.Flag.DIRECTIONAL) ? "both ways" : "-";
    row.add(direction == Direction.BOTH ? bothWays : "this way only");
    row.add(Formats.formatConstant(symptom));
    row.addAll(
        switch (symptom) {
          case LATENCY ->
              Stream.of(link.latencyMicros(), badLink.referenceLatencyMicros())
                  .map(micros -> micros == 0 ? "-" : Formats.formatMicros(micros))
                  .toList();
          case BANDWIDTH ->
              Stream.of(link.worseTransferMicros(), badLink.referenceTransferMicros())
                  .map(micros -> Link.toBytesPerSecond(report.bytes(), micros))
                  .map(rate -> rate == 0 ? "-" : Formats.formatBandwidth(rate))
                  .toList();
          case INTERMITTENT, TIMEOUT, CORRUPTION -> List.of("-", "-");
        });
    return row;
  }

  /** Returns one end of a link: its rank and host, or only its host if the ranks are not known. */
  static String formatEnd(LinkReport report, int rank) {
    List<String> hosts = report.conditions().hosts();
    String host = rank < hosts.size() ? hosts.get(rank) : "";
    return report.conditions().ranks().isEmpty() && !host.isEmpty()
        ? host
        : Formats.formatRank(rank, host);
  }

  private static String quoteForShell(String word) {
    return word.matches("[\\w.,-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
