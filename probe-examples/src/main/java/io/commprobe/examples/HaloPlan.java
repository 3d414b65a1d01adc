package io.commprobe.examples;

import io.commprobe.Probe;
import io.commprobe.group.BufferKind;
import io.commprobe.group.GroupOptions;
import io.commprobe.group.GroupResult;
import io.commprobe.links.LinkReport;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The heat solver's choice of halo depth. It uses only {@link Probe}, so its tests need no MPI.
 *
 * @param depth the halo depth in rows
 * @param microsPerStep the predicted time of a step at that depth
 */
public record HaloPlan(int depth, double microsPerStep) {
  /** The deepest halo, in rows. */
  public static final int MAX_DEPTH = 16;

  /**
   * Returns the plan with the shortest step, or throws if a link is bad. Each rank has a strip of
   * rows. A halo of d rows is exchanged every d steps, and on each side that has a neighbour it
   * adds (d - 1) / 2 rows of computation to the average step.
   *
   * @param computeMicros the time to update {@code rowCount} rows; equal on all ranks
   */
  public static HaloPlan choosePlan(Probe probe, int rowCount, int rowBytes, double computeMicros) {
    LinkReport links = probe.links();
    if (links.getStatus() == LinkReport.Status.FAULTY) {
      throw new IllegalStateException("bad links: " + links.findings());
    }
    List<Integer> neighbours =
        Stream.of(probe.rank() - 1, probe.rank() + 1)
            .filter(rank -> rank >= 0 && rank < probe.size())
            .toList();
    GroupOptions options =
        GroupOptions.builder()
            .sizes(LongStream.rangeClosed(1, MAX_DEPTH).map(depth -> depth * rowBytes).toArray())
            .bufferKind(BufferKind.JAVA_ARRAY)
            .workingSetBytes(2L * rowCount * rowBytes) // the current and the next grid
            .build();
    GroupResult exchange = probe.measureExchange(neighbours, options); // equal on all ranks
    HaloPlan best = new HaloPlan(1, Double.MAX_VALUE);
    for (int depth = 1; depth <= MAX_DEPTH; depth++) {
      double extraRows = exchange.maxNeighbours() * (depth - 1) / 2.0;
      double micros =
          computeMicros * (1 + extraRows / rowCount)
              + exchange.predictMicros((long) depth * rowBytes) / depth;
      if (micros < best.microsPerStep) {
        best = new HaloPlan(depth, micros);
      }
    }
    return best;
  }
}
