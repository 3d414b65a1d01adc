package io.commprobe.examples;

import io.commprobe.Probe;
import io.commprobe.monitor.LinkEvent;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.monitor.LinkSample;
import io.commprobe.monitor.MonitorOptions;
import io.commprobe.mpi.MpiProbe;
import io.commprobe.report.TextReport;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Feeds the monitor's samples and events to Micrometer. */
public final class LinkMetrics implements Consumer<LinkEvent> {
  private final MeterRegistry registry;
  private final AtomicInteger openFaultCount = new AtomicInteger();
  private final Map<String, AtomicReference<LinkEvent.Speed>> speedOfHost = new HashMap<>();

  /** Registers a gauge of open faults. The meters of hosts follow with their first values. */
  public LinkMetrics(MeterRegistry registry) {
    this.registry = registry;
    Gauge.builder("mpi.links.degraded", openFaultCount::get).register(registry);
  }

  @Override
  public void accept(LinkEvent event) {
    openFaultCount.addAndGet(event.change() == LinkEvent.Change.DEGRADED ? 1 : -1);
    Tags tags = Tags.of("change", event.change().name(), "a", event.hostA(), "b", event.hostB());
    registry.counter("mpi.links.changes", tags.and("scope", event.scope().name())).increment();
  }

  /** Sets the gauges of a sample's hosts. Gauges for each link would be too many in a large job. */
  public void recordSample(LinkSample sample) {
    String path = sample.hostA().equals(sample.hostB()) ? "local" : "network";
    for (String host : List.of(sample.hostA(), sample.hostB())) {
      speedOfHost
          .computeIfAbsent(
              path + " " + host,
              key -> registerGauges(Tags.of("host", host, "path", path), sample.now()))
          .set(sample.now());
    }
  }

  private AtomicReference<LinkEvent.Speed> registerGauges(Tags tags, LinkEvent.Speed first) {
    AtomicReference<LinkEvent.Speed> speed = new AtomicReference<>(first);
    Gauge.builder("mpi.host.latency", () -> Objects.requireNonNull(speed.get()).latencyMicros())
        .tags(tags)
        .baseUnit("microseconds")
        .register(registry);
    Gauge.builder(
            "mpi.host.bandwidth",
            () -> Objects.requireNonNull(speed.get()).bandwidthBytesPerSecond())
        .tags(tags)
        .baseUnit("bytes/s")
        .register(registry);
    return speed;
  }

  /** Runs under mpirun, with a sleep for each time step. Argument: the number of steps. */
  public static void main(String[] args) throws InterruptedException {
    SimpleMeterRegistry registry = new SimpleMeterRegistry();
    LinkMetrics metrics = new LinkMetrics(registry);
    try (Probe probe = MpiProbe.start()) {
      LinkMonitor monitor =
          probe.monitor(
              MonitorOptions.builder()
                  .listener(metrics)
                  .sampleListener(metrics::recordSample)
                  .build());
      // Steps end by the clock, which keeps the ranks together as a solver's communication would.
      long start = System.nanoTime();
      int stepCount = args.length > 0 ? Integer.parseInt(args[0]) : 100;
      for (int step = 1; step <= stepCount; step++) {
        TimeUnit.NANOSECONDS.sleep(start + step * 10_000_000L - System.nanoTime());
        monitor.step();
      }
      if (probe.rank() == 0) { // every rank receives every sample, so one rank's export is enough
        System.out.println(registry.getMetersAsString());
        System.out.print(TextReport.of(monitor.getSnapshot()));
      }
    }
  }
}
