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
 */
public record Diagnosis(
    Fabric fabric, References references, ObservationSet observations, List<Cause> causes) {
  /** Finds the causes of every symptom. */
  public static Diagnosis of(Fabric fabric, References references, ObservationSet observations) {
    record Rated(Cause cause, double slowdown) {}
    List<Rated> causes = new ArrayList<>();
    for (Symptom symptom : Symptom.values()) {
      LinkClassifier classifier = new LinkClassifier(references, symptom);
      for (Cause cause :
          RootCauseAnalysis.findCauses(fabric, classifier, observations.getHistories())) {
        // A stall's size says little about its link, and most stalls do not recur.
        boolean isStall = symptom == Symptom.INTERMITTENT;
        causes.add(new Rated(cause, isStall ? 0 : classifier.getSlowdown(cause.getTypicalLink())));
      }
    }
    causes.sort(
        Comparator.<Rated, Boolean>comparing(rated -> !rated.cause.component().isShared())
            .thenComparingDouble(rated -> -rated.slowdown));
    return new Diagnosis(
        fabric, references, observations, causes.stream().map(Rated::cause).toList());
  }

  /** Returns the findings of the confirmed causes, the largest slowdown first. */
  public List<Finding> listFindings(int bytes) {
    return new FindingBuilder(this, bytes).build();
  }

  LinkClassifier getClassifier(Cause cause) {
    return new LinkClassifier(references, cause.symptom());
  }
}
