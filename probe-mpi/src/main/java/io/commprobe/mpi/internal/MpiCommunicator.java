package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.group.CollectiveContext;
import io.commprobe.group.GroupCommunicator;
import io.commprobe.internal.transport.Exchange;
import io.commprobe.internal.transport.NativeCommunicator;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A communicator on a private MPI duplicate. Every transfer is non-blocking, and polled. */
final class MpiCommunicator implements NativeCommunicator, GroupCommunicator {
  // Even slots of transfers send and odd ones receive. Each use has its own slots, so that its
  // requests stay bound.
  private static final int SINGLE_SEND = 0;
  private static final int SINGLE_RECEIVE = 1;
  private static final int WINDOW_SEND = 2;
  private static final int WINDOW_RECEIVE = 3;
  private static final int FIRST_NEIGHBOUR_SLOT = 6;

  private static final LoopWarmUp.State BINDINGS_STATE = new LoopWarmUp.State();

  /** Not a lambda, since linking one would take milliseconds of the first call. */
  private record MessageArrival(Channel channel, int peer, int tag) implements BooleanSupplier {
    @Override
    public boolean getAsBoolean() {
      return channel.hasMessage(peer, tag);
    }
  }

  private final Session session;
  private final Channel channel;
  private final FirstContacts contacts;
  private final long closeNanos;
  private final int rank;
  private final AbandonedTransfers abandoned = new AbandonedTransfers();
  private Description description;
  private Transfer[] transfers = {};
  private @Nullable BooleanSupplier abortCheck;
  private @Nullable LoopWarmUp warmUp;
  private @Nullable MpiCollectives collectives;

  /** Messages sent minus messages received, of the transfers that were abandoned. */
  private int abandonedBalance;

  private boolean broken;
  private boolean closed;

  /** Creates a communicator whose hosts are unknown until {@link #setHosts}. */
  MpiCommunicator(Session session, Channel channel, FirstContacts contacts, long closeNanos) {
    this.session = session;
    this.channel = channel;
    this.contacts = contacts;
    this.closeNanos = closeNanos;
    rank = channel.rank();
    List<String> hosts = Collections.nCopies(channel.size(), "");
    description =
        new Description(session.library.getVersion(), session.library.getPath(), hosts, true);
    ensureSlots(FIRST_NEIGHBOUR_SLOT);
  }

  void setHosts(List<String> hosts) {
    description = new Description(description.library(), description.path(), hosts, true);
  }

  @Override
  public void setAbortCheck(BooleanSupplier isCallAborted) {
    abortCheck = isCallAborted;
    for (int slot = WINDOW_SEND; slot < transfers.length; slot++) {
      transfers[slot].abortCheck = isCallAborted;
    }
  }

  @Override
  public boolean canSendWithoutBlocking(int peer) {
    return contacts.canSendWithoutBlocking(peer);
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return description.hosts().size();
  }

