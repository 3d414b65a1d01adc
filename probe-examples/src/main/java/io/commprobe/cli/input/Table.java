package io.commprobe.cli.input;

import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.group.TimeDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Rows of numbers, and the text above them that identifies what they measure.
 *
 * @param banner the benchmark that announced them
 * @param header the names of their columns
 * @param captions the last other lines above them, in file order
 * @param label the line above the banner, or the last caption if there is no banner; or empty
 * @param key the cells that distinguish these rows from others under the same header; or empty
 * @param rows the rows
 */
record Table(
    Optional<Banner> banner,
    Optional<Header> header,
    List<Line> captions,
    String label,
    String key,
    List<Line> rows) {
  static final String ADD_HEADER = "name the columns in a header such as bytes,one_way_us";
  static final String SUPPORTED =
      "expected the output of OSU, IMB, NetPIPE, ib_write_lat or ib_send_lat, or columns of bytes and ping-pong times";

  private static final int UNIT_CAPTION_COUNT = 5;
  private static final Pattern SKIPPED =
      Pattern.compile("(?i)\\s*(\\d{1,9})[\\s,;]+(time-out|out-of-mem|int-overflow).*");

  /** Returns the size in a row that IMB skipped for lack of time or memory. */
  static Optional<Integer> findSkippedSize(Line row) {
    return Optional.of(row.text())
        .filter(text -> text.contains("-"))
        .map(SKIPPED::matcher)
        .filter(Matcher::matches)
        .map(skipped -> Integer.valueOf(skipped.group(1)));
  }

  /** Returns a table like this one, with a key and no rows yet. */
  Table createPart(String partKey) {
    return new Table(banner, header, captions, label, partKey, new ArrayList<>());
  }

  /** Returns the suite, if this is a benchmark of OSU or IMB that does not time a pair. */
  Optional<TimeDefinition> findSuite() {
    return banner.flatMap(Banner::suite);
  }

  /** Returns whether this is IMB-P2P's PingPong, whose bandwidth is the sum over its pairs. */
  boolean sumsPairs() {
    return banner.filter(b -> b.name().equals(Banner.PING_PONG)).isPresent()
        && header.filter(h -> h.findColumn("msg / sec") >= 0).isPresent();
  }

  Mode getMode() {
    return banner.flatMap(Banner::mode).orElse(Mode.PING_PONG);
  }

  /** Returns the error that says what this table is, if it is not a supported kind. */
  Optional<ProbeException> findError() {
    return banner
        .flatMap(Banner::findError)
        .or(() -> banner.isPresent() ? Optional.empty() : findCaptionError(captions))
        .or(() -> header.filter(h -> !isBandwidthTest()).flatMap(this::findHeaderError));
  }

  private boolean isBandwidthTest() {
    return banner.filter(Banner::isBandwidthTest).isPresent()
        || (findSuite().isPresent()
            && header.filter(h -> h.timeIndex() < 0 && h.bandwidthIndex() >= 0).isPresent());
  }

  /** Returns an error if the nearest of these lines that names a benchmark is not a ping-pong's. */
  static Optional<ProbeException> findCaptionError(List<Line> captions) {
    for (int i = captions.size() - 1; i >= 0; i--) {
      Line line = captions.get(i);
      Optional<String> kind = TrafficKeywords.findInTitle(line.text());
      if (kind.isEmpty() && TrafficKeywords.namesPingPong(line.text())) {
        break;
      }
      if (kind.isPresent() || TrafficKeywords.isToolBanner(line.text())) {
        return Optional.of(
            line.createError(
                "this line announces "
                    + kind.orElse("an unknown benchmark")
                    + "; if the table below has ping-pong times, remove the line"));
      }
    }
    return Optional.empty();
  }

  private Optional<ProbeException> findHeaderError(Header columns) {
    Optional<String> cause = Optional.empty();
    if (columns.timeIndex() < 0) {
      cause =
          Optional.of(
              columns.columns().stream().anyMatch(Column::isRate)
                  ? "this is a bandwidth table, which is read only under the title line of osu_bw or osu_bibw"
                  : "no column has the mean or median time");
    } else if (columns.findColumn("rank a") >= 0) {
      cause = Optional.of("a link test is read back only from JSON");
    } else if (columns.findColumn("slowest rank") >= 0) {
      cause = Optional.of("a collective or an exchange is read back only from JSON");
    } else if (banner.isEmpty()) {
      cause = findOtherTraffic(columns).map(kind -> "this is " + kind + "; " + SUPPORTED);
    }
    return cause.map(columns.line()::createError);
  }

  private Optional<String> findOtherTraffic(Header columns) {
    if (columns.findColumn("t typical usec") >= 0) {
      return Optional.of(
          "a perftest table without the title that tells a write or send from a read");
    }
    if (columns.findColumn("msgsize") >= 0 && columns.findColumn("sigma us") >= 0) {
      return Optional.of("an MPICH table without the title that tells p2p_latency from p2p_bw");
    }
    if (columns.columns().stream().anyMatch(column -> column.isTime() && column.hasWord("max"))
        && columns.columns().stream().anyMatch(column -> column.hasWord("repetitions|iterations"))
        && columns.bandwidthIndex() < 0
        && captions.stream().noneMatch(line -> TrafficKeywords.namesPingPong(line.text()))) {
      return Optional.of("a collective, as its minimum and maximum over ranks show");
    }
    if (columns.columns().stream().anyMatch(column -> column.hasWord("overlap|ovrl"))) {
      return Optional.of("a non-blocking collective, as its overlap column shows");
    }
    return Stream.concat(Stream.of(columns.line()), rows.stream())
        .map(line -> line.cells().stream().filter(cell -> !NumberParser.isNumeral(cell)).toList())
        .distinct()
        .flatMap(cells -> TrafficKeywords.findInCell(String.join(" ", cells)).stream())
        .findFirst();
  }

  List<Line> getMeasuredRows() {
    return rows.stream().filter(row -> findSkippedSize(row).isEmpty()).toList();
  }

  /** Returns the measurements of a table that has a suite or no {@link #findError error}. */
  List<Measurement> readMeasurements() {
    List<Line> measured = getMeasuredRows();
    if (measured.isEmpty()) {
      return List.of();
    }
    Conditions conditions =
        RowReader.createConditions(banner.map(Banner::name).orElse("table"), getMode());
    if (isBandwidthTest()) {
      return new RowReader(header.orElseGet(() -> Header.of("bytes MB/s")), measured)
          .readBandwidths(conditions);
    }
    if (header.isEmpty() && findSuite().isPresent()) {
      throw measured.get(0).createError("the header above this row is missing");
    }
    if (header.isEmpty() && measured.get(0).getFilledCells().size() > 2) {
      return NetPipe.readMeasurements(measured);
    }
    Header columns = header.orElseGet(() -> Header.of("bytes time"));
    if (findSuite().isEmpty()) {
      columns.checkUnambiguous();
    }
    List<Measurement> measurements =
        new RowReader(columns, measured)
            .readTimes(conditions, findSuite().isEmpty() && !sumsPairs());
    if (columns.columns().get(columns.timeIndex()).findTimeUnit().isEmpty()) {
      checkCaptionUnits();
      TimeColumnValidator.check(measurements);
    }
    return measurements;
  }

  // With no unit in a header, microseconds are assumed, unless a caption names another unit.
  private void checkCaptionUnits() {
    for (Line line :
        captions.subList(Math.max(0, captions.size() - UNIT_CAPTION_COUNT), captions.size())) {
      Column text = Column.of(line.text().replace("'s", ""));
      if (header.isEmpty() && text.isRate()) {
        throw line.createError(
            "this looks like a bandwidth table; if it holds times, " + ADD_HEADER);
      }
      boolean otherUnit =
          text.findTimeUnit().orElse(1.0) != 1.0 || text.hasWord("[km]i?b|cycles|ticks");
      if (otherUnit || (header.isEmpty() && text.hasWord("rtt|roundtrip|trip"))) {
        throw line.createError(
            "the numbers below may not be bytes and one-way microseconds; " + ADD_HEADER);
      }
    }
  }
}
