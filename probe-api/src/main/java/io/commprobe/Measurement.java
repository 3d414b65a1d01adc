package io.commprobe;

import io.commprobe.internal.util.Checks;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * The time that one message size takes on one link.
 *
 * @param bytes the message size
 * @param timing the one-way time; in stream mode, from the pair's first rank to its second
 * @param reverse in stream mode, the other direction
 * @param roundTrips round trips timed one by one; only a latency measurement has them
 * @param caveats the reasons to trust this measurement less
 * @param conditions where and how this was measured
 * @param verifiedMessages how many timed messages were compared with what was sent, after the
 *     timing; 0 if none or not known. A corrupted one fails the call.
 */
public record Measurement(
    int bytes,
    Timing timing,
    Optional<Timing> reverse,
    RoundTrips roundTrips,
    Set<Caveat> caveats,
    Conditions conditions,
    int verifiedMessages)
    implements Result {

  /** Checks the size and copies the caveats. */
  public Measurement {
    Checks.requireMessageSize(bytes);
    caveats = Set.copyOf(caveats);
    Checks.requireBetween("verifiedMessages", 0, Integer.MAX_VALUE, verifiedMessages);
  }

  /** Returns a measurement with just a size and a time, as a test's stub. */
  public static Measurement of(int bytes, double oneWayMicros) {
    return of(bytes, oneWayMicros, Conditions.of(""));
  }

  /** Returns a measurement with a size, a time and the conditions that it came from. */
  public static Measurement of(int bytes, double oneWayMicros, Conditions conditions) {
    return new Measurement(
        bytes,
        Timing.of(oneWayMicros),
        Optional.empty(),
        RoundTrips.none(),
        Set.of(),
        conditions,
        0);
  }

  /** Returns the median one-way time. */
  public double oneWayMicros() {
    return timing.medianMicros();
  }

  /** Returns bytes / one-way time. */
  public double bandwidthBytesPerSecond() {
    return bytes * messagesPerSecond();
  }

  /** Returns 1 / one-way time: in stream mode, the message rate. */
  public double messagesPerSecond() {
    return 1e6 / oneWayMicros();
  }

  /** Returns half the 99th percentile of single round trips, if at least 100 were timed. */
  public OptionalDouble p99OneWayMicros() {
    return roundTrips.count() < 100
        ? OptionalDouble.empty()
        : OptionalDouble.of(roundTrips.percentileMicros(99) / 2);
  }
}
