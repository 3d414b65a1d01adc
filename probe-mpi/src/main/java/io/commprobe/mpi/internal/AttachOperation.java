package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.internal.util.Formats;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/**
 * Duplicates an application's communicator and learns every rank's host name, within a deadline.
 *
 * <p>A collective cannot be cancelled, so an attempt that times out is kept, and the next one on
 * that communicator resumes it. A barrier comes first because a duplication that is stuck would
 * block every other that the application starts.
 */
final class AttachOperation {
  /** The communicator that the probe will use, and the host of each rank. */
  record Result(Channel channel, List<String> hosts) {}

  private static final Map<Long, AttachOperation> PENDING = new ConcurrentHashMap<>();

  private final Channel parent;
  private final ByteBuffer localRecord;
  private final ByteBuffer records;
  private BooleanSupplier step;
  private String phase = "waiting for all ranks to attach";
  private int stepsDone;

  /** The application's communicator until the duplicate exists. */
  private Channel channel;

  private AttachOperation(Channel parent, String hostName) {
    this.parent = parent;
    channel = parent;
    localRecord = HostRecords.encodeLocal(hostName);
    records =
        ByteBuffer.allocateDirect(Math.multiplyExact(parent.size(), HostRecords.RECORD_BYTES));
    step = parent.startBarrier();
  }

  static Result attachDuplicate(Channel parent, String hostName, long timeoutNanos) {
    AttachOperation operation =
        PENDING.computeIfAbsent(parent.handle(), handle -> new AttachOperation(parent, hostName));
    long deadline = System.nanoTime() + timeoutNanos;
    do {
      if (!Poller.waitUntil(operation.step, deadline - System.nanoTime())) {
        String others =
            parent.size() == 2
                ? "rank " + (1 - parent.rank())
                : "one of the " + parent.size() + " ranks";
        throw createFailure(parent, hostName, others, operation.phase, timeoutNanos);
      }
    } while (operation.advance());
    PENDING.remove(parent.handle());
    return new Result(operation.channel, HostRecords.decodeNames(operation.records));
  }

  /** Uses {@code world} itself, and learns the host names through point-to-point messages. */
  static Result attachExclusively(Channel world, String hostName, long timeoutNanos) {
    world.setErrorsReturn();
    HostExchange exchange = new HostExchange(world, HostRecords.encodeLocal(hostName));
    Session.retain(exchange); // a send over a dead link keeps its buffer
    Poller.waitUntil(exchange, timeoutNanos);
    if (!exchange.hasAllRecords()) {
      String missing = "rank " + exchange.findFirstMissingRank();
      throw createFailure(world, hostName, missing, "sharing host names", timeoutNanos);
    }
    return new Result(world, exchange.getHostNames());
  }

  private boolean advance() {
    stepsDone++;
    if (stepsDone == 1) {
      phase = "duplicating the communicator";
      Channel.Duplicate duplicate = parent.startDuplicate();
      step = duplicate.ready();
      channel = duplicate.channel();
    } else if (stepsDone == 2) {
      phase = "sharing host names";
      channel.setErrorsReturn();
      step = channel.startAllGather(localRecord, records);
    }
    return stepsDone <= 2;
  }

  private static ProbeException createFailure(
      Channel parent, String hostName, String others, String phase, long timeoutNanos) {
    String self = Formats.formatRank(parent.rank(), hostName);
    if (Thread.currentThread().isInterrupted()) {
      return new ProbeException(Kind.FAILED, self + " was interrupted in attach, while " + phase);
    }
    return new ProbeException(
        Kind.TIMEOUT,
        Formats.formatTimeout(self, others, timeoutNanos, "in attach, while " + phase));
  }
}
