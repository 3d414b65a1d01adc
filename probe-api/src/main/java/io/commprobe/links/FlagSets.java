package io.commprobe.links;

import io.commprobe.internal.util.EnumMasks;
import java.util.List;
import java.util.Set;

/** One immutable set for each combination of link flags, so that millions of links share them. */
final class FlagSets {
  private static final List<Set<Link.Flag>> SETS = EnumMasks.createAllSets(Link.Flag.class);

  private FlagSets() {}

  static Set<Link.Flag> get(int mask) {
    return SETS.get(mask);
  }

  static Set<Link.Flag> intern(Set<Link.Flag> flags) {
    return get(EnumMasks.encode(flags));
  }
}
