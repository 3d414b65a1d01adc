package io.commprobe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.internal.transport.EchoCommunicator;
import io.commprobe.internal.transport.Machine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sampling over a scripted transport. */
class SamplingTest {
  private static PingPong openLink(EchoCommunicator comm) {
    PingPong link = Probe.over(comm).with(1);
    link.measure(0); // includes the warm-up over the link
    return link;
  }

  @Test
  void aTransportIsWarmedOverTheLinkOnce() {
    EchoCommunicator comm = new EchoCommunicator((bytes, now) -> 2000);
    PingPong link =
        Probe.over(comm, ProbeOptions.builder().budget(Duration.ofMillis(200)).build()).with(1);

    assertThat(link.measure(0).oneWayMicros()).isCloseTo(1, withinPercentage(0.1));
    long firstNanos = comm.nanoTime();
    link.measure(0);
    assertThat(firstNanos).isGreaterThan(20_000_000);
    assertThat(comm.nanoTime() - firstNanos).isLessThan(3_000_000);
  }

  @Test
  void theIntervalPredictsLaterCallsUnderDrift() {
    Random random = new Random(1);
    double[] levels = random.doubles(5000).map(x -> 0.9 + 0.2 * x).toArray();
    PingPong link =
        openLink(
            new EchoCommunicator((bytes, now) -> (long) (4000 * levels[(int) (now / 700_000)])));

    long coveredCount =
        IntStream.range(0, 100)
            .filter(
                call -> {
                  Measurement measurement = link.measure(0);
                  double next = link.measure(0).oneWayMicros();
                  assertThat(measurement.caveats()).doesNotContain(Caveat.PRECISION_MISSED);
                  return measurement.timing().lowMicros() <= next
                      && next <= measurement.timing().highMicros();
                })
            .count();

    assertThat(coveredCount).isGreaterThanOrEqualTo(85);
  }

  @Test
  void samplingContinuesWhileItNarrowsTheInterval() {
    Random random = new Random(2);
    PingPong link =
        openLink(
            new EchoCommunicator(
                (bytes, now) -> (long) (400_000 * Math.exp(0.3 * random.nextGaussian()))));

    assertThat(
            IntStream.range(0, 20)
                .map(call -> link.measure(0).timing().samples())
                .average()
                .orElseThrow())
        .isGreaterThan(40);
  }

  @Test
  void aSweepSpendsLessOnAnExpensiveSizeThanASingleMeasurementDoes() {
    Random random = new Random(3);
    PingPong link =
        openLink(
            new EchoCommunicator(
                (bytes, now) -> (long) (400_000 * Math.exp(0.1 * random.nextGaussian()))));
    int sweepSamples = 0;
    int singleSamples = 0;
    for (int call = 0; call < 20; call++) {
      sweepSamples += link.sweep(8, 9).measurements().get(0).timing().samples();
      singleSamples += link.measure(8).timing().samples();
    }
    assertThat(sweepSamples).isLessThan(singleSamples * 2 / 3);
  }

  @Test
  void samplingStopsOnAnUnstableLinkAndSaysSo() {
    AtomicInteger count = new AtomicInteger(-1_000_000);
    EchoCommunicator comm =
        new EchoCommunicator((bytes, now) -> 20_000 + 100L * Math.max(0, count.incrementAndGet()));
    PingPong link = openLink(comm);
    long start = comm.nanoTime();
    count.set(0);

    assertThat(link.measure(0).caveats()).contains(Caveat.PRECISION_MISSED);
    assertThat(comm.nanoTime() - start).isLessThan(100_000_000);
  }

  @Test
  void aSpikeIsMeasuredAgainAndARealPeakStays() {
    int peakBytes = 1 << 12;
    int spikeBytes = 1 << 19;
    AtomicBoolean spiking = new AtomicBoolean(true);
    PingPong link =
        openLink(
            new EchoCommunicator(
                (bytes, now) ->
                    (4000 + bytes / 8)
                        * (bytes == peakBytes || (bytes == spikeBytes && spiking.get()) ? 3 : 1)));

    SweepResult sweep = link.onProgress(progress -> spiking.set(progress.done() < 20)).sweep();

    assertThat(sweep.measurements().get(19).oneWayMicros())
        .isCloseTo((4000 + spikeBytes / 8.0) / 2e3, withinPercentage(1));
    assertThat(sweep.measurements().get(12).oneWayMicros())
        .isCloseTo(3 * (4000 + peakBytes / 8.0) / 2e3, withinPercentage(1));
  }

