package io.commprobe.links;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.links.Finding.Scope;
import java.util.Set;
import java.util.function.IntBinaryOperator;
import org.junit.jupiter.api.Test;

/** Diagnosis of latencies that were measured while ranks waited for a CPU. */
class UnreliableLatencyTest {
  private static final int HOST_COUNT = 6;

  private static LinkReport diagnose(
      IntBinaryOperator latencyMicros, float latencyError, IntBinaryOperator transferMicros) {
    LinkMatrix.Builder matrix = LinkMatrix.builder(HOST_COUNT);
    for (int from = 0; from < HOST_COUNT; from++) {
      for (int to = from + 1; to < HOST_COUNT; to++) {
        float latency = (float) latencyMicros.applyAsInt(from, to);
        float transfer = (float) transferMicros.applyAsInt(from, to);
        matrix.add(
            new Link(from, to, latency, transfer, transfer, latencyError, 0, Verdict.OK, Set.of()));
      }
    }
    return LinkReport.diagnose(matrix.build(), new TestCluster(HOST_COUNT, 1).listHosts(), 1 << 20);
  }

  @Test
  void anUnreliableLatencyIsNoFinding() {
    IntBinaryOperator latency = (from, to) -> from == 0 ? 50 : 10;

    TestCluster.assertOnlyFinding(diagnose(latency, 0.05f, (from, to) -> 1000), Scope.HOST, 0);
    assertThat(diagnose(latency, 1, (from, to) -> 1000).findings()).isEmpty();
  }

  @Test
  void unreliableLatenciesFormNoRacks() {
    IntBinaryOperator latency = (from, to) -> from / 3 == to / 3 ? 10 : 30;

    assertThat(diagnose(latency, 0.05f, (from, to) -> 1000).tiers()).hasSize(2);
    assertThat(diagnose(latency, 1, (from, to) -> 1000).tiers()).hasSize(1);
  }

  @Test
  void lowBandwidthIsFoundDespiteUnreliableLatencies() {
    LinkReport report =
        diagnose((from, to) -> 10 + 20 * to, 1, (from, to) -> from == 0 ? 2000 : 1000);

    assertThat(TestCluster.assertOnlyFinding(report, Scope.HOST, 0).symptoms())
        .containsExactly(Symptom.BANDWIDTH);
  }
}
