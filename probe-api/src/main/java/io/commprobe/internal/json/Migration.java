package io.commprobe.internal.json;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.links.Finding;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Symptom;
import io.commprobe.links.Tier;
import io.commprobe.links.Verdict;
import io.commprobe.monitor.LinkEvent;
import io.commprobe.monitor.LinkSample;
import io.commprobe.monitor.MonitorSnapshot;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Supplies the values that an older format version does not have. */
final class Migration {
  // The fields that versions 2 and 3 added. upgradeLinkReport derives judged, slowdown and level.
  private static final List<Map<Class<?>, String>> ADDED_FIELDS =
      List.of(
          Map.of(
              Conditions.class, "{commprobeVersion: ''}",
              Measurement.class, "{verifiedMessages: 0}",
              Finding.class, "{symptoms: [], direction: both, badLinks: []}",
              LinkReport.class,
                  "{judged: true, criteria: {minBandwidthBytesPerSecond: 0, maxLatencyMicros: 0, tolerance: 0.15}}"),
          Map.of(
              Finding.class, "{slowdown: 0}",
              Tier.class, "{level: 0}",
              LinkReport.class,
                  "{reason: '', topology: {switchPaths: {}, source: none}, distantHosts: [], slurmNames: {}}",
              LinkEvent.class, "{symptoms: [], slowdown: 0, sinceStart: false, elapsed: PT0S}",
              LinkSample.class, "{age: PT0S, pending: false}",
              MonitorSnapshot.HostState.class, "{age: PT0S, pending: false}",
              MonitorSnapshot.class, "{elapsed: PT0S, timeline: []}"));

  private Migration() {}

  /** Adds the fields of {@code recordClass} that a file of {@code version} lacks. */
  static void addMissingFields(JsonObject record, Class<?> recordClass, long version) {
    for (Map<Class<?>, String> added :
        ADDED_FIELDS.subList((int) version - 1, ADDED_FIELDS.size())) {
      String fields = added.get(recordClass);
      if (fields != null) {
        JsonParser.parseString(fields)
            .getAsJsonObject()
            .asMap()
            .forEach(record.asMap()::putIfAbsent);
      }
    }
  }

  /** Derives the values that a link test of version 1 or 2 implies. */
  static LinkReport upgradeLinkReport(LinkReport report, long version) {
    if (version > 2) {
      return report;
    }
    boolean judged =
        version == 1
            ? report.counts().total() > 1 && Set.copyOf(report.conditions().hosts()).size() != 2
            : report.judged();
    return new LinkReport(
        report.schedule(),
        report.bytes(),
        report.findings().stream().map(Migration::addSlowdown).toList(),
        report.tiers().stream().map(Migration::addLevel).toList(),
        report.counts(),
        report.rounds(),
        report.matrix().map(matrix -> addFlags(matrix, version, report.conditions().mode())),
        report.caveats(),
        report.conditions(),
        report.criteria(),
        judged,
        judged ? "" : "There is no limit, and no other path to compare with.",
        report.topology(),
        report.distantHosts(),
        report.slurmNames());
  }

  /** The slowdown is the median over the listed links, or 0 if none has a reference. */
  private static Finding addSlowdown(Finding finding) {
    double[] slowdowns =
        finding.badLinks().stream().mapToDouble(Migration::computeSlowdown).toArray();
    double slowdown = slowdowns.length == 0 ? 0 : OrderStatistics.computeMedian(slowdowns);
    return new Finding(
        finding.scope(),
        finding.ranks(),
        finding.hosts(),
        finding.verdict(),
        finding.links(),
        finding.description(),
        finding.symptoms(),
        finding.direction(),
        finding.badLinks(),
        finding.verdict() == Verdict.FAILED ? Double.POSITIVE_INFINITY : slowdown);
  }

  private static double computeSlowdown(Finding.BadLink bad) {
    boolean latency = bad.symptoms().equals(Set.of(Symptom.LATENCY));
    double micros = latency ? bad.link().latencyMicros() : bad.link().worseTransferMicros();
    double reference = latency ? bad.referenceLatencyMicros() : bad.referenceTransferMicros();
    return reference > 0 ? micros / reference : 0;
  }

  /** The earlier versions have the level only in the name, such as "network tier 2". */
  private static Tier addLevel(Tier tier) {
    String name = tier.name();
    int level =
        name.matches("network tier \\d{1,4}")
            ? Integer.parseInt(name.replaceAll("\\D", ""))
            : name.startsWith("network") ? 1 : 0;
    return new Tier(
        name, level, tier.links(), tier.latencyMicros(), tier.bandwidthBytesPerSecond());
  }

  /** Version 2 marks a latency that was measured during a CPU wait with an error of at least 1. */
  private static LinkMatrix addFlags(LinkMatrix matrix, long version, Mode mode) {
    Link.Flag flag = version == 1 ? Link.Flag.DIRECTIONAL : Link.Flag.LATENCY_CPU_WAIT;
    Predicate<Link> isImplied =
        version == 1
            ? link -> mode == Mode.STREAM && link.verdict() != Verdict.FAILED
            : link -> link.latencyError() >= 1;
    // A copy would double the memory that loading needs.
    if (Stream.of(matrix).<Link>mapMulti(LinkMatrix::forEach).noneMatch(isImplied)) {
      return matrix;
    }
    LinkMatrix.Builder marked = LinkMatrix.builder(matrix.ranks());
    matrix.forEach(link -> marked.add(isImplied.test(link) ? link.withFlag(flag, true) : link));
    return marked.build();
  }
}
