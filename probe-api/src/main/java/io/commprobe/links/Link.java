package io.commprobe.links;

import io.commprobe.internal.util.Checks;
import java.util.EnumSet;
import java.util.Set;

/**
 * The values of one link, in single precision. They are all 0 if the link {@linkplain
 * Verdict#FAILED failed}. A link that was retested has the values of its retest.
 *
 * @param rankA the lower rank
 * @param rankB the higher rank
 * @param latencyMicros the one-way time of a 1-byte ping-pong
 * @param transferMicros the one-way time of the test's message size; from A to B if the link is
 *     {@linkplain Flag#DIRECTIONAL directional}
 * @param reverseMicros the same from B to A if the link is directional, otherwise transferMicros
 * @param latencyError the relative half-width of the latency's interval
 * @param transferError the same for the transfer time
 * @param verdict what the test concluded
 * @param flags how the link was measured, and what was seen besides the times
 */
public record Link(
    int rankA,
    int rankB,
    float latencyMicros,
    float transferMicros,
    float reverseMicros,
    float latencyError,
    float transferError,
    Verdict verdict,
    Set<Flag> flags) {
  /** A property of a link's measurement. */
  public enum Flag {
    /** Each direction was timed by itself. */
    DIRECTIONAL,
    /** Other links used an adapter of one of its hosts at the same time. */
    SHARED_ADAPTER,
    /** It stalled, or was slow in only some of its measurements. */
    INTERMITTENT,
    /** It failed because a message did not arrive. */
    TIMED_OUT,
    /** It failed because a message arrived corrupted. */
    CORRUPTED
  }

  /** Checks that the ranks are in order and that the values suit the verdict. */
  public Link {
    Checks.requireBetween("rankA", 0, Integer.MAX_VALUE, rankA);
    Checks.requireBetween("rankB", rankA + 1L, Integer.MAX_VALUE, rankB);
    checkTime("latencyMicros", latencyMicros, verdict);
    checkTime("transferMicros", transferMicros, verdict);
    checkTime("reverseMicros", reverseMicros, verdict);
    Checks.requireNonNegative("latencyError", latencyError);
    Checks.requireNonNegative("transferError", transferError);
    flags = FlagSets.intern(flags);
  }

  /** Creates a link that is directional if its two transfer times differ, and has no other flag. */
  public Link(
      int rankA,
      int rankB,
      float latencyMicros,
      float transferMicros,
      float reverseMicros,
      float latencyError,
      float transferError,
      Verdict verdict) {
    this(
        rankA,
        rankB,
        latencyMicros,
        transferMicros,
        reverseMicros,
        latencyError,
        transferError,
        verdict,
        transferMicros == reverseMicros ? Set.of() : Set.of(Flag.DIRECTIONAL));
  }

  private static void checkTime(String setting, float micros, Verdict verdict) {
    if (verdict != Verdict.FAILED) {
      Checks.requirePositive(setting, micros);
    } else if (micros != 0) {
      throw Checks.createBadInput(setting, "0 for a failed link", micros);
    }
  }

  /** Returns a healthy, symmetric link whose noise is not known. */
  public static Link of(int rankA, int rankB, double latencyMicros, double transferMicros) {
    float transfer = (float) transferMicros;
    return new Link(rankA, rankB, (float) latencyMicros, transfer, transfer, 0, 0, Verdict.OK);
  }

  /** Returns a link that could not be measured. */
  public static Link failed(int rankA, int rankB) {
    return new Link(rankA, rankB, 0, 0, 0, 0, 0, Verdict.FAILED);
  }

  /** Returns the bandwidth of a message of {@code bytes} that takes {@code micros}, or 0 for 0. */
  public static double toBytesPerSecond(int bytes, double micros) {
    return micros == 0 ? 0 : bytes * 1e6 / micros;
  }

  /** Returns this link with another verdict. */
  public Link with(Verdict other) {
    return new Link(
        rankA,
        rankB,
        latencyMicros,
        transferMicros,
        reverseMicros,
        latencyError,
        transferError,
        other,
        flags);
  }

  /** Returns this link with a flag set or cleared. */
  public Link withFlag(Flag flag, boolean value) {
    Set<Flag> changed = EnumSet.of(flag);
    changed.addAll(flags);
    if (!value) {
      changed.remove(flag);
    }
    return new Link(
        rankA,
        rankB,
        latencyMicros,
        transferMicros,
        reverseMicros,
        latencyError,
        transferError,
        verdict,
        changed);
  }

  /** Returns whether a flag is set. */
  public boolean hasFlag(Flag flag) {
    return flags.contains(flag);
  }

  /** Returns the transfer time of the slower direction. */
  public float worseTransferMicros() {
    return Math.max(transferMicros, reverseMicros);
  }

  /** Returns the transfer time of what {@code sender}, one of the two ranks, sends. */
  public float getTransferMicrosFrom(int sender) {
    return sender == rankA ? transferMicros : reverseMicros;
  }
}
