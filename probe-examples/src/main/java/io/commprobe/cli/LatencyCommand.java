package io.commprobe.cli;

import io.commprobe.internal.util.Checks;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Times round trips of one size. */
@Command(name = "latency", description = "Time round trips between two ranks (under mpirun).")
final class LatencyCommand implements Runnable {
  private static final int MAX_LISTED_REPETITIONS = 1_000_000;

  @Option(
      names = "--bytes",
      paramLabel = "N",
      converter = Converters.Size.class,
      description = "The message size. Default: 1.")
  long bytes = 1;

  @Option(names = "--each", description = "List every repetition.")
  boolean listEach;

  @Mixin PairOptions pair;
  @Mixin MpiRunOptions job;
  @Mixin Output output;

  @Override
  public void run() {
    Checks.requireMessageSize(bytes);
    if (listEach && pair.repetitions != null) {
      Checks.requireBetween("--reps with --each", 1, MAX_LISTED_REPETITIONS, pair.repetitions);
    }
    job.runMeasurement(
        pair.applyTo(job.createOptionsBuilder()).build(),
        output,
        listEach ? Output.View.EACH : Output.View.STANDARD,
        probe -> pair.selectPair(probe).latency(bytes));
  }
}
