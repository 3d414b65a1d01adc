package io.commprobe.internal.diagnosis;

import io.commprobe.links.Symptom;
import java.util.List;

/**
 * A component that explains some outliers.
 *
 * @param links the outliers that it explains, the least slow first
 * @param linkCount how many links through the component were measured
 * @param confirmations how many measurements in isolation showed the symptom
 * @param confirmed whether those are enough for a finding
 */
public record Cause(
    Component component,
    Symptom symptom,
    List<LinkHistory> links,
    int linkCount,
    long confirmations,
    boolean confirmed) {
  /** A cause that this many retests neither confirm nor clear is reported as that. */
  static final int MAX_RETESTS = 8;

  /** Returns the links that were measured in isolation, or all if none was. */
  List<LinkHistory> getBestKnownLinks() {
    List<LinkHistory> retested = links.stream().filter(LinkHistory::isRetested).toList();
    return retested.isEmpty() ? links : retested;
  }

  /** Returns the lower quartile of those links, which a slower partner does not distort. */
  LinkHistory getTypicalLink() {
    List<LinkHistory> known = getBestKnownLinks();
    return known.get((known.size() - 1) / 4);
  }

  /** Returns how often its links were measured in isolation. */
  int countRetests() {
    return links.stream().mapToInt(link -> link.getRetests().size()).sum();
  }
}
