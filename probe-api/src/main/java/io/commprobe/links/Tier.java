package io.commprobe.links;

/**
 * The links of one {@linkplain Topology#getLevel level}, with the values of a healthy one. A value
 * that was not measured is 0.
 *
 * @param name "shared memory", "network", or "network tier 2" and so on for longer paths
 * @param level 0 for shared memory, 1 under one switch, and more for longer paths
 * @param links how many were measured
 * @param latencyMicros their reference latency
 * @param bandwidthBytesPerSecond their reference bandwidth
 */
public record Tier(
    String name, int level, long links, double latencyMicros, double bandwidthBytesPerSecond) {}
