package io.commprobe.group;

import io.commprobe.internal.util.Checks;

/**
 * The time of one of the application's operations.
 *
 * @param name the operation's name
 * @param time the time of its action
 */
public record OperationMeasurement(String name, GroupTiming time) {
  /** Checks that both parts are set. */
  public OperationMeasurement {
    Checks.requireNonNull("name", name);
    Checks.requireNonNull("time", time);
  }

  /** Returns a measurement with only a name and a time, as a stub. */
  public static OperationMeasurement of(String name, double micros) {
    return new OperationMeasurement(name, GroupTiming.of(micros));
  }
}
