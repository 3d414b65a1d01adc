package io.commprobe.testing;

import io.commprobe.ProbeException;
import java.nio.ByteBuffer;

/**
 * One send or receive of a message of {@code bytes}. If the buffer's limit is lower than that, the
 * buffer is periodic: it stands for its own content, repeated up to {@code bytes}.
 */
record Transfer(SimulatedRank peer, int tag, ByteBuffer buffer, int bytes) {
  /** Returns this send with a private copy of its buffer. */
  Transfer withCopiedBuffer() {
    int length = buffer.limit();
    return new Transfer(peer, tag, ByteBuffer.allocate(length).put(0, buffer, 0, length), bytes);
  }

  /** Copies the message of {@code send} into this receive, and returns how many bytes it wrote. */
  int copyFrom(Transfer send) {
    if (send.bytes > bytes) {
      throw new ProbeException(
          ProbeException.Kind.CORRUPTION,
          "a message of " + send.bytes + " B arrived for a buffer of " + bytes + " B");
    }
    int sourceLength = send.buffer.limit();
    int length = Math.min(send.bytes, buffer.limit());
    if (length < send.bytes && send.bytes < bytes) {
      return 0; // a periodic buffer cannot hold a truncated message, so it must not look complete
    }
    for (int offset = 0; offset < length; offset += sourceLength) {
      buffer.put(offset, send.buffer, 0, Math.min(sourceLength, length - offset));
    }
    // A whole message into a periodic buffer: a period that differs must stay visible.
    for (int offset = length; offset < sourceLength; offset += length) {
      ByteBuffer period = send.buffer.slice(offset, Math.min(length, sourceLength - offset));
      if (!period.equals(buffer.slice(0, period.limit()))) {
        buffer.put(0, period, 0, period.limit());
        break;
      }
    }
    return length;
  }
}
