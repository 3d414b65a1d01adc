package io.commprobe.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Symptom;
import io.commprobe.monitor.MonitoredJob.Load;
import io.commprobe.monitor.MonitoredJob.Loop;
import io.commprobe.monitor.MonitoredJob.Outcome;
import io.commprobe.testing.Faults.Fate;
import io.commprobe.testing.SimulatedLink;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The faults of real fabrics, with default settings and steps of 1 s. */
class MonitorFabricsTest {
  private static final double FAULT_SECONDS = 10;

  private SplittableRandom random = new SplittableRandom(0);
  private MonitoredJob job = new MonitoredJob(2, 1, 0);
  private int hostCount;

  static LongStream listSeeds() {
    return MonitorScenariosTest.listSeeds();
  }

  private void createJob(long seed, int count) {
    hostCount = count;
    job = new MonitoredJob(hostCount, seed % 2 == 0 ? 1 : 2, seed);
    job.network.rendezvous(8192, Duration.ofNanos(5000));
  }

  private int drawInt(long seed, int min, int max) {
    random = new SplittableRandom(seed);
    return random.nextInt(min, max + 1);
  }

  private boolean hasFaultBegun() {
    return job.getClockSeconds() >= FAULT_SECONDS;
  }

  private void setAdapters(IntToDoubleFunction rateOfHost) {
    job.network.adapters(host -> rateOfHost.applyAsDouble(Integer.parseInt(host.substring(4))));
  }

  private void setRacks(int rackSize, IntToDoubleFunction uplinkRateOfRack) {
    job.setLinks((a, b) -> SimulatedLink.of(a / rackSize == b / rackSize ? 1.1 : 1.7, 25e9));
    setAdapters(host -> 12e9);
    job.network.racks(
        host -> String.valueOf(Integer.parseInt(host.substring(4)) / rackSize),
        rack -> uplinkRateOfRack.applyAsDouble(Integer.parseInt(rack)));
  }

