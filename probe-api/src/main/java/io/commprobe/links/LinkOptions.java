package io.commprobe.links;

import io.commprobe.Mode;
import io.commprobe.Progress;
import io.commprobe.internal.util.Checks;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What a link test measures. All ranks must agree, except on the listener. Start from {@link
 * #builder()}.
 */
public final class LinkOptions {
  private final Optional<Schedule> schedule;
  private final int bytes;
  private final Mode mode;
  private final boolean keepMatrix;
  private final Consumer<Progress> progress;
  private final LinkCriteria criteria;
  private final Topology topology;

  private LinkOptions(Builder builder) {
    schedule = builder.schedule;
    bytes = builder.bytes;
    mode = Checks.requireNonNull("mode", builder.mode);
    keepMatrix = builder.keepMatrix;
    progress = Checks.requireNonNull("the progress listener", builder.progress);
    criteria = new LinkCriteria(builder.minBandwidth, builder.maxLatency, builder.tolerance);
    topology = builder.topology;
  }

  /** Returns the pairs and their order; {@link Schedule#hostAware} if empty. */
  public Optional<Schedule> schedule() {
    return schedule;
  }

  /** Returns the message size for bandwidth. */
  public int bytes() {
    return bytes;
  }

  /** Returns the traffic for bandwidth; latency is always ping-pong. */
  public Mode mode() {
    return mode;
  }

  /** Returns whether rank 0 gathers every link's values. */
  public boolean keepMatrix() {
    return keepMatrix;
  }

  /** Returns what rank 0 calls after each round and each retest. */
  public Consumer<Progress> progress() {
    return progress;
  }

  /** Returns the limits and the tolerance. */
  public LinkCriteria criteria() {
    return criteria;
  }

  /** Returns the given topology, or {@link Topology#NONE}. */
  public Topology topology() {
    return topology;
  }

  /** Returns a builder that holds the defaults: host-aware, 1 MiB, ping-pong and no matrix. */
  public static Builder builder() {
    return new Builder();
  }

  /** Builds {@link LinkOptions}. */
  public static final class Builder {
    private Optional<Schedule> schedule = Optional.empty();
    private int bytes = 1 << 20;
    private Mode mode = Mode.PING_PONG;
    private boolean keepMatrix;
    private Consumer<Progress> progress = ignored -> {};
    private double minBandwidth;
    private double maxLatency;
    private double tolerance = LinkCriteria.DEFAULT.tolerance();
    private Topology topology = Topology.NONE;

    private Builder() {}

    /** Sets the pairs and their order. */
    public Builder schedule(Schedule value) {
      schedule = Optional.of(Checks.requireNonNull("schedule", value));
      return this;
    }

    /** Sets the message size for bandwidth. */
    public Builder bytes(long value) {
      bytes = Checks.requireBandwidthSize(value);
      return this;
    }

    /** Sets the traffic for bandwidth. */
    public Builder mode(Mode value) {
      mode = value;
      return this;
    }

    /** Has rank 0 gather every link's values, for a heat map, a comparison or a baseline. */
    public Builder keepMatrix(boolean value) {
      keepMatrix = value;
      return this;
    }

    /** Makes a link with less bandwidth than this, in either direction, a finding. */
    public Builder minBandwidthBytesPerSecond(double value) {
      minBandwidth = Checks.requirePositive("minBandwidthBytesPerSecond", value);
      return this;
    }

    /** Makes a link with more latency than this a finding. */
    public Builder maxLatencyMicros(double value) {
      maxLatency = Checks.requirePositive("maxLatencyMicros", value);
      return this;
    }

    /** Sets how much longer than its peers' a host's transfers may take: the default is 0.06. */
    public Builder tolerance(double value) {
      tolerance = value;
      return this;
    }

    /** Sets the switches of all hosts, instead of Slurm's or inferred ones. */
    public Builder topology(Topology value) {
      topology = Checks.requireNonNull("topology", value);
      return this;
    }

    /** Sets what rank 0 calls after each round and each retest. */
    public Builder onProgress(Consumer<Progress> listener) {
      progress = listener;
      return this;
    }

    /** Returns the options. */
    public LinkOptions build() {
      return new LinkOptions(this);
    }
  }
}
