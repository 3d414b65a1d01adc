package io.commprobe.cli;

import io.commprobe.IncompleteSweepException;
import io.commprobe.Mode;
import io.commprobe.PingPong;
import io.commprobe.Probe;
import io.commprobe.ProbeException;
import io.commprobe.ProbeOptions;
import io.commprobe.SweepResult;
import io.commprobe.examples.EuroBen;
import io.commprobe.internal.util.Checks;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures a range of sizes. */
@Command(
    name = "sweep",
    description = {
      "Measure a range of sizes and fit a model (under mpirun).",
      "The default sizes are 1..4MiB."
    })
final class SweepCommand implements Runnable {
  private static final long EXIT_DELAY_MILLIS = 3_000;

  /** The values of {@code --preset}. */
  enum Preset {
    EUROBEN
  }

  @Mixin SizesOption sizes;

  @Option(names = "--preset", paramLabel = "NAME", description = "euroben: EuroBen's 51 lengths.")
  @Nullable Preset preset;

  @Option(
      names = "--classic-reps",
      description = "Repeat each size 10,000,000 / length times, the length in 4-byte integers.")
  boolean classicRepetitions;

  @Option(names = "--mode", description = "ping-pong (default), stream or bidirectional.")
  Mode mode = Mode.PING_PONG;

  @Mixin PairOptions pair;
  @Mixin MpiRunOptions job;
  @Mixin Output output;

  @Override
  public void run() {
    if (preset != null && sizes.isPresent()) {
      throw Checks.createBadInput("--sizes", "omitted with --preset", "given");
    }
    if (classicRepetitions && pair.repetitions != null) {
      throw Checks.createBadInput("--reps", "omitted with --classic-reps", pair.repetitions);
    }
    long[] requestedSizes = preset != null ? EuroBen.sizes() : sizes.toArray();
    ProbeOptions options =
        pair.applyTo(job.createOptionsBuilder())
            .volumeBytes(classicRepetitions ? EuroBen.CLASSIC_VOLUME_BYTES : 0)
            .build();
    job.runMeasurement(
        options,
        output,
        preset == null ? Output.View.STANDARD : Output.View.EUROBEN,
        probe -> runSweep(probe, requestedSizes));
  }

  private SweepResult runSweep(Probe probe, long[] requestedSizes) {
    try (ProgressBar bar = new ProgressBar("sizes", false)) {
      PingPong link = pair.selectPair(probe).inMode(mode).onProgress(bar);
      return requestedSizes.length == 0 ? link.sweep() : link.sweep(requestedSizes);
    } catch (ProbeException e) {
      if (e.kind() == ProbeException.Kind.TIMEOUT && !(e instanceof IncompleteSweepException)) {
        delayExit();
      }
      throw e;
    }
  }

  // The launcher kills every rank when one exits, and another may be writing the finished sizes.
  private static void delayExit() {
    try {
      Thread.sleep(EXIT_DELAY_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
