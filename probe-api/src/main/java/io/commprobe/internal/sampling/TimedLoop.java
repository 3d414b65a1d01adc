package io.commprobe.internal.sampling;

import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.protocol.ControlConnection;
import io.commprobe.internal.transport.BatchingCommunicator;
import io.commprobe.internal.transport.BatchingCommunicator.Step;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.Exchange;
import io.commprobe.internal.transport.NativeCommunicator;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs and verifies the bursts of one call, on either side of the pair. */
final class TimedLoop {
  /** The pending receives of a window cover this much, or two messages if that is more. */
  private static final int REGIONS_BYTES = 4 << 20;

  /** Above this size, one receive is pending at a time. */
  private static final int MAX_PIPELINED_BYTES = 8 << 20;

  private static final Burst MARKER = new Burst(TrafficPattern.PING, Long.BYTES, 1, 1);

  private final Endpoint self;
  private final TrafficResources resources;
  private final ControlConnection connection;
  private final boolean leads;
  private final long startThrottledCount;
  private int maxBytes;
  private int filledBytes = -1;
  private long collectionCount;
  private long collectionBits;
  private @Nullable CallFailure corruption;

  TimedLoop(
      Endpoint self, TrafficResources resources, ControlConnection connection, boolean leads) {
    this.self = self;
    this.resources = resources;
    this.connection = connection;
    this.leads = leads;
    startThrottledCount = self.machine.countThrottledPeriods();
  }

  /** Returns whether a CPU quota has limited this rank during the call. */
  boolean wasQuotaLimited() {
    List<String> hosts = self.description.hosts();
    boolean sameHost = hosts.get(self.rank).equals(hosts.get(connection.peer));
    return self.machine.hasQuotaLimited(startThrottledCount, sameHost ? 2 : 1);
  }

  /**
   * Allocates the buffers of a pass, so that only a transfer can fail once the peer has started.
   */
  void allocateBuffers(Pass pass) {
    setPhase(pass, pass.bursts().get(0));
    maxBytes = 0;
    int inBytes = 0;
    for (Burst burst : pass.bursts()) {
      int bytes = getStoredBytes(burst.bytes());
      maxBytes = Math.max(maxBytes, bytes);
      inBytes = Math.max(inBytes, countRegions(burst) * Exchange.computeStride(bytes));
    }
    int reservedBytes = getStoredBytes(pass.reservedBytes());
    resources.out.resize(Math.max(maxBytes, reservedBytes));
    resources.in.resize(Math.max(inBytes, reservedBytes));
  }

  /** Returns how much of a message a buffer holds. The simulator needs only one period. */
  private int getStoredBytes(int bytes) {
    return self.comm instanceof BatchingCommunicator ? Math.min(bytes, Payload.PERIOD) : bytes;
  }

  /** Fills the buffers that were allocated for a pass, and returns its first exchange. */
  Exchange preparePass(Pass pass) {
    if (maxBytes > filledBytes) {
      // A buffer that has grown has lost its content.
      int start = maxBytes <= pass.reservedBytes() ? Math.max(0, filledBytes) : 0;
      ByteBuffer rest = resources.out.resize(maxBytes).slice(start, maxBytes - start);
      Payload.fill(rest, pass.seed() + start);
      filledBytes = maxBytes;
    }
    collectionBits = 0;
    collectionCount = self.machine.countCollections();
    return prepareBurst(pass, 0);
  }

  /** Returns the exchange of a burst, with a cleared receive buffer. */
  Exchange prepareBurst(Pass pass, int index) {
    Burst burst = pass.bursts().get(index);
    setPhase(pass, burst);
    int bytes = getStoredBytes(burst.bytes());
    ByteBuffer out = resources.out.resize(bytes);
    if (burst.pattern() == TrafficPattern.PING
        && pass.isTimed()
        && !self.options.separateBuffers()) {
      return new Exchange(out, 1, out, 1, 1, connection.peer, pass.tag());
    }
    if (!receivesPayload(burst)) {
      return new Exchange(
          out, burst.window(), resources.shortIn.resize(1), 1, 1, connection.peer, pass.tag());
    }
    int regionCount = countRegions(burst);
    ByteBuffer in = resources.in.resize(regionCount * Exchange.computeStride(bytes));
    Payload.clear(in);
    boolean acknowledges = burst.pattern().countDirections() == 1;
    return new Exchange(
        acknowledges ? resources.shortOut.resize(1) : out,
        acknowledges ? 1 : burst.window(),
        in.limit(bytes),
        burst.window(),
        regionCount,
        connection.peer,
        pass.tag());
  }

  private void setPhase(Pass pass, Burst burst) {
    connection.setPhase(pass.isTimed() ? "while timing" : "while verifying", burst.bytes());
  }

  private boolean receivesPayload(Burst burst) {
    return burst.pattern() != (leads ? TrafficPattern.SOURCE : TrafficPattern.SINK);
  }

  private int countRegions(Burst burst) {
    if (!(self.comm instanceof NativeCommunicator) || burst.bytes() > MAX_PIPELINED_BYTES) {
      return 1;
    }
    int fitting = Integer.highestOneBit(REGIONS_BYTES / Exchange.computeStride(burst.bytes()));
    return Math.min(burst.window(), Math.max(2, fitting));
  }

