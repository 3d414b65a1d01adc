package io.commprobe.monitor;

import io.commprobe.internal.util.Formats;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Symptom;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * A confirmed fault, or its end. A fault of a host or an uplink is one event, however many links it
 * affects; the ranks and values are then those of one of these links. A slowed computation has the
 * scope CPU, one of its ranks at both ends, and no link values.
 *
 * @param change whether the fault began or ended
 * @param rankA the lower rank of the link
 * @param rankB the higher rank of the link
 * @param hostA the host of the lower rank
 * @param hostB the host of the higher rank
 * @param now the values of the retest; both 0 if there are none
 * @param baseline the values that the link was compared with; both 0 if there are none
 * @param scope the kind of component that is at fault
 * @param ranks the ranks at fault, or the two ranks of a link; empty if hosts are at fault
 * @param hosts the hosts at fault, those of the ranks, or those behind an uplink
 * @param symptoms what is wrong; INTERMITTENT if the fault has returned after a recovery
 * @param slowdown the measured time over the baseline's; 0 if either is not known
 * @param sinceStart whether the component has never been faster, so that its peers are the baseline
 * @param elapsed the time from the monitor's start to the change
 */
public record LinkEvent(
    Change change,
    int rankA,
    int rankB,
    String hostA,
    String hostB,
    Speed now,
    Speed baseline,
    Scope scope,
    List<Integer> ranks,
    List<String> hosts,
    Set<Symptom> symptoms,
    double slowdown,
    boolean sinceStart,
    Duration elapsed) {
  private static final int MAX_NAMED_HOSTS = 8;

  /** Whether a fault began or ended. Each fault has one DEGRADED and at most one RECOVERED. */
  public enum Change {
    DEGRADED,
    RECOVERED
  }

  /** The values of a link. The bandwidth is that of the slower direction. */
  public record Speed(double latencyMicros, double bandwidthBytesPerSecond) {
    @Override
    public String toString() {
      return latencyMicros == 0
          ? "no answer"
          : String.format(
              Locale.ROOT, "%.2f us and %.1f MB/s", latencyMicros, bandwidthBytesPerSecond / 1e6);
    }
  }

  /** Copies the collections. */
  public LinkEvent {
    ranks = List.copyOf(ranks);
    hosts = List.copyOf(hosts);
    symptoms = Set.copyOf(symptoms);
  }

  /** Returns whether the fault is a slowed computation, and not one of links. */
  public boolean isComputation() {
    return rankA == rankB;
  }

  /** Returns whether a sample's link is one of those that the fault affects. */
  public boolean includes(LinkSample link) {
    boolean hasA = ranks.isEmpty() ? hosts.contains(link.hostA()) : ranks.contains(link.rankA());
    boolean hasB = ranks.isEmpty() ? hosts.contains(link.hostB()) : ranks.contains(link.rankB());
    boolean isSameKind = hostA.equals(hostB) == link.hostA().equals(link.hostB());
    return switch (scope) {
      case LINK, HOST_PAIR -> hasA && hasB && isSameKind;
      case UPLINK -> hasA != hasB;
      case HOST, RANK -> (hasA || hasB) && isSameKind;
      case CPU -> (hasA || hasB) && !isComputation();
    };
  }

  /** Returns the component at fault as text, such as "host node2". */
  public String describeComponent() {
    String names = Formats.formatList(hosts, MAX_NAMED_HOSTS);
    String members =
        ranks.size() == 1
            ? Formats.formatRank(ranks.get(0), names)
            : (ranks.isEmpty() ? "" : ranks.size() + " ranks of ") + "host " + names;
    return switch (scope) {
      case LINK ->
          "the link between "
              + Formats.formatRank(rankA, hostA)
              + " and "
              + Formats.formatRank(rankB, hostB);
      case HOST_PAIR -> "the link between hosts " + hostA + " and " + hostB;
      case UPLINK ->
          (hosts.containsAll(List.of(hostA, hostB))
                  ? "the network between the switches of "
                  : "the uplink of ")
              + names;
      case CPU -> (isComputation() ? "the computation of " : "the CPU of ") + members;
      case RANK -> ranks.size() == 1 ? members : "the network of " + members;
      case HOST -> members;
    };
  }

  @Override
  public String toString() {
    return describeComponent() + " " + describeChange() + describeValues();
  }

  private String describeChange() {
    if (change == Change.RECOVERED) {
      return "has recovered";
    }
    if (symptoms.contains(Symptom.INTERMITTENT)) {
      return "has an intermittent fault";
    }
    return sinceStart && now.latencyMicros() > 0
        ? "is slower than its peers from the start"
        : sinceStart ? "is faulty from the start" : "has degraded";
  }

  private String describeValues() {
    if (isComputation()) {
      return ": " + Formats.formatFixed(slowdown, 2) + " times as long as before";
    }
    if (change == Change.RECOVERED && now.latencyMicros() == 0) {
      return "";
    }
    if (change == Change.DEGRADED && symptoms.contains(Symptom.CORRUPTION)) {
      return ": corrupted data";
    }
    String comparison = sinceStart ? ", against their " : ", against a baseline of ";
    return ": " + now + (baseline.latencyMicros() == 0 ? "" : comparison + baseline);
  }
}
