package io.commprobe.links;

import static io.commprobe.links.TestCluster.createOptions;
import static io.commprobe.links.TestCluster.matchEitherEnd;
import static io.commprobe.links.TestCluster.runTest;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.ProbeException;
import io.commprobe.SimulatedJob;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Where a link test gets its topology and the names for Slurm. */
class TopologyTest {
  private static final TestCluster SLOW_NODE1 =
      new TestCluster(4, 2).degradeHosts(matchEitherEnd(host -> host == 1), 1, 2);

  @Test
  void infersThreeLevelsOnEveryRank() {
    SimulatedNetwork.Builder network =
        SimulatedNetwork.builder(12)
            .noise(0.03)
            .links(
                (a, b) ->
                    SimulatedLink.of(a / 3 == b / 3 ? 1.1 : a / 6 == b / 6 ? 1.7 : 2.3, 12e9));
    List<Topology> all = SimulatedJob.run(network, probe -> probe.links().topology());
    assertThat(all).containsOnly(all.get(0));
    assertThat(all.get(0).source()).isEqualTo(Topology.Source.INFERRED);
    assertThat(all.get(0).getSwitchPath("node2")).containsExactly("level2-switch1", "switch1");
    assertThat(all.get(0).getSwitchPath("node7")).containsExactly("level2-switch2", "switch3");
  }

  @Test
  void takesTheSwitchesAndNamesThatSlurmGives() {
    LinkReport report =
        runTest(
            SLOW_NODE1
                .createNetwork()
                .environment(
                    rank -> {
                      String name = "train.v2-wörker-" + rank / 2;
                      return Map.of(
                          "SLURMD_NODENAME",
                          name,
                          "SLURM_TOPOLOGY_ADDR",
                          "top..leaf" + rank / 4 + "." + name);
                    }),
            createOptions());
    assertThat(report.topology().source()).isEqualTo(Topology.Source.SLURM);
    assertThat(report.topology().getSwitchPath("node3")).containsExactly("top", "leaf1");
    assertThat(report.getHostsToExclude()).containsExactly("train.v2-wörker-1");
  }

  @Test
  void ignoresVariablesThatTheLauncherCopiedToEveryHost() {
    Map<String, String> copied =
        Map.of("SLURMD_NODENAME", "node0", "SLURM_TOPOLOGY_ADDR", "top.leaf0.node0");
    LinkReport report =
        runTest(SLOW_NODE1.createNetwork().environment(rank -> copied), createOptions());
    assertThat(report.topology().source()).isEqualTo(Topology.Source.INFERRED);
    assertThat(report.getHostsToExclude()).containsExactly("node1");
  }

  @Test
  void excludesAHostUnderItsWholeNameAndNoEndOfABadLink() {
    List<String> hosts = IntStream.range(0, 6).mapToObj(host -> "train.v2-worker-" + host).toList();
    TestCluster cluster =
        new TestCluster(6, 1)
            .degradeHosts(matchEitherEnd(host -> host == 2), 1, 2)
            .degradeHosts(TestCluster.matchPair(0, 5), 1, 3);
    LinkReport report = runTest(cluster.createNetwork().hosts(hosts), createOptions());
    assertThat(report.getFaultyHosts()).containsExactly(hosts.get(0), hosts.get(5), hosts.get(2));
    assertThat(report.getHostsToExclude()).containsExactly("train.v2-worker-2");
  }

  @Test
  void aTopologyThatLacksAHostIsBadInputOnEveryRank() {
    LinkOptions options =
        createOptions()
            .topology(Topology.of(Map.of("node0", List.of("a"), "node1", List.of("a"))))
            .build();
    SimulatedJob.run(
        SimulatedNetwork.builder(3),
        probe -> {
          ProbeException failure =
              (ProbeException) SimulatedJob.captureOutcome(() -> probe.links(options));
          assertThat(failure.kind()).isEqualTo(ProbeException.Kind.BAD_INPUT);
          assertThat(failure).hasMessageContaining("node2");
          return assertThat(probe.links().healthy()).isTrue();
        });
  }
}
