package io.commprobe.testing;

import io.commprobe.LinearFit;
import io.commprobe.internal.util.Checks;
import org.jspecify.annotations.Nullable;

/** The true cost of a simulated link: time = latency + bytes / bandwidth, for each protocol. */
public final class SimulatedLink {
  private final long minBytes;
  private final LinearFit protocol;

  /** The link before this protocol was added. */
  private final @Nullable SimulatedLink previous;

  private SimulatedLink(
      long minBytes, double micros, double bytesPerSecond, @Nullable SimulatedLink previous) {
    this.minBytes = Checks.requireMessageSize(minBytes);
    protocol = LinearFit.of(Checks.requirePositive("latencyMicros", micros), bytesPerSecond);
    this.previous = previous;
  }

  /** Returns a link with one protocol. */
  public static SimulatedLink of(double latencyMicros, double bandwidthBytesPerSecond) {
    return new SimulatedLink(0, latencyMicros, bandwidthBytesPerSecond, null);
  }

  /** Returns this link with another protocol for messages of {@code bytes} and more. */
  public SimulatedLink switchingAt(
      long bytes, double latencyMicros, double bandwidthBytesPerSecond) {
    return new SimulatedLink(bytes, latencyMicros, bandwidthBytesPerSecond, this);
  }

  /** Returns the one-way time of a message, without noise. */
  public double oneWayMicros(long bytes) {
    return getProtocol(Checks.requireMessageSize(bytes)).predictMicros(bytes);
  }

  /** Returns the protocol with the highest threshold up to {@code bytes}; of equals, the latest. */
  LinearFit getProtocol(long bytes) {
    SimulatedLink best = this;
    for (SimulatedLink link = previous; link != null; link = link.previous) {
      if (link.minBytes <= bytes && (best.minBytes > bytes || link.minBytes > best.minBytes)) {
        best = link;
      }
    }
    return best.protocol;
  }
}
