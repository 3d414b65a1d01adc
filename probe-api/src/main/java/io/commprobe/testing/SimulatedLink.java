package io.commprobe.testing;

import io.commprobe.LinearFit;
import io.commprobe.internal.util.Checks;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** The true cost of a simulated link: time = latency + bytes / bandwidth, for each protocol. */
public final class SimulatedLink {
  private final NavigableMap<Long, LinearFit> protocols;

  private SimulatedLink(Map<Long, LinearFit> protocols) {
    this.protocols = new TreeMap<>(protocols);
  }

  /** Returns a link with one protocol. */
  public static SimulatedLink of(double latencyMicros, double bandwidthBytesPerSecond) {
    return new SimulatedLink(Map.of(0L, createProtocol(latencyMicros, bandwidthBytesPerSecond)));
  }

  /** Returns this link with another protocol for messages of {@code bytes} and more. */
  public SimulatedLink switchingAt(
      long bytes, double latencyMicros, double bandwidthBytesPerSecond) {
    SimulatedLink link = new SimulatedLink(protocols);
    link.protocols.put(
        (long) Checks.requireMessageSize(bytes),
        createProtocol(latencyMicros, bandwidthBytesPerSecond));
    return link;
  }

  private static LinearFit createProtocol(double latencyMicros, double bandwidthBytesPerSecond) {
    return LinearFit.of(
        Checks.requirePositive("latencyMicros", latencyMicros), bandwidthBytesPerSecond);
  }

  /** Returns the one-way time of a message, without noise. */
  public double oneWayMicros(long bytes) {
    return getProtocol(Checks.requireMessageSize(bytes)).predictMicros(bytes);
  }

  LinearFit getProtocol(long bytes) {
    return Objects.requireNonNull(protocols.floorEntry(bytes)).getValue();
  }
}
