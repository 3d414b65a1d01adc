package io.commprobe.links;

import io.commprobe.internal.util.Checks;
import java.util.EnumSet;
import java.util.Set;

/**
 * The values of one link, in single precision. A time that was not measured is 0, and all are 0 if
 * the link {@linkplain Verdict#FAILED failed}. A link that was retested has the values of its best
 * measurement.
 *
 * @param rankA the lower rank
 * @param rankB the higher rank
 * @param latencyMicros the one-way time of a 1-byte ping-pong
 * @param transferMicros the one-way time of the test's message size; from A to B if the link is
 *     {@linkplain Flag#DIRECTIONAL directional}
 * @param reverseMicros the same from B to A if the link is directional, otherwise transferMicros
 * @param latencyError the relative half-width of the latency's interval
 * @param transferError how much the transfer's samples varied, relative to it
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
    CORRUPTED,
    /** Its latency was measured while a rank waited for a CPU, so it is only an upper bound. */
    LATENCY_CPU_WAIT,
    /** Its transfer times are minima and not medians, because a rank waited for a CPU. */
    TRANSFER_MINIMUM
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
    if (verdict != Verdict.FAILED && latencyMicros + transferMicros + reverseMicros == 0) {
      throw Checks.createBadInput("latencyMicros or transferMicros", "above 0", 0);
    }
    flags = FlagSets.intern(flags);
  }

  private static void checkTime(String setting, float micros, Verdict verdict) {
    Checks.requireNonNegative(setting, micros);
    if (verdict == Verdict.FAILED && micros != 0) {
      throw Checks.createBadInput(setting, "0 for a failed link", micros);
    }
  }

  /** Returns a healthy, symmetric link whose noise is not known. */
  public static Link of(int rankA, int rankB, double latencyMicros, double transferMicros) {
    float transfer = (float) transferMicros;
    return new Link(
        rankA, rankB, (float) latencyMicros, transfer, transfer, 0, 0, Verdict.OK, Set.of());
  }

  /** Returns a healthy link with a transfer time for each direction. */
  public static Link of(
      int rankA, int rankB, double latencyMicros, double transferMicros, double reverseMicros) {
    return new Link(
        rankA,
        rankB,
        (float) latencyMicros,
        (float) transferMicros,
        (float) reverseMicros,
        0,
        0,
        Verdict.OK,
        Set.of(Flag.DIRECTIONAL));
  }

  /** Returns a link that could not be measured. */
  public static Link failed(int rankA, int rankB) {
    return new Link(rankA, rankB, 0, 0, 0, 0, 0, Verdict.FAILED, Set.of());
  }

  /**
   * Returns the bandwidth of a message of {@code bytes} that takes {@code micros}, or 0 for 0. An
   * unknown size of 0 bytes stands for one MB.
   */
  public static double toBytesPerSecond(int bytes, double micros) {
    return micros == 0 ? 0 : (bytes == 0 ? 1e6 : bytes) * 1e6 / micros;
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
    if (hasFlag(flag) == value) {
      return this;
    }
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
