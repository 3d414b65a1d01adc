package io.commprobe.internal.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.withSettings;

import io.commprobe.Communicator;
import io.commprobe.ProbeOptions;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.transport.BatchingCommunicator;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.testing.Faults;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Two hosts of four ranks. Group 0 is all streams, and group 1 that of the first pair. */
class LoadMeterTest {
  private static SimulatedNetwork.Builder createNetwork(double flowBytesPerSecond) {
    return SimulatedNetwork.builder(8)
        .hosts(List.of("a", "a", "a", "a", "b", "b", "b", "b"))
        .links((from, to) -> SimulatedLink.of(2, flowBytesPerSecond));
  }

  private static double[] measureRates(SimulatedNetwork.Builder network, boolean bothWays) {
    return measureRates(network, bothWays, comm -> comm);
  }

  private static double[] measureRates(
      SimulatedNetwork.Builder network, boolean bothWays, UnaryOperator<Communicator> wrapper) {
    List<double[]> ratesByRank =
        network
            .build()
            .run(
                comm -> {
                  Endpoint self =
                      new Endpoint(
                          wrapper.apply(comm),
                          ProbeOptions.builder().timeout(Duration.ofSeconds(2)).build());
                  ControlPlane control = new ControlPlane(self);
                  LoadMeter.Role role =
                      new LoadMeter.Role(
                          self.rank ^ 4,
                          bothWays || self.rank < 4,
                          bothWays || self.rank >= 4,
                          self.rank % 4 == 0 ? List.of(0, 1) : List.of(0));
                  return control.runCollectiveCall(
                      "load",
                      call ->
                          new LoadMeter(self, control, new TrafficResources(self.buffers), call)
                              .measureRates(role, 2, LoadMeter.LARGE_BYTES, 250_000_000));
                });
    assertThat(ratesByRank).allSatisfy(rates -> assertThat(rates).isEqualTo(ratesByRank.get(0)));
    return ratesByRank.get(0);
  }

  @ParameterizedTest
  @CsvSource({
    "12e9, 25e9, false, 25e9",
    "1e9, 25e9, false, 4e9",
    "1e9, 48e6, false, 48e6",
    "12e9, 25e9, true, 50e9"
  })
  void rateIsJustBelowTheBottleneck(
      double flowLimit, double adapterLimit, boolean bothWays, double expected) {
    assertThat(measureRates(createNetwork(flowLimit).adapters(adapterLimit), bothWays)[0])
        .isBetween(0.97 * expected, expected);
  }

  @ParameterizedTest
  @ValueSource(longs = {-987_654_321_000L, 1_000_000, 987_654_321_000L})
  void rateDoesNotDependOnTheOffsetOfAClock(long offsetNanos) {
    UnaryOperator<Communicator> shiftClock =
        comm -> {
          Communicator shifted =
              mock(
                  BatchingCommunicator.class,
                  withSettings().stubOnly().defaultAnswer(delegatesTo(comm)));
          doAnswer(call -> comm.nanoTime() + offsetNanos).when(shifted).nanoTime();
          return comm.rank() < 4 ? comm : shifted;
        };
    assertThat(measureRates(createNetwork(12e9).adapters(25e9), false, shiftClock)[0])
        .isBetween(0.97 * 25e9, 25e9);
  }

  @Test
  void trialsGoOnUntilTheBestIsConfirmed() {
    // The stall lowers the first full trial, and the second by making one volume too small.
    int[] largeCount = {0};
    Faults stalls =
        m ->
            m.from() == 0 && m.bytes() > 500_000 && largeCount[0]++ == 0
                ? Faults.Fate.DELAYED
                : Faults.Fate.DELIVERED;
    double[] rates =
        measureRates(createNetwork(1e9).delay(Duration.ofMillis(2)).faults(stalls), false);
    assertThat(largeCount[0]).isPositive();
    assertThat(rates[0]).isBetween(0.97 * 4e9, 4e9);
  }

  @Test
  void streamsOfDifferentRatesEndTogether() {
    assertThat(
            measureRates(
                createNetwork(12e9).rails(4, (host, rail) -> rail == 3 ? 1e9 : 10e9), false)[0])
        .isBetween(0.97 * 31e9, 31e9);
  }

  @ParameterizedTest
  @CsvSource({"LOST", "CORRUPTED"})
  void failedLinkVoidsOnlyItsGroups(Faults.Fate fate) {
    double[] rates =
        measureRates(
            createNetwork(1e9)
                .faults(
                    m ->
                        m.from() == 3 && m.to() == 7 && m.bytes() > 10_000
                            ? fate
                            : Faults.Fate.DELIVERED),
            false);
    assertThat(rates[0]).isZero();
    assertThat(rates[1]).isBetween(0.97e9, 1e9);
  }
}
