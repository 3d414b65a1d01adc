package io.commprobe.cli;

import io.commprobe.group.Collective;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** Measures a collective on all ranks. */
@Command(
    name = "collective",
    description = {
      "Measure a collective on all ranks (under mpirun).",
      "The default sizes are 8..4MiB."
    })
final class CollectiveCommand implements Runnable {
  private static final String NAMES =
      "allreduce, barrier, broadcast, allgather, alltoall, reduce, reduce-scatter, gather or scatter.";

  /** Parses a name in any letter case, with a hyphen or an underscore. */
  static final class NameConverter implements ITypeConverter<Collective> {
    @Override
    public Collective convert(String text) {
      try {
        return Collective.valueOf(text.toUpperCase(Locale.ROOT).replace('-', '_'));
      } catch (IllegalArgumentException unknown) {
        throw new TypeConversionException("'" + text + "' is not a collective; expected " + NAMES);
      }
    }
  }

  @Parameters(paramLabel = "NAME", converter = NameConverter.class, description = NAMES)
  Collective collective;

  @Option(
      names = "--overlap",
      description = "Also measure the non-blocking form, and its overlap with computation.")
  boolean overlap;

  @Mixin GroupRunOptions group;

  @Override
  public void run() {
    group.runMeasurement(overlap, (probe, options) -> probe.measureCollective(collective, options));
  }
}
