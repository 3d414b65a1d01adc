package io.commprobe.internal.linktest;

import io.commprobe.internal.diagnosis.LinkHistory;
import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.diagnosis.ObservationSet;
import io.commprobe.internal.diagnosis.RankPair;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.util.Longs;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Lets rank 0 decide alone, while the other ranks send it their links and measure what it asks. */
final class Coordinator implements ObservationSet.Source {
  // Every other command is the packed pair of ranks to measure.
  private static final long GATHER = -1;
  private static final long FINISH = -2;

  private final int rank;
  private final CollectiveCall call;
  private final LinkMeter meter;
  private final List<LinkObservation> ownLinks = new ArrayList<>();

  Coordinator(int rank, CollectiveCall call, LinkMeter meter) {
    this.rank = rank;
    this.call = call;
    this.meter = meter;
  }

  /** Takes a link of this rank from a round. Its lower rank keeps it. */
  void addLink(LinkObservation observation) {
    if (observation.link().rankA() == rank) {
      ownLinks.add(observation);
    }
  }

  /** Runs {@code decision} on rank 0, and returns its result on every rank. All ranks call. */
  <T extends Record> T runOnRoot(Class<T> type, Supplier<T> decision) {
    if (rank == 0) {
      T result = decision.get();
      sendCommand(FINISH);
      call.broadcast(RecordCodec.encode(result));
      return result;
    }
    for (long command = receiveCommand(); command != FINISH; command = receiveCommand()) {
      if (command == GATHER) {
        call.gather(LinkObservation.encode(ownLinks), unused -> {});
      } else {
        measure(command);
      }
    }
    return RecordCodec.decode(call.broadcast(new byte[0]), type);
  }

  /** Passes the links of all rounds to {@code action}. Only the decision calls this. */
  @Override
  public void forEach(Consumer<LinkHistory> action) {
    sendCommand(GATHER);
    call.gather(
        LinkObservation.encode(ownLinks),
        row ->
            LinkObservation.decode(row).forEach(link -> action.accept(LinkHistory.ofRound(link))));
  }

  /** Measures one link while all others are idle. Only the decision calls this. */
  LinkObservation measureAlone(RankPair pair) {
    long command = Longs.pack(pair.rankA(), pair.rankB());
    sendCommand(command);
    return LinkObservation.decode(measure(command)).get(0);
  }

  private long[] measure(long pair) {
    long[] local = {};
    if (rank == Longs.getHigh(pair)) {
      local = LinkObservation.encode(List.of(meter.measureAlone(Longs.getLow(pair))));
    } else if (rank == Longs.getLow(pair)) {
      meter.measureAlone(Longs.getHigh(pair));
    }
    return call.reduce(local, Longs::concat);
  }

  private void sendCommand(long command) {
    call.broadcast(Longs.encode(command));
  }

  private long receiveCommand() {
    return Longs.decode(call.broadcast(new byte[0]))[0];
  }
}
