package io.commprobe;

import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs a probe on every rank of a simulated network. */
public final class SimulatedJob {
  private SimulatedJob() {}

  public static <T> List<T> run(SimulatedNetwork.Builder network, Function<Probe, T> program) {
    return run(network, ProbeOptions.builder(), (probe, comm) -> program.apply(probe));
  }

  public static <T> List<T> run(
      SimulatedNetwork.Builder network,
      ProbeOptions.Builder options,
      BiFunction<Probe, Communicator, T> program) {
    return network
        .build()
        .run(
            comm -> {
              try (Probe probe = Probe.over(comm, options.build())) {
                return program.apply(probe, comm);
              }
            });
  }

  /** Returns what a call returns, or the ProbeException that it throws. */
  public static Object captureOutcome(Supplier<?> call) {
    try {
      return call.get();
    } catch (ProbeException e) {
      return e;
    }
  }

  public static Duration readClock(Communicator comm) {
    return Duration.ofNanos(comm.nanoTime());
  }
}
