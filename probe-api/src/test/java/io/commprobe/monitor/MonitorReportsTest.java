package io.commprobe.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.Measurement;
import io.commprobe.Probe;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.Schedule;
import io.commprobe.monitor.MonitoredJob.Loop;
import io.commprobe.report.HtmlReport;
import io.commprobe.report.PrometheusReport;
import io.commprobe.report.Results;
import io.commprobe.report.TextReport;
import io.commprobe.testing.SimulatedNetwork;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a snapshot says, as a value and in each format. */
class MonitorReportsTest {
  /** Fails on a series that occurs twice, as node_exporter does. */
  private static Map<String, Double> parseSeries(String text) {
    return text.lines()
        .filter(line -> !line.startsWith("# "))
        .collect(
            Collectors.toMap(
                line -> line.substring(0, line.lastIndexOf(' ')),
                line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1))));
  }

  @Test
  void everyFormatShowsTheFaultsAndTheStep(@TempDir Path directory) {
    MonitorSnapshot snapshot =
        new MonitoredJob(4, 1, 0)
            .slowHost(2, 2, 20)
            .passComputeTime()
            .run(70, Loop.AFTER_BARRIER, (rank, step) -> rank == 1 && step >= 30 ? 1.5 : 1)
            .get(0)
            .snapshot();

    Results.save(snapshot, directory.resolve("monitor.json"));
    assertThat(Results.load(directory.resolve("monitor.json"))).isEqualTo(snapshot);
    assertThat(TextReport.of(snapshot))
        .contains("2 open faults")
        .containsPattern("now +1125\\.0+ +375\\.0+ ")
        .containsPattern("node2 .* FAULT")
        .containsPattern("node3 .* ok");
    assertThat(HtmlReport.of(snapshot)).contains("<tr class=\"alert\">", "<rect class=\"failed\"");
    Map<String, Double> series = parseSeries(PrometheusReport.of(snapshot));
    assertThat(series)
        .containsEntry("commprobe_monitor_healthy", 0.0)
        .containsEntry("commprobe_monitor_host_faulty{host=\"node2\"}", 1.0)
        .containsEntry("commprobe_monitor_host_faulty{host=\"node3\"}", 0.0)
        .containsEntry("commprobe_monitor_step_seconds{part=\"wait\"}", 0.375);
    assertThat(series.get("commprobe_monitor_host_bandwidth_bytes_per_second{host=\"node2\"}"))
        .isCloseTo(6e9, withinPercentage(10));
  }

  @Test
  void anOutlierIsPendingUntilItsRetest() {
    MonitorSnapshot snapshot =
        new MonitoredJob(4, 1, 0)
            .slowHost(2, 4, 25)
            .run(3, Loop.AFTER_BARRIER, (rank, step) -> 10)
            .get(0)
            .snapshot();

    assertThat(snapshot.faults()).isEmpty();
    assertThat(snapshot.links())
        .filteredOn(LinkSample::pending)
        .isNotEmpty()
        .allMatch(link -> link.rankA() == 2 || link.rankB() == 2);
    assertThat(TextReport.of(snapshot)).containsPattern("node2 .* retest pending");
  }

  @Test
  void aHostThatHasNotBeenMeasuredIsNotHealthy() {
    MonitorOptions options =
        MonitorOptions.builder().schedule(Schedule.ofPairs(3, List.of(new int[] {0, 1}))).build();

    MonitorSnapshot snapshot =
        SimulatedNetwork.builder(3)
            .build()
            .run(comm -> Probe.over(comm).monitor(options).getSnapshot())
            .get(0);

    assertThat(snapshot.healthy()).isFalse();
    assertThat(TextReport.of(snapshot)).contains("no open fault, 1 host not measured");
  }

  @Test
  void aLinkTestHasOneSeriesForEachHostWhateverItsName() {
    LinkOptions options = LinkOptions.builder().keepMatrix(true).build();
    SimulatedNetwork network =
        SimulatedNetwork.builder(5)
            .hosts(List.of("a", "a", "b\"\\\n", "c", "d"))
            .adapters(host -> host.equals("c") ? 2e9 : 8e9)
            .build();

    Map<String, Double> series =
        parseSeries(
            PrometheusReport.of(network.run(comm -> Probe.over(comm).links(options)).get(0)));

    assertThat(series)
        .hasSize(2 + 3 * 4)
        .containsEntry("commprobe_links_host_faulty{host=\"c\"}", 1.0)
        .containsEntry("commprobe_links_host_faulty{host=\"b\\\"\\\\\\n\"}", 0.0);
    assertThat(series.get("commprobe_links_host_bandwidth_bytes_per_second{host=\"a\"}"))
        .isCloseTo(8e9, withinPercentage(5));
    assertThatThrownBy(() -> PrometheusReport.of(Measurement.of(1, 1)))
        .hasMessageContaining("a link test or a monitor's snapshot");
  }
}
