package io.commprobe.internal.protocol;

import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Log;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The control messages of one call between this rank and one peer. Frames carry the call's ID, so a
 * late message is never read as a new one, and a frame number, which reveals loss and duplicates.
 */
public final class ControlConnection {
  public static final byte[] EMPTY = {};

  /** At most this many frames of a long message are pending. */
  private static final int FRAMES_IN_FLIGHT = 16;

  /** A rank in a handshake polls each neighbour once in a grace period, so this is ample. */
  static final int ANSWER_GRACE_PERIODS = 4;

  private static final int NO_SIZE = -1;

  public final int peer;
  private final Endpoint self;
  private final ControlPlane control;
  private final PeerChannel channel;
  private final ByteArrayOutputStream fragments = new ByteArrayOutputStream();
  private final Queue<byte[]> arrivedMessages = new ArrayDeque<>();
  private String phase = "";
  private int phaseBytes = NO_SIZE;
  private long callId;
  private int sentCount;
  private int receivedCount;
  private boolean open;
  private long lastReceiveNanos;
  private @Nullable ProbeException pollFailure;

  ControlConnection(Endpoint self, ControlPlane control, PeerChannel channel) {
    this.self = self;
    this.control = control;
    this.channel = channel;
    peer = channel.peer;
  }

  /** Sets the phase that error messages name, such as "in the handshake". */
  public void setPhase(String value) {
    setPhase(value, NO_SIZE);
  }

  /** Sets a phase such as "while timing", and the message size that completes its text. */
  public void setPhase(String value, int bytes) {
    phase = value;
    phaseBytes = bytes;
  }

  public String getPhase() {
    return phaseBytes == NO_SIZE ? phase : phase + " " + phaseBytes + " B messages";
  }

  /** Completes the handshake of a pair call, in which both ranks send the call's description. */
  public void open(String description, long timeoutNanos) {
    setPhase("in the handshake");
    control.setActivePair(this);
    while (true) {
      beginCall(control.allocatePairCallId(channel));
      try {
        sendFrame(Frame.ofText(Frame.HELLO, callId, 0, description));
        long limitNanos = Math.min(timeoutNanos, self.getTimeoutNanos());
        if (!new PairHandshake(self, control, this, description).awaitPeer(limitNanos)) {
          throw CallFailure.createTimeout(self, self.formatRank(peer), limitNanos, getPhase())
              .markMissed(description);
        }
        return;
      } catch (CallFailure failure) {
        if (channel.tag == FrameTransport.NESTED_PAIR_TAG || !failure.isSkippedBy(description)) {
          throw failure;
        }
      }
    }
  }

  /** Counts a pair call that this rank does not make, and fails it on the peer. */
  void reject(CallFailure failure) {
    beginCall(control.allocatePairCallId(channel));
    abort(failure, self.readClock() + self.graceNanos);
    try {
      new PairHandshake(self, control, this, "a pair call with bad input")
          .failCollectiveCallOfPeer();
    } catch (CallFailure peerFailure) {
      Log.LOG.debug("the rejected call has failed on rank {} too", peer, peerFailure);
    }
  }

  void beginCall(long value) {
    callId = value;
    open = true;
  }

  long getCallId() {
    return callId;
  }

  /** Returns whether the peer could be in a collective call without this channel showing it. */
  boolean isOnPairTag() {
    return channel.tag == FrameTransport.PAIR_TAG;
  }

  /** Throws MISMATCH unless the peer's HELLO frame has this description. */
  void verifyHello(Frame hello, String description) {
    if (hello.getText().equals(description)) {
      return;
    }
    CallFailure mismatch = CallFailure.createMismatch(self, description, peer, hello.getText());
    abort(mismatch, self.readClock());
    // If the HELLO is left over from a call that this rank skipped, the peer's ABORT says so.
    long deadline = self.readClock() + ANSWER_GRACE_PERIODS * self.getGraceNanos();
    Frame frame = channel.peek(callId, self.getRemainingNanos(deadline), true);
    while (frame != null && frame.callId == callId) {
      readFrame(0, false);
      frame = channel.peek(callId, self.getRemainingNanos(deadline), true);
    }
    throw mismatch;
  }

  /** Sends a message without waiting for completion. A later wait must complete it. */
  public void post(byte[] message) {
    self.checkInterrupt(); // the peer waits for this message, so it reads the ABORT at once
    sendMessage(message, false, self.getTimeoutNanos());
  }

  /** Sends a message and waits for completion. */
  public void deliver(byte[] message) {
    self.checkInterrupt();
    sendMessage(message, true, self.getTimeoutNanos());
  }

  void sendMessage(byte[] message, boolean waitForAll, long timeoutNanos) {
    for (int start = 0, frameCount = 1; ; start += Frame.MAX_PAYLOAD, frameCount++) {
      int end = Math.min(message.length, start + Frame.MAX_PAYLOAD);
      byte type = end < message.length ? Frame.FRAGMENT : Frame.MESSAGE;
      boolean waits = waitForAll || frameCount % FRAMES_IN_FLIGHT == 0;
      Frame frame = new Frame(type, callId, ++sentCount, Arrays.copyOfRange(message, start, end));
      if (!channel.send(frame, waits ? timeoutNanos : 0) && waits) {
        throw createTimeout();
      }
      if (type == Frame.MESSAGE) {
        return;
      }
    }
  }

