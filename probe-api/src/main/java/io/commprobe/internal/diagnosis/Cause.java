package io.commprobe.internal.diagnosis;

import io.commprobe.links.Symptom;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A component that explains some outliers.
 *
 * @param links the outliers that it explains, the least slow first
 * @param typicalLink the lower quartile of those links, which a slower partner does not distort; if
 *     some were measured in isolation, of these
 * @param slowdown the slowdown of the typical link
 * @param linkCount how many links through the component were measured
 * @param confirmations how many measurements in isolation showed the symptom
 * @param confirmed whether those are enough for a finding
 */
public record Cause(
    Component component,
    Symptom symptom,
    List<LinkHistory> links,
    LinkHistory typicalLink,
    double slowdown,
    int linkCount,
    long confirmations,
    boolean confirmed) {
  /** A cause that this many retests neither confirm nor clear is reported as that. */
  static final int MAX_RETESTS = 8;

  /** Returns how often its links were measured in isolation. */
  int countRetests() {
    return links.stream().mapToInt(link -> link.getRetests().size()).sum();
  }

  /** Returns the symptoms of each link of some causes, the slowest link of a cause first. */
  static Map<LinkHistory, Set<Symptom>> collectSymptoms(List<Cause> causes) {
    Map<LinkHistory, Set<Symptom>> symptoms = new LinkedHashMap<>();
    for (Cause cause : causes) {
      for (int index = cause.links.size() - 1; index >= 0; index--) {
        symptoms
            .computeIfAbsent(cause.links.get(index), unused -> EnumSet.noneOf(Symptom.class))
            .add(cause.symptom);
      }
    }
    return symptoms;
  }
}
