package io.commprobe.internal;

import io.commprobe.Communicator;
import io.commprobe.PingPong;
import io.commprobe.Probe;
import io.commprobe.ProbeException;
import io.commprobe.ProbeOptions;
import io.commprobe.Progress;
import io.commprobe.group.Collective;
import io.commprobe.group.GroupOptions;
import io.commprobe.group.GroupResult;
import io.commprobe.group.LoadResult;
import io.commprobe.group.Operation;
import io.commprobe.group.OperationsResult;
import io.commprobe.internal.group.GroupRunner;
import io.commprobe.internal.linktest.LinkTestRunner;
import io.commprobe.internal.load.LoadRunner;
import io.commprobe.internal.monitor.DefaultLinkMonitor;
import io.commprobe.internal.pair.DefaultPingPong;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.placement.PlacementRunner;
import io.commprobe.internal.protocol.CallGuard;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Checks;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Schedule;
import io.commprobe.links.Topology;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.monitor.MonitorOptions;
import io.commprobe.placement.CommunicationGraph;
import io.commprobe.placement.Placement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The one implementation of {@link Probe}. It wires the layers together. */
public final class DefaultProbe implements Probe {
  private final Endpoint self;
  private final ControlPlane control;
  private final CallGuard guard;
  private final PairRunner pairs;
  private final GroupRunner groups;

  /** Creates a probe that owns the communicator. */
  public DefaultProbe(Communicator communicator, ProbeOptions options) {
    self =
        new Endpoint(
            Checks.requireNonNull("communicator", communicator),
            Checks.requireNonNull("options", options));
    control = new ControlPlane(self);
    guard = new CallGuard(self, control);
    pairs = new PairRunner(self, control);
    groups = new GroupRunner(self, control, guard);
  }

  @Override
  public int rank() {
    return self.rank;
  }

  @Override
  public int size() {
    return self.size;
  }

  @Override
  public List<String> hosts() {
    return self.description.hosts();
  }

  @Override
  public PingPong with(int peer) {
    guard.checkUsable();
    Checks.requirePair(self.size, self.rank, peer);
    return createPingPong(Math.min(self.rank, peer), Math.max(self.rank, peer), false);
  }

  @Override
  public PingPong between(int rankA, int rankB) {
    guard.checkUsable();
    try {
      Checks.requirePair(self.size, rankA, rankB);
    } catch (ProbeException badInput) {
      throw self.size == 2 ? guard.rejectCall(1 - self.rank, badInput) : guard.rejectCall(badInput);
    }
    return createPingPong(rankA, rankB, self.size > 2);
  }

  private PingPong createPingPong(int from, int to, boolean allRanksCall) {
    return new DefaultPingPong(self, control, guard, pairs, from, to, allRanksCall);
  }

  @Override
  public LinkReport links(LinkOptions options) {
    Schedule schedule = resolveSchedule(requireArgument("options", options).schedule());
    return guard.runCall(() -> LinkTestRunner.run(self, control, pairs, schedule, options));
  }

  @Override
  public LinkMonitor monitor(MonitorOptions options) {
    Schedule schedule = resolveSchedule(requireArgument("options", options).schedule());
    return guard.runCall(
        () -> DefaultLinkMonitor.start(self, control, guard, pairs, schedule, options));
  }

  @Override
  public Placement computePlacement(CommunicationGraph graph, Topology topology) {
    return new PlacementRunner(self, control, guard, pairs)
        .computePlacement(requireArgument("graph", graph), requireArgument("topology", topology));
  }

  @Override
  public Placement computePlacement(Map<Integer, Long> bytesByNeighbour) {
    return new PlacementRunner(self, control, guard, pairs)
        .computePlacement(requireArgument("bytesByNeighbour", bytesByNeighbour));
  }

  /** Returns the argument of a collective call, or fails the call on all ranks if it is null. */
  private <T> T requireArgument(String name, T value) {
    try {
      return Checks.requireNonNull(name, value);
    } catch (ProbeException badInput) {
      throw guard.rejectCall(badInput);
    }
  }

  private Schedule resolveSchedule(Optional<Schedule> given) {
    try {
      Checks.requireSeveralRanks(self.size);
      Schedule schedule = given.isPresent() ? given.get() : Schedule.hostAware(hosts());
      if (schedule.ranks() != self.size) {
        throw Checks.createBadInput(
            "the schedule's ranks", self.size + " as in the job", schedule.ranks());
      }
      return schedule;
    } catch (ProbeException badInput) {
      throw guard.rejectCall(badInput);
    }
  }

  @Override
  public GroupResult measureCollective(Collective collective, GroupOptions options) {
    return groups.measureCollective(collective, options);
  }

  @Override
  public GroupResult measureExchange(List<Integer> neighbours, GroupOptions options) {
    return groups.measureExchange(neighbours, options);
  }

  @Override
  public OperationsResult measureOperations(
      List<Operation> operations, Consumer<Progress> listener) {
    return groups.measureOperations(operations, listener);
  }

  @Override
  public LoadResult measureLoad(Topology topology) {
    requireArgument("topology", topology);
    return guard.runCall(() -> LoadRunner.run(self, control, pairs, groups, topology));
  }

  @Override
  public void close() {
    guard.close();
  }
}
