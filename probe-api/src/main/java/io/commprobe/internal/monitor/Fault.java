package io.commprobe.internal.monitor;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.Finding.Scope;
import io.commprobe.monitor.LinkEvent;
import java.nio.LongBuffer;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A confirmed fault.
 *
 * @param rank for the scopes RANK and HOST, the end of the sample's link that is at fault
 * @param sample the latest bad sample
 * @param openedRound the round in which the fault was confirmed
 * @param recheckRound the round from which a retest is due
 * @param recovering whether the last retest was good
 */
record Fault(
    Scope scope,
    Cause cause,
    int rank,
    Sample sample,
    long openedRound,
    long recheckRound,
    boolean recovering) {

  /** What was observed. */
  enum Cause {
    LATENCY,
    BANDWIDTH,
    FAILED,
    /** The ranks neither take part in rounds nor send heartbeats. */
    UNREACHABLE
  }

  /** What identifies a fault while its values change. */
  record Key(Scope scope, Cause cause, long component) {}

  private static final int MIN_RECHECK_ROUNDS = 2;

  /** Each retest of a dead link leaves messages pending in the transport, so retests get rarer. */
  private static final int BACKOFF_DIVISOR = 8;

  static Fault open(Scope scope, Cause cause, int rank, Sample sample) {
    return new Fault(
        scope, cause, rank, sample, sample.round(), sample.round() + MIN_RECHECK_ROUNDS, false);
  }

  /** Returns the fault of a rank or host that does not answer {@code peer}. */
  static Fault openUnreachable(Scope scope, int rank, int peer, HostIndex hosts, long round) {
    // Of two hosts, neither can tell whether the other or the link between them is dead.
    Scope pairScope = hosts.countRanks() == 2 ? Scope.LINK : Scope.HOST_PAIR;
    boolean isPair = hosts.countRanks() == 2 || (scope == Scope.HOST && hosts.countHosts() == 2);
    return open(
        isPair ? pairScope : scope,
        Cause.UNREACHABLE,
        rank,
        Sample.createFailed(rank, peer, round));
  }

  @SuppressWarnings("EnumOrdinal") // all ranks run the same protocol version
  static Fault read(LongBuffer input) {
    return new Fault(
        Scope.values()[(int) input.get()],
        Cause.values()[(int) input.get()],
        (int) input.get(),
        Sample.read(input),
        input.get(),
        input.get(),
        input.get() != 0);
  }

  @SuppressWarnings("EnumOrdinal") // all ranks run the same protocol version
  void write(LongStream.Builder output) {
    sample.write(output.add(scope.ordinal()).add(cause.ordinal()).add(rank));
    output.add(openedRound).add(recheckRound).add(recovering ? 1 : 0);
  }

  boolean isDead() {
    return cause == Cause.FAILED || cause == Cause.UNREACHABLE;
  }

  boolean hasOneEnd() {
    return scope == Scope.RANK || scope == Scope.HOST;
  }

  Key getKey(HostIndex hosts) {
    long component =
        switch (scope) {
          case HOST -> hosts.getHost(rank);
          case HOST_PAIR -> packHostPair(hosts, sample.rankA(), sample.rankB());
          case LINK -> sample.getPair();
          default -> rank;
        };
    return new Key(scope, cause, component);
  }

  /** Returns whether this fault explains a bad link between two ranks. */
  boolean covers(HostIndex hosts, int rankA, int rankB) {
    // A fault of the network says nothing about shared memory, nor the reverse.
    if (cause != Cause.UNREACHABLE
        && hosts.isSameHost(rankA, rankB) != hosts.isSameHost(sample.rankA(), sample.rankB())) {
      return false;
    }
    return switch (scope) {
      case HOST -> hosts.isSameHost(rank, rankA) || hosts.isSameHost(rank, rankB);
      case HOST_PAIR ->
          packHostPair(hosts, rankA, rankB) == packHostPair(hosts, sample.rankA(), sample.rankB());
      case LINK -> Longs.pack(Math.min(rankA, rankB), Math.max(rankA, rankB)) == sample.getPair();
      default -> rank == rankA || rank == rankB;
    };
  }

  private static long packHostPair(HostIndex hosts, int rankA, int rankB) {
    int hostA = hosts.getHost(rankA);
    int hostB = hosts.getHost(rankB);
    return Longs.pack(Math.min(hostA, hostB), Math.max(hostA, hostB));
  }

  /** Returns this fault after a retest that showed no recovery. */
  Fault withBadRetest(Sample retest) {
    long backoff = isDead() ? (retest.round() - openedRound) / BACKOFF_DIVISOR : 0;
    return new Fault(
        scope,
        cause,
        rank,
        retest.hasFailed() == isDead() ? retest : sample,
        openedRound,
        retest.round() + Math.max(MIN_RECHECK_ROUNDS, backoff),
        false);
  }

  /** Returns this fault after its first good retest. */
  Fault withGoodRetest(Sample retest) {
    return new Fault(scope, cause, rank, sample, openedRound, retest.round() + 1, true);
  }

  LinkEvent toEvent(
      LinkEvent.Change change, Sample values, List<String> hostOfEachRank, int bytes) {
    String hostA = hostOfEachRank.get(sample.rankA());
    String hostB = hostOfEachRank.get(sample.rankB());
    List<Integer> ranks =
        switch (scope) {
          case LINK -> List.of(sample.rankA(), sample.rankB());
          case RANK -> List.of(rank);
          default -> List.of();
        };
    return new LinkEvent(
        change,
        sample.rankA(),
        sample.rankB(),
        hostA,
        hostB,
        values.getSpeed(bytes),
        values.getReferenceSpeed(bytes),
        scope,
        ranks,
        hasOneEnd() ? List.of(hostOfEachRank.get(rank)) : List.of(hostA, hostB),
        java.util.Set.of(),
        0,
        false,
        java.time.Duration.ZERO);
  }
}
