package io.commprobe.links;

/**
 * The links that were measured at the same time in one round. Values are 0 if all of them failed.
 *
 * @param round the round, counted from 0
 * @param links how many links were measured
 * @param maxLatencyMicros the worst latency
 * @param minBytesPerSecond the worst bandwidth
 * @param totalBytesPerSecond the bytes that all its links moved during one common interval, over
 *     that interval; 0 if that was not measured in this round
 */
public record RoundSummary(
    long round,
    int links,
    double maxLatencyMicros,
    double minBytesPerSecond,
    double totalBytesPerSecond) {}
