package io.commprobe.internal.protocol;

import io.commprobe.ProbeException;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.NativeCommunicator;
import io.commprobe.internal.util.Log;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Starts this rank's calls and gives them their IDs.
 *
 * <p>Every rank counts its collective calls, and its pair calls with each peer, rejected ones
 * included, so ranks agree on a call's ID without communication. A late rank therefore finds the
 * ABORT frame of the call that it missed, and fails that call at once. If the aborted call has
 * another description, the rank has skipped it, and proceeds to the next ID.
 */
public final class ControlPlane {
  /** Part of every handshake, so that ranks with different releases do not misread each other. */
  private static final int PROTOCOL_VERSION = 4;

  /** Each collective call has this many consecutive IDs, one for each attempt. */
  private static final int MAX_ATTEMPTS = 3;

  private static final int RETRY_GRACE_PERIODS = 12;

  /** A star costs its root a connection to every rank, so it is the last variant to be tried. */
  private static final int STAR_GRACE_PERIODS = 10;

  private static final int MAX_STAR_RANKS = 4096;
  private static final int NESTED_CALL_BITS = 24;

  /** Above this, notifying every rank of a close would take too many messages and connections. */
  private static final int MAX_RANKS_NOTIFIED = 64;

  /** How often a waiting rank checks for an interrupt, and for a failure on its other channels. */
  final long pollNanos;

  private final Endpoint self;
  private final FrameTransport frames;
  private final String settings;
  private List<Tree> treeVariants = List.of();
  private long collectiveCallCount;
  private boolean attaching;
  private @Nullable CollectiveCall activeCall;
  private @Nullable ControlConnection activePair;
  private long rendezvousCount;

  /** A Lamport clock that the ranks of a collective call share. It prefixes nested call IDs. */
  private long epoch;

  /** Creates the control plane of an endpoint. */
  public ControlPlane(Endpoint self) {
    this.self = self;
    frames = new FrameTransport(self, this);
    settings = " (" + self.options + ", protocol " + PROTOCOL_VERSION + ")";
    if (self.comm instanceof NativeCommunicator library) {
      pollNanos = Math.min(self.graceNanos, NativeCommunicator.POLL_NANOS);
      library.setAbortCheck(new AbortCheck());
    } else {
      pollNanos = self.graceNanos; // in a simulation, each poll costs a thread switch
    }
  }

  /** Not a lambda, since linking one would take milliseconds of the first call. */
  private final class AbortCheck implements BooleanSupplier {
    @Override
    public boolean getAsBoolean() {
      return (Thread.currentThread().isInterrupted()
              && (activeCall == null || activeCall.isInterruptible()))
          || (activeCall != null && activeCall.pollNeighbours(false))
          || (activePair != null && activePair.isAbortedByPeer());
    }
  }

  /** Throws if this rank is in a collective call that has failed on any rank. */
  void checkActiveCall() {
    if (activeCall != null && activeCall.pollNeighbours(false)) {
      activeCall.throwIfFailed();
    }
  }

  private boolean canSendWithoutBlocking(int peer) {
    return !(self.comm instanceof NativeCommunicator library)
        || library.canSendWithoutBlocking(peer);
  }

  /** Returns how many variants a handshake may try, whose ranks may not all be in the probe. */
  int countUsableVariants(long waitedNanos) {
    if (attaching) {
      boolean allowsStars = waitedNanos >= STAR_GRACE_PERIODS * self.graceNanos;
      return allowsStars ? treeVariants.size() : Tree.ROTATION_COUNT;
    }
    return listAllNeighbours().stream().allMatch(this::canSendWithoutBlocking)
        ? treeVariants.size()
        : 1;
  }

  /**
   * Makes first contact where that can block. The peers must be in the current collective call,
   * whose next reduction then keeps them there. They drop the frame, which belongs to no call.
   */
  void connectPeers(Collection<Integer> peers) {
    for (int peer : peers) {
      if (peer != self.rank && !canSendWithoutBlocking(peer)) {
        connect(peer, FrameTransport.COLLECTIVE_TAG, -1).sendHeartbeat();
      }
    }
  }

  /** Returns a call's description with the settings that ranks must agree on. */
  public String appendSettings(String description) {
    return description + settings;
  }

