package io.commprobe.examples;

import io.commprobe.Measurement;
import io.commprobe.Probe;
import io.commprobe.SweepResult;
import io.commprobe.mpi.MpiProbe;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;

/** EuroBen's ping-pong on the public API: a sweep over custom sizes, and its summary. */
public final class EuroBen {
  /** The classic repetition count, 10,000,000 / length, as a volume for {@code ProbeOptions}. */
  public static final long CLASSIC_VOLUME_BYTES = 10_000_000L * Integer.BYTES;

  /** The latency is fitted to messages of up to 30 integers. */
  public static final int MAX_LATENCY_BYTES = 30 * Integer.BYTES;

  /** What is reported when {@link #fitLatency} has no result. */
  public static final String UNKNOWN_LATENCY =
      "not known: it takes two sizes of up to " + MAX_LATENCY_BYTES + " B";

  /**
   * EuroBen's latency.
   *
   * @param latencyMicros the intercept of the line
   * @param relativeError the root mean square of the relative residuals
   * @param sizeCount the number of fitted measurements
   */
  public record LatencyFit(double latencyMicros, double relativeError, int sizeCount) {}

  private EuroBen() {}

  /** Returns the 51 lengths, which are counted in 4-byte integers, in bytes. */
  public static long[] sizes() {
    LongStream decades =
        LongStream.of(1, 10, 100, 1000, 10_000)
            .flatMap(unit -> LongStream.rangeClosed(1, 9).map(step -> step * unit));
    LongStream largest = LongStream.of(100_000, 200_000, 400_000, 600_000, 800_000, 1_000_000);
    return LongStream.concat(decades, largest).map(length -> length * Integer.BYTES).toArray();
  }

  /**
   * Fits EuroBen's line to the small messages, if there are two sizes. Unlike a {@code LinearFit},
   * it is unweighted and its slope may be negative.
   */
  public static Optional<LatencyFit> fitLatency(SweepResult sweep) {
    List<Measurement> points =
        sweep.measurements().stream().filter(m -> m.bytes() <= MAX_LATENCY_BYTES).toList();
    double meanBytes = computeMean(points, Measurement::bytes);
    double meanMicros = computeMean(points, Measurement::oneWayMicros);
    double variance = computeMean(points, m -> Math.pow(m.bytes() - meanBytes, 2));
    if (variance == 0) {
      return Optional.empty();
    }
    double slope =
        computeMean(points, m -> (m.bytes() - meanBytes) * (m.oneWayMicros() - meanMicros))
            / variance;
    double intercept = meanMicros - slope * meanBytes;
    double meanSquare =
        computeMean(
            points, m -> Math.pow((intercept + slope * m.bytes()) / m.oneWayMicros() - 1, 2));
    return Optional.of(new LatencyFit(intercept, Math.sqrt(meanSquare), points.size()));
  }

  private static double computeMean(List<Measurement> points, ToDoubleFunction<Measurement> value) {
    return points.stream().mapToDouble(value).average().orElse(0);
  }

  static void printSweep(SweepResult sweep, PrintStream out) {
    for (Measurement m : sweep.measurements()) {
      out.printf(
          Locale.ROOT,
          "%8d B %10.3f us %10.1f MB/s%n",
          m.bytes(),
          m.oneWayMicros(),
          m.bandwidthBytesPerSecond() / 1e6);
    }
    out.printf(
        Locale.ROOT, "maximum bandwidth %.1f MB/s%n", sweep.maxBandwidthBytesPerSecond() / 1e6);
    fitLatency(sweep)
        .ifPresentOrElse(
            fit ->
                out.printf(
                    Locale.ROOT,
                    "latency %.3f us, error %.1f%%%n",
                    fit.latencyMicros(),
                    100 * fit.relativeError()),
            () -> out.println("latency " + UNKNOWN_LATENCY));
    long verifiedCount =
        sweep.measurements().stream().filter(m -> m.verifiedMessages() > 0).count();
    int requestedCount = sweep.measurements().size() + sweep.unreachedBytes().size();
    out.println(
        verifiedCount == 0
            ? "data integrity not known"
            : "data integrity passed at " + verifiedCount + " of " + requestedCount + " sizes");
  }

  /** Runs under mpirun. */
  public static void main(String[] args) {
    try (Probe probe = MpiProbe.start()) {
      SweepResult sweep = probe.between(0, 1).sweep(sizes()); // throws if it finds corrupted data
      if (probe.rank() == 0) {
        printSweep(sweep, System.out);
      }
    }
  }
}
