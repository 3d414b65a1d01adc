package io.commprobe;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.links.LinkOptions;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Schedule;
import io.commprobe.testing.Faults.Fate;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ranks that are late, skip a call, make another kind of call, close early or are cut off. */
class RecoveryTest {
  private static final String OK = "OK";

  private static String getOutcome(Supplier<?> call) {
    return SimulatedJob.captureOutcome(call) instanceof ProbeException failure
        ? failure.kind().name()
        : OK;
  }

  private static List<String> createHosts(int rankCount, int ranksPerHost) {
    return IntStream.range(0, rankCount).mapToObj(rank -> "node" + rank / ranksPerHost).toList();
  }

  @Test
  void aLateRankFailsTheCallsThatItMissedAtOnceAndJoinsTheNext() {
    Random random = new Random(1);
    for (int trial = 0; trial < 24; trial++) {
      int rankCount = 2 + random.nextInt(trial % 4 == 0 ? 40 : 4);
      int lateRank = random.nextInt(rankCount);
      int missedCount = 1 + random.nextInt(2);
      boolean identicalCalls = random.nextBoolean();
      SimulatedJob.run(
          SimulatedNetwork.builder(rankCount).hosts(createHosts(rankCount, 1 + trial % 3)),
          ProbeOptions.builder(),
          (probe, comm) -> {
            Duration delay = Duration.ofSeconds(probe.rank() == lateRank ? 70 * missedCount : 0);
            SimulatedNetwork.compute(comm, delay);
            for (int index = 0; index < 4; index++) {
              int bytes = identicalCalls ? 8 : 1 << index;
              assertThat(getOutcome(() -> probe.between(0, 1).measure(bytes)))
                  .as(
                      "call %d on rank %d of %d, rank %d late",
                      index, probe.rank(), rankCount, lateRank)
                  .isEqualTo(index < missedCount ? "TIMEOUT" : OK);
            }
            assertThat(SimulatedJob.readClock(comm))
                .isLessThan(Duration.ofSeconds(70 * missedCount + 2));
            return null;
          });
    }
  }

  @ParameterizedTest
  @CsvSource({"0, false", "2, false", "0, true", "2, true"})
  void aPairRecoversFromALateOrSkippedCall(int lateRank, boolean skips) {
    SimulatedJob.run(
        SimulatedNetwork.builder(3),
        ProbeOptions.builder(),
        (probe, comm) -> {
          if (probe.rank() != 1) {
            PingPong link = probe.with(2 - probe.rank());
            SimulatedNetwork.compute(comm, Duration.ofSeconds(probe.rank() == lateRank ? 70 : 0));
            if (probe.rank() != lateRank || !skips) {
              assertThat(getOutcome(link::latency)).isEqualTo("TIMEOUT");
            }
            assertThat(link.measure(10_000).oneWayMicros()).isBetween(1.99, 2.01);
          }
          return null;
        });
  }

  @ParameterizedTest
  @CsvSource({"0", "3"})
  void aLateRankRejoinsAfterALinkTest(int lateRank) {
    SimulatedJob.run(
        SimulatedNetwork.builder(5),
        ProbeOptions.builder(),
        (probe, comm) -> {
          SimulatedNetwork.compute(comm, Duration.ofSeconds(probe.rank() == lateRank ? 70 : 0));
          assertThat(getOutcome(probe::links)).isEqualTo("TIMEOUT");
          assertThat(probe.links().healthy()).isTrue();
          return null;
        });
  }

  @ParameterizedTest
  @CsvSource({"2, 0, 1", "2, 1, 0", "3, 0, 1", "3, 1, 0", "3, 1, 2", "40, 39, 20", "40, 1, 17"})
  void aPairCallAgainstACollectiveCallIsAMismatch(int rankCount, int pairRank, int peer) {
    assertDisagreement(
        rankCount, p -> p.rank() == pairRank ? p.with(peer).latency() : p.links(), "MISMATCH");
  }

  @ParameterizedTest
  @CsvSource({"0", "1"})
  void badInputReachesAPeerInAnotherKindOfCall(int failingRank) {
    assertDisagreement(2, p -> p.rank() == failingRank ? p.between(0, 9) : p.links(), "BAD_INPUT");
    assertDisagreement(
        4,
        p -> p.rank() == failingRank ? p.with(3).measure(-1) : p.links(),
        "BAD_INPUT",
        "MISMATCH");
  }

