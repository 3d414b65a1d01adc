package io.commprobe;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * The transport under a {@link Probe}: MPI, the simulated network, a mock or one of your own.
 *
 * <p>A message is the bytes of a buffer from index 0 to its limit. Implementations leave position
 * and limit as they are. Messages with the same sender, receiver and tag arrive in order, and tags
 * lie in 0..32767. A message may be shorter than the buffer that receives it, but not longer.
 *
 * <p>Each call waits at most its timeout, which may be 0, and returns false if that expired. A send
 * that timed out must stay pending, and the transport may keep its buffer: the caller does not
 * touch a buffer again after false. A transport that cannot continue at all throws a {@link
 * ProbeException} of kind {@code BROKEN}. One thread calls at a time.
 */
public interface Communicator extends AutoCloseable {
  /**
   * What results record about a transport.
   *
   * @param library its name and version
   * @param path how it is called
   * @param hosts the host of each rank
   * @param realClock false if the clock is simulated, so that the JVM's speed plays no part
   */
  record Description(String library, String path, List<String> hosts, boolean realClock) {
    /** Copies the hosts. */
    public Description {
      hosts = List.copyOf(hosts);
    }
  }

  /** Returns this rank, counted from 0. */
  int rank();

  /** Returns the number of ranks. */
  int size();

  /** Describes the transport. A mock may leave this unstubbed. */
  Description description();

  /** Returns this rank's clock. Only differences count, and ranks need not agree. */
  long nanoTime();

  /** Sends a message. It may block until the peer receives it. */
  boolean send(ByteBuffer message, int peer, int tag, long timeoutNanos);

  /** Receives a message as quickly as possible. After false, no later message is lost to it. */
  boolean receive(ByteBuffer message, int peer, int tag, long timeoutNanos);

  /**
   * Sends {@code out} and receives into {@code in} the given numbers of times, all pending at once.
   * The timeout applies to each message. Ping-pong does not use this.
   */
  boolean exchange(
      ByteBuffer out, int sends, ByteBuffer in, int receives, int peer, int tag, long timeoutNanos);

  /** Sleeps until a message can be received. It may return sooner. */
  default void await(int peer, int tag, long timeoutNanos) {}

  /** Releases the transport. */
  @Override
  void close();
}
