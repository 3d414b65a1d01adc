package io.commprobe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.ProbeException.Kind;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.LinkReport;
import io.commprobe.testing.Faults;
import io.commprobe.testing.Faults.Fate;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each run has one fault, at one message. Seeds walk through every fault at every message. */
class FaultInjectionTest {
  private static final int RUNS = 4000;
  private static final int BYTES = 3000; // above any control message, so payloads can be told apart
  private static final Duration TIMEOUT = Duration.ofSeconds(1);
  private static final SimulatedLink LINK = SimulatedLink.of(7, 1e9);
  private static final List<Fate> FAULTS =
      List.of(Fate.LOST, Fate.DELAYED, Fate.DUPLICATED, Fate.CORRUPTED, Fate.SENDER_DIES);

  /** A call, the expected one-way time of what it measures, and its messages without a fault. */
  private record Scenario(
      int ranks, Function<Probe, ?> call, double micros, List<Faults.Message> messages) {
    static Scenario of(int ranks, double micros, Function<Probe, ?> call) {
      List<Faults.Message> messages = new ArrayList<>();
      createNetwork(ranks)
          .faults(message -> messages.add(message) ? Fate.DELIVERED : null)
          .build()
          .run(comm -> call.apply(Probe.over(comm, createOptions().build())));
      return new Scenario(ranks, call, micros, messages);
    }

    /** Returns every message, but only about 20 of those in the middle of a burst. */
    int[] selectMessageIndexes() {
      int stride = messages.size() / 20 | 1; // odd, so that both directions are selected
      return IntStream.range(0, messages.size())
          .filter(index -> index % stride == 0 || !isInsideBurst(index))
          .toArray();
    }

    /** In a burst one size repeats, or alternates with that of its acknowledgement. */
    private boolean isInsideBurst(int index) {
      return index >= 3
          && index < messages.size() - 3
          && IntStream.rangeClosed(index - 3, index + 1)
              .allMatch(other -> messages.get(other).bytes() == messages.get(other + 2).bytes());
    }

    /** Whether a message is the first of its size in its direction: the one that is checked. */
    boolean isVerified(int messageIndex) {
      Faults.Message m = messages.get(messageIndex);
      return m.bytes() == BYTES
          && messages.subList(0, messageIndex).stream()
              .noneMatch(o -> o.bytes() == BYTES && o.from() == m.from() && o.to() == m.to());
    }
  }

  private static SimulatedNetwork.Builder createNetwork(int ranks) {
    return SimulatedNetwork.builder(ranks).links((from, to) -> LINK);
  }

  private static ProbeOptions.Builder createOptions() {
    return ProbeOptions.builder().timeout(TIMEOUT);
  }

  @Test
  void noHangNoWrongValueAndNoCorruptPayloadAccepted() {
    LinkOptions small = LinkOptions.builder().bytes(BYTES).build();
    List<Scenario> scenarios =
        List.of(
            Scenario.of(2, 10, p -> p.with(1 - p.rank()).measure(BYTES)),
            Scenario.of(4, 10, p -> p.between(3, 1).measure(BYTES)),
            Scenario.of(2, 1.555, p -> p.between(0, 1).inMode(Mode.BIDIRECTIONAL).measure(BYTES)),
            Scenario.of(3, 10, p -> p.links(small)));
    List<Runnable> runs = new ArrayList<>();
    while (runs.size() < RUNS) {
      for (Scenario scenario : scenarios) {
        for (int messageIndex : scenario.selectMessageIndexes()) {
          for (Fate fate : FAULTS) {
            int seed = runs.size();
            runs.add(() -> injectFault(scenario, messageIndex, fate, seed));
          }
        }
      }
    }
    runs.parallelStream().forEach(Runnable::run);
  }

  private static void injectFault(Scenario scenario, int messageIndex, Fate fate, int seed) {
    String name = fate + " at " + scenario.messages().get(messageIndex) + " with seed " + seed;
    SimulatedNetwork.Builder network =
        createNetwork(scenario.ranks())
            .seed(seed)
            .delay(TIMEOUT.multipliedBy(seed / 5 % 4 + 1).dividedBy(3).plusMillis(1))
            .faults(message -> message.number() == messageIndex ? fate : Fate.DELIVERED);
    SimulatedJob.run(
        network,
        createOptions(),
        (probe, comm) -> {
          Object first = SimulatedJob.captureOutcome(() -> scenario.call().apply(probe));
          assertThat(SimulatedJob.readClock(comm)).as(name).isLessThan(TIMEOUT.multipliedBy(5));
          assertOutcome(first, scenario, fate, name);
          if (fate == Fate.CORRUPTED && scenario.isVerified(messageIndex)) {
            assertThat(
                    first instanceof LinkReport report
                        ? report.counts().failed() == 1
                        : first instanceof ProbeException)
                .as(name)
                .isTrue();
          }
          // A message that is still in flight must not be read as part of the next call.
          SimulatedNetwork.compute(
              comm, TIMEOUT.multipliedBy(10).minus(SimulatedJob.readClock(comm)));
          Object second =
              SimulatedJob.captureOutcome(() -> probe.between(0, 1).measure(BYTES + 1000));
          if (fate != Fate.SENDER_DIES) {
            assertThat(second).as(name).isInstanceOf(Measurement.class);
            assertThat(((Measurement) second).oneWayMicros())
                .as(name)
                .isCloseTo(11, withinPercentage(0.1));
          }
          return null;
        });
  }

  private static void assertOutcome(Object outcome, Scenario scenario, Fate fate, String name) {
    if (outcome instanceof Measurement measurement) {
      // Without acknowledgements, a window pays for up to two latencies, by how far the sides
      // drift.
      double percent = measurement.conditions().mode() == Mode.BIDIRECTIONAL ? 3.6 : 0.1;
      assertThat(measurement.oneWayMicros())
          .as(name)
          .isCloseTo(scenario.micros(), withinPercentage(percent));
    } else if (outcome instanceof LinkReport report) {
      assertThat(report.counts().total()).as(name).isEqualTo(3);
      assertThat(report.counts().slow()).as(name).isZero();
    } else {
      assertThat((ProbeException) outcome).as(name).hasMessageContaining("node");
      assertThat(((ProbeException) outcome).kind())
          .as(name)
          .isIn(
              fate == Fate.SENDER_DIES
                  ? List.of(Kind.TIMEOUT)
                  : List.of(Kind.TIMEOUT, Kind.CORRUPTION));
    }
  }
}