  /** Returns an unopened connection for one pair call, inside a collective call or on its own. */
  public ControlConnection connect(int peer) {
    // Every call of two ranks involves both, so one sequence of IDs serves all their calls.
    int tag = self.size == 2 ? FrameTransport.COLLECTIVE_TAG : FrameTransport.PAIR_TAG;
    return new ControlConnection(
        self,
        this,
        frames.getChannel(peer, activeCall != null ? FrameTransport.NESTED_PAIR_TAG : tag));
  }

  ControlConnection connect(int peer, int tag, long callId) {
    ControlConnection connection = new ControlConnection(self, this, frames.getChannel(peer, tag));
    connection.beginCall(callId);
    return connection;
  }

  /**
   * Waits for all ranks to make the call with this description, then runs the body, whose last
   * communication must be a reduction.
   */
  public <T> T runCollectiveCall(String description, Function<CollectiveCall, T> body) {
    return joinNextCall(description, getTreeVariants().subList(0, 1)).execute(body);
  }

  /**
   * Like {@link #runCollectiveCall}, but coordinates over a tree that avoids a dead link. If
   * coordination fails during the body, the body runs again on another tree.
   */
  public <T> T runOnWorkingTree(String description, Function<CollectiveCall, T> body) {
    try {
      return runWithRetries(description, body);
    } finally {
      discardStaleFrames();
    }
  }

  /**
   * Runs the only call of a control plane that precedes a probe's own on its transport. The call's
   * IDs are below the probe's, so the probe drops its stale frames.
   */
  <T> T runAttachCall(Function<CollectiveCall, T> body) {
    attaching = true;
    collectiveCallCount = -1;
    // The hosts are unknown, and if ranks alternate between them, each tree may join every pair.
    // One of three stars on consecutive ranks then avoids a dead link.
    for (int root = 0; root < 3 && root < self.size && self.size <= MAX_STAR_RANKS; root++) {
      getTreeVariants().add(Tree.createStar(self.size, root, self.rank));
    }
    return runWithRetries("attach (protocol " + PROTOCOL_VERSION + ")", body);
  }

  private <T> T runWithRetries(String description, Function<CollectiveCall, T> body) {
    try {
      CollectiveCall call = joinNextCall(description, getTreeVariants());
      connectPeers(attaching ? List.of() : listAllNeighbours());
      return call.execute(body);
    } catch (CallFailure failure) {
      if (!failure.isLinkFailure() || failure.isMissedCall() || self.size == 2) {
        throw failure;
      }
      return retryCall(description, body, failure);
    }
  }

  private <T> T retryCall(
      String description, Function<CollectiveCall, T> body, CallFailure firstFailure) {
    for (int attempt = 1; attempt < MAX_ATTEMPTS; attempt++) {
      long callId = collectiveCallCount * MAX_ATTEMPTS + attempt;
      try {
        return new TreeHandshake(self, this, callId, description, getTreeVariants())
            .awaitAllRanks(RETRY_GRACE_PERIODS * self.graceNanos)
            .execute(body);
      } catch (CallFailure failure) {
        if (failure.kind == ProbeException.Kind.BROKEN) {
          throw failure;
        } else if (!failure.isLinkFailure() || failure.isMissedCall()) {
          break;
        }
      }
    }
    throw firstFailure;
  }

  /** Reads the HELLO frames of unused tree variants, which would accumulate in the transport. */
  private void discardStaleFrames() {
    try {
      for (int peer : listAllNeighbours()) {
        frames
            .getChannel(peer, FrameTransport.COLLECTIVE_TAG)
            .peek(getNextCollectiveCallId(), 0, false);
      }
    } catch (ProbeException thrown) {
      Log.LOG.debug("could not read stale control messages", thrown);
    }
  }

  private CollectiveCall joinNextCall(String description, List<Tree> variants) {
    while (true) {
      try {
        return new TreeHandshake(self, this, allocateCollectiveCallId(), description, variants)
            .awaitAllRanks(self.timeoutNanos);
      } catch (CallFailure failure) {
        if (!failure.isSkippedBy(description)) {
          throw failure;
        }
      }
    }
  }

  /** Returns a new rendezvous of the ranks of a call, which all call this. */
  public Rendezvous createRendezvous(CollectiveCall call) {
    rendezvousCount = call.max(rendezvousCount)[0] + 1;
    return new Rendezvous(self, this, frames, rendezvousCount);
  }

