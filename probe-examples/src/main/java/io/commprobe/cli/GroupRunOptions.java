package io.commprobe.cli;

import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import io.commprobe.group.BufferKind;
import io.commprobe.group.GroupOptions;
import io.commprobe.group.GroupResult;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that the commands {@code collective} and {@code exchange} share. */
final class GroupRunOptions {
  /** The values of {@code --buffer}. */
  enum Buffer {
    DIRECT,
    ARRAY
  }

  @Mixin SizesOption sizes;

  @Option(
      names = "--buffer",
      paramLabel = "KIND",
      description = "direct (default), or array: Java arrays, copied as Open MPI's bindings do.")
  Buffer buffer = Buffer.DIRECT;

  @Option(
      names = "--working-set",
      paramLabel = "BYTES",
      converter = Converters.Size.class,
      description = "The memory that each rank touches between repetitions. Default: 0.")
  long workingSetBytes;

  @Option(
      names = "--reps",
      paramLabel = "N",
      description = "A fixed repetition count. Default: adaptive.")
  @Nullable Integer repetitions;

  @Mixin MpiRunOptions job;
  @Mixin Output output;

  /** Validates the options, then starts MPI, measures, and prints on rank 0. */
  void runMeasurement(boolean overlap, BiFunction<Probe, GroupOptions, GroupResult> measure) {
    ProbeOptions.Builder probeOptions = job.createOptionsBuilder();
    if (repetitions != null) {
      probeOptions.repetitions(repetitions);
    }
    try (ProgressBar bar = new ProgressBar("sizes", false)) {
      GroupOptions.Builder builder =
          GroupOptions.builder()
              .bufferKind(buffer == Buffer.ARRAY ? BufferKind.JAVA_ARRAY : BufferKind.DIRECT)
              .workingSetBytes(workingSetBytes)
              .overlap(overlap)
              .onProgress(bar);
      GroupOptions options = (sizes.isPresent() ? builder.sizes(sizes.toArray()) : builder).build();
      job.runMeasurement(
          probeOptions.build(),
          output,
          Output.View.STANDARD,
          probe -> measure.apply(probe, options));
    }
  }
}
