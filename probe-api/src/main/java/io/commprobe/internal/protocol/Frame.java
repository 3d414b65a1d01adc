package io.commprobe.internal.protocol;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** One control message: a checksum, a length, a type, a call ID, a number and a payload. */
final class Frame {
  /** Small enough for every MPI to send eagerly. */
  static final int MAX_BYTES = 2048;

  private static final int HEADER_BYTES = 21;
  static final int MAX_PAYLOAD = MAX_BYTES - HEADER_BYTES;

  /** The sender has entered the call that the payload describes. */
  static final byte HELLO = 1;

  /** A fragment of a message that continues in the next frame. */
  static final byte FRAGMENT = 2;

  /** A message, or its last fragment. */
  static final byte MESSAGE = 3;

  /** The sender is still in the call. */
  static final byte HEARTBEAT = 4;

  /** The sender has left the call, for the reason in the payload. */
  static final byte ABORT = 5;

  /** The sender's subtree has joined, in the tree variant that the number gives. */
  static final byte READY = 6;

  /** The collective call starts, in the tree variant that the number gives. */
  static final byte START = 7;

  /** A rank waits in a pair call; routed over the tree to its peer, the number. */
  static final byte PAIR_WAITING = 8;

  /** The answer to PAIR_WAITING: the sender is in a collective call instead. */
  static final byte IN_COLLECTIVE = 9;

  /** The sender has closed its probe. Its call ID is above all others. */
  static final byte CLOSED = 10;

  final byte type;
  final long callId;
  final int number;
  final byte[] payload;

  Frame(byte type, long callId, int number, byte[] payload) {
    this.type = type;
    this.callId = callId;
    this.number = number;
    this.payload = payload;
  }

  static Frame ofText(byte type, long callId, int number, String text) {
    return new Frame(type, callId, number, text.getBytes(StandardCharsets.UTF_8));
  }

  String getText() {
    return new String(payload, StandardCharsets.UTF_8);
  }

  byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + payload.length);
    out.putInt(0).putInt(out.capacity()).put(type).putLong(callId).putInt(number);
    return out.put(payload).putInt(0, computeChecksum(out.array())).array();
  }

  /** Returns the frame at the start of a buffer, or null if it is corrupted. */
  static @Nullable Frame decode(ByteBuffer in) {
    int length = in.getInt(4);
    if (length < HEADER_BYTES || length > MAX_BYTES) {
      return null;
    }
    byte[] bytes = new byte[length];
    in.get(0, bytes);
    return in.getInt(0) != computeChecksum(bytes)
        ? null
        : new Frame(
            bytes[8],
            in.getLong(9),
            in.getInt(17),
            Arrays.copyOfRange(bytes, HEADER_BYTES, length));
  }

  private static int computeChecksum(byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 4, bytes.length - 4);
    return (int) crc.getValue();
  }
}
