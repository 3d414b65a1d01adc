package io.commprobe.internal.group;

import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.group.BufferKind;
import io.commprobe.group.CollectiveContext;
import io.commprobe.group.GroupCommunicator;
import io.commprobe.group.GroupOptions;
import io.commprobe.internal.sampling.Payload;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.NativeCollectives;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A halo exchange: each rank writes a message for each neighbour, and all are sent at once. */
final class ExchangeWorkload implements Workload {
  private final GroupCall call;
  private final Endpoint self;
  private final GroupCommunicator comm;
  private final int[] neighbours;
  private final MessageBuffer[] sends;
  private final MessageBuffer[] receives;
  private final ByteBuffer[] sendBuffers;
  private final ByteBuffer[] receiveBuffers;
  private final WorkingSet workingSet;
  private final BufferKind kind;
  private final CollectiveContext context;
  private Purpose purpose = Purpose.WARM_UP;
  private long seed;

  ExchangeWorkload(GroupCall call, int[] neighbours, GroupOptions options, int maxBytes) {
    this.call = call;
    this.neighbours = neighbours;
    self = call.self;
    comm = (GroupCommunicator) self.comm;
    kind = options.bufferKind();
    sends = new MessageBuffer[neighbours.length];
    receives = new MessageBuffer[neighbours.length];
    sendBuffers = new ByteBuffer[neighbours.length];
    receiveBuffers = new ByteBuffer[neighbours.length];
    for (int i = 0; i < neighbours.length; i++) {
      sends[i] = new MessageBuffer(call.slots, kind, maxBytes);
      receives[i] = new MessageBuffer(call.slots, kind, maxBytes);
      sendBuffers[i] = sends[i].getTransportBuffer();
      receiveBuffers[i] = receives[i].getTransportBuffer();
    }
    workingSet = new WorkingSet(self, call.slots, options.workingSetBytes());
    context = call.openContext();
  }

  @Override
  public String describeSeries(GroupSeries series) {
    return "an exchange of " + series.bytes + " B";
  }

  @Override
  public void beginBurst(GroupSeries series, Purpose nextPurpose) {
    purpose = nextPurpose;
    for (int i = 0; i < neighbours.length; i++) {
      sends[i].setLength(series.bytes);
      receives[i].setLength(series.bytes);
      if (purpose == Purpose.TIME_AND_VERIFY) {
        receives[i].clear();
      }
    }
  }

  // A message that is unchanged since the last repetition would still be in the receiver's cache.
  @Override
  public long timeRepetition() {
    call.control.checkAlive();
    workingSet.touch(purpose == Purpose.WARM_UP);
    seed++;
    for (int i = 0; i < neighbours.length; i++) {
      Payload.fill(
          sends[i].getApplicationBuffer(),
          CollectivePayload.computeSeed(seed, self.rank, neighbours[i]));
    }
    call.reducer.passBarrier();
    long start = call.alignStart();
    for (MessageBuffer message : sends) {
      if (context instanceof NativeCollectives library) {
        library.runCallOverhead(kind);
      }
      message.copyToTransport();
    }
    if (!comm.exchangeWithNeighbours(
        neighbours, sendBuffers, receiveBuffers, call.dataTag, self.timeoutNanos)) {
      throw call.abortTransfer("one of the ranks " + Arrays.toString(neighbours));
    }
    for (MessageBuffer message : receives) {
      message.copyFromTransport();
    }
    return self.readClock() - start;
  }

  @Override
  public void endBurst() {
    for (int i = 0; i < neighbours.length && purpose == Purpose.TIME_AND_VERIFY; i++) {
      int index =
          Payload.findMismatch(
              receives[i].getApplicationBuffer(),
              CollectivePayload.computeSeed(seed, neighbours[i], self.rank));
      if (index >= 0) {
        throw new ProbeException(
            Kind.CORRUPTION,
            "byte " + index + " of a message from " + self.formatRank(neighbours[i]) + " is wrong");
      }
    }
  }
}
