package io.commprobe.links;

/**
 * Links of one kind, which are judged against each other only.
 *
 * @param name "shared memory", "network", or "network tier 2" and so on for longer paths
 * @param links how many were measured
 * @param latencyMicros their reference latency: the best level that several of them reach
 * @param bandwidthBytesPerSecond their reference bandwidth
 */
public record Tier(String name, long links, double latencyMicros, double bandwidthBytesPerSecond) {}
