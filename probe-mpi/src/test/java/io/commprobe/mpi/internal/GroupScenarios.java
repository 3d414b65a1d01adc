package io.commprobe.mpi.internal;

import static io.commprobe.mpi.internal.TestApplication.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Probe;
import io.commprobe.ProbeException.Kind;
import io.commprobe.ProbeOptions;
import io.commprobe.Progress;
import io.commprobe.group.BufferKind;
import io.commprobe.group.Collective;
import io.commprobe.group.GroupOptions;
import io.commprobe.group.Operation;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Group measurements on real MPI. The probe verifies the data of every measured size. */
final class GroupScenarios {
  /** One size that MPI sends eagerly and one that it does not. */
  private static final long[] SIZES = {24, 70_000};

  private static final GroupOptions DIRECT = GroupOptions.builder().sizes(SIZES).build();

  private GroupScenarios() {}

  public static void main(String[] args) {
    TestApplication application = new TestApplication();
    // The fixed count ignores the budget, which then only shortens the warm-up.
    ProbeOptions.Builder options =
        ProbeOptions.builder().budget(Duration.ofMillis(10)).repetitions(1);
    try (Probe probe = application.open(options)) {
      measureEverything(probe);
    }
    if (Boolean.parseBoolean(args[0])) {
      try (Probe probe =
          application.open(options.timeout(TestApplication.TIMEOUT).repetitions(2))) {
        recoverFromFailures(application, probe);
      }
      try (Probe probe = application.open(ProbeOptions.builder().budget(Duration.ofMillis(50)))) {
        recoverFromInterrupts(application, probe);
        if (probe.size() == 2) {
          failRepeatedly(probe);
        }
      }
    }
    application.finish();
  }

  private static void measureEverything(Probe probe) {
    GroupOptions arrays =
        GroupOptions.builder()
            .sizes(SIZES)
            .bufferKind(BufferKind.JAVA_ARRAY)
            .workingSetBytes(100_000)
            .build();
    GroupOptions overlap = GroupOptions.builder().sizes(SIZES[1]).overlap(true).build();
    for (Collective collective : Collective.values()) {
      assertThat(probe.measureCollective(collective, DIRECT).measurements())
          .hasSize(collective == Collective.BARRIER ? 1 : SIZES.length);
      if (probe.size() == 2 || !Platform.CURRENT.supportsForeignCalls()) {
        assertThat(probe.measureCollective(collective, arrays).bufferKind())
            .isEqualTo(BufferKind.JAVA_ARRAY);
        assertThat(probe.measureCollective(collective, overlap).measurements().get(0).overlap())
            .isPresent();
      }
    }
    int size = probe.size();
    List<Integer> ring = List.of((probe.rank() + 1) % size, (probe.rank() + size - 1) % size);
    assertThat(probe.measureExchange(ring, arrays).maxNeighbours()).isEqualTo(2);
    List<Integer> star = probe.rank() == 0 ? IntStream.range(0, size).boxed().toList() : List.of(0);
    assertThat(probe.measureExchange(star, DIRECT).maxNeighbours()).isEqualTo(size);
    assertThat(probe.measureLoad().latencies()).hasSize(size < 4 ? 0 : 3);
  }

  private static void recoverFromFailures(TestApplication application, Probe probe) {
    boolean last = probe.rank() == probe.size() - 1;
    String lastRank = "rank " + (probe.size() - 1);
    assertFails(
        () ->
            probe.measureCollective(Collective.ALLREDUCE, GroupOptions.builder().sizes(12).build()),
        Kind.BAD_INPUT,
        "multiple of 8");
    assertFails(
        () ->
            probe.measureCollective(
                Collective.BARRIER, GroupOptions.builder().workingSetBytes(1L << 50).build()),
        Kind.BAD_INPUT,
        "memory limit");

    GroupOptions beyondHeap =
        GroupOptions.builder().sizes(100_000_000).bufferKind(BufferKind.JAVA_ARRAY).build();
    assertFails(
        () -> probe.measureCollective(Collective.BROADCAST, beyondHeap),
        Kind.BAD_INPUT,
        "half of the heap limit");
    Operation failing =
        Operation.of("halo", () -> assertThat(last).isFalse(), application::barrier);
    assertFails(() -> probe.measureOperations(List.of(failing)), Kind.FAILED, lastRank, "setup");
    Operation sleeping =
        Operation.of("sleep", () -> TestApplication.sleep(Duration.ofMillis(last ? 100 : 0)));
    assertThat(probe.measureOperations(List.of(sleeping)).getMedianMicros("sleep"))
        .isGreaterThanOrEqualTo(99_000);

    // Rank 0 stalls between two bursts until the others have left. It must not enter the next one.
    GroupOptions stalling =
        GroupOptions.builder().sizes(SIZES).onProgress(GroupScenarios::stallOnce).build();
    assertFails(
        () -> probe.measureCollective(Collective.ALLREDUCE, stalling), Kind.TIMEOUT, "rank 0");
    application.barrier();
    assertThat(probe.measureCollective(Collective.ALLTOALL, DIRECT).measurements()).hasSize(2);

    if (!last) {
      assertFails(() -> probe.measureCollective(Collective.BARRIER), Kind.TIMEOUT, lastRank);
    }
    application.barrier();
    assertThat(probe.measureCollective(Collective.ALLREDUCE, DIRECT).measurements()).hasSize(2);
  }

  /** MPICH has 2048 communicators, so a failed call must not keep one. */
  private static void failRepeatedly(Probe probe) {
    GroupOptions failing =
        GroupOptions.builder()
            .onProgress(
                progress -> {
                  throw new IllegalStateException("listener");
                })
            .build();
    for (int call = 0; call < 2100; call++) {
      assertFails(
          () -> probe.measureCollective(Collective.BARRIER, failing), Kind.FAILED, "listener");
    }
    assertThat(probe.measureCollective(Collective.GATHER, DIRECT).measurements()).hasSize(2);
  }

  /**
   * A rank that was left in a blocking call, or waited for the timeout, would exceed the job's
   * limit.
   */
  private static void recoverFromInterrupts(TestApplication application, Probe probe) {
    int size = probe.size();
    List<Runnable> calls =
        List.of(
            () -> probe.measureCollective(Collective.ALLREDUCE, DIRECT),
            () -> probe.measureCollective(Collective.SCATTER, DIRECT),
            () ->
                probe.measureExchange(
                    List.of((probe.rank() + 1) % size, (probe.rank() + size - 1) % size), DIRECT),
            () -> probe.measureOperations(List.of(Operation.of("barrier", application::barrier))),
            probe::measureLoad);
    Thread main = Thread.currentThread();
    SplittableRandom random = new SplittableRandom(1);
    for (int index = 0; index < Integer.getInteger("interrupts", 10); index++) {
      Runnable call = calls.get(index % calls.size());
      long delayMicros = random.nextInt(30_000);
      if (probe.rank() == index % size) {
        CompletableFuture.delayedExecutor(delayMicros, TimeUnit.MICROSECONDS)
            .execute(main::interrupt);
      }
      assertFails(
          () -> Stream.generate(() -> call).forEach(Runnable::run), Kind.FAILED, "interrupted");
      assertThat(Thread.interrupted()).isEqualTo(probe.rank() == index % size);
      application.barrier();
    }
    calls.forEach(Runnable::run);
  }

  private static void stallOnce(Progress progress) {
    if (progress.done() == 1) {
      TestApplication.sleep(TestApplication.TIMEOUT.multipliedBy(3).dividedBy(2));
    }
  }
}
