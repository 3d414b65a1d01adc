package io.commprobe.cli;

import io.commprobe.Mode;
import io.commprobe.Probe;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Schedule;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Tests the links of the job. */
@Command(name = "links", description = "Test the links and name the bad ones (under mpirun).")
final class LinksCommand implements Callable<Integer> {
  @Option(
      names = "--bytes",
      paramLabel = "N",
      converter = Converters.Size.class,
      description = "The message size for bandwidth. Default: 1MiB.")
  long bytes = LinkOptions.builder().build().bytes();

  @Option(names = "--mode", description = "ping-pong (default), stream or bidirectional.")
  Mode mode = Mode.PING_PONG;

  @Mixin CriteriaOptions criteria;
  @Mixin TopologyOption topology;
  @Mixin ScheduleOptions schedule;
  @Mixin MpiRunOptions job;
  @Mixin Output output;

  @Override
  public Integer call() {
    schedule.validate();
    LinkOptions.Builder options = LinkOptions.builder().bytes(bytes).mode(mode);
    Optional.ofNullable(criteria.tolerance).ifPresent(options::tolerance);
    Optional.ofNullable(criteria.minBytesPerSecond).ifPresent(options::minBandwidthBytesPerSecond);
    Optional.ofNullable(criteria.maxLatencyMicros).ifPresent(options::maxLatencyMicros);
    LinkReport report =
        job.runMeasurement(
            job.createOptionsBuilder().build(),
            output,
            Output.View.STANDARD,
            probe -> testLinks(probe, options));
    return report.findings().isEmpty() ? Main.OK : Main.FAULT_FOUND;
  }

  private LinkReport testLinks(Probe probe, LinkOptions.Builder options) {
    topology.readTopology(probe.hosts()).ifPresent(options::topology);
    Schedule rounds = schedule.createSchedule(probe.hosts(), Schedule::hostAware);
    boolean matrixFits = rounds.pairs() <= LinkMatrix.MAX_LINKS;
    try (ProgressBar bar = new ProgressBar("rounds", true)) {
      return probe.links(
          options
              .schedule(rounds)
              .keepMatrix(
                  matrixFits
                      || output.hasFormat(Output.Format.CSV)
                      || output.hasFormat(Output.Format.PROM))
              .onProgress(bar)
              .build());
    }
  }
}
