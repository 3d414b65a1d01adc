package io.commprobe.links;

import static io.commprobe.links.TestCluster.assertOnlyFinding;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.links.Finding.Scope;
import io.commprobe.links.LinkReport.Status;
import java.util.SplittableRandom;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which links set the standard for the others, in tables of one rank on each host. */
class ReferencesTest {
  private static LinkReport diagnoseTransfers(
      int hostCount, LinkCriteria criteria, ToDoubleBiFunction<Integer, Integer> transferMicros) {
    LinkMatrix.Builder matrix = LinkMatrix.builder(hostCount);
    for (int b = 1; b < hostCount; b++) {
      for (int a = 0; a < b; a++) {
        matrix.add(Link.of(a, b, 1, transferMicros.applyAsDouble(a, b)));
      }
    }
    return LinkReport.diagnose(
        matrix.build(), new TestCluster(hostCount, 1).listHosts(), 1 << 20, criteria);
  }

  @Test
  void aCloudWhosePathsDifferByAThirdRarelyHasAFinding() {
    SplittableRandom random = new SplittableRandom(1);
    long faultyCount =
        IntStream.range(0, 200)
            .mapToObj(
                trial ->
                    diagnoseTransfers(
                        8 + trial % 9,
                        LinkCriteria.DEFAULT,
                        (a, b) -> 1000 / random.nextDouble(1, 1.3)))
            .filter(report -> report.getStatus() == Status.FAULTY)
            .count();
    assertThat(faultyCount).isLessThanOrEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"5, 110, HEALTHY", "8, 110, HEALTHY", "8, 130, NOT_JUDGED", "8, 200, FAULTY"})
  void oneFastLinkIsTheStandardOnlyIfTheOthersHaveHalfOfItsRate(
      int hostCount, double otherMicros, Status expected) {
    LinkReport report =
        diagnoseTransfers(hostCount, LinkCriteria.DEFAULT, (a, b) -> b == 1 ? 100 : otherMicros);
    assertThat(report.getStatus()).isEqualTo(expected);
  }

  /** Half of the rate takes 1.75 times as long if a quarter of the time is a fixed cost. */
  @ParameterizedTest
  @CsvSource({"175, 0", "1200, 5"})
  void aSlowMajorityIsNotHealthy(double slowMicros, double maxLatencyMicros) {
    LinkCriteria criteria = new LinkCriteria(0, maxLatencyMicros, LinkCriteria.DEFAULT.tolerance());
    assertThat(diagnoseTransfers(16, criteria, (a, b) -> b == 1 ? 100 : slowMicros).getStatus())
        .isEqualTo(Status.NOT_JUDGED);
  }

  @Test
  void aTableWithoutBandwidthsMeetsNoBandwidthLimit() {
    LinkCriteria criteria = new LinkCriteria(1e9, 0, LinkCriteria.DEFAULT.tolerance());
    assertThat(diagnoseTransfers(3, criteria, (a, b) -> 0).reason())
        .isEqualTo("No link of node0, node1, node2 has a usable measurement.");
  }

  @Test
  void aLinkIsNotItsOwnPeerOnASwitchOfTwoHosts() {
    TestCluster cluster =
        new TestCluster(4, 2)
            .withRacks(2, 3, 1e9)
            .degradeHosts(TestCluster.matchEitherEnd(host -> host == 2), 1.3, 1);
    assertOnlyFinding(cluster.runTestWithTopology(), Scope.HOST, 2);
  }
}
