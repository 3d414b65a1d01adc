package io.commprobe.internal.render;

import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Finding;
import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Symptom;
import io.commprobe.links.Tier;
import io.commprobe.links.Verdict;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The cells of a host-by-host heat map, whose rows send and whose columns receive. Hosts are
 * grouped by switch. A cell shows the worst of its links, so that one bad link among millions stays
 * visible. A job on one host is shown rank by rank.
 */
final class HeatGrid {
  /** What a map shows. */
  enum Quantity {
    BANDWIDTH,
    LATENCY;

    /** Returns the time of what {@code sender} sends, or 0 if it was not measured. */
    float getMicros(Link link, int sender) {
      return this == LATENCY ? link.latencyMicros() : link.getTransferMicrosFrom(sender);
    }
  }

  /** How a link was classified in one quantity and direction, in ascending order of severity. */
  enum State {
    /** Other links competed with it, so the time does not describe this link. */
    CONTENDED,
    OK,
    SLOW,
    FAILED
  }

  /** One direction of a link, and its position in the map. */
  record Cell(Link link, int sender, State state, float micros, int row, int column) {}

  private final LinkReport report;
  private final boolean byHost;
  private final List<String> labels;
  private final List<List<String>> switchPaths;
  private final int labelsPerCell;
  private final int side;
  private final List<Quantity> slowQuantities;
  private final double leastSlowdown;
  private final @Nullable Cell[] cells;

  /** Bins the matrix of a report, which must have one, into at most maxSide by maxSide cells. */
  HeatGrid(LinkReport report, int maxSide) {
    this.report = report;
    HostIndex hosts = new HostIndex(report.conditions().hosts());
    byHost = hosts.countHosts() > 1;
    labels =
        byHost
            ? TopologyRenderer.groupHosts(report).values().stream().flatMap(List::stream).toList()
            : IntStream.range(0, hosts.countRanks()).mapToObj(rank -> "rank " + rank).toList();
    switchPaths =
        labels.stream()
            .map(label -> byHost ? report.topology().getSwitchPath(label) : List.<String>of())
            .toList();
    labelsPerCell = (labels.size() + maxSide - 1) / maxSide;
    side = (labels.size() + labelsPerCell - 1) / labelsPerCell;
    int[] rowOfRank = new int[hosts.countRanks()];
    for (int index = 0; index < labels.size(); index++) {
      for (int rank : byHost ? hosts.findRanks(labels.get(index)) : List.of(index)) {
        rowOfRank[rank] = index / labelsPerCell;
      }
    }
    slowQuantities =
        report.findings().stream().anyMatch(found -> found.symptoms().contains(Symptom.LATENCY))
            ? List.of(Quantity.values())
            : List.of(Quantity.BANDWIDTH);
    leastSlowdown =
        report.findings().stream()
            .mapToDouble(Finding::slowdown)
            .filter(slowdown -> slowdown > 1)
            .min()
            .orElse(Double.POSITIVE_INFINITY);
    cells = new Cell[Quantity.values().length * side * side];
    report.matrix().orElseThrow().forEach(link -> addLink(link, rowOfRank));
  }

  private void addLink(Link link, int[] rowOfRank) {
    int rowA = rowOfRank[link.rankA()];
    int rowB = rowOfRank[link.rankB()];
    for (Quantity quantity : Quantity.values()) {
      addCell(quantity, link, link.rankA(), rowA, rowB);
      addCell(quantity, link, link.rankB(), rowB, rowA);
    }
  }

  private int getIndex(Quantity quantity, int row, int column) {
    return ((quantity == Quantity.LATENCY ? side : 0) + row) * side + column;
  }

  private void addCell(Quantity quantity, Link link, int sender, int row, int column) {
    float micros = quantity.getMicros(link, sender);
    if (micros == 0 && link.verdict() != Verdict.FAILED) {
      return;
    }
    State state =
        switch (link.verdict()) {
          case OK -> link.hasFlag(Link.Flag.SHARED_ADAPTER) ? State.CONTENDED : State.OK;
          case CONTENDED -> State.CONTENDED;
          case FAILED -> State.FAILED;
          case SLOW -> isMarked(quantity, link, sender) ? State.SLOW : State.OK;
        };
    int index = getIndex(quantity, row, column);
    Cell worst = cells[index];
    int order = worst == null ? 1 : state.compareTo(worst.state);
    if (worst == null || order > 0 || (order == 0 && micros > worst.micros)) {
      cells[index] = new Cell(link, sender, state, micros, row, column);
    }
  }