  @Test
  void sizesThatShareAPassKeepTheirOwnTimesAndProgress() {
    LongUnaryOperator roundTripNanos = bytes -> (bytes < 1000 ? 800 : 9000) + bytes / 5;
    List<Long> doneCounts = new ArrayList<>();
    Set<Duration> elapsedTimes = new HashSet<>();

    SweepResult sweep =
        openLink(new EchoCommunicator((bytes, now) -> roundTripNanos.applyAsLong(bytes)))
            .onProgress(
                progress -> {
                  doneCounts.add(progress.done());
                  elapsedTimes.add(progress.elapsed());
                })
            .sweep();

    assertThat(doneCounts).isEqualTo(LongStream.rangeClosed(1, 23).boxed().toList());
    assertThat(elapsedTimes).as("one for each first pass").hasSizeLessThan(10);
    assertThat(sweep.measurements())
        .hasSize(23)
        .allSatisfy(
            size -> {
              assertThat(size.oneWayMicros())
                  .isCloseTo(roundTripNanos.applyAsLong(size.bytes()) / 2e3, withinPercentage(0.1));
              assertThat(size.timing().samples()).isGreaterThanOrEqualTo(6);
            });
  }

  @Test
  void aColdCacheIsFilledByTheLargestSize() {
    long[] firstLargeNanos = {-1};
    PingPong link =
        openLink(
            new EchoCommunicator(
                (bytes, now) -> {
                  if (bytes >= 1 << 19 && firstLargeNanos[0] < 0) {
                    firstLargeNanos[0] = now;
                  }
                  boolean cold = bytes >= 1 << 19 && now - firstLargeNanos[0] < 4_000_000;
                  return (2000 + bytes / 5) * (cold ? 115 : 100) / 100;
                }));

    assertThat(link.sweep().measurements().subList(19, 23))
        .allSatisfy(
            size ->
                assertThat(size.oneWayMicros())
                    .isCloseTo((2000 + size.bytes() / 5.0) / 2e3, withinPercentage(1)));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 5, 20, 100})
  void sizesThatShareAPassStayWithinTheBudget(int budgetMillis) {
    EchoCommunicator comm = new EchoCommunicator((bytes, now) -> 2000 + bytes);
    ProbeOptions options = ProbeOptions.builder().budget(Duration.ofMillis(budgetMillis)).build();
    PingPong link = Probe.over(comm, options).with(1);
    link.measure(0);
    long start = comm.nanoTime();

    assertThat(link.sweep().measurements()).hasSizeGreaterThan(10);
    assertThat(comm.nanoTime() - start).isLessThan(budgetMillis * 1_050_000L);
  }

  @Test
  void aHugeSizeJoinsNoGroupBeyondTheBudget() {
    EchoCommunicator comm = new EchoCommunicator((bytes, now) -> 2000 + 1000 * bytes);

    SweepResult sweep = openLink(comm).sweep(1, 1 << 20, 4 << 20);

    assertThat(sweep.unreachedBytes()).containsExactly(4 << 20);
  }

  @ParameterizedTest
  @CsvSource({"1.4, false", "2, true"})
  void theLargestSizeIsCheckedUnlessACacheLimitExplainsIt(double factor, boolean expected) {
    AtomicBoolean firstSamplesTaken = new AtomicBoolean();
    AtomicBoolean checked = new AtomicBoolean();
    PingPong link =
        openLink(
            new EchoCommunicator(
                (bytes, now) -> {
                  if (bytes == 4 << 20 && firstSamplesTaken.get()) {
                    checked.set(true);
                  }
                  return (long) ((2000 + bytes / 5) * (bytes == 4 << 20 ? factor : 1));
                }));

    link.onProgress(progress -> firstSamplesTaken.set(progress.done() == 23)).sweep();

    assertThat(checked.get()).isEqualTo(expected);
  }

  @Test
  void anInterruptedFirstSampleDoesNotShortenTheTail() {
    AtomicInteger slowCount = new AtomicInteger();
    PingPong link =
        openLink(
            new EchoCommunicator(
                (bytes, now) -> bytes == 1 && slowCount.getAndIncrement() < 4 ? 50_000_000 : 2000));
    assertThat(link.latency().roundTrips().count()).isGreaterThanOrEqualTo(300);
  }

  @Test
  void aCpuQuotaIsReportedOnlyIfItThrottledTheCall() {
    class ThrottledEcho extends EchoCommunicator implements Machine {
      long throttledCount = 5;

      ThrottledEcho() {
        super((bytes, now) -> 2000);
      }

      @Override
      public long countThrottledPeriods() {
        return throttledCount;
      }

      @Override
      public boolean hasQuotaLimited(long startCount, int pollingRankCount) {
        return throttledCount > startCount;
      }
    }
    ThrottledEcho comm = new ThrottledEcho();
    PingPong link = openLink(comm);

    assertThat(link.onProgress(progress -> comm.throttledCount++).measure(1).caveats())
        .containsExactly(Caveat.CPU_QUOTA);
    assertThat(link.measure(1).caveats()).isEmpty();
  }

  @Test
  void aGarbageCollectionIsReported() {
    AtomicInteger count = new AtomicInteger();
    PingPong link =
        openLink(
            new EchoCommunicator(
                (bytes, now) -> {
                  if (bytes == 3000 && count.incrementAndGet() == 40) {
                    System.gc();
                  }
                  return 2000;
                }));

    assertThat(link.sweep(2500, 3000).measurements().get(1).caveats())
        .contains(Caveat.GARBAGE_COLLECTION);
  }
}
