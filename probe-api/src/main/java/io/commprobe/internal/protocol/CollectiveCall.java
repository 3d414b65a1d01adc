package io.commprobe.internal.protocol;

import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Log;
import io.commprobe.internal.util.Longs;
import io.commprobe.internal.util.Reducer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One call that all ranks have joined, coordinated over a tree. Waiting ranks sleep.
 *
 * <p>A call may last much longer than the timeout, so neighbours exchange heartbeats, and the
 * timeout applies to those. A failure spreads along the tree, and all ranks throw the same message.
 * An interrupt is a failure unless the rank has already made its last contribution.
 */
public final class CollectiveCall implements Reducer {
  /** A rank that waits for a timeout on its own link sends no heartbeat for that long and more. */
  private static final int IDLE_GRACE_PERIODS = 4;

  private final Endpoint self;
  private final ControlPlane control;
  private final @Nullable ControlConnection parent;
  private final List<ControlConnection> children;
  private final List<ControlConnection> neighbours;
  private final boolean hasStaggeredStart;
  private long timeoutNanos;
  private long graceNanos;
  private String phase = "";
  private long lastHeartbeatNanos;
  private long lastPollNanos;
  private boolean interruptible = true;
  private @Nullable CallFailure failure;

  /**
   * Takes connections that have completed their handshake.
   *
   * @param hasStaggeredStart whether ranks leave the handshake at very different times
   */
  CollectiveCall(
      Endpoint self,
      ControlPlane control,
      @Nullable ControlConnection parent,
      List<ControlConnection> children,
      boolean hasStaggeredStart) {
    this.self = self;
    this.control = control;
    this.parent = parent;
    this.children = children;
    this.hasStaggeredStart = hasStaggeredStart;
    neighbours = new ArrayList<>(children);
    if (parent != null) {
      neighbours.add(parent);
    }
  }

  /** Limits the timeout of coordination from now on. All ranks call, with the same value. */
  public void setTimeout(long maxTimeoutNanos) {
    timeoutNanos = Math.min(self.timeoutNanos, maxTimeoutNanos);
    graceNanos = Endpoint.computeGraceNanos(timeoutNanos);
    for (ControlConnection connection : neighbours) {
      connection.resetIdleTime();
    }
  }

  /** Sets whether this thread's interrupt ends a wait for data. Other ranks' failures always do. */
  public void setInterruptible(boolean value) {
    interruptible = value;
  }

  boolean isInterruptible() {
    return interruptible;
  }

  /** Runs the body, whose last communication must be a reduction. */
  <T> T execute(Function<CollectiveCall, T> body) {
    lastHeartbeatNanos = self.readClock();
    lastPollNanos = lastHeartbeatNanos;
    setTimeout(self.timeoutNanos);
    T result;
    control.setActiveCall(this);
    try {
      if (hasStaggeredStart) {
        awaitBarrier();
      }
      result = body.apply(this);
    } catch (RuntimeException | Error thrown) {
      CallFailure localFailure = CallFailure.of(thrown, self, phase);
      long deadline = self.readClock() + graceNanos;
      for (ControlConnection connection : neighbours) {
        connection.abort(localFailure, deadline);
      }
      throw localFailure;
    } finally {
      control.setActiveCall(null);
    }
    completeSends();
    return result;
  }

  /** Sets the phase that error messages name, such as "in round 3 of the link test". */
  public void setPhase(String value) {
    phase = value;
    for (ControlConnection connection : neighbours) {
      connection.setPhase(value);
    }
  }

  /**
   * Sends a heartbeat if one is due, and throws if this thread is interrupted or the call has
   * failed on any rank. Call it often, but not after the last reduction.
   */
  public void checkAlive() {
    self.checkInterrupt();
    pollIfDue();
    throwIfFailed();
  }

  void throwIfFailed() {
    if (failure != null) {
      throw failure;
    }
  }

  private void pollIfDue() {
    long now = self.readClock();
    boolean heartbeatDue = now - lastHeartbeatNanos >= graceNanos;
    if (heartbeatDue || now - lastPollNanos >= control.pollNanos) {
      pollNeighbours(heartbeatDue);
    }
  }

