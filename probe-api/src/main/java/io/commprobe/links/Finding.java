package io.commprobe.links;

import java.util.List;
import java.util.Set;

/**
 * The simplest cause that explains some slow or failed links.
 *
 * @param scope the kind of component that is at fault
 * @param ranks the ranks at fault, or the two ranks of a link; empty if hosts are at fault
 * @param hosts the hosts concerned; for an uplink, all hosts below its switch
 * @param verdict {@link Verdict#FAILED} if none of its links could be measured, else {@link
 *     Verdict#SLOW}
 * @param links how many links this explains
 * @param description the evidence, such as "node2: all 12 links at 0.25x of the reference
 *     bandwidth"
 * @param symptoms what is wrong with the links
 * @param direction the direction in which the bandwidth is too low
 * @param badLinks the worst of its links, at most 8
 * @param slowdown the measured time over the reference time; infinite if the links failed
 */
public record Finding(
    Scope scope,
    List<Integer> ranks,
    List<String> hosts,
    Verdict verdict,
    long links,
    String description,
    Set<Symptom> symptoms,
    Direction direction,
    List<BadLink> badLinks,
    double slowdown) {
  /** The kind of component that a finding names. */
  public enum Scope {
    /** One link between two ranks. */
    LINK,
    /** The network links of some ranks of one host, such as those on a second adapter. */
    RANK,
    /** The links between two hosts. */
    HOST_PAIR,
    /** The links of one host. */
    HOST,
    /** The links that leave one switch, or all links of a dead switch. */
    UPLINK,
    /** Ranks whose shared-memory links are slow too. This is not a fault of the network. */
    CPU
  }

  /**
   * A bad link beside the times that it was judged against: its tier's reference, or the limit that
   * it missed.
   *
   * @param link the measured values
   * @param symptoms what is wrong with it
   * @param direction the slow direction, seen from the link's lower rank
   * @param referenceLatencyMicros what its latency was compared with; 0 if there is nothing
   * @param referenceTransferMicros what its transfer times were compared with; 0 if there is
   *     nothing
   */
  public record BadLink(
      Link link,
      Set<Symptom> symptoms,
      Direction direction,
      float referenceLatencyMicros,
      float referenceTransferMicros) {
    /** Copies the symptoms. */
    public BadLink {
      symptoms = Set.copyOf(symptoms);
    }
  }

  /** Copies the collections. */
  public Finding {
    ranks = List.copyOf(ranks);
    hosts = List.copyOf(hosts);
    symptoms = Set.copyOf(symptoms);
    badLinks = List.copyOf(badLinks);
  }

  /** Returns a stub of a finding of low bandwidth, without links. */
  public static Finding of(Scope scope, List<String> hosts, double slowdown) {
    return new Finding(
        scope,
        List.of(),
        hosts,
        Verdict.SLOW,
        0,
        String.join(", ", hosts) + ": slow",
        Set.of(Symptom.BANDWIDTH),
        Direction.BOTH,
        List.of(),
        slowdown);
  }

  @Override
  public String toString() {
    return description;
  }
}
