package io.commprobe.mpi.internal;

import static io.commprobe.mpi.internal.TestApplication.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Communicator;
import io.commprobe.PingPong;
import io.commprobe.Probe;
import io.commprobe.ProbeException.Kind;
import io.commprobe.ProbeOptions;
import io.commprobe.mpi.MpiProbe;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/** Programs of two ranks that close and exit in different ways. Takes the name of one. */
final class CloseScenarios {
  static final String NOT_TERMINATED = "the job was not terminated";
  private static final Duration LONG_TIMEOUT = Duration.ofSeconds(40);
  private static final AtomicInteger LIVE_DUPLICATES = new AtomicInteger();

  private CloseScenarios() {}

  public static void main(String[] args) {
    switch (args[0]) {
      case "cycles" -> checkAttachCloseCycles();
      case "early-return" -> finishEarly();
      case "early-exit" -> {
        finishEarly();
        System.exit(0);
      }
      case "session" -> checkMpiSession();
      case "uncaught" -> throwOnOneRank();
      case "exit-after-timeout" -> exitAfterTimeout();
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  /** Wraps a real object. {@code before} sees each method's name, and {@code after} its result. */
  private static <T> T spyOn(
      Class<T> type,
      T target,
      BiConsumer<String, T> before,
      BiFunction<String, Object, Object> after) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              before.accept(method.getName(), target);
              return after.apply(method.getName(), method.invoke(target, arguments));
            }));
  }

  private static Channel countDuplicates(Channel channel) {
    return spyOn(
        Channel.class,
        channel,
        (method, target) -> LIVE_DUPLICATES.addAndGet(method.equals("free") ? -1 : 0),
        (method, result) -> {
          if (!(result instanceof Channel.Duplicate duplicate)) {
            return result;
          }
          LIVE_DUPLICATES.incrementAndGet();
          return new Channel.Duplicate(duplicate.ready(), countDuplicates(duplicate.channel()));
        });
  }

  private static void checkAttachCloseCycles() {
    TestApplication application = new TestApplication();
    Channel world = countDuplicates(application.world);
    for (int cycle = 0; cycle < 40 || (cycle < 400 && hasLeak(application)); cycle++) {
      Communicator comm =
          Connector.openCommunicator(application.library, () -> world, LONG_TIMEOUT);
      int peer = 1 - application.rank;
      assertThat(comm.receive(ByteBuffer.allocateDirect(8), peer, 77, 0)).as("stale").isFalse();
      application.barrier();
      comm.send(ByteBuffer.allocateDirect(cycle % 8 == 0 ? 500_000 : 8), peer, 77, 0);
      Probe probe = Probe.over(comm, ProbeOptions.defaults());
      boolean staggered = cycle == 10 || cycle == 11;
      if (staggered && application.rank == cycle % 2) {
        application.barrier(); // the peer's close must return without this rank
        int liveBefore = LIVE_DUPLICATES.get();
        probe.close();
        assertThat(LIVE_DUPLICATES).as("no free without the peer").hasValue(liveBefore);
      } else {
        probe.close();
        if (staggered) {
          application.barrier();
        }
      }
      application.barrier();
    }
    assertThat(LIVE_DUPLICATES).hasValue(0);
    application.finish();
  }

  // On a busy machine a close may time out, which leaves its communicator to a later cycle.
  private static boolean hasLeak(TestApplication application) {
    ByteBuffer local = Libc.allocateStruct().putInt(0, LIVE_DUPLICATES.get()).limit(Integer.BYTES);
    ByteBuffer total = Libc.allocateStruct();
    TestApplication.waitUntil(application.world.startSum(local, total));
    return total.getInt(0) != 0;
  }

  /** Rank 0 ends while rank 1 works on for several timeouts. Each passes in MPI_Finalize. */
  private static void finishEarly() {
    MpiLifecycle.startMpi(
        spyOn(
            Library.class,
            TestApplication.loadLibrary(),
            (method, library) -> {
              if (method.equals("finalizeMpi")) {
                System.out.println(library.isMainThread() ? "passed" : "on the wrong thread");
              }
            },
            (method, result) -> result));
    Probe first = MpiProbe.start(); // absorbs the skew between the ranks' start-up times
    try (Probe probe = MpiProbe.start(TestApplication.options().build())) {
      first.close();
      if (probe.rank() == 1) {
        assertFails(probe.between(0, 1)::latency, Kind.FAILED, "rank 0 (", "closed its probe");
        TestApplication.sleep(TestApplication.TIMEOUT.multipliedBy(3));
      }
    }
    assertThat(first.rank() == 1 || !TestApplication.loadLibrary().isFinalized()).isTrue();
  }

  /** An application on MPI Sessions, without MPI_Init. Rank 1 closes its second probe late. */
  private static void checkMpiSession() {
    SessionApplication application = new SessionApplication();
    for (boolean staggered : new boolean[] {false, true}) {
      try (Probe probe = MpiProbe.attach(application.getCommunicator())) {
        PingPong link = probe.between(0, 1);
        assertThat(link.measure(5000).bytes()).isEqualTo(5000);
        CompletableFuture.runAsync(() -> assertFails(link::latency, Kind.BAD_INPUT, "MPI Session"))
            .join();
        if (staggered && probe.rank() == 1) {
          TestApplication.sleep(TestApplication.TIMEOUT);
        }
      }
    }
    assertThat(TestApplication.loadLibrary().isInitialized()).isFalse();
    application.finish();
  }

  private static void throwOnOneRank() {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
    try (Probe probe = MpiProbe.start()) {
      if (probe.rank() == 1) {
        new Thread(() -> TestApplication.sleep(LONG_TIMEOUT)).start(); // keeps the JVM alive
        throw new IllegalStateException("thrown at " + System.currentTimeMillis());
      }
      TestApplication.sleep(LONG_TIMEOUT);
      System.out.println(NOT_TERMINATED);
    }
  }

  private static void exitAfterTimeout() {
    Probe first = MpiProbe.start();
    try (Probe probe = MpiProbe.start(TestApplication.options().build())) {
      first.close();
      if (probe.rank() == 1) {
        TestApplication.sleep(LONG_TIMEOUT);
        System.out.println(NOT_TERMINATED);
      }
      assertFails(probe.between(0, 1)::latency, Kind.TIMEOUT, "rank 1 (");
      System.out.println("timed out");
    }
    System.exit(1);
  }
}
