package io.commprobe.monitor;

import io.commprobe.Probe;
import io.commprobe.testing.Faults.Fate;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** A simulated application that calls the default monitor once in each step. */
final class MonitoredJob {
  static final SimulatedLink FAST = SimulatedLink.of(1.5, 12e9);

  /** The length of a step on a rank. */
  interface Load {
    double getSeconds(int rank, int step);
  }

  /** An event and its simulated time. */
  record TimedEvent(double seconds, LinkEvent event) {}

  /** Where the application calls the monitor. */
  enum Loop {
    BEFORE_BARRIER,
    AFTER_BARRIER,
    NO_BARRIER
  }

  /** What one rank saw. */
  record Outcome(List<TimedEvent> events, double seconds, MonitorSnapshot snapshot) {
    List<String> describeEvents() {
      return events.stream()
          .map(TimedEvent::event)
          .map(event -> event.change() + " " + event.scope() + " " + event.hosts())
          .toList();
    }
  }

  final SimulatedNetwork.Builder network;
  final List<String> hosts;
  private final int ranksPerHost;
  private double clockSeconds;
  private boolean passesComputeTime;

  MonitoredJob(int hostCount, int ranksPerHost, long seed) {
    this.ranksPerHost = ranksPerHost;
    hosts =
        IntStream.range(0, hostCount * ranksPerHost)
            .mapToObj(rank -> "node" + rank / ranksPerHost)
            .toList();
    network =
        SimulatedNetwork.builder(hosts.size())
            .hosts(hosts)
            .noise(0.03)
            .spikes(0.005, 10)
            .seed(seed);
    setLinks((from, to) -> FAST);
  }

  double getClockSeconds() {
    return clockSeconds;
  }

  /** Sets the links between hosts, by host number. */
  MonitoredJob setLinks(SimulatedNetwork.Links links) {
    SimulatedLink sharedMemory = SimulatedLink.of(0.3, 20e9);
    network.links(
        (from, to) ->
            from / ranksPerHost == to / ranksPerHost
                ? sharedMemory
                : links.between(from / ranksPerHost, to / ranksPerHost));
    return this;
  }

  MonitoredJob slowHost(int host, double factor, double fromSeconds) {
    SimulatedLink slow = SimulatedLink.of(1.5, 12e9 / factor);
    return setLinks(
        (from, to) -> clockSeconds >= fromSeconds && (from == host || to == host) ? slow : FAST);
  }

  /** Drops the messages from one host to another, by host number, during an interval. */
  MonitoredJob dropMessages(
      BiPredicate<Integer, Integer> isCut, double fromSeconds, double toSeconds) {
    network.faults(
        message -> {
          int from = message.from() / ranksPerHost;
          int to = message.to() / ranksPerHost;
          return clockSeconds >= fromSeconds
                  && clockSeconds < toSeconds
                  && from != to
                  && isCut.test(from, to)
              ? Fate.LOST
              : Fate.DELIVERED;
        });
    return this;
  }

  MonitoredJob passComputeTime() {
    passesComputeTime = true;
    return this;
  }

  List<Outcome> run(int stepCount, boolean hasBarrier, Load load) {
    return run(stepCount, hasBarrier ? Loop.BEFORE_BARRIER : Loop.NO_BARRIER, load);
  }

  List<Outcome> run(int stepCount, Loop loop, Load load) {
    return network
        .build()
        .run(
            comm -> {
              List<TimedEvent> events = new ArrayList<>();
              MonitorOptions options =
                  MonitorOptions.builder()
                      .listener(event -> events.add(new TimedEvent(comm.nanoTime() / 1e9, event)))
                      .build();
              LinkMonitor monitor = Probe.over(comm).monitor(options);
              long start = comm.nanoTime();
              for (int step = 0; step < stepCount; step++) {
                long nanos = (long) (1e9 * load.getSeconds(comm.rank(), step));
                SimulatedNetwork.compute(comm, Duration.ofNanos(nanos));
                clockSeconds = Math.max(clockSeconds, comm.nanoTime() / 1e9);
                if (loop == Loop.AFTER_BARRIER) {
                  SimulatedNetwork.awaitBarrier(comm);
                }
                if (passesComputeTime) {
                  monitor.step(nanos);
                } else {
                  monitor.step();
                }
                if (loop == Loop.BEFORE_BARRIER) {
                  SimulatedNetwork.awaitBarrier(comm);
                }
              }
              return new Outcome(events, (comm.nanoTime() - start) / 1e9, monitor.getSnapshot());
            });
  }

  /** Returns the share of time that the monitor added to a run of {@link #run}. */
  static double computeOverhead(
      List<Outcome> outcomes, int stepCount, boolean hasBarrier, Load load) {
    double[] seconds = new double[outcomes.size()];
    for (int step = 0; step < stepCount; step++) {
      for (int rank = 0; rank < seconds.length; rank++) {
        seconds[rank] += load.getSeconds(rank, step);
      }
      if (hasBarrier) {
        Arrays.fill(seconds, Arrays.stream(seconds).max().orElseThrow());
      }
    }
    return outcomes.stream().mapToDouble(Outcome::seconds).max().orElseThrow()
            / Arrays.stream(seconds).max().orElseThrow()
        - 1;
  }
}
