/**
 * Measures links between the ranks of a running job. Start at {@link io.commprobe.Probe}: it gives
 * a {@link io.commprobe.PingPong} for one pair, which returns immutable results. Names carry their
 * units, a one-way time is half a round trip, and bandwidth is bytes / one-way time.
 */
package io.commprobe;
