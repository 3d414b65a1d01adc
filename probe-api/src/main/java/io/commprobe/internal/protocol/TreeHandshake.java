package io.commprobe.internal.protocol;

import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Longs;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The handshake of a collective call. Tree neighbours exchange HELLO frames with the call's
 * description, READY frames travel to rank 0, and START frames travel back.
 *
 * <p>A dead edge looks like a late rank. To tell them apart, a rank that has waited for a while
 * runs the handshake on all tree variants at once, and rank 0 starts the first that completes.
 */
final class TreeHandshake {
  private static final String PHASE = "while waiting for all ranks to call";
  private static final int FALLBACK_GRACE_PERIODS = 2;

  /** The handshake's state on one connection. */
  private static final class Edge {
    private final ControlConnection connection;
    private final BitSet readyVariants = new BitSet();
    private boolean hasHello;

    private Edge(ControlConnection connection) {
      this.connection = connection;
    }
  }

  private final Endpoint self;
  private final ControlPlane control;
  private final long callId;
  private final String description;
  private final List<Tree> variants;
  private final Map<Integer, Edge> edges = new LinkedHashMap<>();
  private final BitSet reportedVariants = new BitSet();
  private int openVariantCount;
  private int startedVariant = Tree.NONE;

  /** Takes the variants to try, the preferred one first. */
  TreeHandshake(
      Endpoint self, ControlPlane control, long callId, String description, List<Tree> variants) {
    this.self = self;
    this.control = control;
    this.callId = callId;
    this.description = description;
    this.variants = variants;
  }

  /** Returns the call once all ranks have joined. A failure is sent to all neighbours. */
  CollectiveCall awaitAllRanks(long timeoutNanos) {
    try {
      openVariants(1);
      awaitStart(timeoutNanos);
      return startChildren();
    } catch (RuntimeException | Error thrown) {
      CallFailure failure = CallFailure.of(thrown, self, PHASE);
      long deadline = self.readClock() + self.graceNanos;
      for (Edge edge : edges.values()) {
        edge.connection.abort(failure, deadline);
      }
      throw failure;
    }
  }

  private void openVariants(int count) {
    for (; openVariantCount < count; openVariantCount++) {
      for (int peer : variants.get(openVariantCount).neighbours) {
        if (!edges.containsKey(peer)) {
          ControlConnection connection =
              control.connect(peer, FrameTransport.COLLECTIVE_TAG, callId);
          connection.setPhase(PHASE);
          edges.put(peer, new Edge(connection));
          connection.sendFrame(Frame.ofText(Frame.HELLO, callId, 0, description));
        }
      }
    }
  }

  private void awaitStart(long timeoutNanos) {
    long start = self.readClock();
    long nextPollNanos = control.pollNanos;
    for (reportReadyVariants(); startedVariant == Tree.NONE; reportReadyVariants()) {
      long waitedNanos = self.readClock() - start;
      if (waitedNanos < nextPollNanos
          && readFrame(findAwaitedEdge(variants.get(0), 0), nextPollNanos - waitedNanos)) {
        continue;
      }
      waitedNanos = Math.max(nextPollNanos, self.readClock() - start);
      pollEdges();
      if (startedVariant == Tree.NONE) {
        self.checkInterrupt();
        checkTimeout(waitedNanos, timeoutNanos);
        if (waitedNanos >= FALLBACK_GRACE_PERIODS * self.graceNanos) {
          openVariants(Math.min(variants.size(), control.countUsableVariants(waitedNanos)));
        }
      }
      // On the other variants each hop takes one polling interval.
      nextPollNanos =
          waitedNanos
              + Math.min(
                  control.pollNanos, openVariantCount > 1 ? 1 + waitedNanos / 8 : waitedNanos);
    }
  }

  private void pollEdges() {
    for (Edge edge : edges.values()) {
      boolean hasFrame = true;
      while (hasFrame && startedVariant == Tree.NONE) {
        hasFrame = readFrame(edge, 0);
      }
    }
  }

  // The neighbours of an absent rank time out first, so that the other ranks receive its name.
  private void checkTimeout(long waitedNanos, long timeoutNanos) {
    if (waitedNanos < timeoutNanos) {
      return;
    }
    Tree tree = variants.get(0);
    List<String> absent = new ArrayList<>();
    for (int peer : tree.neighbours) {
      if (!getEdge(peer).hasHello) {
        absent.add(self.formatRank(peer));
      }
    }
    Edge awaited = findAwaitedEdge(tree, 0);
    long marginNanos = ControlConnection.ANSWER_GRACE_PERIODS * self.graceNanos;
    if (absent.isEmpty() && awaited != null && waitedNanos >= timeoutNanos + marginNanos) {
      absent.add(self.formatRank(awaited.connection.peer) + " or a rank that it waits for");
    }
    if (!absent.isEmpty()) {
      throw CallFailure.createTimeout(self, String.join(", ", absent), timeoutNanos, PHASE)
          .markMissed(description);
    }
  }

  /** Returns the first child that is not ready, or else the parent, which rank 0 does not have. */
  private @Nullable Edge findAwaitedEdge(Tree tree, int variant) {
    for (int peer : tree.neighbours) {
      if (peer != tree.nextHopToRankZero && !getEdge(peer).readyVariants.get(variant)) {
        return getEdge(peer);
      }
    }
    return edges.get(tree.nextHopToRankZero);
  }

  private void reportReadyVariants() {
    for (int variant = 0; variant < openVariantCount && startedVariant == Tree.NONE; variant++) {
      Tree tree = variants.get(variant);
      Edge awaited = findAwaitedEdge(tree, variant);
      if (awaited == null) {
        startedVariant = variant;
        control.advanceEpoch();
      } else if (awaited.connection.peer == tree.nextHopToRankZero
          && awaited.hasHello
          && !reportedVariants.get(variant)) {
        reportedVariants.set(variant);
        awaited.connection.sendFrame(createFrame(Frame.READY, variant));
      }
    }
  }

  private boolean readFrame(@Nullable Edge edge, long timeoutNanos) {
    Frame frame = edge == null ? null : edge.connection.readFrame(timeoutNanos, true);
    if (edge == null || frame == null) {
      return false;
    }
    if (frame.type == Frame.HELLO) {
      edge.connection.verifyHello(frame, description);
      edge.hasHello = true;
    } else if (frame.type == Frame.PAIR_WAITING) {
      control.routePairQuery(frame, description);
    } else if (frame.type == Frame.READY && edge.hasHello) {
      control.observeEpoch(Longs.decode(frame.payload)[0]);
      edge.readyVariants.set(frame.number);
    } else if (frame.type == Frame.START) {
      control.observeEpoch(Longs.decode(frame.payload)[0]);
      startedVariant = frame.number;
    }
    return true;
  }

  private CollectiveCall startChildren() {
    Tree tree = variants.get(startedVariant);
    ControlConnection parent = null;
    List<ControlConnection> children = new ArrayList<>();
    for (int peer : tree.neighbours) {
      ControlConnection connection = getEdge(peer).connection;
      if (peer == tree.nextHopToRankZero) {
        parent = connection;
      } else {
        children.add(connection);
        connection.sendFrame(createFrame(Frame.START, startedVariant));
      }
    }
    return new CollectiveCall(self, control, parent, children, startedVariant > 0);
  }

  private Frame createFrame(byte type, int variant) {
    return new Frame(type, callId, variant, Longs.encode(control.getEpoch()));
  }

  private Edge getEdge(int peer) {
    return Objects.requireNonNull(edges.get(peer));
  }
}
