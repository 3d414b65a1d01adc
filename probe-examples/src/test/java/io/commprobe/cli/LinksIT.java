package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Symptom;
import io.commprobe.links.Tier;
import io.commprobe.report.Results;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The links command with its default settings, on test hosts with known faults. */
class LinksIT {
  private static final double PAYLOAD_BYTES_PER_MEGABIT = 1e6 / 8 * 1448 / 1514;

  @TempDir Path directory;

  private LinkReport runLinks(String testnetOptions, int expectedStatus, String... options) {
    Path file = directory.resolve("links.json");
    List<Object> command =
        new ArrayList<>(List.of(Shell.getScriptPath("commprobe"), "links", "--output", file));
    command.addAll(List.of(options));
    Mpi.runOnTestHosts("--rate 600 " + testnetOptions, command.toArray())
        .assertStatus(expectedStatus);
    return Results.load(file, LinkReport.class);
  }

  private static void assertFindings(LinkReport report, Tuple... expected) {
    assertThat(report.findings())
        .extracting(Finding::scope, Finding::hosts, Finding::direction)
        .as("%s", report.findings())
        .containsExactlyInAnyOrder(expected);
  }

  @Test
  void namesOneSlowHostOfSeveralRanks() {
    LinkReport report = runLinks("--hosts 4 --slow-host 1:360 --slots 3", 1);

    assertFindings(report, tuple(Scope.HOST, List.of("node1"), Direction.BOTH));
  }

  @Test
  void namesHalfOfTheHosts() {
    LinkReport report = runLinks("--hosts 4 --slow-host 1:300 --slow-host 2:300 --slots 3", 1);

    assertThat(report.getHostsToExclude()).containsExactlyInAnyOrder("node1", "node2");
    assertThat(report.getFaultyHosts()).hasSize(2);
  }

  @Test
  void namesAMajorityOfSlowHosts() {
    LinkReport report =
        runLinks("--rate 700 --hosts 5 --slow-host 0:250 --slow-host 2:250 --slow-host 3:250", 1);

    assertFindings(
        report,
        tuple(Scope.HOST, List.of("node0"), Direction.BOTH),
        tuple(Scope.HOST, List.of("node2"), Direction.BOTH),
        tuple(Scope.HOST, List.of("node3"), Direction.BOTH));
  }

  @Test
  void aBisectionCarriesWhatTheSharedAdapterDoes() {
    LinkReport report =
        runLinks("--rate 400 --hosts 2 --slots 3", 0, "--bisection", "--group-by-host");

    assertThat(report.aggregateBytesPerSecond() / (400 * PAYLOAD_BYTES_PER_MEGABIT))
        .isBetween(0.95, 1.02);
  }

  @Test
  void namesTheSlowDirectionOfALink() {
    LinkReport report = runLinks("--hosts 3 --slow-direction 2-0:400", 1);

    assertFindings(report, tuple(Scope.LINK, List.of("node0", "node2"), Direction.INBOUND));
    Link link = report.matrix().orElseThrow().link(0, 2).orElseThrow();
    assertThat(Link.toBytesPerSecond(report.bytes(), link.getTransferMicrosFrom(2)))
        .isCloseTo(400 * PAYLOAD_BYTES_PER_MEGABIT, withinPercentage(10));
  }

  @Test
  void namesTheRackWithASlowUplink() {
    LinkReport report = runLinks("--hosts 6 --racks 3 --uplink-rate 600 --slow-uplink 1:200", 1);

    assertFindings(report, tuple(Scope.UPLINK, List.of("node2", "node3"), Direction.BOTH));
  }

  @Test
  void namesThePairThatAFirewallSeparates() {
    LinkReport report = runLinks("--hosts 3 --drop-link 0-2", 1);

    assertThat(report.findings())
        .extracting(Finding::hosts, Finding::symptoms)
        .containsExactly(tuple(List.of("node0", "node2"), Set.of(Symptom.TIMEOUT)));
  }

  @Test
  void distinguishesHostsThatHaveOneName() {
    LinkReport report = runLinks("--hosts 3 --hostname localhost", 0);

    assertThat(report.conditions().hosts()).hasSize(3).doesNotHaveDuplicates();
    assertThat(report.tiers()).extracting(Tier::name).containsExactly("network");
    assertThat(report.getStatus()).isEqualTo(LinkReport.Status.HEALTHY);
  }
}
