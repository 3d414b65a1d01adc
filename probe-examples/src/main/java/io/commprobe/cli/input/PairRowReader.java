package io.commprobe.cli.input;

import io.commprobe.Conditions;
import io.commprobe.Mode;
import io.commprobe.ProbeOptions;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.EnumMasks;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Turns the rows of pair tables into links. Of the message sizes that most pairs have, the smallest
 * gives the latency and the largest the bandwidth.
 */
final class PairRowReader {
  private static final Set<String> MISSING = Set.of("", "-", "na", "n/a", "#n/a", "nan", "null");
  private static final Set<String> FAILURES = Set.of("fail", "failed", "timeout", "error", "inf");

  /** The rows whose numbers are examined for their decimal mark, before any is parsed. */
  private static final int LOOKAHEAD_ROWS = 1000;

  /** From this size, a message's time shows the bandwidth of any network, and not its latency. */
  private static final int MIN_TRANSFER_BYTES = 64 << 10;

  private record PendingRow(PairColumns columns, Line line) {}

  private final NumberParser numbers = new NumberParser();
  private final LinkSamples samples = new LinkSamples();
  private final List<PendingRow> lookahead = new ArrayList<>();
  private final Map<String, Integer> flagMasks = new HashMap<>();

  // An end of a link is numbered by its rank, or in a table without ranks by its host.
  private final Map<Integer, String> hostByEnd = new HashMap<>();
  private final Map<String, Integer> endByHost = new HashMap<>();

  private long rowCount;

  private Mode mode = Mode.PING_PONG;

  /** Returns whether a cell is a number, or marks a value as missing or failed. */
  static boolean isValue(String cell) {
    return NumberParser.isNumeral(cell) || isIn(MISSING, cell) || isIn(FAILURES, cell);
  }

  private static boolean isIn(Set<String> markers, String cell) {
    return cell.length() < 8 && markers.contains(cell.toLowerCase(Locale.ROOT));
  }

  /** Reads {@code line} and returns true, if it has two hosts and their values. */
  boolean acceptRow(PairColumns columns, Line line) {
    String latency = getCell(line, columns.latency);
    String bandwidth = getCell(line, columns.bandwidth);
    int extraCells = line.cells().size() - columns.header.cells().size();
    if ((line.separator() == ' ' ? extraCells != 0 : !hasCells(columns, line, extraCells))
        || columns.hosts.stream().anyMatch(index -> getCell(line, index).isEmpty())
        || !isValue(latency)
        || !isValue(bandwidth)) {
      return false;
    }
    if (++rowCount <= LOOKAHEAD_ROWS) {
      numbers.observe(latency);
      numbers.observe(bandwidth);
      numbers.observeInteger(getCell(line, columns.size));
      lookahead.add(new PendingRow(columns, line));
    } else {
      readLookahead();
      readRow(columns, line);
    }
    return true;
  }

  /** Returns whether a line reaches the first column of values, and is empty beyond the header. */
  private static boolean hasCells(PairColumns columns, Line line, int extraCells) {
    List<String> cells = line.cells();
    return extraCells > 0
        ? String.join("", cells.subList(cells.size() - extraCells, cells.size())).isEmpty()
        : cells.size() > (columns.latency >= 0 ? columns.latency : columns.bandwidth);
  }

  private static String getCell(Line line, int index) {
    return index >= 0 && index < line.cells().size() ? line.cells().get(index) : "";
  }

  private void readLookahead() {
    lookahead.forEach(row -> readRow(row.columns, row.line));
    lookahead.clear();
  }

