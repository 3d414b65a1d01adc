package io.commprobe.links;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The diagnosis of real clusters' data. {@code -Dallocations=N} replays more allocations. */
class RealMatricesTest {
  private static final int ALLOCATION_COUNT = Integer.getInteger("allocations", 10);

  @ParameterizedTest
  @CsvSource({
    "one-rack-ib, 0.9, 0.99",
    "one-rack-roce, 0.9, 0.99",
    "two-switches-ib, 0.9, 0.99",
    "aws-three-levels, 0.7, 0.95",
    "aws-eks, 0.7, 0.95",
    "azure-ib-1, 0.7, 0.95",
    "azure-ib-2, 0.7, 0.95",
    "google-gke, 0.7, 0.95",
    "torus-compact, 0.7, 0.95"
  })
  void namesOnlyAnInjectedHostInAHealthyCluster(String name, double share, double minRate) {
    ReplayedMatrix matrix = new ReplayedMatrix(name);
    assertThat(matrix.diagnose().getStatus()).isEqualTo(LinkReport.Status.HEALTHY);
    Random random = new Random(name.hashCode());
    List<String> falseAlarms = new ArrayList<>();
    List<String> misses = new ArrayList<>();
    for (int seed = 0; seed < ALLOCATION_COUNT; seed++) {
      List<String> hosts = matrix.drawAllocation(random);
      LinkReport healthy = matrix.replay(hosts, 1, seed);
      if (!healthy.healthy()) {
        falseAlarms.add(hosts + ": " + healthy.findings() + healthy.reason());
      }
      LinkReport injected = matrix.replay(hosts, share, seed);
      if (!injected.getFaultyHosts().equals(hosts.subList(0, 1))) {
        misses.add(hosts + ": " + injected.findings() + injected.reason());
      }
    }
    System.out.printf(
        "%s: %d false alarms and %d misses at %.1fx in %d allocations%n",
        name, falseAlarms.size(), misses.size(), share, ALLOCATION_COUNT);
    assertThat(falseAlarms).hasSizeLessThanOrEqualTo(ALLOCATION_COUNT / 100);
    assertThat(misses).hasSizeLessThanOrEqualTo((int) (ALLOCATION_COUNT * (1 - minRate)));
  }

  @ParameterizedTest
  @CsvSource({"one-rack-ib, 56", "one-rack-roce, 56", "two-switches-ib, 7 9"})
  void groupsHostsByTheirSwitch(String name, String groupSizes) {
    ReplayedMatrix matrix = new ReplayedMatrix(name);
    List<String> hosts = matrix.listHosts();
    for (LinkReport report : List.of(matrix.diagnose(), matrix.replay(hosts, 1, 1))) {
      Stream<Long> sizes =
          hosts.stream()
              .collect(
                  Collectors.groupingBy(report.topology()::getSwitchPath, Collectors.counting()))
              .values()
              .stream();
      assertThat(sizes.sorted().map(String::valueOf)).containsExactly(groupSizes.split(" "));
      assertThat(report.distantHosts()).isEmpty();
    }
  }

  @Test
  void aHostAloneOnItsSwitchIsDistant() {
    List<String> hosts = List.of("node0001", "node0002", "node0003", "node0005");
    LinkReport report = new ReplayedMatrix("two-switches-ib").replay(hosts, 1, 1);
    assertThat(report.healthy()).isTrue();
    assertThat(report.distantHosts()).containsExactly("node0005");
  }

  @ParameterizedTest
  @ValueSource(strings = {"google-noisy", "torus-scattered-noisy"})
  void excludesNoHostOfANoisyCluster(String name) {
    ReplayedMatrix matrix = new ReplayedMatrix(name);
    for (LinkReport report : List.of(matrix.diagnose(), matrix.replay(matrix.listHosts(), 1, 1))) {
      assertThat(report.getHostsToExclude()).isEmpty();
      assertThat(report.getFaultyHosts()).hasSizeLessThanOrEqualTo(2);
    }
  }

  @Test
  void namesTheTwoSlowHostsOfALoadedCluster() {
    ReplayedMatrix matrix = new ReplayedMatrix("five-switches-loaded");
    for (LinkReport report : List.of(matrix.diagnose(), matrix.replay(matrix.listHosts(), 1, 1))) {
      assertThat(report.getHostsToExclude()).containsExactlyInAnyOrder("node0013", "node0041");
      assertThat(report.findings())
          .hasSize(2)
          .allSatisfy(
              finding -> assertThat(finding.slowdown()).isCloseTo(1 / 0.11, withinPercentage(15)));
    }
  }

  @Test
  void hostsWithAFirmwareFaultAreDistant() {
    LinkReport report = new ReplayedMatrix("firmware-fault").diagnose();
    assertThat(report.findings()).isEmpty();
    assertThat(report.distantHosts()).containsExactly("node0017", "node0018");
  }
}
