package io.commprobe.internal.protocol;

import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Longs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Starts collective calls among the ranks that arrive at about the same time, if they are a
 * majority. No rank waits for long, and a rank may leave out any attempt.
 *
 * <p>An attempt has a number, which all ranks know, and one tree variant. A HELLO frame travels
 * down from the root, READY frames with the number of ranks travel up until each parent's wait
 * expires, and START frames travel down. A rank that gives up sends SKIP to its neighbours, with a
 * note that reaches them without any synchronization.
 *
 * <p>Frames that arrive too late still show that their sender is alive. Their number tells what the
 * sender has recently received from the recipient, so that both ends know of a link that fails in
 * one direction.
 */
public final class Rendezvous {
  /** The highest number of an attempt. */
  public static final long MAX_ATTEMPT = (1L << 44) - 1;

  /** The most values that a note can have. */
  public static final int MAX_NOTE_LENGTH = Frame.MAX_PAYLOAD / Long.BYTES;

  /** The type of a frame whose sender is not in the call; the payload is its note. */
  private static final byte SKIP = 64;

  private static final int RECEIVED_NOTHING = 0;
  private static final int RECEIVED_INTACT = 1;
  private static final int RECEIVED_CORRUPTED = 2;

  /** A transport cannot cancel a send, so frames to a peer that is silent become ever rarer. */
  private static final int MAX_UNANSWERED_FRAMES = 16;

  private static final int BACKOFF_DIVISOR = 8;
  private static final int UNRESPONSIVE_FRAME_COUNT = 4;

  /** What this rank knows of one tree neighbour. */
  private static final class Neighbour {
    private final PeerChannel channel;
    private int unansweredCount;
    private int unansweredHeartbeatCount;
    private int unreportedCount;
    private long lastReceiveNanos;
    private long lastSendNanos;
    private boolean responded;
    private boolean isAhead;
    private boolean lastFrameCorrupted;
    private boolean corruptionSeen;
    private long @Nullable [] note;

    private Neighbour(PeerChannel channel) {
      this.channel = channel;
    }
  }

  private final Endpoint self;
  private final ControlPlane control;
  private final long firstCallId;
  private final Map<Integer, Neighbour> neighbours = new TreeMap<>();
  private Supplier<long[]> noteSupplier = () -> new long[0];
  private long callId;
  private int presentCount;

  Rendezvous(Endpoint self, ControlPlane control, FrameTransport frames, long index) {
    this.self = self;
    this.control = control;
    firstCallId = index * (MAX_ATTEMPT + 1);
    int tag =
        FrameTransport.FIRST_RENDEZVOUS_TAG + (int) (index % FrameTransport.RENDEZVOUS_TAG_COUNT);
    for (int peer : control.listAllNeighbours()) {
      Neighbour neighbour = new Neighbour(frames.getChannel(peer, tag));
      neighbour.lastReceiveNanos = self.readClock();
      neighbours.put(peer, neighbour);
    }
  }

  /** Sets the source of this rank's notes, which have at most {@link #MAX_NOTE_LENGTH} values. */
  public void setNoteSupplier(Supplier<long[]> supplier) {
    noteSupplier = supplier;
  }

  /** Returns the latest note of each neighbour that has not arrived in time since it sent one. */
  public List<long[]> listNotes() {
    return neighbours.values().stream().map(peer -> peer.note).filter(Objects::nonNull).toList();
  }

  /**
   * Runs the body, if this rank and a majority arrive within the wait, and returns its result or
   * null. The body should first shorten its call's timeout, and must end with a reduction.
   *
   * @param attempt a number that is higher than in this rank's earlier calls, and may be negative
   * @param variantSeed selects the tree variant; not negative, and the same on all ranks
   * @param waitNanos gives the wait for late ranks, once the notes that have arrived can be listed;
   *     this rank may wait up to 2.5 times as long
   */
  public <T> @Nullable T tryRun(
      long attempt, long variantSeed, LongSupplier waitNanos, Function<CollectiveCall, T> body) {
    self.checkInterrupt();
    readArrivedFrames(attempt);
    List<Tree> variants = control.getTreeVariants();
    Tree tree = variants.get((int) (variantSeed % variants.size()));
    List<Integer> readyChildren = new ArrayList<>();
    boolean started = awaitStart(tree, waitNanos.getAsLong(), readyChildren);
    List<ControlConnection> children = new ArrayList<>();
    for (int peer : tree.neighbours) {
      if (started && readyChildren.contains(peer)) {
        sendFrame(peer, Frame.START);
        children.add(connect(peer));
      } else if (!started || peer != tree.parent) {
        sendFrame(peer, SKIP);
      }
    }
    if (!started) {
      return null;
    }
    ControlConnection parent = tree.parent == Tree.NONE ? null : connect(tree.parent);
    return new CollectiveCall(self, control, parent, children, false).execute(body);
  }

