package io.commprobe.internal.monitor;

import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Log;
import io.commprobe.monitor.LinkEvent;
import io.commprobe.monitor.LinkEvent.Change;
import io.commprobe.monitor.LinkSample;
import io.commprobe.monitor.MonitorOptions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Derives events from changes of the open faults, and delivers events and samples. */
final class EventPublisher {
  private final Endpoint self;
  private final HostIndex hosts;
  private final MonitorOptions options;
  private final int bytes;
  private final Map<Fault.Key, Fault> published = new LinkedHashMap<>();
  private boolean hasLoggedListenerFailure;

  EventPublisher(Endpoint self, HostIndex hosts, MonitorOptions options, int bytes) {
    this.self = self;
    this.hosts = hosts;
    this.options = options;
    this.bytes = bytes;
  }

  /**
   * Returns the events that lead from the faults of the last call of this method to these.
   *
   * @param samples the samples to take the values of a recovery from, the preferred ones last
   */
  List<LinkEvent> collectEvents(List<Fault> openFaults, List<Sample> samples) {
    Map<Fault.Key, Fault> open = new LinkedHashMap<>();
    openFaults.forEach(fault -> open.putIfAbsent(fault.getKey(hosts), fault));
    List<LinkEvent> events = new ArrayList<>();
    for (Map.Entry<Fault.Key, Fault> entry : List.copyOf(published.entrySet())) {
      if (!open.containsKey(entry.getKey())) {
        // A host that answers again may have no sample yet, and then its event waits for one.
        Optional<Sample> sample = findGoodSample(entry.getValue(), samples);
        if (sample.isPresent()) {
          events.add(createEvent(Change.RECOVERED, entry.getValue(), sample.get()));
          published.remove(entry.getKey());
        }
      }
    }
    open.forEach(
        (key, fault) -> {
          if (published.put(key, fault) == null) {
            events.add(createEvent(Change.DEGRADED, fault, fault.sample()));
          }
        });
    return events;
  }

  /** Returns the faults that have had a DEGRADED event and no RECOVERED event. */
  List<Fault> listPublishedFaults() {
    return List.copyOf(published.values());
  }

  private Optional<Sample> findGoodSample(Fault fault, List<Sample> samples) {
    return samples.stream()
        .filter(sample -> fault.covers(hosts, sample.rankA(), sample.rankB()))
        .filter(sample -> !sample.hasFailed() && sample.round() > fault.sample().round())
        .filter(sample -> isLocal(sample) == isLocal(fault.sample()))
        .reduce((older, newer) -> newer);
  }

  private boolean isLocal(Sample sample) {
    return hosts.isSameHost(sample.rankA(), sample.rankB());
  }

  LinkEvent createEvent(Change change, Fault fault, Sample values) {
    return fault.toEvent(change, values, self.description.hosts(), bytes);
  }

  /** Calls the listeners, the logger and Flight Recorder. It never throws. */
  void publish(List<Sample> samples, List<LinkEvent> events) {
    for (Sample sample : samples) {
      callListener(options.sampleListener(), sample.toLinkSample(self.description.hosts(), bytes));
    }
    for (LinkEvent event : events) {
      callListener(this::recordEvent, event);
      callListener(options.listener(), event);
    }
  }

  private void recordEvent(LinkEvent event) {
    if (self.rank == 0 && event.change() == Change.DEGRADED) {
      Log.LOG.warn("{}", event);
    } else if (self.rank == 0) {
      Log.LOG.info("{}", event);
    }
    if (ModuleLayer.boot().findModule("jdk.jfr").isPresent()) {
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
