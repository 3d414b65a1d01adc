package io.commprobe.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.mock;

import io.commprobe.Communicator;
import io.commprobe.Probe;
import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.ProbeOptions;
import io.commprobe.SimulatedJob;
import io.commprobe.testing.Faults;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Invalid input and failures reach every rank, and leave the probe usable. */
class GroupFailureTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(2);
  private static final GroupOptions SMALL = GroupOptions.builder().sizes(1000).build();

  private static SimulatedNetwork.Builder createNetwork(int rankCount) {
    return SimulatedNetwork.builder(rankCount).links((from, to) -> SimulatedLink.of(2, 1e9));
  }

  private static Object captureOutcome(Supplier<?> call) {
    try {
      return call.get();
    } catch (ProbeException thrown) {
      return thrown;
    }
  }

  private static GroupResult measureRing(Probe probe) {
    int size = probe.size();
    return probe.measureExchange(
        List.of((probe.rank() + 1) % size, (probe.rank() + size - 1) % size), SMALL);
  }

  /** Returns each rank's exception, having checked that a correct measurement follows it. */
  private static List<ProbeException> assertAllFail(
      BiFunction<Probe, Communicator, ?> call, Kind kind, String... words) {
    List<ProbeException> failures =
        SimulatedJob.run(
            createNetwork(4),
            ProbeOptions.builder().timeout(TIMEOUT),
            (probe, comm) -> {
              Object outcome = captureOutcome(() -> call.apply(probe, comm));
              assertThat(probe.measureCollective(Collective.ALLREDUCE, SMALL).predictMicros(1000))
                  .isCloseTo(6, withinPercentage(0.1));
              assertThat(outcome).isInstanceOf(ProbeException.class);
              return (ProbeException) outcome;
            });
    for (ProbeException failure : failures) {
      assertThat(failure).hasMessageContainingAll(words);
      assertThat(failure.kind()).isEqualTo(kind);
    }
    return failures;
  }

  private static void assertRejected(
      Collective collective, GroupOptions.Builder options, String... words) {
    assertAllFail(
        (probe, comm) -> probe.measureCollective(collective, options.build()),
        Kind.BAD_INPUT,
        words);
  }

  @Test
  void rejectsInvalidOptions() {
    assertRejected(
        Collective.ALLREDUCE, GroupOptions.builder().sizes(8, 12), "multiple of 8", "12");
    assertRejected(
        Collective.ALLTOALL, GroupOptions.builder().sizes(1 << 29), "1 GiB", "4 x 536870912");
    assertRejected(
        Collective.BARRIER,
        GroupOptions.builder().workingSetBytes(1L << 40),
        "workingSetBytes",
        "memory limit");
    assertRejected(
        Collective.BARRIER,
        GroupOptions.builder().overlap(true).bufferKind(BufferKind.JAVA_ARRAY),
        "DIRECT with overlap");
    assertRejected(null, GroupOptions.builder(), "collective must be set");
  }

  @Test
  void rejectsOneRanksInvalidArgumentOnAllRanks() {
    assertAllFail(
        (probe, comm) -> probe.measureExchange(probe.rank() == 2 ? List.of(4) : List.of(), SMALL),
        Kind.BAD_INPUT,
        "rank 2",
        "between 0 and 3, but is 4");
    assertAllFail(
        (probe, comm) -> probe.measureExchange(List.of(), probe.rank() == 3 ? null : SMALL),
        Kind.BAD_INPUT,
        "options must be set");
    Operation idle = Operation.of("idle", () -> {});
    assertAllFail(
        (probe, comm) ->
            probe.measureOperations(Collections.nCopies(probe.rank() == 1 ? 2 : 1, idle)),
        Kind.BAD_INPUT,
        "\"idle\" twice");
  }

  @Test
  void rejectsArgumentsThatDifferBetweenRanks() {
    assertAllFail(
        (probe, comm) ->
            probe.measureCollective(
                Collective.BARRIER,
                GroupOptions.builder().workingSetBytes(probe.rank() / 3).build()),
        Kind.MISMATCH,
        "rank 3",
        "workingSetBytes 1");
    assertAllFail(
        (probe, comm) ->
            probe.measureOperations(List.of(Operation.of("op" + probe.rank() / 3, () -> {}))),
        Kind.MISMATCH,
        "op0",
        "op1");
    List<List<Integer>> neighbours = List.of(List.of(1, 1), List.of(0), List.of(), List.of(2));
    assertAllFail(
        (probe, comm) -> probe.measureExchange(neighbours.get(probe.rank()), SMALL),
        Kind.MISMATCH,
        "rank 0 lists rank 1 2 times, but rank 1 lists rank 0 1 time",
        "rank 2 does not list rank 3, but rank 3 lists rank 2");
  }

  @Test
  void plainCommunicatorMeasuresOnlyOperations() {
    createNetwork(3)
        .build()
        .run(
            comm -> {
              Probe probe = Probe.over(mock(Communicator.class, delegatesTo(comm)));
              assertThat(captureOutcome(() -> probe.measureCollective(Collective.BARRIER)))
                  .asString()
                  .contains("must be a GroupCommunicator");
              assertThat(captureOutcome(() -> measureRing(probe)))
                  .asString()
                  .contains("must be a GroupCommunicator");
              Runnable compute = () -> SimulatedNetwork.compute(comm, Duration.ofMillis(200));
              assertThat(
                      probe
                          .measureOperations(List.of(Operation.of("a", compute, compute)))
                          .getMedianMicros("a"))
                  .isCloseTo(200_000, withinPercentage(0.1));
              return probe;
            });
  }

  @Test
  void failedSetupKeepsItsCauseAndNoRankEntersTheAction() {
    IOException cause = new IOException("disk full");
    int[] actionCounts = new int[4];
    List<ProbeException> failures =
        assertAllFail(
            (probe, comm) ->
                probe.measureOperations(
                    List.of(
                        Operation.of(
                            "halo",
                            () -> {
                              if (probe.rank() == 1 && actionCounts[1] == 7) {
                                throw cause;
                              }
                            },
                            () -> actionCounts[probe.rank()]++))),
            Kind.FAILED,
            "rank 1",
            "setup of operation \"halo\"",
            "disk full");
    assertThat(failures.get(1)).cause().isSameAs(cause);
    assertThat(actionCounts).containsOnly(7);
  }

  @Test
  void failedActionReachesRanksThatAreStillComputing() {
    assertAllFail(
        (probe, comm) ->
            probe.measureOperations(
                List.of(
                    Operation.of(
                        "halo",
                        () -> {
                          assertThat(probe.rank()).as("injected").isNotEqualTo(2);
                          SimulatedNetwork.compute(comm, Duration.ofSeconds(1));
                        }))),
        Kind.FAILED,
        "rank 2",
        "action of operation",
        "injected");
  }

  @Test
  void failedListenerFailsAllRanks() {
    assertAllFail(
        (probe, comm) ->
            probe.measureCollective(
                Collective.ALLREDUCE,
                GroupOptions.builder()
                    .sizes(8, 16)
                    .onProgress(
                        progress -> {
                          throw new IllegalStateException("listener");
                        })
                    .build()),
        Kind.FAILED,
        "rank 0",
        "listener");
  }

  @Test
  void absentRankIsNamedWithinTheDeadline() {
    SimulatedJob.run(
        createNetwork(3),
        ProbeOptions.builder().timeout(TIMEOUT),
        (probe, comm) -> {
          if (probe.rank() == 2) {
            SimulatedNetwork.compute(comm, TIMEOUT.multipliedBy(3));
          } else {
            assertThat(captureOutcome(() -> probe.measureCollective(Collective.BARRIER)))
                .asString()
                .contains("no answer from rank 2");
            assertThat(comm.nanoTime()).isLessThan(TIMEOUT.toNanos() * 5 / 4);
          }
          return probe;
        });
  }

  @ParameterizedTest
  @EnumSource
  void corruptedDataIsDetected(Collective collective) {
    int bytes = collective == Collective.BARRIER ? 24 : 1000; // a barrier has only the handshake
    int receiver = collective == Collective.REDUCE || collective == Collective.GATHER ? 0 : 1;
    SimulatedNetwork.Builder network =
        createNetwork(3)
            .faults(
                message ->
                    message.bytes() == bytes && message.to() == receiver
                        ? Faults.Fate.CORRUPTED
                        : Faults.Fate.DELIVERED);
    assertThat(
            SimulatedJob.run(
                network, probe -> captureOutcome(() -> probe.measureCollective(collective, SMALL))))
        .allSatisfy(
            outcome -> assertThat(((ProbeException) outcome).kind()).isEqualTo(Kind.CORRUPTION));
  }

  /** One fault at any message gives the true time or an exception, and the probe then recovers. */
  @ParameterizedTest
  @EnumSource(names = {"LOST", "DUPLICATED", "CORRUPTED", "DELAYED"})
  void singleFaultNeverGivesAWrongTime(Faults.Fate fate) {
    AtomicInteger failureCount = new AtomicInteger();
    for (int index = 0; index < 90; index += 3) {
      long faultyNumber = index;
      SimulatedJob.run(
          createNetwork(2)
              .delay(TIMEOUT.plusMillis(500))
              .faults(message -> message.number() == faultyNumber ? fate : Faults.Fate.DELIVERED),
          ProbeOptions.builder().timeout(TIMEOUT),
          (probe, comm) -> {
            Object outcome = "";
            for (int call = 0; call < 3; call++) {
              outcome = captureOutcome(() -> measureRing(probe));
              if (outcome instanceof GroupResult result) {
                assertThat(result.predictMicros(1000)).isCloseTo(4, withinPercentage(1));
              } else {
                failureCount.incrementAndGet();
              }
            }
            return assertThat(outcome)
                .as("fault at message %d", faultyNumber)
                .isInstanceOf(GroupResult.class);
          });
    }
    assertThat(failureCount).hasPositiveValue();
  }
}