  void sendHeartbeat() {
    sendFrame(new Frame(Frame.HEARTBEAT, callId, ++sentCount, EMPTY));
  }

  void sendFrame(Frame frame) {
    channel.send(frame, 0);
  }

  /** Returns the next message, spinning for it. */
  public byte[] receive() {
    if (!awaitMessage(self.getTimeoutNanos(), false)) {
      throw createTimeout();
    }
    return takeMessage();
  }

  /** Reads frames until the timeout, and returns whether a message can be taken. */
  boolean awaitMessage(long timeoutNanos, boolean sleep) {
    long deadline = self.readClock() + timeoutNanos;
    while (!hasMessage()) {
      Frame frame = readFrame(self.getRemainingNanos(deadline), sleep);
      if (frame == null) {
        return false;
      }
      acceptFrame(frame);
      if (frame.type == Frame.FRAGMENT) {
        deadline = self.readClock() + timeoutNanos;
      }
    }
    return true;
  }

  boolean hasMessage() {
    return !arrivedMessages.isEmpty();
  }

  byte[] takeMessage() {
    resetIdleTime();
    return arrivedMessages.remove();
  }

  /** Reads this call's frames that have arrived, since an ABORT may follow unread messages. */
  void readArrivedFrames() {
    Frame next = channel.peek(callId, 0, false);
    while (next != null && (next.callId == callId || !hasMessage())) {
      acceptFrame(consumeFrame(next));
      next = channel.peek(callId, 0, false);
    }
  }

  /** Returns whether the next frame aborts this call. It stays unread. */
  boolean isAbortedByPeer() {
    try {
      Frame next = open ? channel.peek(callId, 0, false) : null;
      return next != null && next.callId == callId && next.type == Frame.ABORT;
    } catch (ProbeException failure) {
      pollFailure = failure; // thrown here, it would skip the transport's clean-up of its wait
      return true;
    }
  }

  void resetIdleTime() {
    lastReceiveNanos = self.readClock();
  }

  /** Returns the time since the last frame from the peer. */
  long getIdleNanos() {
    return self.readClock() - lastReceiveNanos;
  }

  private void acceptFrame(Frame frame) {
    resetIdleTime();
    boolean isNumbered =
        frame.type == Frame.FRAGMENT
            || frame.type == Frame.MESSAGE
            || frame.type == Frame.HEARTBEAT;
    if (!isNumbered || frame.number <= receivedCount) {
      return;
    }
    if (frame.number != ++receivedCount) {
      throw createCorruption("a control message was lost");
    }
    fragments.writeBytes(frame.payload);
    if (frame.type == Frame.MESSAGE) {
      arrivedMessages.add(fragments.toByteArray());
      fragments.reset();
    }
  }

  /** Returns this call's next frame, or null after the timeout. Throws if the peer has left. */
  @Nullable Frame readFrame(long timeoutNanos, boolean sleep) {
    Frame frame = channel.peek(callId, timeoutNanos, sleep);
    return frame == null ? null : consumeFrame(frame);
  }

  private Frame consumeFrame(Frame frame) {
    if (frame.callId > callId) {
      open = false;
      String waiter = self.formatRank(self.rank) + " waited for it " + getPhase();
      throw frame.type == Frame.CLOSED
          ? new CallFailure(
              Kind.FAILED, self.formatRank(peer) + " had closed its probe when " + waiter)
          : new CallFailure(
              Kind.TIMEOUT, self.formatRank(peer) + " had left the call when " + waiter);
    }
    channel.consume();
    if (frame.type == Frame.ABORT) {
      open = false;
      throw CallFailure.decode(frame);
    }
    return frame;
  }

  /**
   * Returns the failure for a wait that returned false, or throws what ended it early: an interrupt
   * or the failure of another rank.
   */
  public CallFailure createTimeout() {
    self.checkInterrupt();
    control.checkActiveCall();
    if (pollFailure != null) {
      throw pollFailure;
    }
    if (open) {
      awaitMessage(self.getGraceNanos() / 8, false);
    }
    return CallFailure.createTimeout(
        self, self.formatRank(peer), self.getTimeoutNanos(), getPhase());
  }

  /** Returns the failure for corrupted data from the peer. */
  public CallFailure createCorruption(String problem) {
    String route =
        " on the way from " + self.formatRank(peer) + " to " + self.formatRank(self.rank);
    return new CallFailure(Kind.CORRUPTION, problem + route + ", " + getPhase());
  }

  /** Notifies the peer, if possible, why this rank leaves the call. It never throws. */
  public void abort(CallFailure failure, long deadline) {
    if (open) {
      open = false;
      try {
        channel.send(
            failure.encode(Frame.ABORT, callId),
            Math.min(self.getGraceNanos(), self.getRemainingNanos(deadline)));
      } catch (RuntimeException | OutOfMemoryError sendFailure) {
        Log.LOG.debug("could not notify rank {} of a failure", peer, sendFailure);
      }
    }
  }
}
