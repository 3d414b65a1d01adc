package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.ProbeOptions;
import io.commprobe.internal.protocol.HostDiscovery;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.ProcFs;
import java.time.Duration;
import java.util.function.Consumer;

/** Creates a probe's communicator, and learns every rank's host name on it. */
final class AttachOperation {
  private AttachOperation() {}

  /** Uses a duplicate of {@code parent}. A failure leaves nothing pending on {@code parent}. */
  static MpiCommunicator attachDuplicate(Session session, Channel parent, Duration timeout) {
    Channel channel = awaitDuplicate(session, parent, timeout.toNanos());
    FirstContacts contacts = new FirstContacts(channel.rank(), timeout.toNanos(), null);
    MpiCommunicator comm = new MpiCommunicator(session, channel, contacts, timeout.toNanos());
    try {
      // All ranks are present, so a short timeout could only mistake a cold JVM for a dead one.
      return discoverHosts(session, comm, ProbeOptions.defaults().timeout());
    } catch (ProbeException failure) {
      PendingCloses.add(comm.createCloseHandshake());
      throw failure;
    }
  }

  /** Uses {@code world} itself, and so no collective, which a dead link could block. */
  static MpiCommunicator attachExclusively(
      Session session, Channel world, Duration timeout, Consumer<String> onBlockedSend) {
    world.setErrorsReturn();
    FirstContacts contacts = new FirstContacts(world.rank(), timeout.toNanos(), onBlockedSend);
    MpiCommunicator comm = new MpiCommunicator(session, world, contacts, timeout.toNanos());
    try {
      return discoverHosts(session, comm, timeout);
    } catch (ProbeException failure) {
      Session.retain(comm); // a send over a dead link keeps its buffer
      throw failure;
    }
  }

  private static MpiCommunicator discoverHosts(
      Session session, MpiCommunicator comm, Duration timeout) {
    String hostName = session.library.getProcessorName();
    comm.setHosts(
        HostDiscovery.discoverHosts(comm, hostName, ProcFs.readNetworkStackId(), timeout));
    return comm;
  }

  // MPI cannot cancel a collective, and an abandoned one would match the application's next. So
  // neither the timeout nor an interrupt ends this wait.
  private static Channel awaitDuplicate(Session session, Channel parent, long timeoutNanos) {
    String message =
        Formats.formatTimeout(
            Formats.formatRank(parent.rank(), session.library.getProcessorName()),
            "one of the " + parent.size() + " ranks",
            timeoutNanos,
            "in attach. A rank is late or a link is dead. MPI cannot cancel the duplication of a"
                + " communicator, so the wait continues");
    Watchdog watchdog = Watchdog.start(timeoutNanos, message, null);
    boolean interrupted = false;
    try {
      Channel.Duplicate duplicate = parent.startDuplicate();
      while (!Poller.waitUntil(duplicate.ready(), Long.MAX_VALUE)) {
        interrupted |= Thread.interrupted();
      }
      duplicate.channel().setErrorsReturn();
      return duplicate.channel();
    } finally {
      watchdog.cancel();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
