package io.commprobe.internal.monitor;

import io.commprobe.monitor.LinkEvent;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** A {@link LinkEvent} for Java Flight Recorder. */
@Name("io.commprobe.LinkChange")
@Label("Link Change")
@Category("commprobe")
@StackTrace(false)
final class LinkChangeEvent extends Event {
  String change = "";
  String scope = "";
  String hosts = "";
  int rankA;
  int rankB;
  String hostA = "";
  String hostB = "";
  double latencyMicros;
  double bandwidthBytesPerSecond;
  double baselineLatencyMicros;
  double baselineBandwidthBytesPerSecond;

  static void commitEvent(LinkEvent source) {
    LinkChangeEvent event = new LinkChangeEvent();
    event.change = source.change().name();
    event.scope = source.scope().name();
    event.hosts = String.join(",", source.hosts());
    event.rankA = source.rankA();
    event.rankB = source.rankB();
    event.hostA = source.hostA();
    event.hostB = source.hostB();
    event.latencyMicros = source.now().latencyMicros();
    event.bandwidthBytesPerSecond = source.now().bandwidthBytesPerSecond();
    event.baselineLatencyMicros = source.baseline().latencyMicros();
    event.baselineBandwidthBytesPerSecond = source.baseline().bandwidthBytesPerSecond();
    event.commit();
  }
}
