package io.commprobe.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.bench.RandomCluster.Fault;
import io.commprobe.links.LinkReport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Clusters of {@link DetectionBench} that are hard to diagnose. */
class RandomClusterTest {
  /**
   * Most links between racks share an uplink in their round, and are almost as slow as the host.
   */
  @ParameterizedTest
  @CsvSource({"1051, HOST_BANDWIDTH", "1170, HOST_DIRECTION"})
  void contentionBelowTheSizeOfAFaultDoesNotHideIt(long seed, Fault fault) {
    RandomCluster cluster = new RandomCluster(seed, fault);

    LinkReport report = cluster.testLinks();

    assertThat(cluster.isDiagnosedBy(report)).as("%s gave %s", cluster, report.findings()).isTrue();
  }
}
