package io.commprobe.internal.protocol;

import io.commprobe.internal.transport.Endpoint;
import org.jspecify.annotations.Nullable;

/**
 * The wait for the peer of a pair call.
 *
 * <p>The peer may be in a collective call instead, where it reads only its tree neighbours. So if
 * the neighbour on the path to the peer has entered a collective call, a PAIR_WAITING frame is
 * routed to the peer, and the mismatch fails that collective call on all ranks, this one included.
 */
final class PairHandshake {
  private final Endpoint self;
  private final ControlPlane control;
  private final ControlConnection connection;
  private final String description;
  private @Nullable PeerChannel nextHop;

  /** The collective call that the PAIR_WAITING frame was sent to, or 0 before that. */
  private long collectiveCallId;

  PairHandshake(
      Endpoint self, ControlPlane control, ControlConnection connection, String description) {
    this.self = self;
    this.control = control;
    this.connection = connection;
    this.description = description;
  }

  /** Returns whether the peer made the same call before the timeout. Throws on a mismatch. */
  boolean awaitPeer(long timeoutNanos) {
    long deadline = self.readClock() + timeoutNanos;
    // Counting intervals as well ends the wait on a mock whose clock stands still.
    for (long remaining = timeoutNanos; remaining > 0; ) {
      long interval = connection.isOnPairTag() ? Math.min(remaining, self.graceNanos) : remaining;
      Frame frame = readAnswer(interval);
      if (frame == null) {
        remaining -= interval;
        queryCollectiveCall();
      } else if (frame.type == Frame.HELLO) {
        connection.verifyHello(frame, description);
        return true;
      }
      remaining = Math.min(remaining, self.getRemainingNanos(deadline));
    }
    return false;
  }

  /** After this rank has rejected the call, fails a collective call that the peer made instead. */
  void failCollectiveCallOfPeer() {
    queryCollectiveCall();
    if (collectiveCallId != 0) {
      readAnswer(ControlConnection.ANSWER_GRACE_PERIODS * self.graceNanos);
    }
  }

  private @Nullable Frame readAnswer(long timeoutNanos) {
    Frame frame = connection.readFrame(timeoutNanos, true);
    if (frame != null && frame.type == Frame.IN_COLLECTIVE) {
      CallFailure mismatch = CallFailure.decode(frame);
      control.abortCollectiveCall(collectiveCallId, mismatch);
      throw mismatch;
    }
    return frame;
  }

  private void queryCollectiveCall() {
    if (collectiveCallId != 0 || !connection.isOnPairTag()) {
      return;
    }
    nextHop = nextHop == null ? control.findNextHop(connection.peer) : nextHop;
    Frame frame = nextHop.peek(control.getNextCollectiveCallId(), 0, false);
    if (frame != null && frame.type == Frame.HELLO) {
      collectiveCallId = frame.callId;
      String payload = self.rank + " " + connection.getCallId() + " " + description;
      nextHop.send(Frame.ofText(Frame.PAIR_WAITING, frame.callId, connection.peer, payload), 0);
    }
  }

  /** Throws MISMATCH, on both ranks, if this rank has not made the pair call that a frame names. */
  static void answerQuery(
      Endpoint self, FrameTransport frames, Frame query, String collectiveDescription) {
    String[] fields = query.getText().split(" ", 3);
    PeerChannel channel = frames.getChannel(Integer.parseInt(fields[0]), FrameTransport.PAIR_TAG);
    long pairCallId = Long.parseLong(fields[1]);
    if (pairCallId > channel.getLastCallId()) {
      CallFailure mismatch =
          CallFailure.createMismatch(
              self, collectiveDescription + " on all ranks", channel.peer, fields[2]);
      channel.send(mismatch.encode(Frame.IN_COLLECTIVE, channel.allocateCallId(pairCallId)), 0);
      throw mismatch;
    }
  }
}
