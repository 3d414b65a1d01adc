package io.commprobe.testing;

import io.commprobe.LinearFit;
import io.commprobe.internal.util.Checks;
import io.commprobe.testing.FairShareModel.Hop;
import io.commprobe.testing.Faults.Fate;
import io.commprobe.testing.PendingMessage.Cost;
import io.commprobe.testing.RouteTable.Route;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;

/** Gives each message of a run its cost and its fate, and moves it to its receiver. */
final class MessageTransport {
  /** Smaller messages do not compete for ports, so their times are known without any event. */
  private static final int MIN_SHARING_BYTES = 4096;

  private final NetworkSettings settings;
  private final EventQueue events;
  private final RouteTable routes;
  private final FairShareModel flows;
  private final SplittableRandom random;
  private final BitSet deadRanks = new BitSet();
  private long messageCount;

  MessageTransport(NetworkSettings settings, EventQueue events) {
    this.settings = settings;
    this.events = events;
    routes = new RouteTable(settings);
    flows = new FairShareModel(events);
    random = new SplittableRandom(settings.seed);
  }

  boolean isDead(SimulatedRank rank) {
    return deadRanks.get(rank.rank());
  }

  /** Starts to send messages, one after the other, at the sender's time. */
  List<PendingMessage> postMessages(SimulatedRank sender, List<Transfer> sends) {
    List<PendingMessage> messages = new ArrayList<>(sends.size());
    for (Transfer send : sends) {
      Fate fate = chooseFate(sender, send.peer(), send.bytes());
      Route route = routes.findRoute(sender.rank(), send.peer().rank(), send.bytes());
      if (route == null) {
        fate = Fate.LOST;
        route = Route.EMPTY;
      }
      Cost cost = computeCost(sender.rank(), send.peer().rank(), send.bytes(), route, fate);
      messages.add(new PendingMessage(sender, send, fate, cost));
    }
    for (PendingMessage message : messages) {
      Mailboxes mailboxes = message.send.peer().mailboxes;
      if (message.fate != Fate.LOST) {
        mailboxes.addMessage(message);
      }
      if (message.fate == Fate.DUPLICATED) {
        mailboxes.addMessage(message);
      }
    }
    transmitMessages(messages, 0, sender.getClockNanos());
    return messages;
  }

  private Fate chooseFate(SimulatedRank sender, SimulatedRank receiver, int bytes) {
    if (isDead(sender)) {
      return Fate.LOST;
    }
    Faults.Message message =
        new Faults.Message(messageCount++, sender.rank(), receiver.rank(), bytes);
    Fate fate = settings.faults.fateOf(message);
    if (fate == Fate.SENDER_DIES) {
      deadRanks.set(sender.rank());
      return Fate.LOST;
    }
    return fate;
  }

  private Cost computeCost(int from, int to, int bytes, Route route, Fate fate) {
    SimulatedLink link = settings.links.between(from, to);
    if (link == null) {
      throw Checks.createBadInput("the link from rank " + from + " to rank " + to, "set", "null");
    }
    LinearFit protocol = link.getProtocol(bytes);
    double scale = settings.noise == 0 ? 1 : Math.exp(settings.noise * random.nextGaussian());
    if (drawOutcome(settings.spikeProbability)) {
      scale *= settings.spikeFactor;
    }
    double stallProbability = settings.stalls.getChance(from, to);
    if (!(stallProbability >= 0 && stallProbability <= 1)) {
      String setting = "the probability of a stall from rank " + from + " to rank " + to;
      throw Checks.createBadInput(setting, "between 0 and 1", stallProbability);
    }
    double maxRate = 1e-3 / protocol.microsPerByte();
    for (Hop hop : route.hops()) {
      maxRate = Math.min(maxRate, hop.capacity());
    }
    return new Cost(
        drawOutcome(stallProbability) ? settings.stallNanos : 0,
        scale * bytes,
        maxRate * route.bandwidthFactor(),
        route.hops(),
        scale * (1e3 * protocol.latencyMicros() + route.extraNanos())
            + (fate == Fate.DELAYED ? settings.delayNanos : 0));
  }

  private boolean drawOutcome(double probability) {
    return probability > 0 && random.nextDouble() < probability;
  }

  private void transmitMessages(List<PendingMessage> messages, int firstIndex, double startNanos) {
    double timeNanos = startNanos;
    for (int index = firstIndex; index < messages.size(); index++) {
      PendingMessage message = messages.get(index);
      Cost cost = message.cost;
      timeNanos += cost.stallNanos();
      if (!cost.hops().isEmpty() && message.send.bytes() >= MIN_SHARING_BYTES) {
        int nextIndex = index + 1;
        flows.scheduleFlow(
            timeNanos,
            cost.bytes(),
            cost.maxRate(),
            cost.hops(),
            sentNanos -> {
              markSent(message, sentNanos, 0);
              transmitMessages(messages, nextIndex, sentNanos);
            });
        return;
      }
      timeNanos += cost.bytes() / cost.maxRate();
      if (settings.queueBytes == 0 || cost.hops().isEmpty()) {
        markSent(message, timeNanos, 0);
      } else {
        double sentNanos = timeNanos;
        Runnable enqueue = () -> markSent(message, sentNanos, computeQueueNanos(cost.hops()));
        events.scheduleEvent(new EventQueue.Event(enqueue), sentNanos);
      }
    }
  }

  private double computeQueueNanos(List<Hop> hops) {
    double nanos = 0;
    for (Hop hop : hops) {
      nanos += hop.port().isSaturated() ? settings.queueBytes / hop.capacity() : 0;
    }
    return nanos;
  }

  private static void markSent(PendingMessage message, double sentNanos, double queueNanos) {
    message.markSent(sentNanos, queueNanos);
    message.sender.notifyProgress(message.send.peer());
    message.send.peer().notifyProgress(message.sender);
  }

  /** Copies a message into a receive buffer, and flips one bit if its fate is corruption. */
  void deliverMessage(PendingMessage message, Transfer receive) {
    int writtenBytes = receive.copyFrom(message.send);
    if (message.fate == Fate.CORRUPTED && writtenBytes > 0) {
      ByteBuffer target = receive.buffer();
      int index = random.nextInt(writtenBytes);
      target.put(index, (byte) (target.get(index) ^ (1 << random.nextInt(Byte.SIZE))));
    }
  }
}
