package io.commprobe.internal.monitor;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Log;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Link;
import io.commprobe.links.Symptom;
import io.commprobe.monitor.LinkEvent;
import io.commprobe.monitor.LinkEvent.Change;
import io.commprobe.monitor.LinkSample;
import io.commprobe.monitor.MonitorOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import jdk.jfr.FlightRecorder;

/** Derives events from changes of the open faults, and delivers events and samples. */
final class EventPublisher {
  private static final int TIMELINE_LENGTH = 256;

  private final int rank;
  private final HostIndex hosts;
  private final MonitorOptions options;
  private final int bytes;
  private final Map<Fault.Key, FaultTable.Entry> published = new LinkedHashMap<>();
  private final List<LinkEvent> timeline = new ArrayList<>();
  private boolean hasLoggedListenerFailure;

  EventPublisher(int rank, HostIndex hosts, MonitorOptions options, int bytes) {
    this.rank = rank;
    this.hosts = hosts;
    this.options = options;
    this.bytes = bytes;
  }

  /** Returns the events that lead from the entries of the last call of this method to these. */
  List<LinkEvent> collectEvents(List<FaultTable.Entry> entries, long elapsedNanos) {
    Map<Fault.Key, FaultTable.Entry> current = new LinkedHashMap<>();
    for (FaultTable.Entry entry : entries) {
      current.merge(entry.fault().getKey(hosts), entry, (old, next) -> old.isOpen() ? old : next);
    }
    List<LinkEvent> events = new ArrayList<>();
    for (Map.Entry<Fault.Key, FaultTable.Entry> old : List.copyOf(published.entrySet())) {
      FaultTable.Entry entry = current.get(old.getKey());
      if (entry == null) { // the recovery's values were forgotten before this rank saw them
        Fault fault = old.getValue().fault();
        Sample empty =
            Sample.createFailed(
                fault.sample().rankA(), fault.sample().rankB(), Link.Flag.TIMED_OUT);
        entry =
            new FaultTable.Entry(fault.withSample(empty, 0), false, elapsedNanos, 0, 0, 0, 0, 0);
      }
      if (!entry.isOpen()) {
        events.add(createEvent(entry));
        published.remove(old.getKey());
      }
    }
    current.forEach(
        (key, entry) -> {
          if (entry.isOpen() && published.put(key, entry) == null) {
            events.add(createEvent(entry));
          }
        });
    timeline.addAll(events);
    timeline.subList(0, Math.max(0, timeline.size() - TIMELINE_LENGTH)).clear();
    return events;
  }

  /** Returns the faults that have had a DEGRADED event and no RECOVERED event. */
  List<LinkEvent> listOpenFaults() {
    return published.values().stream().map(this::createEvent).toList();
  }

  List<LinkEvent> getTimeline() {
    return timeline;
  }

  private LinkEvent createEvent(FaultTable.Entry entry) {
    Fault fault = entry.fault();
    Sample sample = fault.sample();
    Set<Symptom> symptoms = new HashSet<>(fault.symptoms());
    if (entry.holdNanos() > 0) {
      symptoms.add(Symptom.INTERMITTENT);
    }
    boolean namesHosts = Fault.namesHosts(fault.scope());
    List<String> names =
        fault.members().stream()
            .map(member -> hosts.getName(namesHosts ? member : hosts.getHost(member)))
            .toList();
    boolean isComputation = fault.cause() == Fault.Cause.COMPUTATION;
    int rankA = isComputation ? fault.members().get(0) : sample.rankA();
    int rankB = isComputation ? rankA : sample.rankB();
    return new LinkEvent(
        entry.isOpen() ? Change.DEGRADED : Change.RECOVERED,
        rankA,
        rankB,
        hosts.getName(hosts.getHost(rankA)),
        hosts.getName(hosts.getHost(rankB)),
        sample.getSpeed(bytes),
        sample.getBaselineSpeed(bytes),
        fault.scope(),
        namesHosts ? List.of() : fault.members(),
        fault.scope() == Scope.LINK ? names : names.stream().distinct().toList(),
        symptoms,
        fault.slowdown(),
        fault.cause() == Fault.Cause.SLOW_START,
        Duration.ofNanos(entry.changedNanos()));
  }

  /** Calls the listeners, the logger and Flight Recorder. It never throws. */
  void publish(List<LinkSample> samples, List<LinkEvent> events) {
    for (LinkSample sample : samples) {
      callListener(options.sampleListener(), sample);
    }
    for (LinkEvent event : events) {
      callListener(this::recordEvent, event);
      callListener(options.listener(), event);
    }
  }

  private void recordEvent(LinkEvent event) {
    if (rank == 0 && event.change() == Change.DEGRADED) {
      Log.LOG.warn("{}", event);
    } else if (rank == 0) {
      Log.LOG.info("{}", event);
    }
    // Loading an event's class takes half a second, unless Flight Recorder is running already.
    if (ModuleLayer.boot().findModule("jdk.jfr").isPresent() && FlightRecorder.isInitialized()) {
      LinkChangeEvent.commitEvent(event);
    }
  }

  private <T> void callListener(Consumer<T> listener, T value) {
    try {
      listener.accept(value);
    } catch (Throwable thrown) {
      // A sample listener that always throws would otherwise fill the log.
      if (value instanceof LinkEvent || !hasLoggedListenerFailure) {
        Log.LOG.warn("the monitor's listener failed on {}", value, thrown);
      }
      hasLoggedListenerFailure |= value instanceof LinkSample;
    }
  }
}
