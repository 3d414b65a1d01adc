package io.commprobe.cli;

import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Tier;
import io.commprobe.links.Verdict;
import java.util.List;
import java.util.Optional;

/** The CSV table of a link test: one row for each tested link. */
final class LinkCsv {
  private static final String COLUMNS =
      "rank_a,rank_b,host_a,host_b,one_way_us,mb_per_s,verdict,bytes,a_to_b_mb_per_s,"
          + "b_to_a_mb_per_s,note,direction,flags,switch_a,switch_b,reference_us,reference_mb_per_s";

  private LinkCsv() {}

  static Rows createTable(LinkReport report) {
    if (report.matrix().isEmpty()) {
      throw new ProbeException(
          ProbeException.Kind.BAD_INPUT,
          "CSV lists every link, but this link test has no matrix; use another format");
    }
    return new Rows(
        COLUMNS,
        () ->
            report.matrix().stream()
                .<Link>mapMulti(LinkMatrix::forEach)
                .map(link -> createRow(report, link)));
  }

  private static List<Object> createRow(LinkReport report, Link link) {
    boolean failed = link.verdict() == Verdict.FAILED;
    boolean directional = !failed && link.hasFlag(Link.Flag.DIRECTIONAL);
    boolean ranksKnown = !report.conditions().ranks().isEmpty();
    String hostA = report.conditions().hosts().get(link.rankA());
    String hostB = report.conditions().hosts().get(link.rankB());
    Optional<Tier> tier = report.findTier(hostA, hostB);
    return List.of(
        ranksKnown ? link.rankA() : "",
        ranksKnown ? link.rankB() : "",
        hostA,
        hostB,
        toCell(link.latencyMicros()),
        toBandwidthCell(report, link.worseTransferMicros()),
        Formats.formatConstant(failed ? Verdict.SLOW : link.verdict()),
        report.bytes() == 0 ? "" : report.bytes(),
        directional ? toBandwidthCell(report, link.transferMicros()) : "",
        directional ? toBandwidthCell(report, link.reverseMicros()) : "",
        failed ? "failed: " + describeFailure(link) : "",
        link.transferMicros() == 0 ? "" : formatDirection(report, link, directional),
        ResultCsv.formatConstants(link.flags()),
        String.join("/", report.topology().getSwitchPath(hostA)),
        String.join("/", report.topology().getSwitchPath(hostB)),
        toCell(tier.map(Tier::latencyMicros).orElse(0.0)),
        toCell(tier.map(Tier::bandwidthBytesPerSecond).orElse(0.0) / 1e6));
  }

  /** A value that was not measured is 0. */
  private static Object toCell(double value) {
    return value == 0 ? "" : value;
  }

  private static Object toBandwidthCell(LinkReport report, double micros) {
    return toCell(Link.toBytesPerSecond(report.bytes(), micros) / 1e6);
  }

  private static String describeFailure(Link link) {
    boolean timedOut = link.hasFlag(Link.Flag.TIMED_OUT);
    if (timedOut == link.hasFlag(Link.Flag.CORRUPTED)) {
      return "timed out or corrupted its data";
    }
    return timedOut ? "timed out" : "corrupted its data";
  }

  /** Returns the direction that {@code mb_per_s} applies to. */
  private static String formatDirection(LinkReport report, Link link, boolean directional) {
    if (directional) {
      return link.reverseMicros() > link.transferMicros() ? "b-to-a" : "a-to-b";
    }
    if (report.conditions().mode() == Mode.BIDIRECTIONAL) {
      return ResultCsv.formatDirection(Mode.BIDIRECTIONAL);
    }
    // A table without a message size is another tool's, whose traffic is not known.
    return report.bytes() == 0 ? "" : ResultCsv.formatDirection(Mode.PING_PONG);
  }
}
