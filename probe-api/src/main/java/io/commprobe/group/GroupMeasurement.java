package io.commprobe.group;

import io.commprobe.Timing;
import io.commprobe.internal.util.Checks;
import java.util.Optional;

/**
 * The time of a collective or an exchange at one message size.
 *
 * @param bytes the message size
 * @param time the time of the blocking call, or of the whole exchange
 * @param overlap the non-blocking form, if {@link GroupOptions#overlap()} was set
 */
public record GroupMeasurement(int bytes, GroupTiming time, Optional<Overlap> overlap) {
  /**
   * The non-blocking form of a collective.
   *
   * @param nonBlocking the time to start it and wait for it, with no computation between
   * @param fraction the part of that time, from 0 to 1, that is saved when a computation of equal
   *     duration runs between the start and the wait
   */
  public record Overlap(Timing nonBlocking, double fraction) {
    /** Checks the values. */
    public Overlap {
      Checks.requireNonNull("nonBlocking", nonBlocking);
      if (!(fraction >= 0 && fraction <= 1)) {
        throw Checks.createBadInput("fraction", "between 0 and 1", fraction);
      }
    }
  }

  /** Checks the values. */
  public GroupMeasurement {
    Checks.requireMessageSize(bytes);
    Checks.requireNonNull("time", time);
    Checks.requireNonNull("overlap", overlap);
  }

  /** Returns a measurement with only a size and a time, as a stub. */
  public static GroupMeasurement of(int bytes, double micros) {
    return new GroupMeasurement(bytes, GroupTiming.of(micros), Optional.empty());
  }

  /** Returns the median over repetitions. */
  public double medianMicros() {
    return time.medianMicros();
  }
}
