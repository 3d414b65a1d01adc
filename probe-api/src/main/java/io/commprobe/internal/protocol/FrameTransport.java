package io.commprobe.internal.protocol;

import io.commprobe.ProbeException;
import io.commprobe.internal.transport.BufferPool;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.NativeCommunicator;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends and receives frames, and holds the channel of each peer and control tag. */
final class FrameTransport {
  static final int PAIR_TAG = 0;
  static final int COLLECTIVE_TAG = 1;

  /** For pair calls inside a collective call, which have call IDs of their own. */
  static final int NESTED_PAIR_TAG = 2;

  static final int FIRST_RENDEZVOUS_TAG = 3;
  static final int RENDEZVOUS_TAG_COUNT = 4;

  private final Endpoint self;
  private final ControlPlane control;
  private final BufferPool.Slot sendSlot;
  private final BufferPool.Slot receiveSlot;
  private final Map<Long, PeerChannel> channels = new HashMap<>();

  FrameTransport(Endpoint self, ControlPlane control) {
    this.self = self;
    this.control = control;
    sendSlot = self.buffers.newSlot();
    receiveSlot = self.buffers.newSlot();
  }

  PeerChannel getChannel(int peer, int tag) {
    long key = (long) peer << 3 | tag;
    PeerChannel channel = channels.get(key);
    if (channel == null) {
      channel = new PeerChannel(self, control, this, peer, tag);
      channels.put(key, channel);
    }
    return channel;
  }

  /** Returns every channel that has been used. */
  List<PeerChannel> listChannels() {
    return new ArrayList<>(channels.values());
  }

  /** Returns whether the send has completed. If not, it stays pending. */
  boolean send(Frame frame, int peer, int tag, long timeoutNanos) {
    byte[] bytes = frame.encode();
    boolean sent = false;
    try {
      sent = self.comm.send(sendSlot.resize(bytes.length).put(0, bytes), peer, tag, timeoutNanos);
      return sent;
    } finally {
      if (!sent) {
        sendSlot.release();
      }
    }
  }

  /** Returns the next frame, or null after the timeout. */
  @Nullable Frame receive(int peer, int tag, long timeoutNanos) {
    if (timeoutNanos == 0
        && self.comm instanceof NativeCommunicator library
        && !library.mayHaveMessage(peer, tag)) {
      return null;
    }
    ByteBuffer buffer = receiveSlot.resize(Frame.MAX_BYTES).putLong(0, 0);
    boolean received = false;
    try {
      received = self.comm.receive(buffer, peer, tag, timeoutNanos);
    } finally {
      if (!received) {
        receiveSlot.release();
      }
    }
    Frame frame = received ? Frame.decode(buffer) : null;
    if (received && frame == null) {
      throw new ProbeException(
          ProbeException.Kind.CORRUPTION,
          "a control message from rank " + peer + " arrived corrupted");
    }
    return frame;
  }
}
