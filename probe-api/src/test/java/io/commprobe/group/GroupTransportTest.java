package io.commprobe.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.Communicator;
import io.commprobe.Probe;
import io.commprobe.ProbeException;
import io.commprobe.internal.transport.Machine;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Group measurements over transports that behave as real libraries and hosts do. */
class GroupTransportTest {
  private static SimulatedNetwork.Builder createNetwork(int rankCount) {
    return SimulatedNetwork.builder(rankCount).links((from, to) -> SimulatedLink.of(2, 1e9));
  }

  /** Returns a communicator in which the named method's result is replaced. */
  private static Communicator replaceResult(
      Communicator comm, String name, UnaryOperator<Object> replacement) {
    return (Communicator)
        Proxy.newProxyInstance(
            Probe.class.getClassLoader(),
            new Class<?>[] {GroupCommunicator.class, Machine.class},
            (proxy, method, arguments) -> {
              try {
                Object result = method.invoke(comm, arguments);
                return method.getName().equals(name) ? replacement.apply(result) : result;
              } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
              }
            });
  }

  /** Returns a communicator that runs {@code action} after each blocking collective. */
  private static Communicator runAfterCollectives(
      Communicator comm, BiConsumer<Collective, Integer> action) {
    return replaceResult(
        comm,
        "openCollectiveContext",
        opened ->
            ((Optional<?>) opened)
                .map(context -> new ObservedContext((CollectiveContext) context, action)));
  }

  private record ObservedContext(CollectiveContext context, BiConsumer<Collective, Integer> action)
      implements CollectiveContext {
    @Override
    public Call prepareCall(Collective collective, ByteBuffer send, ByteBuffer receive, int bytes) {
      Call call = context.prepareCall(collective, send, receive, bytes);
      return new Call() {
        @Override
        public void run() {
          call.run();
          action.accept(collective, bytes);
        }

        @Override
        public void start() {}

        @Override
        public void awaitCompletion() {
          run();
        }
      };
    }

    @Override
    public void close() {}
  }

  @ParameterizedTest
  @CsvSource({
    "BROADCAST, 0",
    "BROADCAST, 1",
    "REDUCE, 0",
    "REDUCE, 1",
    "GATHER, 0",
    "GATHER, 1",
    "SCATTER, 0",
    "SCATTER, 1"
  })
  void rootedTimeIsOneMessageWhicheverRankLeavesTheBarrierLate(
      Collective collective, int lateRank) {
    GroupOptions options = GroupOptions.builder().sizes(1000).build();
    List<GroupResult> results =
        createNetwork(2)
            .build()
            .run(
                comm -> {
                  Communicator skewed =
                      runAfterCollectives(
                          comm,
                          (called, bytes) -> {
                            if (called == Collective.BARRIER && comm.rank() == lateRank) {
                              SimulatedNetwork.compute(comm, Duration.ofNanos(50_000));
                            }
                          });
                  long offsetNanos = 987_654_321_000L * comm.rank();
                  return Probe.over(
                          replaceResult(skewed, "nanoTime", nanos -> (long) nanos - offsetNanos))
                      .measureCollective(collective, options);
                });
    assertThat(results.get(0).predictMicros(1000)).isCloseTo(3, withinPercentage(1));
  }

  @Test
  void rootedTimeAllowsForTheClockOfEveryRankInTheTree() {
    GroupOptions options = GroupOptions.builder().sizes(1000).build();
    List<GroupResult> results =
        createNetwork(8)
            .build()
            .run(
                comm -> {
                  long offsetNanos = 1_000_000_007L * (comm.rank() * 5 % 8);
                  return Probe.over(
                          replaceResult(comm, "nanoTime", nanos -> (long) nanos + offsetNanos))
                      .measureCollective(Collective.REDUCE, options);
                });
    assertThat(results.get(0).predictMicros(1000)).isCloseTo(9, withinPercentage(2));
  }

  @ParameterizedTest
  @CsvSource({"ALLTOALL, 3", "ALLTOALL, 8", "BROADCAST, 8"})
  void firstCallOfEachSizeIsNeitherASampleNorPartOfTheBudget(
      Collective collective, int setUpSeconds) {
    GroupResult result =
        createNetwork(2)
            .build()
            .run(
                comm -> {
                  Set<Integer> connectedSizes = new HashSet<>();
                  BiConsumer<Collective, Integer> connect =
                      (called, bytes) -> {
                        if (called == collective && connectedSizes.add(bytes)) {
                          SimulatedNetwork.compute(comm, Duration.ofSeconds(setUpSeconds));
                        }
                      };
                  return Probe.over(runAfterCollectives(comm, connect))
                      .measureCollective(collective);
                })
            .get(0);
    assertThat(result.measurements())
        .hasSize(20)
        .allSatisfy(
            m ->
                assertThat(m.time().p99Micros())
                    .isCloseTo(
                        3 + m.bytes() / 1e3,
                        within(1.01))); // a barrier's exits are up to 2 us apart
  }

  @Test
  void firstCallOfAnOperationIsNotASample() {
    OperationsResult result =
        createNetwork(2)
            .build()
            .run(
                comm -> {
                  int[] callCount = {0};
                  Operation.Callback action =
                      () ->
                          SimulatedNetwork.compute(
                              comm, Duration.ofMillis(callCount[0]++ == 0 ? 9000 : 20));
                  return Probe.over(comm).measureOperations(List.of(Operation.of("a", action)));
                })
            .get(0);
    assertThat(result.getTiming("a").p99Micros()).isCloseTo(20_000, withinPercentage(1));
    assertThat(result.getTiming("a").timing().samples()).isGreaterThan(5);
  }

  @Test
  void buffersOfAllRanksOfAHostFitInHalfOfItsMemory() {
    createNetwork(4)
        .hosts(List.of("small", "small", "small", "large"))
        .build()
        .run(
            comm -> {
              long availableBytes = comm.rank() < 3 ? 3 << 20 : 1L << 40;
              Probe probe =
                  Probe.over(replaceResult(comm, "readAvailableBytes", bytes -> availableBytes));
              List<Integer> neighbours = Collections.nCopies(4, comm.rank());
              GroupOptions large = GroupOptions.builder().sizes(2 << 20).build();
              assertThatThrownBy(() -> probe.measureExchange(neighbours, large))
                  .isInstanceOfSatisfying(
                      ProbeException.class,
                      e -> assertThat(e.kind()).isEqualTo(ProbeException.Kind.BAD_INPUT))
                  .hasMessageContainingAll("small", "3 ranks", (3 << 19) + " B", (48 << 20) + " B");
              return assertThat(probe.measureExchange(neighbours).measurements())
                  .last()
                  .extracting(GroupMeasurement::bytes)
                  .isEqualTo(64 << 10);
            });
  }
}
