package io.commprobe.internal.linktest;

import io.commprobe.internal.diagnosis.Diagnosis;
import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.diagnosis.ObservationSet;
import io.commprobe.internal.diagnosis.RankPair;
import io.commprobe.internal.diagnosis.RetestPlanner;
import java.util.function.Function;

/**
 * Measures outliers in isolation until their causes are confirmed or cleared. It is deterministic
 * and communicates only through its network, so either one rank or all can run it.
 */
public final class Retester {
  /** The size of the first batch of retests. Each later one is as large as all before it. */
  private static final int MIN_BATCH_SIZE = 8;

  /** Where retests are measured. */
  public interface Network {
    /** Measures one link while all others are idle. */
    LinkObservation measure(RankPair pair);

    /** Returns whether a link may be measured. */
    boolean isUsable(RankPair pair);

    /** Returns whether there is time for one more measurement of this kind. */
    boolean hasTime(boolean essential);
  }

  private Retester() {}

  /** Adds retests to the observations, and returns the final diagnosis. */
  public static Diagnosis run(
      ObservationSet observations, Function<ObservationSet, Diagnosis> diagnose, Network network) {
    int count = 0;
    while (true) {
      Diagnosis diagnosis = diagnose.apply(observations);
      int countBefore = count;
      for (RetestPlanner.Retest retest :
          RetestPlanner.plan(diagnosis, network::isUsable, Math.max(MIN_BATCH_SIZE, count))) {
        if (network.hasTime(retest.essential())) {
          observations.addRetest(network.measure(retest.pair()));
          count++;
        }
      }
      if (count == countBefore) {
        return diagnosis;
      }
    }
  }
}
