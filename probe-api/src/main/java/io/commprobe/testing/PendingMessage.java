package io.commprobe.testing;

import io.commprobe.testing.FairShareModel.Hop;
import io.commprobe.testing.Faults.Fate;
import java.util.List;

/**
 * A message in flight. It borrows its sender's buffer. A time that is not yet known is infinite.
 */
final class PendingMessage {
  static final double UNKNOWN = Double.POSITIVE_INFINITY;

  /**
   * What determines the time of a message, with noise applied.
   *
   * @param stallNanos the wait before the first byte is sent
   * @param bytes the volume to send
   * @param maxRate the bytes per nanosecond without contention
   * @param hops the ports that the message crosses
   * @param latencyNanos the time from the last byte's send to the arrival
   */
  record Cost(
      double stallNanos, double bytes, double maxRate, List<Hop> hops, double latencyNanos) {}

  final SimulatedRank sender;
  final Transfer send;
  final Fate fate;
  final Cost cost;

  private double sentNanos = UNKNOWN;
  private double arrivalNanos = UNKNOWN;
  private double matchNanos = UNKNOWN;

  PendingMessage(SimulatedRank sender, Transfer send, Fate fate, Cost cost) {
    this.sender = sender;
    // The second copy is received after the sender has its buffer back.
    this.send = fate == Fate.DUPLICATED ? send.withCopiedBuffer() : send;
    this.fate = fate;
    this.cost = cost;
  }

  void markSent(double timeNanos, double queueNanos) {
    sentNanos = timeNanos;
    arrivalNanos = timeNanos + queueNanos + cost.latencyNanos;
  }

  /** Records when the receive that takes this message was posted. */
  void markMatched(double timeNanos) {
    matchNanos = Math.min(matchNanos, timeNanos);
  }

  double getArrivalNanos() {
    return arrivalNanos;
  }

  /** Returns when the send completes: once the message is sent and, unless it is lost, matched. */
  double getCompletionNanos() {
    return fate == Fate.LOST ? sentNanos : Math.max(sentNanos, matchNanos);
  }
}
