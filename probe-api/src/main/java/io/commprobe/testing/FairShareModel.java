package io.commprobe.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;

/**
 * Transfers as fluid flows that share ports with max-min fairness. When a flow starts or finishes,
 * only the flows that are connected to it through shared ports get new rates.
 */
final class FairShareModel {
  /** One direction of an adapter or uplink. */
  static final class Port {
    private final List<Flow> flows = new ArrayList<>();
    private double capacity;
    private double unallocatedCapacity;
    private int unallocatedFlowCount;
    private long visitNumber;

    /** Returns whether the flows use the whole capacity, apart from rounding errors. */
    boolean isSaturated() {
      return !flows.isEmpty() && unallocatedCapacity < 1e-9 * capacity;
    }

    private double getFairShare() {
      return unallocatedCapacity / unallocatedFlowCount;
    }
  }

  /** A port on a flow's route, and its capacity in bytes per nanosecond at the time of the send. */
  record Hop(Port port, double capacity) {}

  private final class Flow {
    final List<Hop> route;
    final double maxRate;
    final DoubleConsumer onFinish;
    final EventQueue.Event finishEvent = new EventQueue.Event(() -> finishFlow(this));
    double remainingBytes;
    double rate;
    double updateNanos;
    boolean unallocated;

    Flow(double bytes, double maxRate, List<Hop> route, DoubleConsumer onFinish) {
      remainingBytes = bytes;
      this.maxRate = maxRate;
      this.route = route;
      this.onFinish = onFinish;
    }
  }

  private final EventQueue events;
  private long visitCount;

  FairShareModel(EventQueue events) {
    this.events = events;
  }

  /**
   * Schedules a flow of at most {@code maxRate} bytes per nanosecond. {@code onFinish} receives the
   * time at which its last byte is sent.
   */
  void scheduleFlow(
      double startNanos, double bytes, double maxRate, List<Hop> route, DoubleConsumer onFinish) {
    Flow flow = new Flow(bytes, maxRate, route, onFinish);
    events.scheduleEvent(new EventQueue.Event(() -> startFlow(flow)), startNanos);
  }

  private void startFlow(Flow flow) {
    for (Hop hop : flow.route) {
      hop.port.capacity = hop.capacity;
      hop.port.flows.add(flow);
    }
    updateRates(flow.route);
  }

  private void finishFlow(Flow flow) {
    for (Hop hop : flow.route) {
      hop.port.flows.remove(flow);
    }
    updateRates(flow.route);
    flow.onFinish.accept(events.getTimeNanos());
  }

  // Progressive filling: flows that their own link limits get their rates first, then the flows of
  // the port with the smallest fair share.
  private void updateRates(List<Hop> changedRoute) {
    List<Port> ports = new ArrayList<>();
    List<Flow> flows = new ArrayList<>();
    collectComponent(changedRoute, ports, flows);
    while (!flows.isEmpty()) {
      Port bottleneck = findBottleneck(ports);
      double share = bottleneck.getFairShare();
      boolean linkLimited = false;
      for (Flow flow : flows) {
        if (flow.maxRate <= share) {
          allocateRate(flow, flow.maxRate);
          linkLimited = true;
        }
      }
      if (!linkLimited) {
        for (Flow flow : bottleneck.flows) {
          if (flow.unallocated) {
            allocateRate(flow, share);
          }
        }
      }
      flows.removeIf(flow -> !flow.unallocated);
    }
  }

  private void collectComponent(List<Hop> route, List<Port> ports, List<Flow> flows) {
    visitCount++;
    collectPorts(route, ports);
    for (int index = 0; index < ports.size(); index++) {
      for (Flow flow : ports.get(index).flows) {
        if (!flow.unallocated) {
          flow.unallocated = true;
          flows.add(flow);
          collectPorts(flow.route, ports);
        }
      }
    }
  }

  private void collectPorts(List<Hop> route, List<Port> ports) {
    for (Hop hop : route) {
      Port port = hop.port;
      if (port.visitNumber != visitCount) {
        port.visitNumber = visitCount;
        port.unallocatedCapacity = port.capacity;
        port.unallocatedFlowCount = port.flows.size();
        ports.add(port);
      }
    }
  }

  private static Port findBottleneck(List<Port> ports) {
    ports.removeIf(port -> port.unallocatedFlowCount == 0);
    Port bottleneck = ports.get(0);
    for (Port port : ports) {
      if (port.getFairShare() < bottleneck.getFairShare()) {
        bottleneck = port;
      }
    }
    return bottleneck;
  }

  private void allocateRate(Flow flow, double rate) {
    flow.unallocated = false;
    for (Hop hop : flow.route) {
      hop.port.unallocatedCapacity -= rate;
      hop.port.unallocatedFlowCount--;
    }
    if (rate != flow.rate) {
      double nowNanos = events.getTimeNanos();
      double sentBytes = flow.rate * (nowNanos - flow.updateNanos);
      flow.remainingBytes = Math.max(0, flow.remainingBytes - sentBytes);
      flow.updateNanos = nowNanos;
      flow.rate = rate;
      events.scheduleEvent(flow.finishEvent, nowNanos + flow.remainingBytes / rate);
    }
  }
}
