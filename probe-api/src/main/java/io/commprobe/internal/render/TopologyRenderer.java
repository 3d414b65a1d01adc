package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Renders the switches of a link test, with their hosts. */
final class TopologyRenderer {
  private static final int MAX_LISTED_SWITCHES = 64;
  private static final int MAX_LISTED_HOSTS = 6;

  private TopologyRenderer() {}

  /** Returns the hosts by their switch path. Paths with a common start are adjacent. */
  static Map<List<String>, List<String>> groupHosts(LinkReport report) {
    // leaf2 comes before leaf10.
    Comparator<String> byName =
        Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());
    Map<List<String>, List<String>> groups =
        new TreeMap<>(
            (a, b) -> Arrays.compare(a.toArray(String[]::new), b.toArray(String[]::new), byName));
    for (String host : new LinkedHashSet<>(report.conditions().hosts())) {
      groups
          .computeIfAbsent(report.topology().getSwitchPath(host), path -> new ArrayList<>())
          .add(host);
    }
    return groups;
  }

  static void renderTopology(LinkReport report, ReportWriter writer) {
    Map<List<String>, List<String>> groups = groupHosts(report);
    String source =
        switch (report.topology().source()) {
          case GIVEN -> "as given";
          case SLURM -> "as Slurm reports";
          case INFERRED -> "inferred from the measured times";
          case NONE -> "";
        };
    if (source.isEmpty() || report.topology().switchPaths().size() < 2) {
      return;
    }
    writer.writeHeading("Topology");
    writer.writeParagraph(
        ("The hosts form " + Formats.formatCount(groups.size(), "group") + ", " + source + ".")
            + (groups.size() > MAX_LISTED_SWITCHES ? " The JSON format lists all of them." : ""));
    if (groups.size() > 1 || report.topology().isKnown()) {
      new Table<>(groups.entrySet().stream().limit(MAX_LISTED_SWITCHES).toList())
          .addColumn("switches", group -> String.join(" / ", group.getKey()))
          .addColumn("hosts", group -> group.getValue().size())
          .addColumn("names", group -> Formats.formatList(group.getValue(), MAX_LISTED_HOSTS))
          .writeTo(writer);
    }
  }
}