  /** As the leader, times batches, and fills {@code timestamps} with their start and their ends. */
  void timeBatches(Burst burst, Exchange exchange, long[] timestamps, int repetitions) {
    boolean done =
        self.comm instanceof NativeCommunicator library
            ? library.timeBatches(exchange, timestamps, repetitions, self.getTimeoutNanos())
            : timePortably(burst, exchange, timestamps, repetitions);
    if (!done) {
      throw connection.createTimeout();
    }
  }

  void repeat(Burst burst, Exchange exchange, int repetitions) {
    if (repetitions > 0) {
      timeBatches(burst, exchange, new long[2], repetitions);
    }
  }

  /** As the follower, runs all repetitions of a burst. */
  void follow(Burst burst, Exchange exchange) {
    if (burst.pattern() == TrafficPattern.BOTH || !(self.comm instanceof NativeCommunicator)) {
      repeat(burst, exchange, burst.repetitions());
      return;
    }
    // The native loop always sends first, so the first receive and the last send are outside it.
    repeat(burst, exchange.withCounts(0, exchange.receiveCount()), 1);
    repeat(burst, exchange, burst.repetitions() - 1);
    repeat(burst, exchange.withCounts(exchange.sendCount(), 0), 1);
  }

  private boolean timePortably(Burst burst, Exchange exchange, long[] timestamps, int repetitions) {
    Step send = createStep(burst, exchange, exchange.sendCount(), 0);
    Step receive = createStep(burst, exchange, 0, exchange.receiveCount());
    List<Step> steps =
        burst.pattern() == TrafficPattern.BOTH
            ? List.of(createStep(burst, exchange, exchange.sendCount(), exchange.receiveCount()))
            : leads ? List.of(send, receive) : List.of(receive, send);
    if (self.comm instanceof BatchingCommunicator simulator) {
      return simulator.timeBatches(
          steps, exchange.peer(), exchange.tag(), timestamps, repetitions, self.getTimeoutNanos());
    }
    timestamps[0] = self.comm.nanoTime();
    for (int batch = 1; batch < timestamps.length; batch++) {
      for (int i = 0; i < repetitions * steps.size(); i++) {
        if (!runStep(steps.get(i % steps.size()), exchange.peer(), exchange.tag())) {
          return false;
        }
      }
      timestamps[batch] = self.comm.nanoTime();
    }
    return true;
  }

  private static Step createStep(Burst burst, Exchange exchange, int sends, int receives) {
    int storedBytes = (sends > 0 ? exchange.out() : exchange.in()).limit();
    int bytes = storedBytes == Payload.PERIOD ? burst.bytes() : storedBytes;
    return new Step(exchange.out(), sends, exchange.in(), receives, bytes);
  }

  private boolean runStep(Step step, int peer, int tag) {
    long timeoutNanos = self.getTimeoutNanos();
    if (step.sendCount() + step.receiveCount() > 1) {
      return self.comm.exchange(
          step.out(), step.sendCount(), step.in(), step.receiveCount(), peer, tag, timeoutNanos);
    }
    return step.sendCount() == 1
        ? self.comm.send(step.out(), peer, tag, timeoutNanos)
        : self.comm.receive(step.in(), peer, tag, timeoutNanos);
  }

  /** Verifies what the last messages of a burst left in the buffer. */
  void finishBurst(Pass pass, int index, Exchange exchange) {
    long count = self.machine.countCollections();
    collectionBits |= count != collectionCount ? 1L << index : 0;
    collectionCount = count;
    Burst burst = pass.bursts().get(index);
    if (receivesPayload(burst)) {
      verify(exchange.in(), pass.seed());
      int bytes = exchange.in().limit();
      for (int region = 1; region < exchange.regionCount(); region++) {
        ByteBuffer regions = exchange.in().duplicate().clear();
        verify(regions.slice(region * Exchange.computeStride(bytes), bytes), pass.seed());
      }
    }
  }

  private void verify(ByteBuffer message, long seed) {
    int index = corruption == null ? Payload.findMismatch(message, seed) : -1;
    if (index >= 0) {
      corruption = connection.createCorruption("byte " + index + " of a payload was corrupted");
    }
  }

  /**
   * Exchanges the marker, and throws if any payload of the pass was corrupted. Throwing earlier
   * would leave the peer waiting for the timeout.
   *
   * @return one bit for each burst during which this rank collected garbage
   */
  long finishPass(Pass pass) {
    if (pass.isTimed()) {
      ByteBuffer out = resources.shortOut.resize(MARKER.bytes());
      ByteBuffer in = resources.shortIn.resize(MARKER.bytes());
      Payload.fill(out, pass.markerSeed());
      Payload.clear(in);
      Exchange exchange = new Exchange(out, 1, in, 1, 1, connection.peer, pass.tag());
      if (leads) {
        repeat(MARKER, exchange, 1);
      } else {
        follow(MARKER, exchange);
      }
      verify(in, pass.markerSeed());
    }
    if (corruption != null) {
      throw corruption;
    }
    return collectionBits;
  }
}
