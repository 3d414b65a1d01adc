package io.commprobe.internal.util;

import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns sets of enum constants into bit masks and back. Masks are never saved. */
@SuppressWarnings("EnumOrdinal") // all ranks run the same protocol version
public final class EnumMasks {
  private EnumMasks() {}

  /** Returns the mask of a set. */
  public static int encode(Set<? extends Enum<?>> constants) {
    if (constants instanceof MaskSet<?> known) {
      return known.mask;
    }
    int mask = 0;
    for (Enum<?> constant : constants) {
      mask |= 1 << constant.ordinal();
    }
    return mask;
  }

  /** Returns the set of a mask. */
  public static <E extends Enum<E>> Set<E> decode(Class<E> type, long mask) {
    Set<E> constants = EnumSet.noneOf(type);
    for (E constant : type.getEnumConstants()) {
      if ((mask >> constant.ordinal() & 1) != 0) {
        constants.add(constant);
      }
    }
    return constants;
  }

  /** Returns the immutable set of each mask, at the mask's index. Encoding these takes no time. */
  public static <E extends Enum<E>> List<Set<E>> createAllSets(Class<E> type) {
    List<Set<E>> sets = new ArrayList<>();
    for (int mask = 0; mask < 1 << type.getEnumConstants().length; mask++) {
      sets.add(new MaskSet<>(mask, decode(type, mask)));
    }
    return List.copyOf(sets);
  }

  private static final class MaskSet<E> extends AbstractSet<E> {
    private final int mask;
    private final Set<E> constants;

    MaskSet(int mask, Set<E> constants) {
      this.mask = mask;
      this.constants = constants;
    }

    @Override
    public boolean contains(@Nullable Object element) {
      return constants.contains(element);
    }

    @Override
    public int size() {
      return constants.size();
    }

    @Override
    public Iterator<E> iterator() {
      return Collections.unmodifiableSet(constants).iterator();
    }
  }
}
