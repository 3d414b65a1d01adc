package io.commprobe;

import io.commprobe.internal.util.Checks;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One link measured over a range of message sizes, and the cost model that follows from it. */
public final class SweepResult implements Result {
  private final List<Measurement> measurements;
  private final List<Measurement> refinements;
  private final List<Integer> unreachedBytes;
  private volatile @Nullable CostModel model;

  private SweepResult(
      List<Measurement> measurements, List<Measurement> refinements, List<Integer> unreachedBytes) {
    if (measurements.isEmpty()) {
      throw Checks.createBadInput("the number of measurements", "at least 1", 0);
    }
    this.measurements = sortBySize(measurements);
    this.refinements = sortBySize(refinements);
    this.unreachedBytes = List.copyOf(unreachedBytes);
  }

  /** Returns a sweep of these measurements, in any order. */
  public static SweepResult of(List<Measurement> measurements) {
    return of(measurements, List.of(), List.of());
  }

  /** Returns a sweep with all its parts; see their accessors. */
  public static SweepResult of(
      List<Measurement> measurements, List<Measurement> refinements, List<Integer> unreachedBytes) {
    return new SweepResult(measurements, refinements, unreachedBytes);
  }

  // A stable sort without a comparator, whose class would take a millisecond of the first sweep.
  private static List<Measurement> sortBySize(List<Measurement> measurements) {
    Map<Long, Measurement> sorted = new TreeMap<>();
    for (Measurement measurement : measurements) {
      sorted.put(((long) measurement.bytes() << Integer.SIZE) + sorted.size(), measurement);
    }
    return List.copyOf(sorted.values());
  }

  /** Returns the measurements of the requested sizes, smallest first. */
  public List<Measurement> measurements() {
    return measurements;
  }

  /** Returns the extra measurements that located protocol switches, smallest first. */
  public List<Measurement> refinements() {
    return refinements;
  }

  /** Returns the requested sizes that did not fit in the time budget. */
  public List<Integer> unreachedBytes() {
    return unreachedBytes;
  }

  /**
   * Returns the line that has the latency of the smallest messages and the bandwidth that the
   * largest sustain. Needs two different sizes. For the sizes between, use {@link #model}.
   */
  public LinearFit fit() {
    return LinearFit.fitEnds(measurements);
  }

  /** Returns the model that passes through the measurements and the refinements. */
  public CostModel model() {
    CostModel cached = model;
    if (cached == null) {
      List<Measurement> all = new ArrayList<>(measurements);
      all.addAll(refinements);
      cached = CostModel.of(all);
      model = cached;
    }
    return cached;
  }

  /**
   * Returns the model's one-way time for a message. A sweep measures an otherwise idle link with
   * warm buffers, so this is a lower bound for an application's message.
   */
  public double predictMicros(long bytes) {
    return model().predictMicros(bytes);
  }

  /** Returns the highest bandwidth among the measurements. */
  public double maxBandwidthBytesPerSecond() {
    double max = 0;
    for (Measurement measurement : measurements) {
      max = Math.max(max, measurement.bandwidthBytesPerSecond());
    }
    return max;
  }

  @Override
  public Conditions conditions() {
    return measurements.get(0).conditions();
  }

  @Override
  public Set<Caveat> caveats() {
    Set<Caveat> all = EnumSet.noneOf(Caveat.class);
    for (Measurement measurement : measurements) {
      all.addAll(measurement.caveats());
    }
    return Set.copyOf(all);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof SweepResult that
        && measurements.equals(that.measurements)
        && refinements.equals(that.refinements)
        && unreachedBytes.equals(that.unreachedBytes);
  }

  @Override
  public int hashCode() {
    return Objects.hash(measurements, refinements, unreachedBytes);
  }

  @Override
  public String toString() {
    return "SweepResult[" + measurements.size() + " sizes, unreached " + unreachedBytes + "]";
  }
}
