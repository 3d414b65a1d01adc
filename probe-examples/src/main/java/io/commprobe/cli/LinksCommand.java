package io.commprobe.cli;

import io.commprobe.Mode;
import io.commprobe.Probe;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Schedule;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Tests the links of the job. */
@Command(name = "links", description = "Test the links and name the bad ones (under mpirun).")
final class LinksCommand implements Callable<Integer> {
  @Option(
      names = "--bytes",
      paramLabel = "N",
      converter = SizeConverter.class,
      description = "The message size for bandwidth. Default: 1MiB.")
  long bytes = LinkOptions.builder().build().bytes();

  @Option(names = "--mode", converter = ModeConverter.class, description = ModeConverter.HELP)
  Mode mode = Mode.PING_PONG;

  @Option(
      names = "--min-bandwidth",
      paramLabel = "RATE",
      converter = QuantityConverter.Rate.class,
      description = "Fail a network link below this rate, such as 100Gbit/s or 11GB/s.")
  @Nullable Double minBytesPerSecond;

  @Option(
      names = "--max-latency",
      paramLabel = "TIME",
      converter = QuantityConverter.Time.class,
      description = "Fail a network link above this latency, such as 2us.")
  @Nullable Double maxLatencyMicros;

  @Option(
      names = "--tolerance",
      paramLabel = "PERCENT",
      converter = QuantityConverter.Percentage.class,
      description = "How much longer than the best links of its tier a link may take. Default: 15.")
  double tolerance = LinkCriteria.DEFAULT.tolerance();

  @Mixin ScheduleOptions schedule;
  @Mixin MpiRunOptions job;
  @Mixin Output output;

  @Override
  public Integer call() {
    schedule.validate();
    LinkOptions.Builder options =
        LinkOptions.builder().bytes(bytes).mode(mode).tolerance(tolerance);
    Optional.ofNullable(minBytesPerSecond).ifPresent(options::minBandwidthBytesPerSecond);
    Optional.ofNullable(maxLatencyMicros).ifPresent(options::maxLatencyMicros);
    LinkReport report =
        job.runMeasurement(
            job.createOptionsBuilder().build(),
            output,
            Output.View.STANDARD,
            probe -> testLinks(probe, options));
    return report.healthy() ? Main.OK : Main.FAULT_FOUND;
  }

  private LinkReport testLinks(Probe probe, LinkOptions.Builder options) {
    try (ProgressBar bar = new ProgressBar("rounds", true)) {
      return probe.links(
          options
              .schedule(schedule.createSchedule(probe.hosts(), Schedule::hostAware))
              .keepMatrix(
                  probe.size() <= LinkMatrix.MAX_RANKS || output.hasFormat(Output.Format.CSV))
              .onProgress(bar)
              .build());
    }
  }
}
