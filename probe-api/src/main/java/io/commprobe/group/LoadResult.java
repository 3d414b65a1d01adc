package io.commprobe.group;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Result;
import io.commprobe.internal.util.Checks;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The network under load. Every rate is in one direction, and is the bytes that all pairs moved
 * during one common interval, over that interval.
 *
 * @param hosts what each host sends
 * @param bisectionBytesPerSecond what one half of the hosts sends to the other; 0 on one host
 * @param switches the uplink of each switch that has several of the job's hosts
 * @param congestionFactor the highest median latency under load over that of the idle network; 0 if
 *     the job is too small to measure it
 * @param latencies the times on the idle network, and then under each kind of traffic
 * @param omissions one sentence for each part that the job is too small for
 * @param conditions where and how this was measured; their mode does not apply
 */
public record LoadResult(
    List<Host> hosts,
    double bisectionBytesPerSecond,
    List<Switch> switches,
    double congestionFactor,
    List<Latency> latencies,
    List<String> omissions,
    Set<Caveat> caveats,
    Conditions conditions)
    implements Result {

  /**
   * What a host sends with {@code rankCount} of its ranks at once.
   *
   * @param messagesPerSecond the rate of 8 B messages
   */
  public record Rate(int rankCount, double bytesPerSecond, double messagesPerSecond) {
    /** Checks the values. */
    public Rate {
      Checks.requireBetween("rankCount", 1, Integer.MAX_VALUE, rankCount);
      Checks.requirePositive("bytesPerSecond", bytesPerSecond);
      Checks.requireNonNegative("messagesPerSecond", messagesPerSecond);
    }
  }

  /** A host's rates, in ascending order of their rank counts. */
  public record Host(String name, List<Rate> rates) {
    private static final double SATURATED_FRACTION = 0.9;

    /** Checks that there is a rate. */
    public Host {
      Checks.requireNonNull("the host's name", name);
      rates = List.copyOf(rates);
      Checks.requireBetween("the number of rates", 1, Integer.MAX_VALUE, rates.size());
    }

    /** Returns the highest bandwidth. */
    public double getBytesPerSecond() {
      return rates.stream().mapToDouble(Rate::bytesPerSecond).max().orElseThrow();
    }

    /** Returns the highest rate of 8 B messages. */
    public double getMessagesPerSecond() {
      return rates.stream().mapToDouble(Rate::messagesPerSecond).max().orElseThrow();
    }

    /** Returns the fewest ranks that reach 90% of the highest bandwidth. */
    public int getSaturatingRankCount() {
      double threshold = SATURATED_FRACTION * getBytesPerSecond();
      return rates.stream()
          .filter(rate -> rate.bytesPerSecond() >= threshold)
          .findFirst()
          .orElseThrow()
          .rankCount();
    }
  }

  /**
   * What a switch's uplink carries while {@code hostCount} of the hosts below it send outwards.
   *
   * @param oversubscription the sum of those hosts' own bandwidths over that; at least 1
   */
  public record Switch(String name, int hostCount, double bytesPerSecond, double oversubscription) {
    /** Checks the values. */
    public Switch {
      Checks.requireNonNull("the switch's name", name);
      Checks.requirePositive("bytesPerSecond", bytesPerSecond);
      Checks.requirePositive("oversubscription", oversubscription);
    }
  }

  /** What the other ranks do while latency is measured. */
  public enum Traffic {
    /** Nothing. */
    NONE,
    /** Each exchanges messages with up to 16 others at once. */
    ALL_TO_ALL,
    /** Up to 8 send to one at once. */
    INCAST
  }

  /** The times of an 8 B message and of an 8 B allreduce, on the ranks that make no traffic. */
  public record Latency(Traffic traffic, GroupTiming oneWay, GroupTiming allreduce) {
    /** Checks that all parts are set. */
    public Latency {
      Checks.requireNonNull("traffic", traffic);
      Checks.requireNonNull("oneWay", oneWay);
      Checks.requireNonNull("allreduce", allreduce);
    }
  }

  /** Checks the values and copies the collections. */
  public LoadResult {
    hosts = List.copyOf(hosts);
    Checks.requireBetween("the number of hosts", 1, Integer.MAX_VALUE, hosts.size());
    Checks.requireNonNegative("bisectionBytesPerSecond", bisectionBytesPerSecond);
    switches = List.copyOf(switches);
    Checks.requireNonNegative("congestionFactor", congestionFactor);
    latencies = List.copyOf(latencies);
    omissions = List.copyOf(omissions);
    caveats = Set.copyOf(caveats);
    Checks.requireNonNull("conditions", conditions);
  }

  /** Returns a result with only these values, as a stub. */
  public static LoadResult of(
      Map<String, Double> bytesPerSecondByHost,
      double bisectionBytesPerSecond,
      double congestionFactor) {
    List<Host> hosts =
        new TreeMap<>(bytesPerSecondByHost)
            .entrySet().stream()
                .map(host -> new Host(host.getKey(), List.of(new Rate(1, host.getValue(), 0))))
                .toList();
    return new LoadResult(
        hosts,
        bisectionBytesPerSecond,
        List.of(),
        congestionFactor,
        List.of(),
        List.of(),
        Set.of(),
        Conditions.of(""));
  }

  /** Returns the rates of the host with this name, or throws {@code BAD_INPUT}. */
  public Host getHost(String name) {
    return hosts.stream()
        .filter(host -> host.name().equals(name))
        .findFirst()
        .orElseThrow(() -> Checks.createBadInput("the host", "one of the job's", name));
  }

  /** Returns the highest bandwidth at which the host with this name sends. */
  public double getBytesPerSecond(String host) {
    return getHost(host).getBytesPerSecond();
  }
}
