package io.commprobe.group;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Result;
import io.commprobe.internal.util.Checks;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The times of the application's alternative operations. Every rank has the same result, so all can
 * switch to the fastest together.
 *
 * @param measurements one for each operation, in the order given
 * @param leadSignificant whether the fastest operation's lead over every other exceeds the noise;
 *     false if there is only one
 * @param conditions where and how this was measured; their mode does not apply
 */
public record OperationsResult(
    List<OperationMeasurement> measurements, boolean leadSignificant, Conditions conditions)
    implements Result {

  /** Checks that there is a measurement and that the names differ. */
  public OperationsResult {
    measurements = List.copyOf(measurements);
    Checks.requireNonNull("conditions", conditions);
    if (measurements.isEmpty()) {
      throw Checks.createBadInput("the number of operations", "at least 1", 0);
    }
    Set<String> names = new HashSet<>();
    for (OperationMeasurement measurement : measurements) {
      if (!names.add(measurement.name())) {
        throw Checks.createBadInput(
            "each operation's name", "unique", "\"" + measurement.name() + "\" twice");
      }
    }
  }

  /** Returns a result with only these measurements, as a stub. */
  public static OperationsResult of(
      List<OperationMeasurement> measurements, boolean leadSignificant) {
    return new OperationsResult(measurements, leadSignificant, Conditions.of(""));
  }

  /** Returns the statistics of the operation with this name. */
  public GroupTiming getTiming(String name) {
    for (OperationMeasurement measurement : measurements) {
      if (measurement.name().equals(name)) {
        return measurement.time();
      }
    }
    List<String> names = measurements.stream().map(OperationMeasurement::name).toList();
    throw Checks.createBadInput("the operation's name", "one of " + names, name);
  }

  /** Returns the median time of the operation with this name. */
  public double getMedianMicros(String name) {
    return getTiming(name).medianMicros();
  }

  /** Returns the rank that was most often the slowest in the operation with this name. */
  public int getSlowestRank(String name) {
    return getTiming(name).slowestRank();
  }

  /** Returns the name of the operation with the lowest median; of equal ones, the first. */
  public String getFastestName() {
    OperationMeasurement fastest = measurements.get(0);
    for (OperationMeasurement measurement : measurements) {
      if (measurement.time().medianMicros() < fastest.time().medianMicros()) {
        fastest = measurement;
      }
    }
    return fastest.name();
  }

  @Override
  public Set<Caveat> caveats() {
    Set<Caveat> all = EnumSet.noneOf(Caveat.class);
    for (OperationMeasurement measurement : measurements) {
      all.addAll(measurement.time().caveats());
    }
    return Set.copyOf(all);
  }
}
