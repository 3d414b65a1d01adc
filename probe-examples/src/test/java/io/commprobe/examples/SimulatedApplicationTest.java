package io.commprobe.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.commprobe.Probe;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.monitor.MonitorOptions;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A host's code on the simulated network: every rank runs for real, with no MPI. */
class SimulatedApplicationTest {
  private static final SimulatedLink QUICK = SimulatedLink.of(0.3, 10e9);
  private static final SimulatedLink SLUGGISH = SimulatedLink.of(32, 1e9);

  private SimulatedLink link = QUICK;

  private static List<Integer> depths(SimulatedNetwork.Links links) {
    return SimulatedNetwork.builder(4)
        .links(links)
        .build()
        .run(comm -> HaloPlan.choosePlan(Probe.over(comm), 100, 4096, 100).depth());
  }

  @Test
  void highLatencyGetsADeeperHalo() {
    assertThat(depths((from, to) -> QUICK)).containsOnly(1);
    assertThat(depths((from, to) -> SLUGGISH)).containsOnly(6);
  }

  @Test
  void aBadHostStopsTheRun() {
    assertThatThrownBy(() -> depths((from, to) -> from == 2 || to == 2 ? SLUGGISH : QUICK))
        .hasMessageContaining("node2: all 3 links");
  }

  @Test
  void aDegradedLinkReachesMicrometer() {
    List<MeterRegistry> registries =
        SimulatedNetwork.builder(2)
            .links((from, to) -> link)
            .build()
            .run(
                comm -> {
                  MeterRegistry registry = new SimpleMeterRegistry();
                  MonitorOptions options =
                      MonitorOptions.builder().listener(new LinkMetrics(registry)).build();
                  LinkMonitor monitor = Probe.over(comm).monitor(options);
                  link = SLUGGISH;
                  for (int step = 0; step < 100; step++) {
                    SimulatedNetwork.compute(comm, Duration.ofMillis(100));
                    monitor.step();
                  }
                  return registry;
                });

    assertThat(registries.get(0).get("mpi.links.degraded").gauge().value()).isEqualTo(1);
    assertThat(registries.get(0).get("mpi.links.changes").tag("b", "node1").counter().count())
        .isEqualTo(1);
  }
}
