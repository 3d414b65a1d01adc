package io.commprobe.internal.transport;

import java.nio.ByteBuffer;

/**
 * One repetition as one rank runs it: it sends {@code out} {@code sendCount} times and receives
 * {@code receiveCount} messages of {@code in}'s limit.
 *
 * @param regionCount how many receives may be pending, each in its own region of {@code in}'s
 *     capacity. If it is below {@code receiveCount}, both are powers of two or it is 1.
 */
public record Exchange(
    ByteBuffer out,
    int sendCount,
    ByteBuffer in,
    int receiveCount,
    int regionCount,
    int peer,
    int tag) {
  private static final int CACHE_LINE_BYTES = 64;
  private static final int PAGE_BYTES = 4096;

  /** Returns the distance between the regions that receive messages of this size. */
  public static int computeStride(int bytes) {
    int alignment = bytes > PAGE_BYTES ? PAGE_BYTES : CACHE_LINE_BYTES;
    return (Math.max(1, bytes) + alignment - 1) & -alignment;
  }

  /** Returns this exchange with other counts. */
  public Exchange withCounts(int sends, int receives) {
    return new Exchange(out, sends, in, receives, regionCount, peer, tag);
  }
}
