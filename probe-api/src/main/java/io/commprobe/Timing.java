package io.commprobe;

import io.commprobe.internal.util.Checks;

/**
 * Statistics of the one-way time over batches of messages.
 *
 * @param medianMicros the median over batches: the headline value
 * @param lowMicros the lower end of the 95% prediction interval: the range in which the median of a
 *     repeated call is expected. With one sample there is none, and it equals the median.
 * @param highMicros the upper end of that interval
 * @param minMicros the fastest batch
 * @param meanMicros the mean over all timed repetitions
 * @param samples the number of batches
 * @param repetitions the number of timed round trips, or of windows in the other modes
 */
public record Timing(
    double medianMicros,
    double lowMicros,
    double highMicros,
    double minMicros,
    double meanMicros,
    int samples,
    long repetitions) {

  /** Checks that the values are finite and in order. */
  public Timing {
    Checks.requirePositive("medianMicros", medianMicros);
    Checks.requireNonNegative("lowMicros", lowMicros);
    Checks.requirePositive("highMicros", highMicros);
    Checks.requireNonNegative("minMicros", minMicros);
    Checks.requirePositive("meanMicros", meanMicros);
    Checks.requireBetween("samples", 1, Integer.MAX_VALUE, samples);
    Checks.requireBetween("repetitions", 1, Long.MAX_VALUE, repetitions);
    if (lowMicros > medianMicros || medianMicros > highMicros) {
      throw Checks.createBadInput(
          "medianMicros", "between " + lowMicros + " and " + highMicros, medianMicros);
    }
  }

  /** Returns the timing of one sample, whose noise is not known. */
  public static Timing of(double micros) {
    return new Timing(micros, micros, micros, micros, micros, 1, 1);
  }

  /** Returns half the width of the interval, relative to the median. */
  public double relativeError() {
    return (highMicros - lowMicros) / 2 / medianMicros;
  }
}
