package io.commprobe.cli;

import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Verdict;
import java.util.List;

/** The CSV table of a link test: one row for each tested link. */
final class LinkCsv {
  private static final String COLUMNS =
      "rank_a,rank_b,host_a,host_b,one_way_us,mb_per_s,verdict,bytes,a_to_b_mb_per_s,"
          + "b_to_a_mb_per_s,note,direction,flags";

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
    List<String> hosts = report.conditions().hosts();
    double bytes = report.bytes();
    return List.of(
        link.rankA(),
        link.rankB(),
        hosts.get(link.rankA()),
        hosts.get(link.rankB()),
        failed ? "" : (double) link.latencyMicros(),
        failed ? "" : bytes / link.worseTransferMicros(),
        Formats.formatConstant(failed ? Verdict.SLOW : link.verdict()),
        report.bytes(),
        directional ? bytes / link.transferMicros() : "",
        directional ? bytes / link.reverseMicros() : "",
        failed ? "failed: " + describeFailure(link) : "",
        failed ? "" : formatDirection(report, link, directional),
        ResultCsv.formatConstants(link.flags()));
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
    boolean summed = report.conditions().mode() == Mode.BIDIRECTIONAL;
    return ResultCsv.formatDirection(summed ? Mode.BIDIRECTIONAL : Mode.PING_PONG);
  }
}
