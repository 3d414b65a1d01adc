package io.commprobe.cli;

import io.commprobe.PingPong;
import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import io.commprobe.internal.util.Checks;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that measure one pair. */
final class PairOptions {
  @Option(names = "--pair", paramLabel = "A,B", description = "The two ranks. Default: 0,1.")
  String pair = "0,1";

  @Option(
      names = "--reps",
      paramLabel = "N",
      description = "A fixed repetition count. Default: adaptive.")
  @Nullable Integer repetitions;

  @Option(
      names = "--separate-buffers",
      negatable = true,
      defaultValue = "true",
      fallbackValue = "true",
      description =
          "Send from one buffer and receive into another, as OSU and IMB do (default), or send "
              + "the bytes just received, as NetPIPE does.")
  boolean separateBuffers;

  ProbeOptions.Builder applyTo(ProbeOptions.Builder options) {
    if (!pair.matches("-?\\d{1,9}, ?-?\\d{1,9}")) {
      throw Checks.createBadInput("--pair", "two ranks, such as 0,1", pair);
    }
    options.separateBuffers(separateBuffers);
    return repetitions == null ? options : options.repetitions(repetitions);
  }

  PingPong selectPair(Probe probe) {
    String[] ranks = pair.split(", ?", 2);
    return probe.between(Integer.parseInt(ranks[0]), Integer.parseInt(ranks[1]));
  }
}
