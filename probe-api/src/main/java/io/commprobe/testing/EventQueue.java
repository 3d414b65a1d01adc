package io.commprobe.testing;

import java.util.TreeSet;

/** The pending events of one run in order of virtual time. Ties run in the order of scheduling. */
final class EventQueue {
  /** An action that is scheduled at most once at a time, and may be rescheduled. */
  static final class Event implements Comparable<Event> {
    private static final long UNSCHEDULED = -1;

    private final Runnable action;
    private double timeNanos;
    private long sequenceNumber = UNSCHEDULED;

    Event(Runnable action) {
      this.action = action;
    }

    @Override
    public int compareTo(Event other) {
      int order = Double.compare(timeNanos, other.timeNanos);
      return order != 0 ? order : Long.compare(sequenceNumber, other.sequenceNumber);
    }
  }

  private final TreeSet<Event> events = new TreeSet<>();
  private long scheduledCount;
  private double timeNanos;

  /** Returns the time of the last event that ran. No rank can act earlier than this. */
  double getTimeNanos() {
    return timeNanos;
  }

  void scheduleEvent(Event event, double eventNanos) {
    cancelEvent(event);
    event.timeNanos = eventNanos;
    event.sequenceNumber = scheduledCount++;
    events.add(event);
  }

  /** Schedules an event unless it is already due by then, which saves most updates of a timeout. */
  void scheduleEventBy(Event event, double latestNanos) {
    if (event.sequenceNumber == Event.UNSCHEDULED || event.timeNanos > latestNanos) {
      scheduleEvent(event, latestNanos);
    }
  }

  void cancelEvent(Event event) {
    if (event.sequenceNumber != Event.UNSCHEDULED) {
      events.remove(event);
      event.sequenceNumber = Event.UNSCHEDULED;
    }
  }

  /** Runs the earliest event, and returns false if there is none. */
  boolean runNextEvent() {
    Event event = events.pollFirst();
    if (event == null) {
      return false;
    }
    event.sequenceNumber = Event.UNSCHEDULED;
    timeNanos = Math.max(timeNanos, event.timeNanos);
    event.action.run();
    return true;
  }
}
