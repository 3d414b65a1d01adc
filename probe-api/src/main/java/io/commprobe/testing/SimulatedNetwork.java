package io.commprobe.testing;

import io.commprobe.Communicator;
import io.commprobe.ProbeException;
import io.commprobe.internal.util.Checks;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * An in-process network with a virtual clock, for testing code that uses a probe without MPI.
 *
 * <pre>{@code
 * SimulatedNetwork network =
 *     SimulatedNetwork.builder(2).links((a, b) -> SimulatedLink.of(1.5, 12e9)).build();
 * List<Measurement> ofEachRank = network.run(comm -> Probe.over(comm).between(0, 1).latency());
 * }</pre>
 *
 * <p>Each rank has a thread, but only one runs at a time, so a run depends on its seed alone. Ranks
 * must therefore wait for each other only through their communicators. A send blocks until it is
 * received, so a deadlock shows: as a timeout, which takes no real time.
 */
public final class SimulatedNetwork {
  private static final int MAX_RANKS = 4096;

  /** Gives the link between two ranks. It is asked for each message, so it may change in a run. */
  @FunctionalInterface
  public interface Links {
    /** Returns the link that a message from one rank to another travels over. */
    SimulatedLink between(int from, int to);
  }

  /** Gives the probability of a stall. It is asked for each message, so it may change in a run. */
  @FunctionalInterface
  public interface Stalls {
    /** Returns the probability, from 0 to 1, that a message from one rank to another stalls. */
    double getChance(int from, int to);
  }

  private final NetworkSettings settings;

  private SimulatedNetwork(NetworkSettings settings) {
    this.settings = settings;
  }

  /** Returns a builder: each rank on its own host, 1 us and 10 GB/s, no noise and no faults. */
  public static Builder builder(int ranks) {
    return new Builder((int) Checks.requireBetween("ranks", 1, MAX_RANKS, ranks));
  }

  /**
   * Runs a program on every rank and returns what each returned, in rank order. If any rank throws,
   * this throws the first such failure once all have ended.
   */
  public <T> List<T> run(Function<Communicator, T> program) {
    return new RankScheduler(settings).runProgram(program);
  }

  /**
   * Advances a simulated rank's clock, as if it had been computing. Other ranks run meanwhile, and
   * computations end in the order of virtual time.
   */
  public static void compute(Communicator rank, Duration time) {
    SimulatedRank simulated = requireSimulated(rank);
    simulated.scheduler.sleepUntil(simulated, simulated.getClockNanos() + toNanos("time", time));
  }

  /**
   * Blocks until every rank has called, as the application's own barrier does. All ranks leave at
   * the time of the last. The barrier sends no message, so no fault affects it.
   *
   * @throws ProbeException of kind {@code TIMEOUT} if a rank has ended and so can never call
   */
  public static void awaitBarrier(Communicator rank) {
    SimulatedRank simulated = requireSimulated(rank);
    simulated.scheduler.awaitBarrier(simulated);
  }

  private static SimulatedRank requireSimulated(Communicator rank) {
    if (rank instanceof SimulatedRank simulated) {
      return simulated;
    }
    throw Checks.createBadInput("rank", "a simulated rank", rank);
  }

  private static double toNanos(String name, Duration value) {
    if (Checks.requireNonNull(name, value).isNegative()) {
      throw Checks.createBadInput(name, "at least 0", value);
    }
    return (double) value.toNanos();
  }

  /** Builds a {@link SimulatedNetwork}. */
  public static final class Builder {
    private static final SimulatedLink DEFAULT_LINK = SimulatedLink.of(1, 10e9);

    private List<String> hosts;
    private Links links = (from, to) -> DEFAULT_LINK;
    private ToDoubleFunction<String> adapterCapacityOfHost = host -> Double.POSITIVE_INFINITY;
    private Function<String, String> rackOfHost = host -> "";
    private ToDoubleFunction<String> uplinkCapacityOfRack = rack -> Double.POSITIVE_INFINITY;
    private Stalls stalls = (from, to) -> 0;
    private double stallNanos;
    private double noise;
    private double spikeChance;
    private double spikeFactor = 1;
    private Faults faults = message -> Faults.Fate.DELIVERED;
    private double delayNanos = 1e9;
    private long seed;

