package io.commprobe.links;

import static io.commprobe.links.TestCluster.assertOnlyFinding;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** A diagnosis with more links than it samples. */
class LargeMatrixTest {
  @Test
  void findsAndCountsEveryBadLink() {
    int hostCount = 800;
    SplittableRandom random = new SplittableRandom(1);
    LinkMatrix.Builder matrix = LinkMatrix.builder(hostCount);
    for (int a = 0; a < hostCount; a++) {
      for (int b = a + 1; b < hostCount; b++) {
        double micros = (a == 77 || b == 77 ? 150 : 100) * (1 + 0.02 * random.nextDouble());
        matrix.add(Link.of(a, b, a / 40 == b / 40 ? 1 : 1.4, micros));
      }
    }

    LinkReport report =
        LinkReport.diagnose(matrix.build(), new TestCluster(hostCount, 1).listHosts(), 1 << 20);

    assertThat(assertOnlyFinding(report, Finding.Scope.HOST, 77).links()).isEqualTo(799);
    assertThat(report.counts()).isEqualTo(new LinkReport.Counts(799 * 798 / 2, 0, 799, 0));
    assertThat(report.matrix().orElseThrow().countLinks()).isEqualTo(800 * 799 / 2);
    assertThat(report.topology().switchPaths().values().stream().distinct()).hasSize(20);
  }
}
