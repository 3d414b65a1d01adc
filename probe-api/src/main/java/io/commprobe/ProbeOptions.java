package io.commprobe;

import io.commprobe.internal.util.Checks;
import java.time.Duration;
import java.util.List;

/** How a probe measures. All ranks must use the same options. Start from {@link #builder()}. */
public final class ProbeOptions {
  private static final int MAX_REPETITIONS = 1_000_000_000;

  private final Duration timeout;
  private final Duration budget;
  private final double precision;
  private final int repetitions;
  private final long volumeBytes;
  private final boolean separateBuffers;

  private ProbeOptions(Builder builder) {
    timeout = requireDuration("timeout", builder.timeout);
    budget = requireDuration("budget", builder.budget);
    precision = Checks.requireFraction("precision", builder.precision);
    repetitions = builder.repetitions;
    volumeBytes = Checks.requireBetween("volumeBytes", 0, 1L << 40, builder.volumeBytes);
    separateBuffers = builder.separateBuffers;
    if (repetitions > 0 && volumeBytes > 0) {
      throw Checks.createBadInput("volumeBytes", "0 when repetitions is set", volumeBytes);
    }
  }

  private static Duration requireDuration(String setting, Duration value) {
    Checks.requireNonNull(setting, value);
    if (value.compareTo(Duration.ofMillis(1)) < 0 || value.compareTo(Duration.ofDays(30)) > 0) {
      throw Checks.createBadInput(setting, "between 1 ms and 30 days", formatSeconds(value));
    }
    return value;
  }

  private static String formatSeconds(Duration value) {
    return (value.toSeconds() + value.toNanosPart() / 1e9) + " s";
  }

  /** Returns the defaults: a 60 s timeout, a 5 s budget and a precision of 2%. */
  public static ProbeOptions defaults() {
    return builder().build();
  }

  /** Returns a builder that holds the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns the longest that any one wait lasts. */
  public Duration timeout() {
    return timeout;
  }

  /** Returns the time that one sweep or one measurement may take. Fixed counts ignore it. */
  public Duration budget() {
    return budget;
  }

  /** Returns the target for the standard error of a median, relative to it. */
  public double precision() {
    return precision;
  }

  /** Returns the fixed count for every size, or 0 if counts are chosen adaptively. */
  public int repetitions() {
    return repetitions;
  }

  /** Returns the volume that fixes each size's count at {@code volumeBytes / size}, or 0. */
  public long volumeBytes() {
    return volumeBytes;
  }

  /** Returns whether ping-pong sends from one buffer and receives into another. */
  public boolean separateBuffers() {
    return separateBuffers;
  }

  private List<Object> listValues() {
    return List.of(timeout, budget, precision, repetitions, volumeBytes, separateBuffers);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ProbeOptions that && listValues().equals(that.listValues());
  }

  @Override
  public int hashCode() {
    return listValues().hashCode();
  }

  @Override
  public String toString() {
    return "timeout "
        + formatSeconds(timeout)
        + ", budget "
        + formatSeconds(budget)
        + ", precision "
        + precision
        + (repetitions > 0 ? ", repetitions " + repetitions : "")
        + (volumeBytes > 0 ? ", volume " + volumeBytes + " B" : "")
        + (separateBuffers ? "" : ", one buffer");
  }

  /** Builds {@link ProbeOptions}. */
  public static final class Builder {
    private Duration timeout = Duration.ofSeconds(60);
    private Duration budget = Duration.ofSeconds(5);
    private double precision = 0.02;
    private int repetitions;
    private long volumeBytes;
    private boolean separateBuffers = true;

    private Builder() {}

    /** Sets the longest that any one wait lasts. */
    public Builder timeout(Duration value) {
      timeout = value;
      return this;
    }

    /** Sets the time that one sweep or one measurement may take. */
    public Builder budget(Duration value) {
      budget = value;
      return this;
    }

    /** Sets the precision target: 0.02 asks for a sampling error of 2%. */
    public Builder precision(double value) {
      precision = value;
      return this;
    }

    /** Times exactly this many repetitions of each size, however long that takes. */
    public Builder repetitions(int value) {
      repetitions = (int) Checks.requireBetween("repetitions", 1, MAX_REPETITIONS, value);
      return this;
    }

    /** Times {@code value / size} repetitions of each size, however long that takes. */
    public Builder volumeBytes(long value) {
      volumeBytes = value;
      return this;
    }

    /** With false, ping-pong sends the bytes that it has just received, as NetPIPE does. */
    public Builder separateBuffers(boolean value) {
      separateBuffers = value;
      return this;
    }

    /** Returns the options, or throws {@link ProbeException} if a setting is out of bounds. */
    public ProbeOptions build() {
      return new ProbeOptions(this);
    }
  }
}