    private Builder(int ranks) {
      hosts = IntStream.range(0, ranks).mapToObj(rank -> "node" + rank).toList();
    }

    /** Names the host of each rank. */
    public Builder hosts(List<String> hostOfEachRank) {
      Checks.requireBetween(
          "the number of hosts", hosts.size(), hosts.size(), hostOfEachRank.size());
      hosts = List.copyOf(hostOfEachRank);
      return this;
    }

    /** Sets the link of each direction between two ranks. Links do not share capacity. */
    public Builder links(Links value) {
      links = Checks.requireNonNull("links", value);
      return this;
    }

    /**
     * Gives every host an adapter of the same capacity; see {@link #adapters(ToDoubleFunction)}.
     */
    public Builder adapters(double bytesPerSecond) {
      if (!(bytesPerSecond > 0)) {
        throw Checks.createBadInput("bytesPerSecond", "above 0", bytesPerSecond);
      }
      return adapters(host -> bytesPerSecond);
    }

    /**
     * Gives each host one full-duplex adapter, which its ranks' concurrent transfers to and from
     * other hosts share fairly. The function is asked for each message, so a capacity may change in
     * a run. By default capacities are infinite.
     */
    public Builder adapters(ToDoubleFunction<String> bytesPerSecondOfHost) {
      adapterCapacityOfHost = Checks.requireNonNull("bytesPerSecondOfHost", bytesPerSecondOfHost);
      return this;
    }

    /**
     * Groups hosts into racks. A transfer between two racks crosses the full-duplex uplinks of both
     * and shares them fairly with other transfers. An uplink's capacity is asked for each message,
     * and adds no latency: {@link #links} sets that.
     */
    public Builder racks(
        Function<String, String> rackOfHost, ToDoubleFunction<String> uplinkBytesPerSecondOfRack) {
      this.rackOfHost = Checks.requireNonNull("rackOfHost", rackOfHost);
      uplinkCapacityOfRack =
          Checks.requireNonNull("uplinkBytesPerSecondOfRack", uplinkBytesPerSecondOfRack);
      return this;
    }

    /** Makes a message wait for {@code duration} before it is sent, with the given probability. */
    public Builder stalls(Stalls chance, Duration duration) {
      stalls = Checks.requireNonNull("chance", chance);
      stallNanos = toNanos("duration", duration);
      return this;
    }

    /** Varies each message's time with this relative standard deviation, around its true median. */
    public Builder noise(double deviation) {
      noise = Checks.requireNonNegative("noise", deviation);
      return this;
    }

    /** Makes this share of the messages take {@code factor} times as long. */
    public Builder spikes(double chance, double factor) {
      spikeChance = Checks.requireFraction("the chance of a spike", chance);
      spikeFactor = Checks.requirePositive("the factor of a spike", factor);
      return this;
    }

    /** Injects faults. */
    public Builder faults(Faults value) {
      faults = Checks.requireNonNull("faults", value);
      return this;
    }

    /** Sets how late a delayed message is; 1 s by default. */
    public Builder delay(Duration value) {
      delayNanos = toNanos("delay", value);
      return this;
    }

    /** Seeds noise, spikes, stalls and corruption. */
    public Builder seed(long value) {
      seed = value;
      return this;
    }

    /** Returns the network. Each run on it starts afresh. */
    public SimulatedNetwork build() {
      return new SimulatedNetwork(
          new NetworkSettings(
              hosts,
              links,
              adapterCapacityOfHost,
              rackOfHost,
              uplinkCapacityOfRack,
              noise,
              spikeChance,
              spikeFactor,
              stalls,
              stallNanos,
              faults,
              delayNanos,
              seed));
    }
  }
}
