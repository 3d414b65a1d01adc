package io.commprobe.internal.sampling;

import io.commprobe.internal.util.Longs;
import java.util.ArrayList;
import java.util.List;

/**
 * The traffic that the leader requests with one control message. The follower returns the message
 * when it is ready, with its own state in the first fields.
 *
 * @param bursts none at the end of the call
 * @param reservedBytes the buffer size that later passes will probably need
 * @param seed selects the payload
 * @param markerSeed selects the payload of a last short round trip, which shows whether a
 *     duplicated message made the replies early; 0 in a pass that is not timed, which has none
 */
record Pass(List<Burst> bursts, int tag, int reservedBytes, long seed, long markerSeed) {
  /** So many bursts fit in one control frame, and in the bits of {@link #COLLECTIONS}. */
  static final int MAX_BURSTS = 64;

  /** The field with one bit for each burst of the previous pass that had a garbage collection. */
  static final int COLLECTIONS = 0;

  /** The field with the follower's core, at the end of the call. */
  static final int CORE = 1;

  /** The field that is 1 if the follower's loop is not compiled. */
  static final int NOT_COMPILED = 2;

  /** The field that is 1 if a CPU quota limited the follower, at the end of the call. */
  static final int QUOTA_LIMITED = 3;

  private static final int TAG = 4;
  private static final int SEED = 5;
  private static final int MARKER_SEED = 6;
  private static final int FIRST_BURST = 7;
  private static final TrafficPattern[] PATTERNS = TrafficPattern.values();

  @SuppressWarnings("EnumOrdinal") // both ends run the same protocol version
  long[] encode() {
    long[] fields = new long[FIRST_BURST + 2 * bursts.size()];
    fields[TAG] = Longs.pack(tag, reservedBytes);
    fields[SEED] = seed;
    fields[MARKER_SEED] = markerSeed;
    int index = FIRST_BURST;
    for (Burst burst : bursts) {
      fields[index++] = Longs.pack(burst.pattern().ordinal(), burst.bytes());
      fields[index++] = Longs.pack(burst.window(), burst.repetitions());
    }
    return fields;
  }

  static Pass decode(long[] fields) {
    List<Burst> bursts = new ArrayList<>();
    for (int i = FIRST_BURST; i < fields.length; i += 2) {
      bursts.add(
          new Burst(
              PATTERNS[Longs.getHigh(fields[i])],
              Longs.getLow(fields[i]),
              Longs.getHigh(fields[i + 1]),
              Longs.getLow(fields[i + 1])));
    }
    return new Pass(
        bursts,
        Longs.getHigh(fields[TAG]),
        Longs.getLow(fields[TAG]),
        fields[SEED],
        fields[MARKER_SEED]);
  }

  boolean isTimed() {
    return markerSeed != 0;
  }
}
