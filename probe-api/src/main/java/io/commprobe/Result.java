package io.commprobe;

import java.util.Set;

/**
 * A value that a probe returns and that can be saved and reported, such as a {@link Measurement}, a
 * {@link SweepResult} or a {@link io.commprobe.links.LinkReport}.
 */
public interface Result {
  /** Returns where and how this was measured. */
  Conditions conditions();

  /** Returns the reasons to trust this less; empty if there are none. */
  Set<Caveat> caveats();
}
