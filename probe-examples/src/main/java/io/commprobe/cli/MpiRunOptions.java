package io.commprobe.cli;

import io.commprobe.Communicator;
import io.commprobe.IncompleteSweepException;
import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import io.commprobe.Result;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.mpi.MpiOptions;
import io.commprobe.mpi.internal.Connector;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that run under mpirun, and the life cycle of their probe. */
final class MpiRunOptions {
  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "The timeout of each wait for another rank. Default: 60.")
  @Nullable Double timeoutSeconds;

  @Option(
      names = "--budget",
      paramLabel = "SECONDS",
      description = "The time budget of a sweep or a measurement; a link gets a tenth. Default: 5.")
  @Nullable Double budgetSeconds;

  @Option(names = "--libmpi", paramLabel = "FILE", description = "The MPI library to load.")
  @Nullable String library;

  @Option(names = "--bindings", description = "Call MPI through Open MPI's Java bindings.")
  boolean bindings;

  ProbeOptions.Builder createOptionsBuilder() {
    ProbeOptions.Builder options = ProbeOptions.builder();
    if (timeoutSeconds != null) {
      options.timeout(toDuration("--timeout", timeoutSeconds));
    }
    if (budgetSeconds != null) {
      options.budget(toDuration("--budget", budgetSeconds));
    }
    return options;
  }

  private static Duration toDuration(String optionName, double seconds) {
    return Duration.ofNanos(Math.round(Checks.requirePositive(optionName, seconds) * 1e9));
  }

  private MpiOptions createMpiOptions() {
    MpiOptions mpi = MpiOptions.defaults();
    mpi = library == null ? mpi : mpi.withLibrary(library);
    return bindings ? mpi.withBindings(true) : mpi;
  }

  /** Starts MPI and attaches without a collective, which a dead link would block. */
  Communicator openWorld(ProbeOptions options) {
    return Connector.openExclusiveWorld(
        createMpiOptions(), options.timeout(), new BlockedSendHandler());
  }

  /** Ends the process, whose main thread cannot leave MPI. A lambda would delay the start. */
  private static final class BlockedSendHandler implements Consumer<String> {
    @Override
    public void accept(String message) {
      System.err.println("commprobe: " + Formats.escapeControlCharacters(message));
      Runtime.getRuntime().halt(Main.FAILED);
    }
  }

  /**
   * Measures, and prints on rank 0. After a failure the probe stays open: closing would wait for
   * the other ranks, while exiting immediately makes the launcher terminate the whole job.
   */
  <T extends Result> T runMeasurement(
      ProbeOptions options, Output output, Output.View view, Function<Probe, T> measure) {
    Probe probe = Probe.over(openWorld(options), options);
    if (probe.rank() == 0) {
      output.checkWritable();
    }
    T result = measureOrWritePartial(() -> measure.apply(probe), output);
    if (probe.rank() == 0) {
      output.writeResult(result, view);
    }
    probe.close();
    return result;
  }

  /**
   * Writes the finished sizes of a sweep that timed out, on the rank that has them, and rethrows.
   */
  static <T> T measureOrWritePartial(Supplier<T> measure, Output output) {
    try {
      return measure.get();
    } catch (IncompleteSweepException e) {
      output.writeResult(e.getPartialResult());
      throw e;
    }
  }
}
