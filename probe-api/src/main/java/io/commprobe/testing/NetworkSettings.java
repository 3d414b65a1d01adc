package io.commprobe.testing;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;

/** The values of a {@link SimulatedNetwork.Builder}. Capacities are in bytes per second. */
final class NetworkSettings implements Cloneable {
  private static final SimulatedLink DEFAULT_LINK = SimulatedLink.of(1, 10e9);

  List<String> hosts = List.of();
  SimulatedNetwork.Links links = (from, to) -> DEFAULT_LINK;
  int railCount = 1;
  SimulatedNetwork.Rails rails = (host, rail) -> Double.POSITIVE_INFINITY;
  Function<String, List<String>> switchPathOfHost = host -> List.of();
  ToDoubleFunction<String> uplinkCapacityOfSwitch = name -> Double.POSITIVE_INFINITY;
  double uplinkLatencyNanos;
  IntToDoubleFunction bandwidthFactorOfPosition = position -> 1;
  IntToDoubleFunction extraMicrosOfPosition = position -> 0;
  long rendezvousBytes;
  double rendezvousNanos;
  long queueBytes;
  IntToDoubleFunction cpuWaitShareOfRank = rank -> 0;
  double cpuWaitNanos;
  IntFunction<Map<String, String>> environmentOfRank = rank -> Map.of();
  SimulatedNetwork.Stalls stalls = (from, to) -> 0;
  double stallNanos;
  double noise;
  double spikeProbability;
  double spikeFactor = 1;
  Faults faults = message -> Faults.Fate.DELIVERED;
  double delayNanos = 1e9;
  long seed;

  @Override
  protected NetworkSettings clone() {
    try {
      return (NetworkSettings) super.clone();
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }
}
