package io.commprobe.internal.linktest;

import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.Link;
import io.commprobe.links.RoundSummary;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

/** Measures rounds of concurrent links. All ranks call. */
final class RoundRunner {
  /** The link count, the worst latency and the worst transfer time precede the outcomes. */
  private static final int HEADER_LENGTH = 3;

  private final int rank;
  private final HostIndex hosts;
  private final CollectiveCall call;
  private final LinkMeter meter;
  private final int bytes;
  private final DeadEndpoints dead;

  RoundRunner(int rank, HostIndex hosts, CollectiveCall call, LinkMeter meter, int bytes) {
    this.rank = rank;
    this.hosts = hosts;
    this.call = call;
    this.meter = meter;
    this.bytes = bytes;
    dead = new DeadEndpoints(hosts);
  }

  /**
   * Measures one round, and returns its summary without a total.
   *
   * @param partners the partner of each rank, or -1
   * @param sink receives this rank's link, if it has one
   */
  RoundSummary runRound(long round, IntUnaryOperator partners, Consumer<LinkObservation> sink) {
    int scheduled = partners.applyAsInt(rank);
    int partner = scheduled < 0 || dead.isDead(rank, scheduled) ? -1 : scheduled;
    LinkObservation observation = meter.measureConcurrently(partner);
    long[] local = new long[HEADER_LENGTH];
    if (observation != null) {
      Link link = observation.link();
      boolean shared =
          !observation.hasFailed()
              && !hosts.isSameHost(rank, partner)
              && (sharesAdapter(partners, rank) || sharesAdapter(partners, partner));
      sink.accept(observation.withLink(link.withFlag(Link.Flag.SHARED_ADAPTER, shared)));
      // The bits of positive doubles are ordered as the doubles are.
      local =
          Longs.concat(
              new long[] {
                rank < partner && !observation.hasFailed() ? 1 : 0,
                Double.doubleToLongBits(link.latencyMicros()),
                Double.doubleToLongBits(link.worseTransferMicros())
              },
              dead.encodeOutcome(rank, partner, link.hasFlag(Link.Flag.TIMED_OUT)));
    }
    long[] all = call.reduce(local, RoundRunner::merge);
    dead.update(Arrays.copyOfRange(all, HEADER_LENGTH, all.length));
    return new RoundSummary(
        round,
        (int) all[0],
        Double.longBitsToDouble(all[1]),
        Link.toBytesPerSecond(bytes, Double.longBitsToDouble(all[2])),
        0);
  }

  private static long[] merge(long[] first, long[] second) {
    long[] merged = Longs.concat(first, Arrays.copyOfRange(second, HEADER_LENGTH, second.length));
    merged[0] += second[0];
    merged[1] = Math.max(first[1], second[1]);
    merged[2] = Math.max(first[2], second[2]);
    return merged;
  }

  /** Returns whether another rank of a rank's host has a link to another host. */
  private boolean sharesAdapter(IntUnaryOperator partners, int member) {
    for (int other : hosts.getRanks(hosts.getHost(member))) {
      int partner = other == member ? -1 : partners.applyAsInt(other);
      if (partner >= 0 && !hosts.isSameHost(other, partner)) {
        return true;
      }
    }
    return false;
  }
}