  void rejectCollectiveCall(CallFailure failure) {
    abortCollectiveCall(getNextCollectiveCallId(), failure);
  }

  /** Counts a collective call that this rank does not join, and fails it on the other ranks. */
  void abortCollectiveCall(long callId, CallFailure failure) {
    collectiveCallCount = Math.max(collectiveCallCount, callId / MAX_ATTEMPTS);
    long deadline = self.readClock() + self.graceNanos;
    for (int peer : getTreeVariants().get(0).neighbours) {
      connect(peer, FrameTransport.COLLECTIVE_TAG, callId).abort(failure, deadline);
    }
  }

  /** Makes the calls in which other ranks wait for this one fail at once. It never throws. */
  void notifyClosed() {
    Frame closed = new Frame(Frame.CLOSED, Long.MAX_VALUE, 0, ControlConnection.EMPTY);
    try {
      for (int peer : getTreeVariants().get(0).neighbours) {
        frames.getChannel(peer, FrameTransport.COLLECTIVE_TAG);
      }
      for (int peer = 0; self.size > 2 && peer < self.size; peer++) {
        if (peer != self.rank && (isCheapToNotify(peer) || isWaitingInPairCall(peer))) {
          frames.getChannel(peer, FrameTransport.PAIR_TAG);
        }
      }
      for (PeerChannel channel : frames.listChannels()) {
        if (channel.tag != FrameTransport.NESTED_PAIR_TAG && canSendWithoutBlocking(channel.peer)) {
          channel.send(closed, 0);
        }
      }
    } catch (RuntimeException | OutOfMemoryError thrown) {
      Log.LOG.debug("could not notify other ranks of the close", thrown);
    }
  }

  // On a real network a notification would open a connection between every pair of hosts.
  private boolean isCheapToNotify(int peer) {
    List<String> hosts = self.description.hosts();
    return self.size <= MAX_RANKS_NOTIFIED
        && (!(self.comm instanceof NativeCommunicator)
            || hosts.get(peer).equals(hosts.get(self.rank)));
  }

  private boolean isWaitingInPairCall(int peer) {
    Frame frame = frames.receive(peer, FrameTransport.PAIR_TAG, 0);
    return frame != null && frame.type == Frame.HELLO;
  }

  long allocatePairCallId(PeerChannel channel) {
    return channel.tag == FrameTransport.COLLECTIVE_TAG
        ? allocateCollectiveCallId()
        : channel.allocateCallId(activeCall != null ? epoch << NESTED_CALL_BITS : 0);
  }

  private long allocateCollectiveCallId() {
    return ++collectiveCallCount * MAX_ATTEMPTS;
  }

  long getNextCollectiveCallId() {
    return (collectiveCallCount + 1) * MAX_ATTEMPTS;
  }

  /** Answers a PAIR_WAITING frame that is addressed to this rank, and forwards any other. */
  void routePairQuery(Frame query, String collectiveDescription) {
    if (query.number == self.rank) {
      PairHandshake.answerQuery(self, frames, query, collectiveDescription);
    } else {
      findNextHop(query.number).send(query, 0);
    }
  }

  /** Returns the channel to the tree neighbour on the path to {@code target}. */
  PeerChannel findNextHop(int target) {
    return frames.getChannel(
        Tree.findNextHop(self.description.hosts(), self.rank, target),
        FrameTransport.COLLECTIVE_TAG);
  }

  List<Tree> getTreeVariants() {
    if (treeVariants.isEmpty()) {
      treeVariants = Tree.createVariants(self.description.hosts(), self.rank);
    }
    return treeVariants;
  }

  /** Returns this rank's neighbours in any tree variant. */
  Set<Integer> listAllNeighbours() {
    Set<Integer> neighbours = new TreeSet<>();
    for (Tree tree : getTreeVariants()) {
      neighbours.addAll(tree.neighbours);
    }
    return neighbours;
  }

  void setActiveCall(@Nullable CollectiveCall call) {
    activeCall = call;
    activePair = null;
  }

  void setActivePair(ControlConnection connection) {
    activePair = connection;
  }

  long getEpoch() {
    return epoch;
  }

  void observeEpoch(long peerEpoch) {
    epoch = Math.max(epoch, peerEpoch);
  }

  void advanceEpoch() {
    epoch++;
  }
}
