package io.commprobe.testing;

import io.commprobe.internal.util.Checks;
import io.commprobe.testing.FairShareModel.Hop;
import io.commprobe.testing.FairShareModel.Port;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Finds the adapters and uplinks that a message crosses. */
final class RouteTable {
  /** A full-duplex adapter or uplink, named after its host or rack. */
  private record Device(String name, Port egress, Port ingress) {
    Device(String name) {
      this(name, new Port(), new Port());
    }
  }

  private final NetworkSettings settings;
  private final List<Device> adapterOfRank = new ArrayList<>();
  private final List<Device> uplinkOfRank = new ArrayList<>();

  RouteTable(NetworkSettings settings) {
    this.settings = settings;
    Map<String, Device> adapters = new HashMap<>();
    Map<String, Device> uplinks = new HashMap<>();
    for (String host : settings.hosts()) {
      String rack = Checks.requireNonNull("the rack of " + host, settings.rackOfHost().apply(host));
      adapterOfRank.add(adapters.computeIfAbsent(host, Device::new));
      uplinkOfRank.add(uplinks.computeIfAbsent(rack, Device::new));
    }
  }

  /** Returns the ports with a finite capacity on the way from one rank to another. */
  List<Hop> findRoute(int from, int to) {
    List<Hop> route = new ArrayList<>();
    addHops(
        route, adapterOfRank.get(from), adapterOfRank.get(to), settings.adapterCapacityOfHost());
    addHops(route, uplinkOfRank.get(from), uplinkOfRank.get(to), settings.uplinkCapacityOfRack());
    return route;
  }

  private static void addHops(
      List<Hop> route, Device source, Device target, ToDoubleFunction<String> capacityOfName) {
    if (!source.name.equals(target.name)) {
      addHop(route, source.egress, source.name, capacityOfName.applyAsDouble(source.name));
      addHop(route, target.ingress, target.name, capacityOfName.applyAsDouble(target.name));
    }
  }

  private static void addHop(List<Hop> route, Port port, String name, double bytesPerSecond) {
    if (!(bytesPerSecond > 0)) {
      throw Checks.createBadInput("the bytesPerSecond of " + name, "above 0", bytesPerSecond);
    }
    if (Double.isFinite(bytesPerSecond)) {
      route.add(new Hop(port, bytesPerSecond / 1e9));
    }
  }
}
