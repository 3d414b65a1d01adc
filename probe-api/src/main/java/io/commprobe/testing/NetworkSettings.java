package io.commprobe.testing;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;

/** The values of a {@link SimulatedNetwork.Builder}. Capacities are in bytes per second. */
record NetworkSettings(
    List<String> hosts,
    SimulatedNetwork.Links links,
    int railCount,
    SimulatedNetwork.Rails rails,
    Function<String, List<String>> switchPathOfHost,
    ToDoubleFunction<String> uplinkCapacityOfSwitch,
    double uplinkLatencyNanos,
    IntToDoubleFunction bandwidthFactorOfPosition,
    IntToDoubleFunction extraMicrosOfPosition,
    long rendezvousBytes,
    double rendezvousNanos,
    long queueBytes,
    double noise,
    double spikeProbability,
    double spikeFactor,
    SimulatedNetwork.Stalls stalls,
    double stallNanos,
    IntToDoubleFunction cpuWaitShareOfRank,
    double cpuWaitNanos,
    IntFunction<Map<String, String>> environmentOfRank,
    Faults faults,
    double delayNanos,
    long seed) {}
