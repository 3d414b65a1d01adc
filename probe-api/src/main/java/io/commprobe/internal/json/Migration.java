package io.commprobe.internal.json;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.links.Finding;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Topology;
import io.commprobe.links.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Supplies the values that an older format version does not have. */
final class Migration {
  private static final Map<Class<?>, String> ADDED_IN_VERSION_2 =
      Map.of(
          Conditions.class, "{commprobeVersion: ''}",
          Measurement.class, "{verifiedMessages: 0}",
          Finding.class, "{symptoms: [], direction: both, badLinks: []}",
          // Placeholders, which upgradeLinkReport replaces.
          LinkReport.class,
              "{judged: true, criteria: {minBandwidthBytesPerSecond: 0, maxLatencyMicros: 0, tolerance: 1}}");

  private Migration() {}

  /** Returns the fields of {@code recordClass} that a file of {@code version} lacks. */
  static Map<String, JsonElement> getDefaults(Class<?> recordClass, long version) {
    String fields = version == 1 ? ADDED_IN_VERSION_2.getOrDefault(recordClass, "{}") : "{}";
    return JsonParser.parseString(fields).getAsJsonObject().asMap();
  }

  /** Derives the criteria, the judgement and the link flags of a link test of version 1. */
  static LinkReport upgradeLinkReport(LinkReport report) {
    boolean directional = report.conditions().mode() == Mode.STREAM;
    return new LinkReport(
        report.schedule(),
        report.bytes(),
        report.findings(),
        report.tiers(),
        report.counts(),
        report.rounds(),
        report.matrix().map(matrix -> directional ? markDirectional(matrix) : matrix),
        report.caveats(),
        report.conditions(),
        LinkCriteria.DEFAULT,
        report.counts().total() > 1 && Set.copyOf(report.conditions().hosts()).size() != 2,
        "",
        Topology.NONE,
        List.of(),
        Map.of());
  }

  private static LinkMatrix markDirectional(LinkMatrix matrix) {
    LinkMatrix.Builder marked = LinkMatrix.builder(matrix.ranks());
    matrix.forEach(
        link -> marked.add(link.withFlag(Link.Flag.DIRECTIONAL, link.verdict() != Verdict.FAILED)));
    return marked.build();
  }
}
