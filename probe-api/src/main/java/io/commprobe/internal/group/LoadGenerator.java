package io.commprobe.internal.group;

import io.commprobe.ProbeException;
import io.commprobe.group.GroupCommunicator;
import io.commprobe.group.LoadResult.Traffic;
import io.commprobe.internal.transport.Endpoint;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One rank's part of the traffic that fills the network: a repeated exchange. A message's first
 * byte says whether it is the last between two ranks, so each rank stops by its own clock, even if
 * others have failed, and no message is left over.
 */
final class LoadGenerator {
  /** The senders of one incast, and the distances at which an all-to-all has peers. */
  private static final int FAN_OUT = 8;

  /** Smaller messages would load the CPU rather than the network. */
  private static final int MIN_BYTES = 8 << 10;

  private static final int MAX_BYTES = 1 << 20;

  private record Edge(int peer, ByteBuffer receiveBuffer) {}

  private final GroupCall call;
  private final List<Edge> edges = new ArrayList<>();
  private final ByteBuffer sendBuffer;

  LoadGenerator(GroupCall call, Traffic traffic, List<Integer> ranks, long pendingBytes) {
    this.call = call;
    int index = ranks.indexOf(call.self.rank);
    int count = ranks.size();
    int distanceCount = Math.min(FAN_OUT, count / 2);
    int bytes = (int) Math.max(MIN_BYTES, Math.min(MAX_BYTES, pendingBytes / (2L * distanceCount)));
    int incastCount = (count + FAN_OUT) / (FAN_OUT + 1);
    int sendBytes = bytes;
    if (index >= 0 && traffic == Traffic.ALL_TO_ALL) {
      for (int step = distanceCount; step > 0; step--) {
        int distance = step * (count / 2) / distanceCount;
        addEdge(ranks.get((index + distance) % count), bytes);
        addEdge(ranks.get((index + count - distance) % count), bytes);
      }
    } else if (index >= 0 && traffic == Traffic.INCAST) {
      // Each incast takes its ranks from the whole job, and the receivers are spread over it too.
      int rootIndex =
          index % incastCount
              + incastCount * (index % incastCount * (count / incastCount) / incastCount);
      for (int other = index % incastCount;
          index == rootIndex && other < count;
          other += incastCount) {
        if (other != index) {
          addEdge(ranks.get(other), bytes);
        }
      }
      if (index == rootIndex) {
        sendBytes = 1;
      } else {
        addEdge(ranks.get(rootIndex), 1);
      }
    }
    sendBuffer = call.slots.acquireSlot().resize(edges.isEmpty() ? 1 : sendBytes);
  }

  private void addEdge(int peer, int receiveBytes) {
    edges.add(new Edge(peer, call.slots.acquireSlot().resize(receiveBytes)));
  }

  /** Sends until this rank's deadline, or until all of its peers have reached theirs. */
  void runUntil(long deadlineNanos) {
    Endpoint self = call.self;
    while (!edges.isEmpty()) {
      call.control.checkAlive();
      boolean last = self.getRemainingNanos(deadlineNanos) == 0;
      sendBuffer.put(0, (byte) (last ? 1 : 0));
      int[] peers = new int[edges.size()];
      ByteBuffer[] sends = new ByteBuffer[peers.length];
      ByteBuffer[] receives = new ByteBuffer[peers.length];
      for (int i = 0; i < peers.length; i++) {
        peers[i] = edges.get(i).peer;
        sends[i] = sendBuffer;
        receives[i] = edges.get(i).receiveBuffer;
      }
      if (!((GroupCommunicator) self.comm)
          .exchangeWithNeighbours(peers, sends, receives, call.dataTag, self.timeoutNanos)) {
        call.control.checkAlive();
        throw new ProbeException(
            ProbeException.Kind.TIMEOUT,
            "no answer from one of the ranks "
                + Arrays.toString(peers)
                + " within the timeout of "
                + self.timeoutNanos / 1e9
                + " s");
      }
      edges.removeIf(edge -> last || edge.receiveBuffer.get(0) != 0);
    }
  }
}
