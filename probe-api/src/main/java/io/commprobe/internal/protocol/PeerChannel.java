package io.commprobe.internal.protocol;

import io.commprobe.ProbeException;
import io.commprobe.internal.transport.Endpoint;
import org.jspecify.annotations.Nullable;

/**
 * The frames to and from one peer on one control tag. Call IDs only increase, so a frame of an
 * earlier call is dropped, and one of a later call stays buffered until this rank gets there.
 */
final class PeerChannel {
  final int peer;
  final int tag;
  private final Endpoint self;
  private final ControlPlane control;
  private final FrameTransport frames;
  private @Nullable Frame buffered;
  private long lastCallId;
  private boolean sawCorruption;
  private @Nullable Frame lastReceived;

  PeerChannel(Endpoint self, ControlPlane control, FrameTransport frames, int peer, int tag) {
    this.self = self;
    this.control = control;
    this.frames = frames;
    this.peer = peer;
    this.tag = tag;
  }

  /** Returns the next pair call's ID, which is at least {@code minCallId}. */
  long allocateCallId(long minCallId) {
    lastCallId = Math.max(lastCallId + 1, minCallId);
    return lastCallId;
  }

  long getLastCallId() {
    return lastCallId;
  }

  /** Returns the newest frame received since the last call of this method, even a dropped one. */
  @Nullable Frame takeLastReceived() {
    Frame frame = lastReceived;
    lastReceived = null;
    return frame;
  }

  /** Returns whether a corrupted frame has arrived since the last call of this method. */
  boolean takeCorruption() {
    boolean result = sawCorruption;
    sawCorruption = false;
    return result;
  }

  boolean isClosedByPeer() {
    return buffered != null && buffered.type == Frame.CLOSED;
  }

  /** Returns whether the send has completed. Nothing is sent to a peer that has closed. */
  boolean send(Frame frame, long timeoutNanos) {
    return isClosedByPeer() || frames.send(frame, peer, tag, timeoutNanos);
  }

  /**
   * Returns the first frame with at least this call ID and leaves it buffered, or returns null
   * after the timeout. A long wait throws on an interrupt, or if the enclosing call has failed.
   *
   * @param sleep whether to wait off the CPU
   */
  @Nullable Frame peek(long minCallId, long timeoutNanos, boolean sleep) {
    long deadline = self.readClock() + timeoutNanos;
    // Counting intervals as well ends the wait on a mock whose clock stands still.
    for (long remaining = timeoutNanos; buffered == null || buffered.callId < minCallId; ) {
      long interval = Math.min(remaining, control.pollNanos);
      buffered = receiveFrame(interval, sleep);
      if (buffered == null) {
        if (interval == control.pollNanos) {
          self.checkInterrupt();
          if (tag == FrameTransport.NESTED_PAIR_TAG) {
            control.checkActiveCall();
          }
        }
        remaining -= interval;
        if (remaining <= 0) {
          return null;
        }
      }
      remaining = Math.min(remaining, self.getRemainingNanos(deadline));
    }
    return buffered;
  }

  private @Nullable Frame receiveFrame(long timeoutNanos, boolean sleep) {
    long deadline = self.readClock() + timeoutNanos;
    if (sleep && timeoutNanos > 0) {
      self.comm.await(peer, tag, timeoutNanos);
    }
    try {
      Frame frame = frames.receive(peer, tag, self.getRemainingNanos(deadline));
      lastReceived = frame == null ? lastReceived : frame;
      return frame;
    } catch (ProbeException failure) {
      sawCorruption |= failure.kind() == ProbeException.Kind.CORRUPTION;
      throw failure;
    }
  }

  /** Discards the frame that {@link #peek} returned. */
  void consume() {
    buffered = null;
  }

  /**
   * Discards all frames that have arrived except the newest, which stays buffered if it has at
   * least this call ID.
   */
  @Nullable Frame skipToNewest(long minCallId) {
    Frame newest = null;
    while (peek(minCallId, 0, false) != null && !isClosedByPeer()) {
      newest = buffered;
      consume();
    }
    buffered = buffered == null ? newest : buffered;
    return buffered;
  }
}
