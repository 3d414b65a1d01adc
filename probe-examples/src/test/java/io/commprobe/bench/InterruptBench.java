package io.commprobe.bench;

import io.commprobe.Mode;
import io.commprobe.Probe;
import io.commprobe.ProbeException;
import io.commprobe.ProbeOptions;
import io.commprobe.group.Collective;
import io.commprobe.group.GroupOptions;
import io.commprobe.group.Operation;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.mpi.MpiProbe;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Interrupts a random rank at a random time, in every kind of call. It throws if a call ends in
 * anything but success or FAILED, or if the next call fails. Arguments: the number of calls, and
 * the latest interrupt in milliseconds.
 */
public final class InterruptBench {
  private InterruptBench() {}

  private static Map<String, Consumer<Probe>> listCalls(int rank, int size) {
    List<Integer> ring = List.of((rank + 1) % size, (rank + size - 1) % size);
    Map<String, Consumer<Probe>> calls = new TreeMap<>();
    calls.put("attach", probe -> MpiProbe.start().close());
    calls.put("sweep", probe -> probe.between(0, size - 1).sweep());
    calls.put("stream", probe -> probe.between(1, 0).inMode(Mode.STREAM).sweep());
    calls.put(
        "pair",
        probe -> {
          if ((rank ^ 1) < size) {
            probe.with(rank ^ 1).sweep();
          }
        });
    calls.put("load", Probe::measureLoad);
    calls.put("placement", probe -> probe.computePlacement(Map.of(ring.get(0), 1000L)));
    calls.put("links", Probe::links);
    calls.put("collective", probe -> probe.measureCollective(Collective.ALLREDUCE));
    calls.put(
        "overlap",
        probe ->
            probe.measureCollective(
                Collective.ALLTOALL, GroupOptions.builder().overlap(true).build()));
    calls.put("exchange", probe -> probe.measureExchange(ring));
    calls.put(
        "operations",
        probe -> probe.measureOperations(List.of(Operation.of("yield", Thread::yield))));
    calls.put(
        "monitor",
        probe -> {
          LinkMonitor monitor = probe.monitor();
          for (int step = 0; step < 20; step++) {
            monitor.step();
          }
        });
    return calls;
  }

  public static void main(String[] args) {
    int callCount = Integer.parseInt(args[0]);
    long maxDelayNanos = Long.parseLong(args[1]) * 1_000_000;
    ProbeOptions options = ProbeOptions.builder().timeout(Duration.ofSeconds(20)).build();
    try (Probe probe = MpiProbe.start(options)) {
      Map<String, Consumer<Probe>> calls = listCalls(probe.rank(), probe.size());
      List<String> names = List.copyOf(calls.keySet());
      Map<String, Long> longestNanos = new TreeMap<>();
      Random random = new Random(1);
      int failedCount = 0;
      for (int index = 0; index <= callCount; index++) {
        probe.measureCollective(Collective.BARRIER); // must work, and starts the ranks together
        if (index == callCount) {
          break;
        }
        String name = names.get(index % names.size());
        int interruptedRank = random.nextInt(probe.size());
        // Cubing favours the start of a call, where most of its phases are.
        long delayNanos = (long) (maxDelayNanos * Math.pow(random.nextDouble(), 3));
        long interruptNanos = System.nanoTime() + delayNanos;
        Thread interrupter = startInterrupter(probe.rank() == interruptedRank, delayNanos);
        failedCount += runCall(calls.get(name), probe) ? 0 : 1;
        if (!name.equals("pair") || probe.rank() / 2 == interruptedRank / 2) {
          longestNanos.merge(name, Math.max(0, System.nanoTime() - interruptNanos), Math::max);
        }
        while (interrupter.isAlive()) {
          LockSupport.unpark(interrupter);
          Thread.yield();
        }
        Thread.interrupted();
      }
      longestNanos.forEach(
          (name, nanos) ->
              System.out.println(
                  String.format(Locale.ROOT, "%s after an interrupt: %.3f s", name, nanos / 1e9)));
      System.out.println("failed calls: " + failedCount + " of " + callCount);
    }
  }

  private static Thread startInterrupter(boolean interrupts, long delayNanos) {
    Thread caller = Thread.currentThread();
    Thread interrupter =
        new Thread(
            () -> {
              if (interrupts) {
                LockSupport.parkNanos(delayNanos);
                caller.interrupt();
              }
            });
    interrupter.start();
    return interrupter;
  }

  private static boolean runCall(Consumer<Probe> call, Probe probe) {
    try {
      call.accept(probe);
      return true;
    } catch (ProbeException failure) {
      if (failure.kind() != ProbeException.Kind.FAILED
          || !String.valueOf(failure.getMessage()).contains("interrupted")) {
        throw failure;
      }
      return false;
    }
  }
}
