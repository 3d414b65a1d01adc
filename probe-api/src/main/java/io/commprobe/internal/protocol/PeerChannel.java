package io.commprobe.internal.protocol;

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
  private final FrameTransport frames;
  private @Nullable Frame buffered;
  private long lastCallId;
  private @Nullable Frame lastReceived;

  PeerChannel(Endpoint self, FrameTransport frames, int peer, int tag) {
    this.self = self;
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

  boolean isClosedByPeer() {
    return buffered != null && buffered.type == Frame.CLOSED;
  }

  /** Returns whether the send has completed. Nothing is sent to a peer that has closed. */
  boolean send(Frame frame, long timeoutNanos) {
    return isClosedByPeer() || frames.send(frame, peer, tag, timeoutNanos);
  }

  /**
   * Returns the first frame with at least this call ID and leaves it buffered, or returns null
   * after the timeout.
   *
   * @param sleep whether to wait off the CPU
   */
  @Nullable Frame peek(long minCallId, long timeoutNanos, boolean sleep) {
    self.checkInterrupt();
    long deadline = self.readClock() + timeoutNanos;
    while (buffered == null || buffered.callId < minCallId) {
      buffered = null;
      if (sleep && self.getRemainingNanos(deadline) > 0) {
        self.comm.await(peer, tag, self.getRemainingNanos(deadline));
      }
      buffered = frames.receive(peer, tag, self.getRemainingNanos(deadline));
      if (buffered == null) {
        self.checkInterrupt();
        return null;
      }
      lastReceived = buffered;
    }
    return buffered;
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
