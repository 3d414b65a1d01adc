package io.commprobe.testing;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The messages posted to one rank and not yet received, in order for each sender and tag. */
final class Mailboxes {
  static final int TAG_COUNT = 32_768;

  /** Every queue that has messages, except the selected one. */
  private final Map<Integer, Deque<PendingMessage>> queues = new HashMap<>();

  // A burst uses one queue for many messages in a row, so the latest one needs no look-up.
  private int selectedKey = -1;
  private Deque<PendingMessage> selected = new ArrayDeque<>();

  void addMessage(PendingMessage message) {
    selectQueue(message.sender, message.send.tag()).add(message);
  }

  /** Returns the first message that matches a receive, or null. */
  @Nullable PendingMessage peekMessage(Transfer receive) {
    return selectQueue(receive.peer(), receive.tag()).peek();
  }

  void removeMessage(Transfer receive) {
    selectQueue(receive.peer(), receive.tag()).remove();
  }

  private Deque<PendingMessage> selectQueue(SimulatedRank sender, int tag) {
    int key = tag * SimulatedNetwork.MAX_RANKS + sender.rank();
    if (key != selectedKey) {
      if (!selected.isEmpty()) {
        queues.put(selectedKey, selected);
      }
      Deque<PendingMessage> stored = queues.remove(key);
      selected = stored != null ? stored : selected.isEmpty() ? selected : new ArrayDeque<>(2);
      selectedKey = key;
    }
    return selected;
  }
}