  /** Returns the number of ranks in the call that is running. */
  public int getPresentCount() {
    return presentCount;
  }

  private boolean awaitStart(Tree tree, long waitNanos, List<Integer> readyChildren) {
    if (tree.parent != Tree.NONE && awaitFrame(tree.parent, Frame.HELLO, waitNanos) == 0) {
      return false;
    }
    // A deeper rank stops waiting sooner, so that its READY frame reaches its parent in time.
    long deadline = self.readClock() + waitNanos * 6 / (6 + tree.depth);
    for (int child : tree.children) {
      sendFrame(child, Frame.HELLO);
    }
    int subtreeCount = 1;
    for (int child : tree.children) {
      int count = awaitFrame(child, Frame.READY, self.getRemainingNanos(deadline));
      if (count > 0) {
        subtreeCount += count;
        readyChildren.add(child);
      }
    }
    presentCount = subtreeCount;
    if (tree.parent == Tree.NONE) {
      control.advanceEpoch();
      return 2 * subtreeCount > self.size || (2 * subtreeCount == self.size && self.rank == 0);
    }
    sendFrame(tree.parent, Frame.READY);
    presentCount = awaitFrame(tree.parent, Frame.START, waitNanos + waitNanos / 2);
    if (presentCount == 0) {
      sendFrame(tree.parent, Frame.ABORT); // the parent may have started the call meanwhile
    }
    return presentCount > 0;
  }

  /** Returns the rank count of the expected frame, or 0 if the peer has left or does not answer. */
  private int awaitFrame(int peer, byte type, long timeoutNanos) {
    Neighbour neighbour = getNeighbour(peer);
    Frame frame = readFrame(neighbour, () -> neighbour.channel.peek(callId, timeoutNanos, true));
    if (frame == null || frame.callId != callId || frame.type != type) {
      return 0;
    }
    neighbour.channel.consume();
    long[] values = Longs.decode(frame.payload);
    control.observeEpoch(values[0]);
    return (int) Math.max(1, values[1]);
  }

  private void sendFrame(int peer, byte type) {
    Neighbour neighbour = getNeighbour(peer);
    long now = self.readClock();
    if (neighbour.unansweredCount >= MAX_UNANSWERED_FRAMES
        && now - neighbour.lastSendNanos < (now - neighbour.lastReceiveNanos) / BACKOFF_DIVISOR) {
      return;
    }
    // Where attempts are rare, the heartbeats show a silence sooner than the count of all frames.
    boolean isSilent =
        neighbour.unansweredCount >= MAX_UNANSWERED_FRAMES
            || neighbour.unansweredHeartbeatCount >= UNRESPONSIVE_FRAME_COUNT;
    int received = isSilent ? RECEIVED_NOTHING : RECEIVED_INTACT;
    int number = neighbour.lastFrameCorrupted ? RECEIVED_CORRUPTED : received;
    byte[] payload =
        switch (type) {
          case SKIP -> Longs.encode(noteSupplier.get());
          case Frame.ABORT ->
              new CallFailure(Kind.TIMEOUT, self.formatRank(self.rank) + " skipped the round")
                  .encode(type, callId)
                  .payload;
          default -> Longs.encode(control.getEpoch(), presentCount);
        };
    neighbour.channel.send(new Frame(type, callId, number, payload), 0);
    neighbour.unansweredCount++;
    neighbour.unreportedCount++;
    neighbour.lastSendNanos = now;
  }

