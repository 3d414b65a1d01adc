package io.commprobe.internal.monitor;

import io.commprobe.internal.monitor.SharedState.Absence;
import io.commprobe.internal.protocol.Rendezvous;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Reducer;
import io.commprobe.links.Finding.Scope;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Tells dead ranks and hosts from late ones, which still send heartbeats between their steps. */
final class LivenessDetector {
  /** A rank is dead after this many timeouts without a frame from it. */
  private static final double DEAD_TIMEOUTS = 2.5;

  /** So that one long pause of the whole application makes no rank dead. */
  private static final int MIN_MISSED_CALLS = 4;

  private static final int HEARTBEATS_UNTIL_DEAD = 8;

  private final Endpoint self;
  private final HostIndex hosts;
  private final Rendezvous rendezvous;
  private final SharedState state;
  private final long deadNanos;
  private long lastHeartbeatNanos;
  private int heartbeatsSinceCall;

  LivenessDetector(Endpoint self, HostIndex hosts, Rendezvous rendezvous, SharedState state) {
    this.self = self;
    this.hosts = hosts;
    this.rendezvous = rendezvous;
    this.state = state;
    deadNanos = (long) (DEAD_TIMEOUTS * self.timeoutNanos);
    lastHeartbeatNanos = self.readClock();
  }

  boolean isHeartbeatDue(long now) {
    return now - lastHeartbeatNanos >= deadNanos / HEARTBEATS_UNTIL_DEAD;
  }

  void sendHeartbeats(long step) {
    lastHeartbeatNanos = self.readClock();
    rendezvous.sendHeartbeats(step);
    heartbeatsSinceCall++;
  }

  /** Returns the faults that this rank reports alone, because it has long been in no majority. */
  List<Fault> listLocalFaults() {
    if (heartbeatsSinceCall < HEARTBEATS_UNTIL_DEAD) {
      return List.of();
    }
    long round = state.getRoundCount();
    List<Integer> deadPeers = listSilentRemotePeers(HEARTBEATS_UNTIL_DEAD + 1);
    // Peers that were cut off together may have sent their last frames at different times.
    if (!deadPeers.isEmpty()
        && listSilentRemotePeers(HEARTBEATS_UNTIL_DEAD / 2).equals(listSilentRemotePeers(0))) {
      Scope scope = hosts.countHosts() == 1 ? Scope.RANK : Scope.HOST;
      return List.of(Fault.openUnreachable(scope, self.rank, deadPeers.get(0), hosts, round));
    }
    Scope scope =
        hosts.countHosts() == 1 || hosts.countHosts() == self.size ? Scope.LINK : Scope.HOST_PAIR;
    return deadPeers.stream()
        .filter(peer -> !state.isCovered(self.rank, peer, true))
        .map(peer -> Sample.createFailed(self.rank, peer, round))
        .map(sample -> Fault.open(scope, Fault.Cause.FAILED, self.rank, sample))
        .toList();
  }

  private List<Integer> listSilentRemotePeers(int heartbeatCount) {
    return rendezvous.listSilentNeighbours(heartbeatCount).stream()
        .filter(peer -> hosts.countHosts() == 1 || !hosts.isSameHost(self.rank, peer))
        .toList();
  }

  /**
   * Returns the ranks of a call, and opens and closes the faults of ranks that do not answer.
   *
   * @param ageNanos the time since the monitor started, the same on all ranks
   */
  BitSet updatePresence(Reducer reducer, long ageNanos) {
    heartbeatsSinceCall = 0;
    List<Integer> liveNeighbours = rendezvous.takeLiveNeighbours();
    BitSet present = new BitSet();
    Map<Integer, Absence> absences = new TreeMap<>();
    if (rendezvous.getPresentCount() == self.size) {
      present.set(0, self.size);
      lastHeartbeatNanos = self.readClock();
    } else {
      present = reduceRanks(reducer, List.of(self.rank));
      BitSet live = reduceRanks(reducer, liveNeighbours);
      live.or(present);
      for (int rank = live.nextClearBit(0); rank < self.size; rank = live.nextClearBit(rank + 1)) {
        Absence absence = state.getAbsences().getOrDefault(rank, new Absence(ageNanos, 0));
        absences.put(rank, new Absence(absence.sinceNanos(), absence.missedCount() + 1));
      }
    }
    state.setAbsences(absences);
    for (Fault fault : state.listFaults()) {
      if (fault.cause() == Fault.Cause.UNREACHABLE && !absences.containsKey(fault.rank())) {
        state.closeFault(fault);
      }
    }
    for (int rank : absences.keySet()) {
      openFaultIfDead(rank, present, ageNanos);
    }
    return present;
  }

  private void openFaultIfDead(int rank, BitSet present, long ageNanos) {
    if (!isDead(rank, ageNanos) || isKnownUnreachable(rank)) {
      return;
    }
    List<Integer> ranksOfHost = hosts.getRanks(hosts.getHost(rank));
    boolean isHostDead = ranksOfHost.stream().allMatch(other -> isDead(other, ageNanos));
    if (isHostDead || ranksOfHost.stream().anyMatch(present::get)) {
      Scope scope = isHostDead ? Scope.HOST : Scope.RANK;
      state.putFault(
          Fault.openUnreachable(scope, rank, present.nextSetBit(0), hosts, state.getRoundCount()));
    }
  }

  private boolean isKnownUnreachable(int rank) {
    return state.listFaults().stream()
        .filter(fault -> fault.cause() == Fault.Cause.UNREACHABLE)
        .anyMatch(
            fault ->
                fault.scope() == Scope.RANK
                    ? fault.rank() == rank
                    : hosts.isSameHost(fault.rank(), rank));
  }

  private boolean isDead(int rank, long ageNanos) {
    Absence absence = state.getAbsences().get(rank);
    return absence != null
        && absence.missedCount() >= MIN_MISSED_CALLS
        && ageNanos - absence.sinceNanos() >= deadNanos;
  }

  private static BitSet reduceRanks(Reducer reducer, List<Integer> localRanks) {
    BitSet local = new BitSet();
    localRanks.forEach(local::set);
    return BitSet.valueOf(
        reducer.reduce(
            local.toLongArray(),
            (first, second) -> {
              BitSet union = BitSet.valueOf(first);
              union.or(BitSet.valueOf(second));
              return union.toLongArray();
            }));
  }
}
