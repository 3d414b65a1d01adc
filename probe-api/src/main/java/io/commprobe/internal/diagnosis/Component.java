package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Link;
import org.jspecify.annotations.Nullable;

/**
 * A part of the cluster that links pass through.
 *
 * @param local whether it carries shared-memory links rather than network links
 * @param first a host, a rank, a group of hosts, or the lower of two
 * @param second the higher of two hosts or ranks, the level of a group, or 0
 */
record Component(Kind kind, boolean local, int first, int second) {
  enum Kind {
    UPLINK,
    HOST,
    HOST_PAIR,
    RANK,
    LINK
  }

  private static final Kind[] KINDS = Kind.values();
  private static final int PAIR_BITS = 40;

  /** Returns the component of a kind at a rank's end of a link, if there is one. */
  static @Nullable Component find(
      Kind kind, int level, Link link, int rank, HostIndex hosts, Topology topology) {
    int partner = link.rankA() + link.rankB() - rank;
    int host = hosts.getHost(rank);
    int partnerHost = hosts.getHost(partner);
    boolean local = host == partnerHost;
    return switch (kind) {
      case UPLINK ->
          topology.getGroup(level, host) == topology.getGroup(level, partnerHost)
              ? null
              : new Component(kind, false, topology.getGroup(level, host), level);
      case HOST -> local && rank > partner ? null : new Component(kind, local, host, 0);
      case HOST_PAIR -> host < partnerHost ? new Component(kind, false, host, partnerHost) : null;
      case RANK -> new Component(kind, local, rank, 0);
      case LINK -> rank < partner ? new Component(kind, local, rank, partner) : null;
    };
  }

  /** Returns a key of 44 bits. */
  @SuppressWarnings("EnumOrdinal") // all ranks run the same protocol version
  long encode() {
    return (2L * kind.ordinal() + (local ? 1 : 0)) << PAIR_BITS
        | WeightedPair.pack(0, first, second);
  }

  static Component decode(long key) {
    int high = (int) (key >> PAIR_BITS);
    return new Component(
        KINDS[high / 2], high % 2 == 1, WeightedPair.getFirst(key), WeightedPair.getSecond(key));
  }
}
