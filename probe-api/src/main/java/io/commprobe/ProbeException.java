package io.commprobe;

import org.jspecify.annotations.Nullable;

/** Every failure of this library. The message names the cause; {@link #kind()} classifies it. */
public class ProbeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Why a call failed. */
  public enum Kind {
    /** An argument, a setting or a file is not valid, or the call is not allowed here. */
    BAD_INPUT,
    /** Ranks made different calls or were given different settings. */
    MISMATCH,
    /** A rank did not answer before the deadline. The probe can be used again. */
    TIMEOUT,
    /** Data arrived corrupted. */
    CORRUPTION,
    /**
     * A rank was interrupted, ran out of memory, threw or closed its probe, or a file could not be
     * written.
     */
    FAILED,
    /** The transport cannot recover. Every later call on this probe fails at once. */
    BROKEN
  }

  private final Kind kind;

  /** Creates an exception without a cause. */
  public ProbeException(Kind kind, String message) {
    this(kind, message, null);
  }

  /** Creates an exception with a cause. */
  public ProbeException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** Returns why the call failed. */
  public Kind kind() {
    return kind;
  }
}
