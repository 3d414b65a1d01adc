package io.commprobe.group;

import io.commprobe.Communicator;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * A {@link Communicator} that collectives and exchanges can be measured on. The MPI communicators
 * and the simulated network implement it. The rules of {@link Communicator} for buffers, timeouts
 * and threads apply.
 */
public interface GroupCommunicator extends Communicator {
  /**
   * Sends {@code sendBuffers[i]} to {@code neighbours[i]} and receives {@code receiveBuffers[i]}
   * from it, for every {@code i}, all in progress at once. A rank may occur several times, and may
   * be this one. Returns false if a message timed out.
   */
  boolean exchangeWithNeighbours(
      int[] neighbours,
      ByteBuffer[] sendBuffers,
      ByteBuffer[] receiveBuffers,
      int tag,
      long timeoutNanos);

  /**
   * Opens a context whose collectives match no other traffic, or returns nothing after a timeout.
   * All ranks call.
   *
   * @param tag an unused tag, for a transport that builds its collectives from messages
   */
  Optional<CollectiveContext> openCollectiveContext(int tag, long timeoutNanos);
}
