package io.commprobe.internal.monitor;

import io.commprobe.internal.monitor.Fault.Cause;
import io.commprobe.internal.monitor.SharedState.Absence;
import io.commprobe.internal.protocol.Rendezvous;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Reducer;
import io.commprobe.links.Finding.Scope;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
  private final FaultTable localFaults;
  private long lastHeartbeatNanos;
  private int heartbeatsSinceCall;
  private int attemptsSinceCall;

  LivenessDetector(Endpoint self, HostIndex hosts, Rendezvous rendezvous, SharedState state) {
    this.self = self;
    this.hosts = hosts;
    this.rendezvous = rendezvous;
    this.state = state;
    localFaults = new FaultTable(hosts);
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

  void countAttempt() {
    attemptsSinceCall++;
  }

  /** Returns the faults that this rank reports alone, because it has long been in no majority. */
  List<FaultTable.Entry> updateLocalFaults(long elapsedNanos) {
    localFaults.setTime(elapsedNanos, 0);
    if (Math.min(heartbeatsSinceCall, attemptsSinceCall) >= HEARTBEATS_UNTIL_DEAD) {
      findLocalFaults().forEach(localFaults::recordBad);
    }
    return localFaults.listEntries();
  }

  private List<Fault> findLocalFaults() {
    List<Integer> deadPeers = listSilentRemotePeers(HEARTBEATS_UNTIL_DEAD + 1);
    // Peers that were cut off together may have sent their last frames at different times.
    boolean isCutOff =
        listSilentRemotePeers(HEARTBEATS_UNTIL_DEAD / 2).equals(listSilentRemotePeers(0));
    List<Fault> faults = new ArrayList<>(createLocalFaults(deadPeers, Cause.TIMEOUT, isCutOff));
    List<Integer> corrupted = rendezvous.listCorruptedNeighbours();
    faults.addAll(createLocalFaults(corrupted, Cause.CORRUPTION, corrupted.size() > 1));
    return faults;
  }

  private List<Fault> createLocalFaults(List<Integer> peers, Cause cause, boolean isOwnFault) {
    if (isOwnFault && !peers.isEmpty()) {
      Scope scope = hosts.countHosts() == 1 ? Scope.RANK : Scope.HOST;
      Cause named = cause == Cause.TIMEOUT ? Cause.UNREACHABLE : cause;
      return List.of(Fault.ofFailure(scope, named, self.rank, peers.get(0), hosts));
    }
    Scope scope =
        hosts.countHosts() == 1 || hosts.countHosts() == self.size ? Scope.LINK : Scope.HOST_PAIR;
    return peers.stream()
        .filter(peer -> !state.faults.isCovered(self.rank, peer, true))
        // When a host's adapter recovers, its peers answer one after another.
        .filter(peer -> !localFaults.isCovered(self.rank, peer, true))
        .map(peer -> Fault.ofFailure(scope, cause, self.rank, peer, hosts))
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
    attemptsSinceCall = 0;
    localFaults.listOpen().forEach(localFaults::recordGood);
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
    Set<Fault.Key> deadKeys = new HashSet<>();
    for (int rank : absences.keySet()) {
      List<Integer> ranksOfHost = hosts.getRanks(hosts.getHost(rank));
      boolean isHostDead = ranksOfHost.stream().allMatch(other -> isDead(other, ageNanos));
      boolean isKnown =
          state.faults.listOpen(Cause.UNREACHABLE).stream().anyMatch(f -> f.contains(hosts, rank));
      if (isHostDead
          || (!isKnown && isDead(rank, ageNanos) && ranksOfHost.stream().anyMatch(present::get))) {
        Scope scope = isHostDead ? Scope.HOST : Scope.RANK;
        Fault fault = Fault.ofFailure(scope, Cause.UNREACHABLE, rank, present.nextSetBit(0), hosts);
        if (deadKeys.add(fault.getKey(hosts))) {
          state.faults.recordBad(fault);
        }
      }
    }
    for (Fault fault : state.faults.listOpen(Cause.UNREACHABLE)) {
      if (absences.keySet().stream().noneMatch(rank -> fault.contains(hosts, rank))) {
        state.faults.recordGood(fault);
      }
    }
    return present;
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
