package io.commprobe.internal.render;

import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.diagnosis.TierThresholds;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Reducer;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Symptom;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The cells of a host-by-host heat map, whose rows send and whose columns receive. A cell shows the
 * worst of its links, so that one bad link among millions stays visible. A job on one host is shown
 * rank by rank.
 */
final class HeatGrid {
  /** How a link was judged in one metric and direction, in ascending order of severity. */
  enum State {
    /** Other links were the cause, so the time does not describe this link. */
    CONTENDED,
    OK,
    SLOW,
    FAILED
  }

  /**
   * One direction of a link.
   *
   * @param slowdown its time over the reference time of its tier
   */
  record Cell(Link link, int sender, State state, double slowdown) {
    /** Returns the worse of this cell and another. */
    Cell selectWorse(Cell other) {
      int order = state.compareTo(other.state);
      return order > 0 || (order == 0 && slowdown >= other.slowdown) ? this : other;
    }

    /** Returns how many of these slowdowns the link reaches. */
    int countReached(double[] slowdowns) {
      return (int) Arrays.stream(slowdowns).filter(step -> slowdown >= step).count();
    }
  }

  private final TierThresholds thresholds;
  private final boolean hasLatencyFinding;
  private final boolean byHost;
  private final List<String> labels;
  private final int labelsPerCell;
  private final int side;
  private final @Nullable Cell[] latencyCells;
  private final @Nullable Cell[] transferCells;

  /** Bins the matrix of a report, which must have one, into at most maxSide by maxSide cells. */
  HeatGrid(LinkReport report, int maxSide) {
    LinkMatrix matrix = report.matrix().orElseThrow();
    HostIndex hosts = new HostIndex(report.conditions().hosts());
    thresholds =
        TierThresholds.compute(
            hosts, matrix::forEach, report.bytes(), report.criteria(), Reducer.LOCAL);
    hasLatencyFinding =
        report.findings().stream()
            .anyMatch(finding -> finding.symptoms().contains(Symptom.LATENCY));
    byHost = hosts.countHosts() > 1;
    labels =
        IntStream.range(0, byHost ? hosts.countHosts() : hosts.countRanks())
            .mapToObj(index -> byHost ? hosts.getName(index) : "rank " + index)
            .toList();
    labelsPerCell = (labels.size() + maxSide - 1) / maxSide;
    side = (labels.size() + labelsPerCell - 1) / labelsPerCell;
    latencyCells = new Cell[side * side];
    transferCells = new Cell[side * side];
    IntUnaryOperator findRow = rank -> (byHost ? hosts.getHost(rank) : rank) / labelsPerCell;
    matrix.forEach(
        link -> {
          int rowA = findRow.applyAsInt(link.rankA());
          int rowB = findRow.applyAsInt(link.rankB());
          for (Metric metric : List.of(Metric.LATENCY, Metric.TRANSFER)) {
            addCell(metric, rowA * side + rowB, link, link.rankA());
            addCell(metric, rowB * side + rowA, link, link.rankB());
          }
        });
  }

  private void addCell(Metric metric, int index, Link link, int sender) {
    double micros =
        metric == Metric.LATENCY ? link.latencyMicros() : link.getTransferMicrosFrom(sender);
    double reference = thresholds.getReferenceMicros(metric, link);
    Cell cell =
        new Cell(
            link, sender, getState(metric, link, micros), reference > 0 ? micros / reference : 1);
    @Nullable Cell[] cells = getCells(metric);
    cells[index] = cells[index] == null ? cell : cells[index].selectWorse(cell);
  }

  private State getState(Metric metric, Link link, double micros) {
    return switch (link.verdict()) {
      case OK -> State.OK;
      case CONTENDED -> State.CONTENDED;
      case FAILED -> State.FAILED;
      case SLOW -> isMarked(metric, link, micros) ? State.SLOW : State.OK;
    };
  }

  /** A slow link whose times do not show why is marked in every metric and direction. */
  private boolean isMarked(Metric metric, Link link, double micros) {
    boolean slowLatency = hasLatencyFinding && thresholds.isSlow(Metric.LATENCY, link);
    if (!slowLatency && !thresholds.isSlow(Metric.TRANSFER, link)) {
      return true;
    }
    return metric == Metric.LATENCY
        ? slowLatency
        : micros > thresholds.getThresholdMicros(metric, link);
  }

  private @Nullable Cell[] getCells(Metric metric) {
    return metric == Metric.LATENCY ? latencyCells : transferCells;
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

  /** Returns a cell, unless none of its links was tested. */
  Optional<Cell> findCell(Metric metric, int row, int column) {
    return Optional.ofNullable(getCells(metric)[row * side + column]);
  }

  /** Returns the sentences that explain a cell. */
  String getCaption() {
    String noun = byHost ? "host" : "rank";
    return "Rows send, columns receive. A cell is the worst link between two "
        + (labelsPerCell == 1 ? noun + "s" : "groups of " + labelsPerCell + " " + noun + "s")
        + ", against the reference of its tier.";
  }
}
