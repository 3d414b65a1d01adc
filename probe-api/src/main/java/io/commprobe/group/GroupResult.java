package io.commprobe.group;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.CostModel;
import io.commprobe.Measurement;
import io.commprobe.Result;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * A collective or an exchange, measured over a range of message sizes.
 *
 * @param collective the collective; empty for an exchange
 * @param maxNeighbours for an exchange, the length of the longest neighbour list; otherwise 0
 * @param bufferKind where the messages were kept
 * @param workingSetBytes the application's working set
 * @param measurements one for each size, smallest first
 * @param unreachedBytes the requested sizes that did not fit in the time budget
 * @param conditions where and how this was measured; their mode does not apply
 * @param importedDefinition for a result read from another tool's log, that tool's definition
 */
public record GroupResult(
    Optional<Collective> collective,
    int maxNeighbours,
    BufferKind bufferKind,
    long workingSetBytes,
    List<GroupMeasurement> measurements,
    List<Integer> unreachedBytes,
    Conditions conditions,
    Optional<TimeDefinition> importedDefinition)
    implements Result {

  /** Checks the values and sorts the measurements, whose sizes must differ. */
  public GroupResult {
    Checks.requireNonNull("collective", collective);
    Checks.requireBetween("maxNeighbours", 0, Integer.MAX_VALUE, maxNeighbours);
    Checks.requireNonNull("bufferKind", bufferKind);
    Checks.requireBetween("workingSetBytes", 0, Long.MAX_VALUE, workingSetBytes);
    Checks.requireNonNull("conditions", conditions);
    Checks.requireNonNull("importedDefinition", importedDefinition);
    TreeMap<Integer, GroupMeasurement> bySize = new TreeMap<>();
    for (GroupMeasurement measurement : measurements) {
      if (bySize.put(measurement.bytes(), measurement) != null) {
        throw Checks.createBadInput("each size", "measured once", measurement.bytes() + " B twice");
      }
    }
    if (bySize.isEmpty()) {
      throw Checks.createBadInput("the number of measurements", "at least 1", 0);
    }
    measurements = List.copyOf(bySize.values());
    unreachedBytes = List.copyOf(unreachedBytes);
  }

  /** Returns the result of a collective with only these measurements, as a stub. */
  public static GroupResult ofCollective(
      Collective collective, List<GroupMeasurement> measurements) {
    return createStub(Optional.of(collective), 0, measurements);
  }

  /** Returns the result of an exchange with only these measurements, as a stub. */
  public static GroupResult ofExchange(int maxNeighbours, List<GroupMeasurement> measurements) {
    return createStub(Optional.empty(), maxNeighbours, measurements);
  }

  private static GroupResult createStub(
      Optional<Collective> collective, int maxNeighbours, List<GroupMeasurement> measurements) {
    return new GroupResult(
        collective,
        maxNeighbours,
        BufferKind.DIRECT,
        0,
        measurements,
        List.of(),
        Conditions.of(""),
        Optional.empty());
  }

  /** Returns what the times mean. */
  public TimeDefinition getTimeDefinition() {
    return importedDefinition.orElse(TimeDefinition.SLOWEST_RANK);
  }

  /** Returns "exchange", or the collective's name in lower case. */
  public String getOperationName() {
    return collective.isPresent() ? Formats.formatConstant(collective.get()) : "exchange";
  }

  /**
   * Returns the expected time at a message size: the median if that size was measured, and
   * otherwise a linear interpolation or extrapolation, which needs two measured sizes.
   */
  public double predictMicros(long bytes) {
    Checks.requireBetween("bytes", 0, Long.MAX_VALUE, bytes);
    int last = measurements.size() - 1;
    int index = 0;
    while (index < last && measurements.get(index).bytes() < bytes) {
      index++;
    }
    GroupMeasurement nearest = measurements.get(index);
    if (nearest.bytes() == bytes || collective.equals(Optional.of(Collective.BARRIER))) {
      return nearest.medianMicros();
    }
    if (last == 0) {
      throw Checks.createBadInput(
          "the size to predict", nearest.bytes() + " B, the only size measured", bytes);
    }
    boolean interpolated = index > 0 && bytes < nearest.bytes();
    List<Measurement> points = new ArrayList<>();
    for (GroupMeasurement point :
        interpolated ? measurements.subList(index - 1, index + 1) : measurements) {
      points.add(Measurement.of(point.bytes(), point.medianMicros()));
    }
    return CostModel.of(points).predictMicros(bytes);
  }

  @Override
  public Set<Caveat> caveats() {
    Set<Caveat> all = EnumSet.noneOf(Caveat.class);
    for (GroupMeasurement measurement : measurements) {
      all.addAll(measurement.time().caveats());
    }
    return Set.copyOf(all);
  }
}
