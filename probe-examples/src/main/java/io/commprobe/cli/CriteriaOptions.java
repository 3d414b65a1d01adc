package io.commprobe.cli;

import io.commprobe.links.LinkCriteria;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say what a link must reach. */
final class CriteriaOptions {
  @Option(
      names = "--min-bandwidth",
      paramLabel = "RATE",
      converter = Converters.Rate.class,
      description = "Fail a network link below this rate, such as 100Gbit/s or 11GB/s.")
  @Nullable Double minBytesPerSecond;

  @Option(
      names = "--max-latency",
      paramLabel = "TIME",
      converter = Converters.Time.class,
      description = "Fail a network link above this latency, such as 2us.")
  @Nullable Double maxLatencyMicros;

  @Option(
      names = "--tolerance",
      paramLabel = "PERCENT",
      converter = Converters.Tolerance.class,
      description = "How much longer than its reference a transfer may take. Default: 6%%.")
  @Nullable Double tolerance;

  /** Returns {@code defaults} with the values of the options that are given. */
  LinkCriteria applyTo(LinkCriteria defaults) {
    return new LinkCriteria(
        Objects.requireNonNullElse(minBytesPerSecond, defaults.minBandwidthBytesPerSecond()),
        Objects.requireNonNullElse(maxLatencyMicros, defaults.maxLatencyMicros()),
        Objects.requireNonNullElse(tolerance, defaults.tolerance()));
  }
}
