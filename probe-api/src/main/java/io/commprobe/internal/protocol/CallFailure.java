package io.commprobe.internal.protocol;

import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Formats;
import org.jspecify.annotations.Nullable;

/**
 * A failure whose message already names ranks, hosts and phase, so that it can be sent as it is.
 */
public final class CallFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int MAX_CHARACTERS = 600; // fits one frame in any encoding
  private static final int NO_DIGEST = 0;

  public final Kind kind;

  /** The digest of the call's description, if the failure is that a rank did not join the call. */
  private final int missedCallDigest;

  CallFailure(Kind kind, String message) {
    this(kind, message, null, NO_DIGEST);
  }

  private CallFailure(Kind kind, String message, @Nullable Throwable cause, int missedCallDigest) {
    super(message, cause, false, false);
    this.kind = kind;
    this.missedCallDigest = missedCallDigest;
  }

  /** Returns a {@code CallFailure} as it is, and anything else as a failure of this rank. */
  public static CallFailure of(Throwable thrown, Endpoint self, String phase) {
    if (thrown instanceof CallFailure failure) {
      return failure;
    }
    String prefix = self.formatRank(self.rank) + " failed " + phase + ": ";
    return thrown instanceof ProbeException known
        ? new CallFailure(known.kind(), prefix + known.getMessage(), known, NO_DIGEST)
        : new CallFailure(Kind.FAILED, prefix + thrown, thrown, NO_DIGEST);
  }

  static CallFailure createTimeout(Endpoint self, String peers, long timeoutNanos, String phase) {
    return new CallFailure(
        Kind.TIMEOUT,
        Formats.formatTimeout(self.formatRank(self.rank), peers, timeoutNanos, phase));
  }

  /** Returns the same message whichever of the two ranks is given first. */
  static CallFailure createMismatch(Endpoint self, String localCall, int peer, String peerCall) {
    String local = self.formatRank(self.rank) + " called " + localCall;
    String remote = self.formatRank(peer) + " called " + peerCall;
    return new CallFailure(
        Kind.MISMATCH, self.rank < peer ? local + ", but " + remote : remote + ", but " + local);
  }

  /** Returns this failure, marked as the timeout of the handshake of a call. */
  CallFailure markMissed(String description) {
    return new CallFailure(kind, String.valueOf(getMessage()), null, computeDigest(description));
  }

  boolean isMissedCall() {
    return missedCallDigest != NO_DIGEST;
  }

  /** Returns whether this is the timeout of another call, which this rank must have skipped. */
  boolean isSkippedBy(String description) {
    return isMissedCall() && missedCallDigest != computeDigest(description);
  }

  /** Returns whether a link may be the cause: a timeout or corrupted data. */
  public boolean isLinkFailure() {
    return kind == Kind.TIMEOUT || kind == Kind.CORRUPTION;
  }

  private static int computeDigest(String description) {
    return description.hashCode() | Integer.MIN_VALUE;
  }

  static CallFailure decode(Frame frame) {
    String text = frame.getText();
    int separator = text.indexOf(' ');
    Kind kind = Kind.valueOf(text.substring(0, separator));
    // The peer's transport being broken does not break the local one.
    return new CallFailure(
        kind == Kind.BROKEN ? Kind.FAILED : kind,
        text.substring(separator + 1),
        null,
        frame.number);
  }

  Frame encode(byte type, long callId) {
    String text = kind + " " + getMessage();
    return Frame.ofText(
        type, callId, missedCallDigest, text.substring(0, Math.min(text.length(), MAX_CHARACTERS)));
  }

  ProbeException toException() {
    return new ProbeException(kind, String.valueOf(getMessage()), getCause());
  }
}
