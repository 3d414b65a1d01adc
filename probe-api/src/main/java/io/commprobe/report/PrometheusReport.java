package io.commprobe.report;

import io.commprobe.Result;
import io.commprobe.internal.stats.QuickSelect;
import io.commprobe.internal.util.AtomicFile;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import io.commprobe.monitor.LinkEvent.Speed;
import io.commprobe.monitor.MonitorSnapshot;
import io.commprobe.monitor.MonitorSnapshot.HostState;
import io.commprobe.monitor.StepTimes;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * A monitor's snapshot or a link test in Prometheus' text format, for node_exporter's textfile
 * collector. A metric has at most one series for each host, and none for a value that is not known.
 */
public final class PrometheusReport {
  private final String prefix;
  private final Map<String, StringBuilder> metrics = new LinkedHashMap<>();

  private PrometheusReport(String prefix, Result result, boolean healthy) {
    this.prefix = prefix;
    addSample("healthy", "1 if all hosts were measured and none has a fault", "", healthy ? 1 : 0);
    Instant time = result.conditions().time();
    if (!time.equals(Instant.EPOCH)) {
      addSample("timestamp_seconds", "Unix time of the result", "", (double) time.getEpochSecond());
    }
  }

  /** Returns the metrics. It throws {@code BAD_INPUT} for a result of another kind. */
  public static String of(Result result) {
    PrometheusReport report;
    if (result instanceof MonitorSnapshot snapshot) {
      report = new PrometheusReport("commprobe_monitor_", result, snapshot.healthy());
      report.addSnapshot(snapshot);
    } else if (result instanceof LinkReport links) {
      report = new PrometheusReport("commprobe_links_", result, links.healthy());
      report.addLinkTest(links);
    } else {
      throw Checks.createBadInput(
          "a result in Prometheus' format",
          "a link test or a monitor's snapshot",
          "a " + Checks.requireNonNull("result", result).getClass().getSimpleName());
    }
    return String.join("", report.metrics.values());
  }

  /** Writes the metrics atomically, so that a collector never reads a part of them. */
  public static void save(Result result, Path file) {
    String text = of(result);
    AtomicFile.write(file, out -> out.write(text));
  }

  private void addSnapshot(MonitorSnapshot snapshot) {
    addFaults(snapshot, snapshot.faults().stream().flatMap(f -> f.hosts().stream()).toList());
    for (HostState host : snapshot.hosts()) {
      String labels = formatLabel(host.host());
      addSpeed("", labels, host.now());
      addSpeed("baseline_", labels, host.baseline());
      addSample("host_pending", "1 if a retest is pending", labels, host.pending() ? 1 : 0);
      if (!snapshot.elapsed().isZero()) {
        addSample("host_age_seconds", "Age of the values", labels, host.age().toMillis() / 1e3);
      }
    }
    snapshot.step().ifPresent(step -> addStep("step_seconds", step));
    snapshot.baselineStep().ifPresent(step -> addStep("baseline_step_seconds", step));
  }

  private void addStep(String name, StepTimes step) {
    String help = "Part of a step of the application";
    addSample(name, help, "{part=\"computation\"}", step.computeMicros() / 1e6);
    addSample(name, help, "{part=\"wait\"}", step.waitMicros() / 1e6);
    addSample(name, help, "{part=\"communication\"}", step.communicationMicros() / 1e6);
  }

  /** A host's values are the medians of its network links, or in a job on one host, of all. */
  private void addLinkTest(LinkReport report) {
    addFaults(report, report.getFaultyHosts());
    HostIndex hosts = new HostIndex(report.conditions().hosts());
    double[] latencies = computeMedians(report, hosts, Link::latencyMicros);
    double[] transfers = computeMedians(report, hosts, Link::worseTransferMicros);
    for (int host = 0; host < hosts.countHosts(); host++) {
      double bandwidth = Link.toBytesPerSecond(report.bytes(), transfers[host]);
      addSpeed("", formatLabel(hosts.getName(host)), new Speed(latencies[host], bandwidth));
    }
  }

  /** Returns each host's median over the links that have the time, or 0 if none has. */
  private static double[] computeMedians(
      LinkReport report, HostIndex hosts, ToDoubleFunction<Link> toMicros) {
    List<DoubleStream.Builder> times =
        Stream.generate(DoubleStream::builder).limit(hosts.countHosts()).toList();
    Consumer<Link> addTime =
        link -> {
          double micros = toMicros.applyAsDouble(link);
          if (micros > 0
              && (hosts.countHosts() == 1 || !hosts.isSameHost(link.rankA(), link.rankB()))) {
            times.get(hosts.getHost(link.rankA())).add(micros);
            times.get(hosts.getHost(link.rankB())).add(micros);
          }
        };
    report.matrix().ifPresent(matrix -> matrix.forEach(addTime));
    return times.stream()
        .map(builder -> builder.build().toArray())
        .mapToDouble(
            micros -> micros.length == 0 ? 0 : QuickSelect.selectMedian(micros, micros.length))
        .toArray();
  }

  private void addFaults(Result result, List<String> faultyHosts) {
    Set<String> faulty = Set.copyOf(faultyHosts);
    for (String host : result.conditions().hosts().stream().distinct().toList()) {
      int value = faulty.contains(host) ? 1 : 0;
      addSample("host_faulty", "1 if a fault names the host", formatLabel(host), value);
    }
  }

  private void addSpeed(String kind, String labels, Speed speed) {
    if (speed.latencyMicros() > 0) {
      String name = "host_" + kind + "latency_seconds";
      addSample(name, "One-way time of 1 byte", labels, speed.latencyMicros() / 1e6);
    }
    if (speed.bandwidthBytesPerSecond() > 0) {
      String name = "host_" + kind + "bandwidth_bytes_per_second";
      addSample(name, "Bandwidth of the slower direction", labels, speed.bandwidthBytesPerSecond());
    }
  }

  private static String formatLabel(String host) {
    String escaped = host.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    return "{host=\"" + escaped + "\"}";
  }

  private void addSample(String suffix, String help, String labels, double value) {
    String name = prefix + suffix;
    String number =
        value == (long) value ? Long.toString((long) value) : Float.toString((float) value);
    metrics
        .computeIfAbsent(
            name,
            key ->
                new StringBuilder("# HELP " + key + " " + help + ".\n# TYPE " + key + " gauge\n"))
        .append(name + labels + " " + number + "\n");
  }
}
