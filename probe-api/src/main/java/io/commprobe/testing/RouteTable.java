package io.commprobe.testing;

import io.commprobe.internal.util.Checks;
import io.commprobe.testing.FairShareModel.Hop;
import io.commprobe.testing.FairShareModel.Port;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the adapters and uplinks that a message crosses. */
final class RouteTable {
  /**
   * What the way from one rank to another adds to their link.
   *
   * @param hops the ports with a finite capacity
   */
  record Route(List<Hop> hops, double bandwidthFactor, double extraNanos) {
    static final Route EMPTY = new Route(List.of(), 1, 0);
  }

  /** A full-duplex adapter or uplink, named after its host or switch. */
  private record Device(String name, Port egress, Port ingress) {
    Device(String name) {
      this(name, new Port(), new Port());
    }
  }

  private final class Host {
    final List<Device> rails = new ArrayList<>();
    final List<Device> uplinks = new ArrayList<>();
    int rankCount;

    Host(String name) {
      for (int rail = 0; rail < settings.railCount; rail++) {
        rails.add(new Device(name));
      }
      String setting = "the switches of " + name;
      for (String step : Checks.requireNonNull(setting, settings.switchPathOfHost.apply(name))) {
        uplinks.add(
            uplinkOfSwitch.computeIfAbsent(Checks.requireNonNull(setting, step), Device::new));
      }
    }
  }

  private final NetworkSettings settings;
  private final Map<String, Device> uplinkOfSwitch = new HashMap<>();
  private final List<Host> hostOfRank = new ArrayList<>();
  private final int[] positionOfRank;

  RouteTable(NetworkSettings settings) {
    this.settings = settings;
    positionOfRank = new int[settings.hosts.size()];
    Map<String, Host> hosts = new HashMap<>();
    for (String name : settings.hosts) {
      Host host = hosts.computeIfAbsent(name, Host::new);
      positionOfRank[hostOfRank.size()] = host.rankCount++;
      hostOfRank.add(host);
    }
  }

  /** Returns the route of a message, or null if either host has no working rail. */
  @Nullable Route findRoute(int from, int to, int bytes) {
    Host source = hostOfRank.get(from);
    Host target = hostOfRank.get(to);
    if (source == target) {
      return Route.EMPTY;
    }
    List<Hop> hops = new ArrayList<>();
    if (!addRail(hops, from, true) || !addRail(hops, to, false)) {
      return null;
    }
    int uplinkCount =
        addUplinks(hops, source, target, true) + addUplinks(hops, target, source, false);
    return new Route(
        hops,
        Math.min(getBandwidthFactor(from), getBandwidthFactor(to)),
        getExtraNanos(from)
            + getExtraNanos(to)
            + uplinkCount * settings.uplinkLatencyNanos
            + (bytes >= settings.rendezvousBytes ? settings.rendezvousNanos : 0));
  }

  private double getBandwidthFactor(int rank) {
    return Checks.requirePositive(
        "the bandwidth factor of a position",
        settings.bandwidthFactorOfPosition.applyAsDouble(positionOfRank[rank]));
  }

  private double getExtraNanos(int rank) {
    double micros = settings.extraMicrosOfPosition.applyAsDouble(positionOfRank[rank]);
    return 1e3 * Checks.requireNonNegative("the extra latency of a position", micros);
  }

  /** Adds the rank's own rail or the next that works, and returns false if none does. */
  private boolean addRail(List<Hop> hops, int rank, boolean outbound) {
    Host host = hostOfRank.get(rank);
    int railCount = host.rails.size();
    for (int offset = 0; offset < railCount; offset++) {
      int index = (positionOfRank[rank] * railCount / host.rankCount + offset) % railCount;
      Device rail = host.rails.get(index);
      double bytesPerSecond = settings.rails.getBytesPerSecond(rail.name, index);
      if (bytesPerSecond != 0) {
        addHop(hops, rail, outbound, bytesPerSecond);
        return true;
      }
    }
    return false;
  }

  /** Adds the uplinks of the switches above {@code host} but not {@code other}, and counts them. */
  private int addUplinks(List<Hop> hops, Host host, Host other, boolean outbound) {
    int count = 0;
    for (Device uplink : host.uplinks) {
      if (!other.uplinks.contains(uplink)) {
        addHop(hops, uplink, outbound, settings.uplinkCapacityOfSwitch.applyAsDouble(uplink.name));
        count++;
      }
    }
    return count;
  }

  private static void addHop(
      List<Hop> hops, Device device, boolean outbound, double bytesPerSecond) {
    if (Double.isFinite(requireCapacity(device.name, bytesPerSecond))) {
      hops.add(new Hop(outbound ? device.egress : device.ingress, bytesPerSecond / 1e9));
    }
  }

  /** Returns the capacity of a host's adapter or a switch's uplink, which may be infinite. */
  static double requireCapacity(String name, double bytesPerSecond) {
    if (!(bytesPerSecond > 0)) {
      throw Checks.createBadInput("the bytesPerSecond of " + name, "above 0", bytesPerSecond);
    }
    return bytesPerSecond;
  }
}
