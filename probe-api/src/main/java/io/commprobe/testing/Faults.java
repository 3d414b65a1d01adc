package io.commprobe.testing;

/** Decides what becomes of each simulated message. One rank calls at a time. */
@FunctionalInterface
public interface Faults {
  /** What becomes of a message. */
  enum Fate {
    /** It arrives intact. */
    DELIVERED,
    /** The send succeeds, and nothing arrives. */
    LOST,
    /** It arrives late, by the network's {@linkplain SimulatedNetwork.Builder#delay delay}. */
    DELAYED,
    /** It arrives twice. */
    DUPLICATED,
    /** It arrives with one bit flipped. */
    CORRUPTED,
    /** Its sender dies: from now on it sends and receives nothing, and times out. */
    SENDER_DIES
  }

  /**
   * A message that is being sent.
   *
   * @param number its index among all messages of the run, counted from 0
   * @param from the sending rank
   * @param to the receiving rank
   * @param bytes its size
   */
  record Message(long number, int from, int to, int bytes) {}

  /** Returns the fate of a message. */
  Fate fateOf(Message message);
}