  private void readRow(PairColumns columns, Line line) {
    int sender = readEnd(columns, line, 0);
    int receiver = readEnd(columns, line, 1);
    if (sender == receiver) {
      return;
    }
    double size = readNumber(line, columns.size, "message size") * columns.bytesPerUnit;
    if (size > Checks.MAX_BYTES || size % 1 > 0) {
      throw line.createError("the message size must be a whole number of bytes up to 1 GiB");
    }
    int bytes = size > 0 ? (int) size : 0;
    double micros = readNumber(line, columns.latency, "latency") * columns.oneWayMicrosPerUnit;
    if (micros > 0 && columns.bandwidth < 0 && bytes >= MIN_TRANSFER_BYTES) {
      addBandwidth(sender, receiver, 1e6 * bytes / micros, bytes, line);
    } else if (micros > 0) {
      samples.latencies.addTime(sender, receiver, toFloat(micros, line), bytes);
    }
    double rate = readNumber(line, columns.bandwidth, "bandwidth") * columns.bytesPerSecondPerUnit;
    if (getCell(line, columns.forward).isEmpty()) {
      addBandwidth(sender, receiver, rate, bytes, line);
    } else {
      addBandwidth(
          sender, receiver, 1e6 * readNumber(line, columns.forward, "bandwidth"), bytes, line);
      addBandwidth(
          receiver, sender, 1e6 * readNumber(line, columns.reverse, "bandwidth"), bytes, line);
    }
    // 0 also fills the cells of a square matrix, and is the rounded bandwidth of a small message.
    boolean zeroRate =
        rate == 0 && !columns.square && (Double.isNaN(size) || size >= MIN_TRANSFER_BYTES);
    readState(columns, line, sender, receiver, zeroRate, micros > 0 || rate > 0);
  }

  private void readState(
      PairColumns columns,
      Line line,
      int sender,
      int receiver,
      boolean zeroRate,
      boolean measured) {
    if (zeroRate || hasFailed(columns, line, measured)) {
      samples.addState(sender, receiver, Verdict.FAILED, readFlags(columns, line));
    } else if (measured) {
      samples.addState(sender, receiver, readVerdict(columns, line), readFlags(columns, line));
    }
    if (getCell(line, columns.direction).equals("sum-of-both")) {
      mode = Mode.BIDIRECTIONAL;
    }
  }

  private void addBandwidth(int sender, int receiver, double bytesPerSecond, int bytes, Line line) {
    if (bytesPerSecond > 0) {
      // The conversion is its own inverse, and knows what a size of 0 stands for.
      float micros = toFloat(Link.toBytesPerSecond(bytes, bytesPerSecond), line);
      samples.transfers.addTime(sender, receiver, micros, bytes);
    }
  }

  private static float toFloat(double micros, Line line) {
    if (micros < Float.MIN_NORMAL || micros > Float.MAX_VALUE) {
      throw line.createError("a value is too large or too small for a link");
    }
    return (float) micros;
  }

  /** Returns the number in a cell, or NaN if there is none. */
  private double readNumber(Line line, int index, String valueName) {
    String cell = getCell(line, index);
    if (isIn(MISSING, cell) || isIn(FAILURES, cell)) {
      return Double.NaN;
    }
    double value = numbers.parse(cell, valueName, line);
    if (value < 0) {
      throw line.createError("the " + valueName + " '" + cell + "' is negative");
    }
    return value;
  }

  /** A row that has values has not failed, even if another tool says so: it missed a limit. */
  private static boolean hasFailed(PairColumns columns, Line line, boolean measured) {
    return isIn(FAILURES, getCell(line, columns.latency))
        || isIn(FAILURES, getCell(line, columns.bandwidth))
        || (!measured
            && (isIn(FAILURES, getCell(line, columns.verdict))
                || getCell(line, columns.note).startsWith("failed")));
  }

  private static Verdict readVerdict(PairColumns columns, Line line) {
    String verdict = getCell(line, columns.verdict);
    if (verdict.equalsIgnoreCase("contended")) {
      return Verdict.CONTENDED;
    }
    return verdict.equalsIgnoreCase("slow") ? Verdict.SLOW : Verdict.OK;
  }