  private Outcome runJob(int stepCount) {
    Load load = (rank, step) -> 1;
    List<Outcome> outcomes = job.run(stepCount, Loop.AFTER_BARRIER, load);
    assertThat(MonitoredJob.computeOverhead(outcomes, stepCount, true, load)).isLessThan(0.012);
    return outcomes.get(0);
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void aFastLinkThatDropsToHalfItsRateIsOneEvent(long seed) {
    createJob(seed, drawInt(seed, 3, 12));
    int slow = random.nextInt(hostCount);
    double rate = random.nextBoolean() ? 25e9 : 50e9;
    SimulatedLink link = SimulatedLink.of(random.nextDouble(0.7, 2), 100e9);
    job.setLinks((a, b) -> link);
    setAdapters(host -> host == slow && hasFaultBegun() ? rate / 2 : rate);

    assertThat(runJob(30).describeEvents()).containsExactly("DEGRADED HOST [node" + slow + "]");
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void aHostWhoseLatencyRisesByAMicrosecondIsOneEvent(long seed) {
    createJob(seed, drawInt(seed, 3, 12));
    int slow = random.nextInt(hostCount);
    int leafSize = seed % 3 == 1 ? 4 : hostCount;
    job.setLinks(
        (a, b) ->
            SimulatedLink.of(
                (a / leafSize == b / leafSize ? 1 : 1.3)
                    + ((a == slow || b == slow) && hasFaultBegun() ? 1.2 : 0),
                25e9));

    Outcome outcome = runJob(40);

    assertThat(outcome.describeEvents()).containsExactly("DEGRADED HOST [node" + slow + "]");
    assertThat(outcome.snapshot().faults().get(0).symptoms()).containsExactly(Symptom.LATENCY);
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void aDegradedUplinkIsOneEventThatNamesTheRack(long seed) {
    int rackSize = drawInt(seed, 2, 6);
    int rackCount = random.nextInt(3, 5);
    createJob(seed, rackSize * rackCount);
    int slow = random.nextInt(rackCount);
    double normal = random.nextBoolean() ? rackSize * 12e9 : 12e9;
    double degraded = random.nextDouble(1e9, 4e9);
    setRacks(rackSize, rack -> rack == slow && hasFaultBegun() ? degraded : normal);

    assertThat(runJob(50).describeEvents()).containsExactly(describeUplink(slow, rackSize));
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void anUplinkThatIsSlowOnlyUnderLoadIsNamedAndRecovers(long seed) {
    int rackSize = drawInt(seed, 4, 6);
    createJob(seed, rackSize * 3);
    int slow = random.nextInt(3);
    setRacks(
        rackSize,
        rack ->
            rack == slow && hasFaultBegun() && job.getClockSeconds() < 50 ? 12e9 : rackSize * 12e9);

    String uplink = describeUplink(slow, rackSize);
    assertThat(runJob(60).describeEvents())
        .containsExactly(uplink, uplink.replace("DEGRADED", "RECOVERED"));
  }

  private static String describeUplink(int rack, int rackSize) {
    return "DEGRADED UPLINK "
        + IntStream.range(0, rackSize).mapToObj(i -> "node" + (rack * rackSize + i)).toList();
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void aHealthyCloudHasNoEvent(long seed) {
    createJob(seed, drawInt(seed, 4, 12));
    double[] draws = random.doubles(hostCount * hostCount).toArray();
    job.setLinks(
        (a, b) ->
            SimulatedLink.of(
                seed % 4 < 2
                    ? 15 + 45 * draws[Math.min(a, b) * hostCount + Math.max(a, b)]
                    : 15 + 22.5 * (draws[a] + draws[b]),
                3e9));

    assertThat(runJob(60).events()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void inAMixOfSpeedsOnlyAHostThatHasBeenFasterDegrades(long seed) {
    createJob(seed, drawInt(seed, 4, 12));
    int fastCount = random.nextInt(2, hostCount);
    int slow = hostCount - 1;
    job.setLinks((a, b) -> SimulatedLink.of(1.5, 50e9));
    setAdapters(
        host -> host < fastCount ? 24e9 : host == slow && job.getClockSeconds() > 30 ? 6e9 : 12e9);

    Outcome outcome = runJob(45);

    assertThat(outcome.snapshot().timeline())
        .filteredOn(event -> !event.sinceStart())
        .singleElement()
        .satisfies(event -> assertThat(event.elapsed()).isGreaterThan(Duration.ofSeconds(29)))
        .asString()
        .startsWith("host node" + slow + " has degraded");
    assertThat(outcome.snapshot().timeline())
        .filteredOn(LinkEvent::sinceStart)
        .allSatisfy(
            event -> assertThat(event.toString()).contains("slower than its peers from the start"));
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void aHostThatFlapsBecomesOneIntermittentFaultUntilItStops(long seed) {
    createJob(seed, drawInt(seed, 3, 5));
    int period = random.nextInt(3, 11);
    setAdapters(
        host ->
            host == 2
                    && job.getClockSeconds() < 150
                    && (int) job.getClockSeconds() / period % 2 == 1
                ? 3e9
                : 12e9);

    Outcome outcome = runJob(260);

    assertThat(outcome.describeEvents())
        .containsExactly(
            "DEGRADED HOST [node2]",
            "RECOVERED HOST [node2]",
            "DEGRADED HOST [node2]",
            "RECOVERED HOST [node2]");
    assertThat(outcome.events().get(2).event().toString()).contains("has an intermittent fault");
    assertThat(outcome.events().get(3).seconds()).isGreaterThan(150);
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void periodicCongestionOfAllUplinksBecomesOneIntermittentFault(long seed) {
    int rackSize = drawInt(seed, 2, 4);
    createJob(seed, rackSize * random.nextInt(3, 5));
    setRacks(rackSize, rack -> job.getClockSeconds() % 45 >= 30 ? 4e9 : 48e9);

    MonitorSnapshot snapshot = runJob(150).snapshot();

    assertThat(snapshot.timeline())
        .extracting(LinkEvent::scope)
        .containsOnly(Scope.UPLINK)
        .hasSize(3);
    assertThat(snapshot.faults()).singleElement().asString().contains("intermittent");
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void corruptionIsAnEventThatSaysSo(long seed) {
    createJob(seed, drawInt(seed, 3, 6));
    int bad = random.nextInt(hostCount);
    int other = (bad + 1) % hostCount;
    boolean isHost = random.nextBoolean();
    int minBytes = random.nextBoolean() ? 0 : 4096;
    int slots = job.hosts.size() / hostCount;
    job.network.faults(
        message -> {
          int to = message.to() / slots;
          boolean isBad = message.from() / slots == bad && (isHost ? to != bad : to == other);
          return isBad && message.bytes() > minBytes && hasFaultBegun()
              ? Fate.CORRUPTED
              : Fate.DELIVERED;
        });

    List<Outcome> outcomes = job.run(80, Loop.AFTER_BARRIER, (rank, step) -> 1);

    LinkEvent event =
        assertThat(outcomes.get((bad + 2) % hostCount * slots).snapshot().timeline())
            .singleElement()
            .actual();
    assertThat(event.toString()).endsWith("corrupted data");
    assertThat(event.hosts())
        .containsExactlyInAnyOrderElementsOf(
            isHost ? List.of("node" + bad) : List.of("node" + bad, "node" + other));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 0.1})
  void aRankWithAVeryLongStepRecoversWithoutABarrier(double catchUpSeconds) {
    int catchUpEnd = catchUpSeconds < 1 ? 242 : 0;
    Load load =
        (rank, step) ->
            rank > 0 || step < 20 ? 1 : step == 20 ? 200 : step < catchUpEnd ? catchUpSeconds : 1;

    for (Outcome outcome : new MonitoredJob(4, 1, 0).run(400, Loop.NO_BARRIER, load)) {
      assertThat(outcome.snapshot().healthy()).as("%s", outcome.events()).isTrue();
      assertThat(outcome.events().size()).isIn(0, 2);
    }
  }

  @Test
  void hostsOfManyRanksLearnTheirBaselines() {
    job = new MonitoredJob(3, 24, 0).slowHost(1, 2, FAULT_SECONDS);

    Outcome outcome = runJob(20);

    assertThat(outcome.describeEvents()).containsExactly("DEGRADED HOST [node1]");
    assertThat(outcome.snapshot().hosts()).allMatch(host -> host.baseline().latencyMicros() > 0);
  }

  @Test
  void aLinkOf100MegabitsGetsSmallMessages() {
    job = new MonitoredJob(3, 1, 0);
    job.setLinks(
        (a, b) -> SimulatedLink.of(50, (a == 1 || b == 1) && hasFaultBegun() ? 6e6 : 12e6));

    Outcome outcome = runJob(100);

    assertThat(outcome.snapshot().bytes()).isLessThanOrEqualTo(64 << 10);
    assertThat(outcome.describeEvents()).containsExactly("DEGRADED HOST [node1]");
  }
}
