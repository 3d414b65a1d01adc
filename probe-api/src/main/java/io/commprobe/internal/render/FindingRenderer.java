package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.formatCount;

import io.commprobe.internal.util.Formats;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding.BadLink;
import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Symptom;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Renders the verdict of a link test, its findings and their bad links. */
final class FindingRenderer {
  private static final int MAX_LISTED_FINDINGS = 200;
  private static final int MAX_LISTED_LINKS = 400;
  private static final List<String> LINK_COLUMNS =
      List.of("from", "to", "direction", "symptom", "measured", "reference");

  private FindingRenderer() {}

  static void renderVerdict(LinkReport report, ReportWriter writer) {
    writer.writeHeading("Verdict");
    String links = formatCount(report.counts().total(), "link");
    switch (report.getStatus()) {
      case HEALTHY -> writer.writeParagraph("Healthy: no finding among the " + links + " tested.");
      case NOT_JUDGED ->
          writer.writeAlert(
              ("Not judged: " + links + " worked, but there is no other path to compare with.")
                  + " Set a limit (--min-bandwidth, --max-latency), or add a host.");
      case FAULTY -> {
        writer.writeAlert(
            "Faulty: "
                + formatCount(report.findings().size(), "finding")
                + " among "
                + links
                + ".");
        renderFindings(report, writer);
        renderBadLinks(report, writer);
        writer.writeHeading("Hosts to exclude");
        writer.writeParagraph("sbatch --exclude=" + formatHostList(report.getFaultyHosts()));
      }
    }
  }

  private static void renderFindings(LinkReport report, ReportWriter writer) {
    writer.writeHeading("Findings");
    report.findings().stream()
        .limit(MAX_LISTED_FINDINGS)
        .forEach(finding -> writer.writeParagraph(finding.description()));
    int omittedCount = report.findings().size() - MAX_LISTED_FINDINGS;
    if (omittedCount > 0) {
      writer.writeParagraph("The JSON format lists " + omittedCount + " more.");
    }
  }

  private static void renderBadLinks(LinkReport report, ReportWriter writer) {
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
    writer.writeTable(
        LINK_COLUMNS,
        links.stream()
            .flatMap(
                link ->
                    link.symptoms().stream()
                        .sorted()
                        .map(symptom -> createRow(report, link, symptom)))
            .toList());
  }

  private static List<String> createRow(LinkReport report, BadLink badLink, Symptom symptom) {
    Link link = badLink.link();
    Direction direction = symptom == Symptom.BANDWIDTH ? badLink.direction() : Direction.BOTH;
    int sender = direction == Direction.INBOUND ? link.rankB() : link.rankA();
    int receiver = link.rankA() + link.rankB() - sender;
    List<String> hosts = report.conditions().hosts();
    List<String> row = new ArrayList<>();
    row.add(Formats.formatRank(sender, hosts.get(sender)));
    row.add(Formats.formatRank(receiver, hosts.get(receiver)));
    row.add(direction == Direction.BOTH ? "both ways" : "this way only");
    row.add(Formats.formatConstant(symptom));
    row.addAll(
        switch (symptom) {
          case LATENCY ->
              List.of(
                  Formats.formatMicros(link.latencyMicros()),
                  Formats.formatMicros(badLink.referenceLatencyMicros()));
          case BANDWIDTH ->
              Stream.of(link.worseTransferMicros(), badLink.referenceTransferMicros())
                  .map(micros -> Link.toBytesPerSecond(report.bytes(), micros))
                  .map(Formats::formatBandwidth)
                  .toList();
          case INTERMITTENT, TIMEOUT, CORRUPTION -> List.of("-", "-");
        });
    return row;
  }

  /** Returns one shell word. Slurm names a host without its domain. */
  private static String formatHostList(List<String> hosts) {
    String list =
        hosts.stream()
            .map(host -> host.replaceFirst("^(\\p{Alpha}[\\w-]*)\\.[\\w.-]+$", "$1"))
            .distinct()
            .collect(Collectors.joining(","));
    return list.matches("[\\w.,-]+") ? list : "'" + list.replace("'", "'\\''") + "'";
  }
}
