package io.commprobe.internal.diagnosis;

import io.commprobe.links.Finding.Scope;
import java.util.List;

/**
 * A part of the cluster that links pass through.
 *
 * @param scope the kind of part
 * @param local whether its links are those inside a host
 * @param first the number of the host, the rank or the switch; of a pair, the lower one
 * @param second the higher number of a pair of hosts or ranks, and otherwise 0
 */
public record Component(Scope scope, boolean local, int first, int second) {
  /** Returns whether this is a host's adapter or an uplink, which many paths share. */
  boolean isShared() {
    return !local && (scope == Scope.HOST || scope == Scope.UPLINK);
  }

  /** Returns the ranks that this component consists of; none if it consists of hosts. */
  List<Integer> listRanks() {
    return switch (scope) {
      case LINK -> List.of(first, second);
      case RANK, CPU -> List.of(first);
      case HOST, HOST_PAIR, UPLINK -> List.of();
    };
  }

  /** Returns the time above which a link counts against this component. */
  double getThresholdMicros(Reference reference) {
    return isShared() ? reference.sharedThresholdMicros() : reference.pathThresholdMicros();
  }
}
