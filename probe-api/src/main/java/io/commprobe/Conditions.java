package io.commprobe;

import io.commprobe.internal.util.Checks;
import java.time.Instant;
import java.util.List;

/**
 * Where and how a result was measured. An unknown value is an empty string or list.
 *
 * @param library the MPI library and its version
 * @param path how the library was called: {@code foreign}, {@code bindings} or {@code simulated};
 *     for a result imported from another tool, the name of that tool
 * @param jvm the JVM of the rank that did the timing
 * @param ranks the ranks measured: a pair in the order of its forward direction, or all of them
 * @param hosts the host of each of those ranks, or only the hosts if the ranks are unknown
 * @param time when the measurement ended; the epoch if unknown
 * @param mode the traffic that was timed
 * @param options the options of the probe
 * @param commprobeVersion the version of commprobe that did the measurement
 */
public record Conditions(
    String library,
    String path,
    String jvm,
    List<Integer> ranks,
    List<String> hosts,
    Instant time,
    Mode mode,
    ProbeOptions options,
    String commprobeVersion) {

  /** Copies the lists and checks that each rank has a host. */
  public Conditions {
    ranks = List.copyOf(ranks);
    hosts = List.copyOf(hosts);
    Checks.requireNonNull("mode", mode);
    if (!ranks.isEmpty() && hosts.size() != ranks.size()) {
      throw Checks.createBadInput(
          "the number of hosts", ranks.size() + ", one for each rank", hosts.size());
    }
  }

  /** Returns the conditions of a ping-pong result that was imported from {@code source}. */
  public static Conditions of(String source) {
    return new Conditions(
        "",
        source,
        "",
        List.of(),
        List.of(),
        Instant.EPOCH,
        Mode.PING_PONG,
        ProbeOptions.defaults(),
        "");
  }
}
