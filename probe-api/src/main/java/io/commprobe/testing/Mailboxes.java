package io.commprobe.testing;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The messages posted to one rank and not yet received, in order for each sender and tag. */
final class Mailboxes {
  static final int TAG_COUNT = 32_768;

  private final Map<Integer, Deque<PendingMessage>> queues = new HashMap<>();

  void addMessage(PendingMessage message) {
    queues
        .computeIfAbsent(computeKey(message.sender, message.send.tag()), key -> new ArrayDeque<>(2))
        .add(message);
  }

  /** Returns the first message that matches a receive, or null. */
  @Nullable PendingMessage peekMessage(Transfer receive) {
    Deque<PendingMessage> queue = queues.get(computeKey(receive.peer(), receive.tag()));
    return queue == null ? null : queue.peek();
  }

  void removeMessage(Transfer receive) {
    Integer key = computeKey(receive.peer(), receive.tag());
    Deque<PendingMessage> queue = Objects.requireNonNull(queues.get(key));
    queue.remove();
    if (queue.isEmpty()) {
      queues.remove(key);
    }
  }

  private static int computeKey(SimulatedRank sender, int tag) {
    return sender.rank() * TAG_COUNT + tag;
  }
}
