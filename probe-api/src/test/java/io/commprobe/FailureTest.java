package io.commprobe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.ProbeException.Kind;
import io.commprobe.testing.Faults.Fate;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailureTest {
  private static void assertFails(Supplier<?> call, Kind kind, String... fragments) {
    assertThatThrownBy(call::get)
        .hasMessageContainingAll(fragments)
        .isInstanceOfSatisfying(ProbeException.class, e -> assertThat(e.kind()).isEqualTo(kind));
  }

  /** Checks that a call fails on all ranks without a wait, and that the probe works afterwards. */
  private static void assertAllReject(
      int rankCount, Function<Probe, ?> call, Kind kind, String... fragments) {
    SimulatedJob.run(
        SimulatedNetwork.builder(rankCount),
        ProbeOptions.builder(),
        (probe, comm) -> {
          assertFails(() -> call.apply(probe), kind, fragments);
          assertThat(SimulatedJob.readClock(comm)).isLessThan(Duration.ofSeconds(2));
          assertThat(probe.between(0, 1).measure(10_000).oneWayMicros())
              .isCloseTo(2, withinPercentage(0.1));
          return null;
        });
  }

  @ParameterizedTest
  @CsvSource({"2", "5", "40"})
  void badInputOnAllRanks(int rankCount) {
    assertAllReject(
        rankCount, p -> p.between(0, 99), Kind.BAD_INPUT, "rank", "0 and " + (rankCount - 1), "99");
    assertAllReject(rankCount, p -> p.between(1, 1), Kind.BAD_INPUT, "rank 1 with itself");
    assertAllReject(rankCount, p -> p.with(p.rank()), Kind.BAD_INPUT, "with itself");
    assertAllReject(
        rankCount, p -> p.between(0, 1).measure(-1), Kind.BAD_INPUT, "size", "0 and", "-1");
    assertAllReject(
        rankCount, p -> p.between(0, 1).measure((1 << 30) + 1), Kind.BAD_INPUT, "1073741825");
    assertAllReject(
        rankCount, p -> p.between(0, 1).sweep(new long[0]), Kind.BAD_INPUT, "sizes", "is 0");
  }

  @ParameterizedTest
  @CsvSource({"2, 0", "2, 1", "5, 0", "5, 3", "40, 1", "40, 39"})
  void badInputOnOneRankReachesAll(int rankCount, int failingRank) {
    assertAllReject(
        rankCount,
        p -> p.between(0, p.rank() == failingRank ? 99 : 1).latency(),
        Kind.BAD_INPUT,
        "99");
    assertAllReject(
        rankCount,
        p -> p.between(0, 1).measure(p.rank() == failingRank ? -5 : 5),
        Kind.BAD_INPUT,
        "-5");
  }

  @Test
  void oneRankHasNoLink() {
    SimulatedJob.run(
        SimulatedNetwork.builder(1),
        probe -> {
          assertFails(() -> probe.between(0, 1), Kind.BAD_INPUT, "at least 2", "is 1");
          assertFails(probe::links, Kind.BAD_INPUT, "at least 2");
          return null;
        });
  }

  @ParameterizedTest
  @CsvSource({"3, 2", "40, 0", "40, 30"})
  void anotherPairOrSizeIsAMismatch(int rankCount, int failingRank) {
    assertAllReject(
        rankCount,
        p -> p.between(0, p.rank() == failingRank ? 2 : 1).latency(),
        Kind.MISMATCH,
        "0 to 2",
        "0 to 1");
    assertAllReject(
        rankCount,
        p -> p.between(0, 1).measure(p.rank() == failingRank ? 7 : 9),
        Kind.MISMATCH,
        "[7] B",
        "[9] B");
  }

  @Test
  void otherSettingsAreAMismatch() {
    SimulatedNetwork.builder(2)
        .build()
        .run(
            comm -> {
              Probe probe =
                  Probe.over(
                      comm, ProbeOptions.builder().precision(0.1 + comm.rank() / 4.0).build());
              assertFails(
                  probe.with(1 - comm.rank())::latency, Kind.MISMATCH, "node0", "node1", "0.35");
              return null;
            });
  }

  @ParameterizedTest
  @CsvSource({"2, 0", "2, 1", "5, 0", "5, 4", "40, 0", "40, 1", "40, 39"})
  void anAbsentRankIsNamedAndTheProbeWorksAgain(int rankCount, int absentRank) {
    SimulatedJob.run(
        SimulatedNetwork.builder(rankCount),
        ProbeOptions.builder(),
        (probe, comm) -> {
          if (probe.rank() != absentRank) {
            assertFails(
                probe.between(0, 1)::latency,
                Kind.TIMEOUT,
                "from rank " + absentRank + " (node" + absentRank + ")",
                "60.0 s");
            assertThat(SimulatedJob.readClock(comm)).isLessThan(Duration.ofSeconds(62));
          }
          SimulatedNetwork.compute(
              comm, Duration.ofSeconds(70).minus(SimulatedJob.readClock(comm)));
          assertThat(probe.between(0, 1).measure(64).bytes()).isEqualTo(64);
          return null;
        });
  }

  @ParameterizedTest
  @CsvSource({"1", "3"})
  void aRankThatDiesMidwayIsNamedEverywhere(int failingRank) {
    SimulatedNetwork.Builder network =
        SimulatedNetwork.builder(5)
            .faults(
                m ->
                    m.from() == failingRank && m.bytes() == 4096
                        ? Fate.SENDER_DIES
                        : Fate.DELIVERED);
    SimulatedJob.run(
        network,
        ProbeOptions.builder(),
        (probe, comm) -> {
          String[] fragments =
              probe.rank() == failingRank
                  ? new String[] {"rank"}
                  : new String[] {"(node" + failingRank + ")", "while"};
          assertFails(probe.between(1, 3)::sweep, Kind.TIMEOUT, fragments);
          assertThat(SimulatedJob.readClock(comm)).isLessThan(Duration.ofSeconds(62));
          return null;
        });
  }

  @ParameterizedTest
  @CsvSource({"0", "2"})
  void corruptedDataFailsOnAllRanks(int sender) {
    SimulatedJob.run(
        SimulatedNetwork.builder(3)
            .faults(
                m -> m.from() == sender && m.bytes() == 65_536 ? Fate.CORRUPTED : Fate.DELIVERED),
        probe -> {
          assertFails(
              probe.between(0, 2)::sweep, Kind.CORRUPTION, "from rank " + sender, "65536 B");
          return null;
        });
  }

  @Test
  void aListenerThatThrowsFailsOnAllRanks() {
    assertAllReject(
        3,
        p -> p.between(1, 2).onProgress(now -> Integer.parseInt("oops")).sweep(),
        Kind.FAILED,
        "rank 1 (node1) failed",
        "oops");
  }

  @Test
  void anInterruptFailsOnAllRanksAndIsKept() {
    List<Boolean> interrupted =
        SimulatedJob.run(
            SimulatedNetwork.builder(3),
            probe -> {
              PingPong link =
                  probe.between(0, 1).onProgress(now -> Thread.currentThread().interrupt());
              assertFails(link::sweep, Kind.FAILED, "rank 0 (node0)", "interrupted");
              return Thread.interrupted();
            });

    assertThat(interrupted).containsExactly(true, false, false);
  }

  @Test
  void aSecondCallAtOnceIsRejected() {
    assertAllReject(
        2,
        p -> p.between(0, 1).onProgress(now -> p.between(0, 1).latency()).sweep(),
        Kind.BAD_INPUT,
        "calls at once");
  }

  @Test
  void aClosedProbeRejectsEverythingButClose() {
    SimulatedJob.run(
        SimulatedNetwork.builder(2),
        probe -> {
          PingPong link = probe.between(0, 1);
          probe.close();
          assertFails(link::latency, Kind.BAD_INPUT, "closed");
          assertFails(() -> probe.with(0), Kind.BAD_INPUT, "closed");
          assertFails(probe::links, Kind.BAD_INPUT, "closed");
          return null;
        });
  }
}
