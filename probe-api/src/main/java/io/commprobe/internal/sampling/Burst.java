package io.commprobe.internal.sampling;

/**
 * Consecutive repetitions of one size.
 *
 * @param repetitions how many, timed or not
 */
record Burst(TrafficPattern pattern, int bytes, int window, int repetitions) {}
