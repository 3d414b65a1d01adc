package io.commprobe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.ProbeException.Kind;
import io.commprobe.testing.Faults.Fate;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Bad input, corruption and timeouts in the measurement of one pair. */
class PairFailureTest {
  private static void assertFails(ThrowingCallable call, Kind kind, String text) {
    assertThatThrownBy(call)
        .hasMessageContaining(text)
        .isInstanceOfSatisfying(ProbeException.class, e -> assertThat(e.kind()).isEqualTo(kind));
  }

  @Test
  void nullArgumentsAreBadInputOnBothRanks() {
    assertFails(() -> ProbeOptions.builder().timeout(null).build(), Kind.BAD_INPUT, "timeout");
    assertFails(() -> ProbeOptions.builder().budget(null).build(), Kind.BAD_INPUT, "budget");
    SimulatedJob.run(
        SimulatedNetwork.builder(2),
        probe -> {
          PingPong link = probe.between(0, 1);
          assertFails(
              () -> link.inMode(probe.rank() == 0 ? Mode.STREAM : null).measure(8),
              Kind.BAD_INPUT,
              "mode");
          assertFails(() -> link.onProgress(null).sweep(), Kind.BAD_INPUT, "listener");
          assertFails(() -> link.sweep((long[]) null), Kind.BAD_INPUT, "sizes");
          assertThat(link.measure(0).oneWayMicros()).isCloseTo(1, withinPercentage(0.1));
          return null;
        });
  }

  @ParameterizedTest
  @CsvSource({
    "PING_PONG, 0, true",
    "PING_PONG, 1, true",
    "PING_PONG, 1, false",
    "STREAM, 0, true",
    "STREAM, 1, true",
    "BIDIRECTIONAL, 0, true",
    "BIDIRECTIONAL, 1, true"
  })
  void corruptionOfOnlyTheTimedMessagesFailsAtOnce(Mode mode, int sender, boolean separateBuffers) {
    AtomicInteger count = new AtomicInteger();
    SimulatedJob.run(
        SimulatedNetwork.builder(2)
            .faults(
                m ->
                    m.from() == sender && m.bytes() == 3000 && count.incrementAndGet() > 1
                        ? Fate.CORRUPTED
                        : Fate.DELIVERED),
        ProbeOptions.builder().separateBuffers(separateBuffers),
        (probe, comm) -> {
          assertFails(
              () -> probe.between(0, 1).inMode(mode).sweep(2500, 3000, 4000),
              Kind.CORRUPTION,
              "while timing 3000 B");
          assertThat(Duration.ofNanos(comm.nanoTime())).isLessThan(Duration.ofSeconds(1));
          return null;
        });
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  void everySizeRecordsItsVerifiedMessages(Mode mode) {
    List<SweepResult> results =
        SimulatedJob.run(
            SimulatedNetwork.builder(3), p -> p.between(0, 1).inMode(mode).sweep(1, 5000));

    assertThat(results.get(2).measurements()).allMatch(m -> m.verifiedMessages() >= 2);
    assertThat(Measurement.of(1, 1).verifiedMessages()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"2", "3"})
  void aSweepThatTimesOutKeepsTheSizesThatItFinished(int ranks) {
    SimulatedLink link = SimulatedLink.of(2, 1e9);
    SimulatedJob.run(
        SimulatedNetwork.builder(ranks)
            .links((from, to) -> link)
            .faults(m -> m.bytes() > 8000 ? Fate.LOST : Fate.DELIVERED),
        probe -> {
          var failure = assertThatThrownBy(() -> probe.between(1, 0).sweep(1, 4000, 9000, 20_000));
          failure.isInstanceOfSatisfying(
              ProbeException.class, e -> assertThat(e.kind()).isEqualTo(Kind.TIMEOUT));
          if (probe.rank() == 0) {
            failure.isInstanceOfSatisfying(
                IncompleteSweepException.class,
                e -> {
                  assertThat(e.getPartialResult().unreachedBytes()).containsExactly(9000, 20_000);
                  assertThat(e.getPartialResult().measurements())
                      .extracting(Measurement::oneWayMicros)
                      .containsExactly(2.001, 6.0);
                });
          }
          return null;
        });
  }
}
