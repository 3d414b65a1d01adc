package io.commprobe.monitor;

import io.commprobe.internal.util.Checks;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Schedule;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The settings of a monitor. All ranks must agree, except on the baseline and the listeners. Start
 * from {@link #builder()}.
 */
public final class MonitorOptions {
  private final Optional<Schedule> schedule;
  private final double overhead;
  private final double factor;
  private final Optional<LinkReport> baseline;
  private final Consumer<LinkEvent> listener;
  private final Consumer<LinkSample> sampleListener;

  private MonitorOptions(Builder builder) {
    schedule = builder.schedule;
    overhead = Checks.requireFraction("overhead", builder.overhead);
    factor = builder.factor;
    baseline = builder.baseline;
    listener = Checks.requireNonNull("listener", builder.listener);
    sampleListener = Checks.requireNonNull("sampleListener", builder.sampleListener);
    if (!(factor > 1 && Double.isFinite(factor))) {
      throw Checks.createBadInput("factor", "finite and above 1", factor);
    }
  }

  /** Returns the pairs and their order; {@link Schedule#hostAware} if empty. */
  public Optional<Schedule> schedule() {
    return schedule;
  }

  /**
   * Returns the share of the run time that the monitor may take, or 1.15 times that with retests.
   */
  public double overhead() {
    return overhead;
  }

  /** Returns how many times worse than its baseline a link must be to count as degraded. */
  public double factor() {
    return factor;
  }

  /** Returns the link test to take baselines from; only rank 0's counts. */
  public Optional<LinkReport> baseline() {
    return baseline;
  }

  /** Returns what this rank calls when any fault begins or ends. */
  public Consumer<LinkEvent> listener() {
    return listener;
  }

  /** Returns what this rank calls for each sample that it receives. */
  public Consumer<LinkSample> sampleListener() {
    return sampleListener;
  }

  /**
   * Returns a builder that holds the defaults: the host-aware schedule, 1% overhead and a factor of
   * 2.
   */
  public static Builder builder() {
    return new Builder();
  }

  /** Builds {@link MonitorOptions}. */
  public static final class Builder {
    private Optional<Schedule> schedule = Optional.empty();
    private double overhead = 0.01;
    private double factor = 2;
    private Optional<LinkReport> baseline = Optional.empty();
    private Consumer<LinkEvent> listener = event -> {};
    private Consumer<LinkSample> sampleListener = sample -> {};

    private Builder() {}

    /** Sets the pairs; {@link Schedule#ofPairs} names only those that the application uses. */
    public Builder schedule(Schedule value) {
      schedule = Optional.of(Checks.requireNonNull("schedule", value));
      return this;
    }

    /** Sets the share of the run time that the monitor may take: 0.01 is 1%. */
    public Builder overhead(double value) {
      overhead = value;
      return this;
    }

    /** Sets how many times worse than its baseline a link must be to count as degraded. */
    public Builder factor(double value) {
      factor = value;
      return this;
    }

    /**
     * Takes baselines from a ping-pong link test with its matrix, matched by host name. Links that
     * it lacks or found bad learn their own. One that has none of the job's hosts is rejected.
     */
    public Builder baseline(LinkReport value) {
      baseline = Optional.of(Checks.requireNonNull("baseline", value));
      return this;
    }

    /** Sets what this rank calls when any fault begins or ends. What it throws is logged. */
    public Builder listener(Consumer<LinkEvent> value) {
      listener = value;
      return this;
    }

    /** Sets what this rank calls for each sample that it receives. What it throws is logged. */
    public Builder sampleListener(Consumer<LinkSample> value) {
      sampleListener = value;
      return this;
    }

    /** Returns the options, or throws if a setting is out of bounds. */
    public MonitorOptions build() {
      return new MonitorOptions(this);
    }
  }
}