  /** Tells all neighbours that this rank is alive and has passed an attempt. It does not wait. */
  public void sendHeartbeats(long attempt) {
    readArrivedFrames(attempt);
    for (int peer : neighbours.keySet()) {
      sendFrame(peer, SKIP);
      getNeighbour(peer).unansweredHeartbeatCount++;
    }
  }

  private void readArrivedFrames(long attempt) {
    callId = firstCallId + attempt;
    for (Neighbour neighbour : neighbours.values()) {
      Frame newest = readFrame(neighbour, () -> neighbour.channel.skipToNewest(callId));
      neighbour.isAhead = newest != null && newest.callId > callId;
      if (neighbour.isAhead) {
        neighbour.unansweredHeartbeatCount = 0;
      }
    }
  }

  /** Returns the frame of {@code reader}, or null if one is corrupted, and records what arrived. */
  private @Nullable Frame readFrame(Neighbour neighbour, Supplier<@Nullable Frame> reader) {
    Frame frame = null;
    try {
      frame = reader.get();
    } catch (ProbeException failure) {
      if (failure.kind() != Kind.CORRUPTION) {
        throw failure;
      }
    }
    Frame last = neighbour.channel.takeLastReceived();
    if (last != null) {
      recordAnswer(neighbour);
      neighbour.lastFrameCorrupted = false;
      neighbour.responded |= last.number != RECEIVED_NOTHING;
      neighbour.corruptionSeen |= last.type == SKIP && last.number == RECEIVED_CORRUPTED;
      neighbour.note = last.type == SKIP ? Longs.decode(last.payload) : null;
    }
    if (neighbour.channel.takeCorruption()) { // also one that has broken off a call
      neighbour.lastFrameCorrupted = true;
      neighbour.corruptionSeen = true;
      recordAnswer(neighbour);
    }
    return frame;
  }

  private void recordAnswer(Neighbour neighbour) {
    neighbour.unansweredCount = 0;
    neighbour.unreportedCount = 0;
    neighbour.unansweredHeartbeatCount = 0;
    neighbour.lastReceiveNanos = self.readClock();
    neighbour.responded |= neighbour.corruptionSeen;
  }

  /** Returns the neighbours to or from which a frame was corrupted, since the last take. */
  public List<Integer> listCorruptedNeighbours() {
    return selectNeighbours(neighbour -> neighbour.corruptionSeen);
  }

  /** Returns {@link #listCorruptedNeighbours}, and forgets them. */
  public List<Integer> takeCorruptedNeighbours() {
    List<Integer> corrupted = listCorruptedNeighbours();
    neighbours.values().forEach(neighbour -> neighbour.corruptionSeen = false);
    return corrupted;
  }

  /**
   * Returns the neighbours that have responded since the last call of this method, or have
   * proceeded to a later attempt, or have closed their probe.
   */
  public List<Integer> takeLiveNeighbours() {
    List<Integer> live = selectNeighbours(neighbour -> neighbour.responded || neighbour.isAhead);
    neighbours.values().forEach(neighbour -> neighbour.responded = false);
    return live;
  }

  /**
   * Returns the neighbours that have not answered the last few frames. Each frame counts once, so
   * that those to a rank that was dead are no reason to doubt its links after its recovery.
   */
  public List<Integer> takeUnresponsiveNeighbours() {
    List<Integer> unresponsive =
        selectNeighbours(
            neighbour ->
                !neighbour.isAhead && neighbour.unreportedCount >= UNRESPONSIVE_FRAME_COUNT);
    unresponsive.forEach(peer -> getNeighbour(peer).unreportedCount = 0);
    return unresponsive;
  }

  /** Returns the neighbours that have sent nothing during this many heartbeats; all for 0. */
  public List<Integer> listSilentNeighbours(int heartbeatCount) {
    return selectNeighbours(neighbour -> neighbour.unansweredHeartbeatCount >= heartbeatCount);
  }

  private List<Integer> selectNeighbours(Predicate<Neighbour> condition) {
    return neighbours.keySet().stream().filter(peer -> condition.test(getNeighbour(peer))).toList();
  }

  private ControlConnection connect(int peer) {
    return control.connect(peer, getNeighbour(peer).channel.tag, callId);
  }

  private Neighbour getNeighbour(int peer) {
    return Objects.requireNonNull(neighbours.get(peer));
  }
}
