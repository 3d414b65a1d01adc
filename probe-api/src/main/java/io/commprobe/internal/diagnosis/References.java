package io.commprobe.internal.diagnosis;

/** Where the expected times of links come from: their peers, a baseline or a limit. */
public interface References {
  /** Returns the reference of one metric of a link, or {@link Reference#NONE}. */
  Reference getReference(LinkObservation observation, Metric metric);
}
