package io.commprobe.internal.transport;

import io.commprobe.Communicator;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.LongBinaryOperator;

/** Rank 0 of a transport whose peer returns each message, on a scripted clock declared as real. */
public class EchoCommunicator implements Communicator {
  private final LongBinaryOperator roundTripNanos;
  private byte[] lastSent = {};
  private long clockNanos;

  /** Takes the duration of a round trip as a function of its size and its start time. */
  public EchoCommunicator(LongBinaryOperator roundTripNanos) {
    this.roundTripNanos = roundTripNanos;
  }

  @Override
  public final int rank() {
    return 0;
  }

  @Override
  public final int size() {
    return 2;
  }

  @Override
  public final Description description() {
    return new Description("echo", "echo", List.of("a", "b"), true);
  }

  @Override
  public final long nanoTime() {
    return clockNanos;
  }

  /** Advances the clock by {@code count} round trips of the last message, and returns it. */
  protected final long advanceClock(int count) {
    clockNanos += count * roundTripNanos.applyAsLong(lastSent.length, clockNanos);
    return clockNanos;
  }

  @Override
  public final boolean send(ByteBuffer message, int peer, int tag, long timeoutNanos) {
    lastSent = new byte[message.limit()];
    message.get(0, lastSent);
    return true;
  }

  @Override
  public final boolean receive(ByteBuffer message, int peer, int tag, long timeoutNanos) {
    message.put(0, lastSent);
    advanceClock(1);
    return true;
  }

  @Override
  public final boolean exchange(
      ByteBuffer out,
      int sends,
      ByteBuffer in,
      int receives,
      int peer,
      int tag,
      long timeoutNanos) {
    return send(out, peer, tag, timeoutNanos) && receive(in, peer, tag, timeoutNanos);
  }

  @Override
  public final void close() {}
}
