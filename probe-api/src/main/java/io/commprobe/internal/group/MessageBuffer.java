package io.commprobe.internal.group;

import io.commprobe.group.BufferKind;
import io.commprobe.internal.sampling.Payload;
import java.nio.ByteBuffer;

/**
 * One message as the application holds it and as the transport sees it. For {@link
 * BufferKind#JAVA_ARRAY} these are an array and a native copy, as in Open MPI's Java bindings.
 */
final class MessageBuffer {
  private final ByteBuffer transportBuffer;
  private final ByteBuffer applicationBuffer;
  private final boolean copied;

  MessageBuffer(SlotList slots, BufferKind kind, int capacity) {
    copied = kind == BufferKind.JAVA_ARRAY;
    transportBuffer = slots.acquireSlot().resize(capacity);
    applicationBuffer = copied ? ByteBuffer.allocate(capacity) : transportBuffer;
  }

  void setLength(int bytes) {
    transportBuffer.limit(bytes);
    applicationBuffer.limit(bytes);
  }

  ByteBuffer getTransportBuffer() {
    return transportBuffer;
  }

  ByteBuffer getApplicationBuffer() {
    return applicationBuffer;
  }

  void clear() {
    Payload.clear(applicationBuffer);
    copyToTransport();
  }

  void copyToTransport() {
    if (copied) {
      transportBuffer.put(0, applicationBuffer.array(), 0, applicationBuffer.limit());
    }
  }

  void copyFromTransport() {
    if (copied) {
      transportBuffer.get(0, applicationBuffer.array(), 0, applicationBuffer.limit());
    }
  }
}