  /** Reads what the neighbours have sent, and returns whether the call has failed. */
  boolean pollNeighbours(boolean withHeartbeats) {
    lastPollNanos = self.readClock();
    lastHeartbeatNanos = withHeartbeats ? lastPollNanos : lastHeartbeatNanos;
    try {
      for (int i = 0; i < neighbours.size() && failure == null; i++) {
        neighbours.get(i).readArrivedFrames();
      }
      if (withHeartbeats && failure == null) {
        exchangeHeartbeats();
      }
    } catch (RuntimeException thrown) {
      failure = CallFailure.of(thrown, self, phase);
    }
    return failure != null;
  }

  private void exchangeHeartbeats() {
    for (ControlConnection connection : neighbours) {
      connection.sendHeartbeat();
      if (!connection.hasMessage()
          && connection.getIdleNanos() > timeoutNanos + IDLE_GRACE_PERIODS * graceNanos) {
        throw CallFailure.createTimeout(
            self, self.formatRank(connection.peer), timeoutNanos, phase);
      }
    }
  }

  // A result that has arrived counts even after a failure, since other ranks may have returned it.
  private byte[] receive(ControlConnection connection) {
    long start = self.readClock();
    for (pollIfDue(); !connection.hasMessage(); pollIfDue()) {
      throwIfFailed();
      if (self.readClock() - start >= control.pollNanos) {
        self.checkInterrupt();
      }
      connection.awaitMessage(
          Math.min(control.pollNanos, self.getRemainingNanos(lastHeartbeatNanos + graceNanos)),
          true);
    }
    return connection.takeMessage();
  }

  /** Returns on every rank the one message that is not empty. */
  public byte[] broadcast(byte[] local) {
    return combine(local, (first, second) -> first.length > 0 ? first : second);
  }

  @Override
  public long[] reduce(long[] local, BinaryOperator<long[]> merge) {
    return Longs.decode(
        combine(
            Longs.encode(local),
            (first, second) ->
                Longs.encode(merge.apply(Longs.decode(first), Longs.decode(second)))));
  }

  public void awaitBarrier() {
    broadcast(ControlConnection.EMPTY);
  }

  // The failure is recorded so that any later wait, such as a loop's clean-up, ends at once.
  byte[] combine(byte[] local, BinaryOperator<byte[]> merge) {
    try {
      return combineOverTree(local, merge);
    } catch (RuntimeException thrown) {
      failure = failure != null ? failure : CallFailure.of(thrown, self, phase);
      throw thrown;
    }
  }

  private byte[] combineOverTree(byte[] local, BinaryOperator<byte[]> merge) {
    byte[] merged = local;
    for (ControlConnection child : children) {
      merged = merge.apply(merged, receive(child));
    }
    checkAlive();
    if (parent != null) {
      parent.sendMessage(merged, false, self.getTimeoutNanos());
      merged = receive(parent);
    }
    for (ControlConnection child : children) {
      child.sendMessage(merged, false, self.getTimeoutNanos());
    }
    return merged;
  }

  /** Passes each rank's values to the sink on the root, which is rank 0. */
  public void gather(long[] local, Consumer<long[]> sink) {
    Consumer<byte[]> forwarder =
        parent != null ? parent::deliver : message -> sink.accept(Longs.decode(message));
    if (local.length > 0) {
      forwarder.accept(Longs.encode(local));
    }
    for (ControlConnection child : children) {
      for (byte[] message = receive(child); message.length > 0; message = receive(child)) {
        forwarder.accept(message);
      }
    }
    forwarder.accept(ControlConnection.EMPTY);
  }

  // Waiting for each child's acknowledgement completes the last posts and reads all heartbeats.
  private void completeSends() {
    try {
      if (parent != null) {
        parent.sendMessage(ControlConnection.EMPTY, true, timeoutNanos);
      }
      long deadline = self.readClock() + timeoutNanos;
      for (ControlConnection child : children) {
        child.awaitMessage(self.getRemainingNanos(deadline), true);
      }
    } catch (RuntimeException thrown) {
      Log.LOG.debug("a neighbour failed after the result was complete", thrown);
    }
  }
}
