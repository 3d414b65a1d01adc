package io.commprobe.testing;

import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** The values of a {@link SimulatedNetwork.Builder}. Capacities are in bytes per second. */
record NetworkSettings(
    List<String> hosts,
    SimulatedNetwork.Links links,
    ToDoubleFunction<String> adapterCapacityOfHost,
    Function<String, String> rackOfHost,
    ToDoubleFunction<String> uplinkCapacityOfRack,
    double noise,
    double spikeChance,
    double spikeFactor,
    SimulatedNetwork.Stalls stalls,
    double stallNanos,
    Faults faults,
    double delayNanos,
    long seed) {}
