package io.commprobe.internal.diagnosis;

import io.commprobe.links.Finding;
import io.commprobe.links.Symptom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * What a set of observations shows against some references.
 *
 * @param causes the causes of all outliers, confirmed or not: shared components first, and among
 *     those the largest slowdown first
 * @param noisy whether slow single paths were too many to be faults, and are left out
 */
public record Diagnosis(
    Fabric fabric,
    References references,
    ObservationSet observations,
    List<Cause> causes,
    boolean noisy) {
  /** Finds the causes of every symptom. */
  public static Diagnosis of(Fabric fabric, References references, ObservationSet observations) {
    List<Cause> causes = new ArrayList<>();
    for (Symptom symptom : Symptom.values()) {
      LinkClassifier classifier = new LinkClassifier(references, symptom);
      causes.addAll(RootCauseAnalysis.findCauses(fabric, classifier, observations.getHistories()));
    }
    // A stall's size says little about its link, and most stalls do not recur.
    causes.sort(
        Comparator.<Cause, Boolean>comparing(cause -> !cause.component().isShared())
            .thenComparingDouble(
                cause -> cause.symptom() == Symptom.INTERMITTENT ? 0 : -cause.slowdown()));
    return new Diagnosis(fabric, references, observations, causes, false);
  }

  /** Returns the findings of the confirmed causes, the largest slowdown first. */
  public List<Finding> listFindings(int bytes) {
    return new FindingBuilder(this, bytes).build();
  }

  LinkClassifier getClassifier(Cause cause) {
    return new LinkClassifier(references, cause.symptom());
  }

  List<Cause> listConfirmedCauses() {
    return causes.stream().filter(Cause::confirmed).toList();
  }
}
