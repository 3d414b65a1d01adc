package io.commprobe.testing;

import io.commprobe.Communicator;
import io.commprobe.ProbeException;
import io.commprobe.internal.util.Checks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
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
  static final int MAX_RANKS = 4096;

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

  /** Gives the capacity of a rail. It is asked for each message, so it may change in a run. */
  @FunctionalInterface
  public interface Rails {
    /** Returns the capacity of one of a host's adapters, counted from 0, or 0 if it is dead. */
    double getBytesPerSecond(String host, int rail);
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
    simulated.compute(toNanos("time", time));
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
    private final NetworkSettings settings = new NetworkSettings();

    private Builder(int ranks) {
      settings.hosts = IntStream.range(0, ranks).mapToObj(rank -> "node" + rank).toList();
    }

    /** Names the host of each rank. */
    public Builder hosts(List<String> hostOfEachRank) {
      int rankCount = settings.hosts.size();
      Checks.requireBetween("the number of hosts", rankCount, rankCount, hostOfEachRank.size());
      settings.hosts = List.copyOf(hostOfEachRank);
      return this;
    }

    /** Sets the link of each direction between two ranks. Links do not share capacity. */
    public Builder links(Links value) {
      settings.links = Checks.requireNonNull("links", value);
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
      Checks.requireNonNull("bytesPerSecondOfHost", bytesPerSecondOfHost);
      return rails(
          1,
          (host, rail) ->
              RouteTable.requireCapacity(host, bytesPerSecondOfHost.applyAsDouble(host)));
    }

    /**
     * Gives each host several adapters, and divides its ranks among them in blocks of consecutive
     * positions. The ranks of a dead rail use the next one that works. If a host has none, its
     * messages to and from other hosts are lost.
     */
    public Builder rails(int count, Rails capacities) {
      settings.railCount = (int) Checks.requireBetween("the number of rails", 1, MAX_RANKS, count);
      settings.rails = Checks.requireNonNull("capacities", capacities);
      return this;
    }

    /**
     * Makes a rank's messages to and from other hosts depend on its position, which is its index
     * among the ranks of its host. A message gets the lower bandwidth factor of its two ends, and
     * the extra latency of both.
     */
    public Builder positions(IntToDoubleFunction bandwidthFactor, IntToDoubleFunction extraMicros) {
      settings.bandwidthFactorOfPosition =
          Checks.requireNonNull("bandwidthFactor", bandwidthFactor);
      settings.extraMicrosOfPosition = Checks.requireNonNull("extraMicros", extraMicros);
      return this;
    }

    /** Groups hosts into racks, which are one level of {@link #switches}. */
    public Builder racks(
        Function<String, String> rackOfHost, ToDoubleFunction<String> uplinkBytesPerSecondOfRack) {
      Checks.requireNonNull("rackOfHost", rackOfHost);
      return switches(
          host -> List.of(Checks.requireNonNull("the rack of " + host, rackOfHost.apply(host))),
          uplinkBytesPerSecondOfRack);
    }

    /**
     * Connects hosts by a tree of switches. A host's path names its switches from the top level
     * down. A transfer crosses, and shares fairly, the full-duplex uplink of every switch that is
     * in the path of only one of its hosts. An uplink's capacity is asked for each message.
     */
    public Builder switches(
        Function<String, List<String>> pathOfHost,
        ToDoubleFunction<String> uplinkBytesPerSecondOfSwitch) {
      settings.switchPathOfHost = Checks.requireNonNull("pathOfHost", pathOfHost);
      settings.uplinkCapacityOfSwitch =
          Checks.requireNonNull("uplinkBytesPerSecondOfSwitch", uplinkBytesPerSecondOfSwitch);
      return this;
    }

    /** Sets the latency that each uplink adds to a message that crosses it; 0 by default. */
    public Builder uplinkLatency(Duration value) {
      settings.uplinkLatencyNanos = toNanos("uplinkLatency", value);
      return this;
    }

    /** Adds {@code cost} to the latency of messages of {@code bytes} and more between hosts. */
    public Builder rendezvous(long bytes, Duration cost) {
      settings.rendezvousBytes = Checks.requireMessageSize(bytes);
      settings.rendezvousNanos = toNanos("cost", cost);
      return this;
    }

    /**
     * Gives each direction of each adapter and uplink a queue, which is full while transfers use
     * all of its capacity and empty otherwise. A message below 4096 bytes is delayed by {@code
     * bytes / capacity} for each queue on its route that is full when it is sent.
     */
    public Builder queues(long bytes) {
      settings.queueBytes = Checks.requireBetween("the bytes of a queue", 0, Long.MAX_VALUE, bytes);
      return this;
    }

    /**
     * Makes each rank wait for a CPU for a share of its time, at random moments and for {@code
     * duration} each time. The rank's count of CPU waits shows them, as the kernel's would. The
     * share is asked for each message and computation, so it may change in a run.
     */
    public Builder cpuWaits(IntToDoubleFunction shareOfRank, Duration duration) {
      settings.cpuWaitNanos = Checks.requirePositive("duration", toNanos("duration", duration));
      settings.cpuWaitShareOfRank = Checks.requireNonNull("shareOfRank", shareOfRank);
      return this;
    }

    /** Sets the environment variables that the probe sees on each rank; none by default. */
    public Builder environment(IntFunction<Map<String, String>> variablesOfRank) {
      settings.environmentOfRank = Checks.requireNonNull("variablesOfRank", variablesOfRank);
      return this;
    }

    /** Makes a message wait for {@code duration} before it is sent, with the given probability. */
    public Builder stalls(Stalls probability, Duration duration) {
      settings.stalls = Checks.requireNonNull("probability", probability);
      settings.stallNanos = toNanos("duration", duration);
      return this;
    }

    /** Varies each message's time with this relative standard deviation, around its true median. */
    public Builder noise(double deviation) {
      settings.noise = Checks.requireNonNegative("noise", deviation);
      return this;
    }

    /** Makes this share of the messages take {@code factor} times as long. */
    public Builder spikes(double probability, double factor) {
      settings.spikeProbability = Checks.requireFraction("the probability of a spike", probability);
      settings.spikeFactor = Checks.requirePositive("the factor of a spike", factor);
      return this;
    }

    /** Injects faults. */
    public Builder faults(Faults value) {
      settings.faults = Checks.requireNonNull("faults", value);
      return this;
    }

    /** Sets how late a delayed message is; 1 s by default. */
    public Builder delay(Duration value) {
      settings.delayNanos = toNanos("delay", value);
      return this;
    }

    /** Seeds noise, spikes, stalls, CPU waits and corruption. */
    public Builder seed(long value) {
      settings.seed = value;
      return this;
    }

    /** Returns the network. Each run on it starts afresh. */
    public SimulatedNetwork build() {
      return new SimulatedNetwork(settings.clone());
    }
  }
}
