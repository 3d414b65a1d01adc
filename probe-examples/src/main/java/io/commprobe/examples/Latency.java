package io.commprobe.examples;

import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import io.commprobe.RoundTrips;
import io.commprobe.mpi.MpiProbe;

/** The classic latency test on the public API: 1000 round trips of one byte, listed one by one. */
public final class Latency {
  private Latency() {}

  /** Runs under mpirun. Ranks beyond the first two sleep. */
  public static void main(String[] args) {
    try (Probe probe = MpiProbe.start(ProbeOptions.builder().repetitions(1000).build())) {
      RoundTrips roundTrips = probe.between(0, 1).latency().roundTrips();
      if (probe.rank() == 0) {
        for (int i = 0; i < roundTrips.count(); i++) {
          System.out.printf(
              "%4d %.9f s %.9f s %8.3f us%n",
              i + 1,
              roundTrips.startNanos(i) / 1e9,
              roundTrips.endNanos(i) / 1e9,
              roundTrips.micros(i));
        }
        System.out.printf(
            "average round trip %.3f us, one-way latency %.3f us%n",
            roundTrips.meanMicros(), roundTrips.meanMicros() / 2);
      }
    }
  }
}