  private int readFlags(PairColumns columns, Line line) {
    return flagMasks.computeIfAbsent(
        getCell(line, columns.flags).toLowerCase(Locale.ROOT),
        names ->
            EnumMasks.encode(
                Arrays.stream(Link.Flag.values())
                    .filter(flag -> names.contains(Formats.formatConstant(flag)))
                    .collect(Collectors.toSet())));
  }

  /** Returns the number of the sender, for {@code side} 0, or else of the receiver. */
  private int readEnd(PairColumns columns, Line line, int side) {
    String cell = getCell(line, columns.hosts.get(side));
    // Our CSV protects text that a spreadsheet would evaluate.
    String host = cell.startsWith("'") ? cell.replaceFirst("^'(?=[=+@-])", "") : cell;

    double rank =
        columns.ranks.isEmpty() ? Double.NaN : readNumber(line, columns.ranks.get(side), "rank");
    boolean ranked = !Double.isNaN(rank);
    if (!hostByEnd.isEmpty() && ranked != endByHost.isEmpty()) {
      throw line.createError("the ranks must be given in every row or in none");
    }
    if (rank >= LinkMatrix.MAX_RANKS || rank % 1 > 0) {
      throw line.createError("a rank must be a whole number below " + LinkMatrix.MAX_RANKS);
    }
    String key = host.toLowerCase(Locale.ROOT);
    int end = ranked ? (int) rank : endByHost.computeIfAbsent(key, unused -> hostByEnd.size());
    String knownHost = hostByEnd.putIfAbsent(end, host);
    if (knownHost == null && host.chars().anyMatch(Character::isISOControl)) {
      throw line.createError("a host name has a line break or another control character");
    }
    if (knownHost != null && !knownHost.equalsIgnoreCase(host)) {
      throw line.createError(
          ("rank " + end + " is on both " + knownHost + " and " + host)
              + "; remove the rank columns from a table of several jobs");
    }
    return end;
  }

  /** Returns whether a row so far has this host. */
  boolean hasHost(String host) {
    readLookahead();
    return hostByEnd.containsValue(host);
  }

  /** Returns the links of all rows, or throws an error of {@code header} if there is none. */
  PairTable.Links createLinks(String source, Line header) {
    readLookahead();
    List<String> hosts = new ArrayList<>();
    int[] rankByEnd =
        IntStream.rangeClosed(0, hostByEnd.keySet().stream().max(Integer::compare).orElse(0))
            .toArray();
    if (endByHost.isEmpty()) {
      // A rank without rows has no link, so it may share any host.
      String host = hostByEnd.values().stream().findFirst().orElse("");
      for (int rank : rankByEnd) {
        host = hostByEnd.getOrDefault(rank, host);
        hosts.add(host);
      }
    } else {
      // The order of the rows does not matter, and node2 comes before node10.
      hosts.addAll(hostByEnd.values());
      Comparator<String> byName =
          Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());
      hosts.sort(byName);
      hostByEnd.forEach(
          (end, host) -> rankByEnd[end] = Collections.binarySearch(hosts, host, byName));
    }
    samples.latencies.selectSize(Comparator.naturalOrder());
    int bandwidthBytes = samples.transfers.selectSize(Comparator.reverseOrder());
    LinkMatrix matrix = samples.buildMatrix(Math.max(2, hosts.size()), end -> rankByEnd[end]);
    if (matrix.countLinks() == 0) {
      throw header.createError("no row below this header has a value for two different hosts");
    }
    boolean ranksKnown = endByHost.isEmpty() && hostByEnd.size() == hosts.size();
    List<Integer> ranks = ranksKnown ? Arrays.stream(rankByEnd).boxed().toList() : List.of();
    Conditions conditions =
        new Conditions(
            "", source, "", ranks, hosts, Instant.EPOCH, mode, ProbeOptions.defaults(), "");
    return new PairTable.Links(matrix, conditions, bandwidthBytes);
  }
}