  @Override
  public Description description() {
    return description;
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public boolean send(ByteBuffer message, int peer, int tag, long timeoutNanos) {
    return transferOne(SINGLE_SEND, message, peer, tag, timeoutNanos);
  }

  @Override
  public boolean receive(ByteBuffer message, int peer, int tag, long timeoutNanos) {
    boolean received = transferOne(SINGLE_RECEIVE, message, peer, tag, timeoutNanos);
    if (received) {
      contacts.recordAnswer(peer);
    }
    return received;
  }

  private boolean transferOne(int slot, ByteBuffer message, int peer, int tag, long timeoutNanos) {
    try {
      startTransfer(slot, message, peer, tag);
      return transfers[slot].await(timeoutNanos) || abandon(slot);
    } catch (ProbeException error) {
      throw markBroken(error);
    }
  }

  private void startTransfer(int slot, ByteBuffer message, int peer, int tag) {
    Transfer transfer = transfers[slot];
    transfer.bind(message, 0, 1, peer, tag);
    if (transfer.sends && contacts.isNew(peer)) {
      contacts.startFirstSend(transfer, description.hosts());
    } else {
      transfer.start();
    }
  }

  @Override
  public boolean exchange(
      ByteBuffer out,
      int sends,
      ByteBuffer in,
      int receives,
      int peer,
      int tag,
      long timeoutNanos) {
    return timeBatches(
        new Exchange(out, sends, in, receives, 1, peer, tag), new long[2], 1, timeoutNanos);
  }

  @Override
  public boolean timeBatches(
      Exchange exchange, long[] timestamps, int repetitions, long timeoutNanos) {
    try {
      if (runBatches(exchange, timestamps, repetitions, timeoutNanos)) {
        return true;
      }
      for (int slot = WINDOW_SEND; slot < FIRST_NEIGHBOUR_SLOT; slot++) {
        abandon(slot);
      }
      return false;
    } catch (ProbeException error) {
      throw markBroken(error);
    }
  }

  private boolean runBatches(
      Exchange exchange, long[] timestamps, int repetitions, long timeoutNanos) {
    Transfer send = transfers[WINDOW_SEND];
    Transfer receive = transfers[WINDOW_RECEIVE];
    int receiveCount = exchange.receiveCount();
    boolean sending = exchange.sendCount() > 0;
    if (sending) {
      send.bind(exchange.out(), 0, exchange.sendCount(), exchange.peer(), exchange.tag());
    }
    if (sending && receiveCount > 0 && receiveCount <= exchange.regionCount()) {
      receive.bind(exchange.in(), 0, receiveCount, exchange.peer(), exchange.tag());
      return Transfer.timeBatches(send, receive, timestamps, repetitions, timeoutNanos);
    }
    timestamps[0] = System.nanoTime();
    for (int batch = 1; batch < timestamps.length; batch++) {
      for (int i = 0; i < repetitions; i++) {
        if (sending) {
          send.start();
        }
        if (!receiveInTurns(exchange, timeoutNanos) || (sending && !send.await(timeoutNanos))) {
          return false;
        }
      }
      timestamps[batch] = System.nanoTime();
    }
    return true;
  }

  // With fewer regions than messages, two halves of the regions alternate, so that one half is
  // always pending.
  private boolean receiveInTurns(Exchange exchange, long timeoutNanos) {
    int receiveCount = exchange.receiveCount();
    int regionCount = exchange.regionCount();
    int groupCount = receiveCount > regionCount && regionCount > 1 ? 2 : 1;
    int groupSize = Math.max(1, Math.min(receiveCount, regionCount) / groupCount);
    int turnCount = receiveCount / groupSize;
    for (int turn = 0; turn < turnCount + groupCount; turn++) {
      int group = turn % groupCount;
      Transfer receive = transfers[WINDOW_RECEIVE + 2 * group];
      if (turn >= groupCount && !receive.await(timeoutNanos)) {
        return false;
      }
      if (turn < turnCount) {
        receive.bind(exchange.in(), group * groupSize, groupSize, exchange.peer(), exchange.tag());
        receive.start();
      }
    }
    return true;
  }

  @Override
  public Optional<CollectiveContext> openCollectiveContext(int tag, long timeoutNanos) {
    if (collectives == null) {
      collectives = new MpiCollectives(channel, this::markBroken);
    }
    return collectives.openContext(timeoutNanos);
  }

  @Override
  public boolean exchangeWithNeighbours(
      int[] neighbours,
      ByteBuffer[] sendBuffers,
      ByteBuffer[] receiveBuffers,
      int tag,
      long timeoutNanos) {
    try {
      int endSlot = FIRST_NEIGHBOUR_SLOT + 2 * neighbours.length;
      ensureSlots(endSlot);
      for (int i = 0; i < neighbours.length; i++) {
        transfers[FIRST_NEIGHBOUR_SLOT + 2 * i + 1].start(receiveBuffers[i], neighbours[i], tag);
      }
      for (int i = 0; i < neighbours.length; i++) {
        startTransfer(FIRST_NEIGHBOUR_SLOT + 2 * i, sendBuffers[i], neighbours[i], tag);
      }
      boolean done = true;
      for (int slot = FIRST_NEIGHBOUR_SLOT; slot < endSlot; slot++) {
        done &= transfers[slot].await(done ? timeoutNanos : 0) || abandon(slot);
      }
      return done;
    } catch (ProbeException error) {
      throw markBroken(error);
    }
  }

  /** Stops waiting for a transfer, and returns true if it has completed after all. */
  private boolean abandon(int slot) {
    Transfer transfer = transfers[slot];
    Transfer.State state = transfer.cancelPending();
    if (state == Transfer.State.PENDING) {
      transfers[slot] = createTransfer(slot);
      abandonedBalance += transfer.getBalance();
      abandoned.add(transfer);
    }
    return state == Transfer.State.DONE;
  }

  private void ensureSlots(int slotCount) {
    for (int slot = transfers.length; slot < slotCount; slot++) {
      Transfer transfer = createTransfer(slot);
      transfers = Arrays.copyOf(transfers, slot + 1);
      transfers[slot] = transfer;
    }
  }

  private Transfer createTransfer(int slot) {
    Transfer transfer = channel.newTransfer(slot % 2 == 0);
    transfer.abortCheck = slot >= WINDOW_SEND ? abortCheck : null;
    return transfer;
  }

  // After an MPI error it is unknown which buffers MPI still uses, so all stay reachable.
  private ProbeException markBroken(ProbeException error) {
    if (!broken) {
      broken = true;
      Session.retain(this);
    }
    return error;
  }

  @Override
  public boolean warmUp(boolean windows, long timeoutNanos) {
    BackgroundWarmUp.awaitEnd(timeoutNanos / 2);
    if (warmUp == null) {
      warmUp =
          description.path().equals("foreign")
              ? BackgroundWarmUp.createForeignWarmUp()
              : new LoopWarmUp(
                  BINDINGS_STATE,
                  channel.newTransfer(true),
                  channel.newTransfer(false),
                  channel.newTransfer(false),
                  session.library.getNullPeer(),
                  rank);
    }
    try {
      return warmUp.run(windows, timeoutNanos / 2);
    } catch (ProbeException error) {
      throw markBroken(error);
    }
  }

  @Override
  public void await(int peer, int tag, long timeoutNanos) {
    Poller.waitUntil(new MessageArrival(channel, peer, tag), timeoutNanos);
  }

  // Open MPI's probe makes progress only after it has looked, so one is not enough.
  @Override
  public boolean mayHaveMessage(int peer, int tag) {
    if (channel.hasMessage(peer, tag)) {
      return true;
    }
    return channel.hasMessage(peer, tag);
  }

  @Override
  public void enter() {
    session.enter();
  }

  @Override
  public void exit() {
    session.exit();
  }

  @Override
  public void recordCallOutcome(boolean timedOut) {
    MpiLifecycle.recordCallOutcome(timedOut);
  }

  @Override
  public boolean hasEnded() {
    return session.library.isFinalized();
  }

  @Override
  public ByteBuffer allocate(int bytes) {
    return Platform.CURRENT.allocate(bytes);
  }

  @Override
  public void release(ByteBuffer buffer) {
    if (broken) {
      Session.retain(buffer);
    } else {
      abandoned.release(buffer);
    }
  }

  @Override
  public void close() {
    if (closed || hasEnded()) {
      return;
    }
    closed = true;
    session.leave(createCloseHandshake(), closeNanos);
  }

  CloseHandshake createCloseHandshake() {
    return broken
        ? CloseHandshake.createBroken(channel)
        : new CloseHandshake(channel, abandonedBalance + freeTransfers(), abandoned);
  }

  /** Returns the balance of the transfers. */
  private int freeTransfers() {
    int balance = 0;
    for (Transfer transfer : transfers) {
      balance += transfer.getBalance();
      transfer.free();
    }
    if (warmUp != null) {
      warmUp.free();
    }
    return balance;
  }
}