  /** A slow link is marked where it is over halfway to its own worst or a finding's slowdown. */
  private boolean isMarked(Quantity quantity, Link link, int sender) {
    double worst = 0;
    for (Quantity other : slowQuantities) {
      worst = Math.max(worst, computeSlowdown(other, link, link.rankA()));
      worst = Math.max(worst, computeSlowdown(other, link, link.rankB()));
    }
    return worst <= 1
        || (slowQuantities.contains(quantity)
            && computeSlowdown(quantity, link, sender)
                >= Math.sqrt(Math.min(worst, leastSlowdown)));
  }

  /** Returns a time over the reference of the link's tier, or 0 if either is not known. */
  double computeSlowdown(Quantity quantity, Link link, int sender) {
    List<String> hosts = report.conditions().hosts();
    return report
        .findTier(hosts.get(link.rankA()), hosts.get(link.rankB()))
        .map(tier -> getReferenceMicros(quantity, tier))
        .filter(reference -> reference > 0)
        .map(reference -> quantity.getMicros(link, sender) / reference)
        .orElse(0.0);
  }

  private double getReferenceMicros(Quantity quantity, Tier tier) {
    // The conversion between a time and a bandwidth is its own inverse.
    return quantity == Quantity.LATENCY
        ? tier.latencyMicros()
        : Link.toBytesPerSecond(report.bytes(), tier.bandwidthBytesPerSecond());
  }

  /** Returns the best reference time of the tiers that the cells show, or else a typical time. */
  Optional<Double> findBestReferenceMicros(Quantity quantity) {
    return report.tiers().stream()
        .filter(tier -> !byHost || tier.level() > 0)
        .map(tier -> getReferenceMicros(quantity, tier))
        .filter(micros -> micros > 0)
        .min(Comparator.naturalOrder())
        .or(() -> findMedianMicros(quantity, 0));
  }

  /** Returns a time as a latency or as a bandwidth, with its unit. */
  String formatValue(Quantity quantity, double micros) {
    return quantity == Quantity.LATENCY
        ? Formats.formatMicros(micros)
        : Formats.formatBandwidth(Link.toBytesPerSecond(report.bytes(), micros));
  }

  /** Returns the median time of a row's cells outside the diagonal, if any has a time. */
  Optional<Double> findMedianMicros(Quantity quantity, int row) {
    double[] times =
        listCells(quantity, row, row + 1).stream()
            .filter(cell -> cell.column != row)
            .mapToDouble(Cell::micros)
            .filter(micros -> micros > 0)
            .toArray();
    return Optional.of(times).filter(all -> all.length > 0).map(OrderStatistics::computeMedian);
  }

  /** Returns the quantities that some link has, or both if all links failed. */
  List<Quantity> listQuantities() {
    List<Quantity> measured =
        Arrays.stream(Quantity.values())
            .filter(
                quantity ->
                    IntStream.range(0, side)
                        .anyMatch(row -> findMedianMicros(quantity, row).isPresent()))
            .toList();
    return measured.isEmpty() ? List.of(Quantity.values()) : measured;
  }

  /** Returns how many of {@code steps} a slowdown reaches. */
  static int countReached(double[] steps, double slowdown) {
    return (int) Arrays.stream(steps).filter(step -> slowdown >= step).count();
  }

  /** Returns the number of rows, which is also the number of columns. */
  int countRows() {
    return side;
  }

  /** Returns how many hosts, or ranks, share a row. */
  int countLabelsPerRow() {
    return labelsPerCell;
  }

  /** Returns the names of the hosts, or of the ranks, in the order of the axes. */
  List<String> getLabels() {
    return labels;
  }

  /** Returns the switches above the host with this index among the labels. */
  List<String> getSwitchPath(int index) {
    return switchPaths.get(index);
  }

  /** Returns the cells of some rows, without those in which no link was measured. */
  List<Cell> listCells(Quantity quantity, int fromRow, int toRow) {
    return Arrays.stream(cells, getIndex(quantity, fromRow, 0), getIndex(quantity, toRow, 0))
        .filter(Objects::nonNull)
        .toList();
  }

  /** Returns the sentences that explain a cell. */
  String getCaption() {
    String noun = byHost ? "host" : "rank";
    return "Rows send, columns receive. A cell is the worst link between two "
        + (labelsPerCell == 1 ? noun + "s." : "groups of " + labelsPerCell + " " + noun + "s.");
  }
}