  private static void assertDisagreement(int rankCount, Function<Probe, ?> call, String... kinds) {
    SimulatedJob.run(
        SimulatedNetwork.builder(rankCount),
        ProbeOptions.builder(),
        (probe, comm) -> {
          assertThat(getOutcome(() -> call.apply(probe))).isIn((Object[]) kinds);
          assertThat(probe.between(0, 1).measure(10_000).oneWayMicros()).isBetween(1.99, 2.01);
          if ((probe.rank() ^ 1) < rankCount) {
            assertThat(getOutcome(probe.with(probe.rank() ^ 1)::latency)).isEqualTo(OK);
          }
          assertThat(SimulatedJob.readClock(comm)).isLessThan(Duration.ofSeconds(3));
          return null;
        });
  }

  @Test
  void aSlowPairCallBeforeACollectiveCallIsNoMismatch() {
    SimulatedJob.run(
        SimulatedNetwork.builder(4),
        ProbeOptions.builder(),
        (probe, comm) -> {
          SimulatedNetwork.compute(comm, Duration.ofSeconds(probe.rank() == 3 ? 5 : 0));
          if (probe.rank() >= 2) {
            assertThat(getOutcome(probe.with(5 - probe.rank())::latency)).isEqualTo(OK);
          }
          assertThat(getOutcome(probe.between(0, 1)::latency)).isEqualTo(OK);
          return null;
        });
  }

  @ParameterizedTest
  @CsvSource({"2, 0", "2, 1", "5, 0", "5, 4", "70, 1", "70, 69"})
  void callsThatWaitForAClosedRankFailAtOnce(int rankCount, int closedRank) {
    int pairRank = (closedRank + rankCount / 2) % rankCount;
    SimulatedJob.run(
        SimulatedNetwork.builder(rankCount),
        ProbeOptions.builder(),
        (probe, comm) -> {
          if (probe.rank() == closedRank) {
            SimulatedNetwork.compute(comm, Duration.ofSeconds(1));
            probe.close();
            assertThat(SimulatedJob.readClock(comm)).isLessThan(Duration.ofMillis(1100));
            return null;
          }
          List<Supplier<?>> calls = new ArrayList<>(List.of(probe::links, probe::monitor));
          if (probe.rank() == pairRank) {
            calls.add(0, probe.with(closedRank)::latency);
          }
          for (Supplier<?> call : calls) {
            assertThat((ProbeException) SimulatedJob.captureOutcome(call))
                .hasMessageContaining("(node" + closedRank + ") had closed its probe");
          }
          assertThat(SimulatedJob.readClock(comm)).isLessThan(Duration.ofSeconds(3));
          return null;
        });
  }

  @ParameterizedTest
  @CsvSource({"3, 1", "3, 2", "4, 3", "19, 1"})
  void aLinkTestStartsInSecondsWhicheverTwoHostsAreCutOff(int hostCount, int ranksPerHost) {
    int rankCount = hostCount * ranksPerHost;
    for (int first = 0; first < Math.min(hostCount, 3); first++) {
      for (int second = first + 1; second < hostCount; second += 1 + second / 4 * 2) {
        Set<Integer> cut = Set.of(first, second);
        int[] workingPair = {0, ranksPerHost * (first > 0 ? 1 : second == 1 ? 2 : 1)};
        LinkOptions options =
            LinkOptions.builder()
                .schedule(Schedule.ofPairs(rankCount, List.of(workingPair)))
                .build();
        SimulatedJob.run(
            SimulatedNetwork.builder(rankCount)
                .hosts(createHosts(rankCount, ranksPerHost))
                .faults(
                    message -> {
                      int from = message.from() / ranksPerHost;
                      int to = message.to() / ranksPerHost;
                      return from != to && cut.equals(Set.of(from, to))
                          ? Fate.LOST
                          : Fate.DELIVERED;
                    }),
            ProbeOptions.builder(),
            (probe, comm) -> {
              LinkReport report = probe.links(options);
              assertThat(report.counts().total()).isEqualTo(1);
              assertThat(SimulatedJob.readClock(comm)).isLessThan(Duration.ofSeconds(3));
              return null;
            });
      }
    }
  }
}
