package io.commprobe.links;

import static io.commprobe.links.TestCluster.assertOnlyFinding;
import static io.commprobe.links.TestCluster.createOptions;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.links.Finding.Scope;
import io.commprobe.testing.Faults.Fate;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A dead adapter or switch is one finding, and costs its timeout only a few times. */
class DeadComponentsTest {
  private static final Duration LINK_TIMEOUT = Duration.ofMillis(3500);

  private final AtomicReference<Duration> elapsed = new AtomicReference<>();

  private LinkReport runTest(
      TestCluster cluster,
      LinkOptions.Builder options,
      int minLostBytes,
      BiPredicate<Integer, Integer> isDead) {
    return TestCluster.runTest(
        cluster
            .createNetwork()
            .faults(
                message ->
                    message.bytes() >= minLostBytes && isDead.test(message.from(), message.to())
                        ? Fate.LOST
                        : Fate.DELIVERED),
        options.onProgress(progress -> elapsed.set(progress.elapsed())));
  }

  @Test
  void aDeadSecondAdapterCostsFewTimeouts() {
    LinkReport report =
        runTest(
            new TestCluster(32, 2),
            createOptions(),
            0,
            (from, to) -> (from == 11 || to == 11) && from / 2 != to / 2);
    assertThat(assertOnlyFinding(report, Scope.RANK, 5).ranks()).containsExactly(11);
    assertThat(elapsed.get()).isLessThan(LINK_TIMEOUT.multipliedBy(5));
  }

  @Test
  void aHostThatLosesLargeMessagesCostsFewTimeouts() {
    LinkReport report =
        runTest(
            new TestCluster(32, 1),
            createOptions(),
            TestCluster.BYTES,
            (from, to) -> from == 5 || to == 5);
    assertThat(assertOnlyFinding(report, Scope.HOST, 5).slowdown()).isInfinite();
    assertThat(elapsed.get()).isLessThan(LINK_TIMEOUT.multipliedBy(5));
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void aDeadSwitchIsOneFinding(boolean knowsTopology, boolean onlyUplink) {
    TestCluster cluster = new TestCluster(16, 1).withRacks(4, 3, 1e9);
    BiPredicate<Integer, Integer> isDead =
        (from, to) -> onlyUplink ? (from / 4 == 2) != (to / 4 == 2) : from / 4 == 2 || to / 4 == 2;
    Topology topology = knowsTopology ? cluster.createTopology() : Topology.NONE;
    LinkMatrix.Builder matrix = LinkMatrix.builder(16);
    for (int b = 1; b < 16; b++) {
      for (int a = 0; a < b; a++) {
        matrix.add(isDead.test(a, b) ? Link.failed(a, b) : Link.of(a, b, 1, 30));
      }
    }
    LinkReport live =
        runTest(cluster, createOptions().topology(topology), TestCluster.BYTES, isDead);
    LinkReport given =
        LinkReport.diagnose(
            matrix.build(), live.conditions(), live.bytes(), LinkCriteria.DEFAULT, topology);
    for (LinkReport report : new LinkReport[] {given, live}) {
      assertThat(assertOnlyFinding(report, Scope.UPLINK, 8, 9, 10, 11).verdict())
          .isEqualTo(Verdict.FAILED);
      assertThat(report.getHostsToExclude()).isEmpty();
    }
  }
}
