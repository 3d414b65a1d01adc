package io.commprobe.internal.sampling;

import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.protocol.ControlConnection;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.transport.BatchingCommunicator;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.Exchange;
import io.commprobe.internal.transport.NativeCommunicator;
import io.commprobe.internal.util.Longs;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's end of a stream in a {@link LoadMeter}: windows of messages, each acknowledged. After
 * a link failure it does nothing, like that of an idle rank, so that the other pairs can finish.
 */
final class PairStream {
  private static final int MIN_WINDOW = 4;
  private static final int MAX_WINDOW = 64;

  /** Messages up to this size are never shortened, and each has its own receive region. */
  private static final int MAX_FIXED_BYTES = 4096;

  /** Two pending receives while two are being replaced. */
  private static final int LARGE_REGION_COUNT = 4;

  private static final long FIRST_VOLUME_BYTES = 64 << 10;

  /**
   * Makes what a shaper or a socket buffer lets through at once and the start of a stream, 1% of a
   * trial.
   */
  private static final long MIN_VOLUME_BYTES = 4 << 20;

  private static final int MIN_WINDOW_COUNT = 8;
  private static final long SEED = 1;

  private final Endpoint self;
  private final TrafficResources resources;
  private final LoadMeter.Role role;
  private final int maxBytes;
  private @Nullable ControlConnection connection;
  private @Nullable CallFailure failure;
  private int tag;
  private long volumeBytes;
  private int messageBytes;
  private long durationNanos;

  PairStream(Endpoint self, TrafficResources resources, LoadMeter.Role role, int maxBytes) {
    this.self = self;
    this.resources = resources;
    this.role = role;
    this.maxBytes = maxBytes;
    volumeBytes = Math.min(FIRST_VOLUME_BYTES, (long) MAX_WINDOW * maxBytes);
  }

  /** Allocates the buffers, and agrees with the partner on the lower rank's tag. */
  void open(ControlPlane control) {
    if (role.partner() < 0) {
      return;
    }
    int bytes = getStoredBytes(maxBytes);
    Payload.fill(resources.out.resize(role.sends() ? bytes : 1), SEED);
    Payload.clear(
        resources.in.resize(role.receives() ? countRegions() * Exchange.computeStride(bytes) : 1));
    tag = resources.newTag();
    ControlConnection opened = control.connect(role.partner());
    connection = opened;
    try {
      opened.open("a stream of " + maxBytes + " B messages", self.getTimeoutNanos());
      opened.setPhase("while streaming", maxBytes);
      tag = (int) exchangeMax(opened, self.rank < role.partner() ? tag : 0);
    } catch (CallFailure thrown) {
      recordFailure(opened, thrown);
    }
  }

  private static long exchangeMax(ControlConnection connection, long value) {
    connection.post(Longs.encode(value));
    return Math.max(value, Longs.decode(connection.receive())[0]);
  }

  // The simulator needs only one period of a message.
  private int getStoredBytes(int bytes) {
    return self.comm instanceof BatchingCommunicator ? Math.min(bytes, Payload.PERIOD) : bytes;
  }

  boolean hasSmallMessages() {
    return maxBytes <= MAX_FIXED_BYTES;
  }

  private int countRegions() {
    return !(self.comm instanceof NativeCommunicator)
        ? 1
        : hasSmallMessages() ? MAX_WINDOW : LARGE_REGION_COUNT;
  }

  /**
   * Moves the current volume in each direction that carries data, and returns the bytes received.
   */
  long runTrial() {
    ControlConnection active = connection;
    if (active == null) {
      return 0;
    }
    long messageCount = (volumeBytes + maxBytes - 1) / maxBytes;
    // Several windows keep a large message close to its full size.
    int window =
        hasSmallMessages()
            ? MAX_WINDOW
            : (int)
                Math.max(MIN_WINDOW, Math.min(MAX_WINDOW, Long.highestOneBit(messageCount / 4)));
    int windowCount = (int) ((messageCount + window - 1) / window);
    messageBytes = hasSmallMessages() ? maxBytes : (int) (volumeBytes / window / windowCount);
    volumeBytes = (long) messageBytes * window * windowCount;
    int bytes = getStoredBytes(messageBytes);
    Exchange exchange =
        new Exchange(
            resources.out.resize(role.sends() ? bytes : 1),
            role.sends() ? window : 1,
            resources.in.resize(role.receives() ? bytes : 1),
            role.receives() ? window : 1,
            role.receives() ? countRegions() : 1,
            role.partner(),
            tag);
    // An exchange sends first, so a receiver's first window and last acknowledgement are apart.
    boolean done =
        role.sends()
            ? repeatExchange(exchange, windowCount)
            : repeatExchange(exchange.withCounts(0, window), 1)
                && repeatExchange(exchange, windowCount - 1)
                && repeatExchange(exchange.withCounts(1, 0), 1);
    try {
      if (!done) {
        throw active.createTimeout();
      }
    } catch (CallFailure thrown) {
      recordFailure(active, thrown);
    }
    return role.receives() ? volumeBytes : 0;
  }

  private boolean repeatExchange(Exchange exchange, int count) {
    long timeoutNanos = self.getTimeoutNanos();
    ByteBuffer out = exchange.out();
    if (count > 0 && self.comm instanceof NativeCommunicator library) {
      return library.timeBatches(exchange, new long[2], count, timeoutNanos);
    } else if (count > 0 && self.comm instanceof BatchingCommunicator simulator) {
      List<BatchingCommunicator.Step> steps = createSteps(exchange);
      return simulator.timeBatches(steps, exchange.peer(), tag, new long[2], count, timeoutNanos);
    }
    boolean done = true;
    for (int i = 0; i < count && done; i++) {
      done =
          self.comm.exchange(
              out,
              exchange.sendCount(),
              exchange.in(),
              exchange.receiveCount(),
              exchange.peer(),
              tag,
              timeoutNanos);
    }
    return done;
  }

  // A step has one message size, so a window and its acknowledgement are separate steps.
  private List<BatchingCommunicator.Step> createSteps(Exchange e) {
    if (role.sends() && role.receives()) {
      return List.of(
          new BatchingCommunicator.Step(
              e.out(), e.sendCount(), e.in(), e.receiveCount(), messageBytes));
    }
    return List.of(
        new BatchingCommunicator.Step(
            e.out(), e.sendCount(), e.in(), 0, role.sends() ? messageBytes : 1),
        new BatchingCommunicator.Step(
            e.out(), 0, e.in(), e.receiveCount(), role.sends() ? 1 : messageBytes));
  }

  /**
   * Verifies the latest trial's data, and returns the longer of both ends' durations, or {@link
   * Long#MAX_VALUE} without a stream.
   */
  long agreeOnDuration(long localNanos) {
    ControlConnection active = connection;
    if (active == null) {
      return Long.MAX_VALUE;
    }
    try {
      int index =
          role.receives()
              ? Payload.findMismatch(resources.in.resize(getStoredBytes(messageBytes)), SEED)
              : -1;
      if (index >= 0) {
        throw active.createCorruption("byte " + index + " of a payload was corrupted");
      }
      durationNanos = exchangeMax(active, Math.max(1, localNanos));
    } catch (CallFailure thrown) {
      recordFailure(active, thrown);
    }
    return connection == null ? Long.MAX_VALUE : durationNanos;
  }

  /** Returns how long the smallest volume that gives an accurate rate would take. */
  long predictMinVolumeNanos() {
    long minBytes = Math.min(MIN_VOLUME_BYTES, (long) MIN_WINDOW_COUNT * MAX_WINDOW * maxBytes);
    return connection == null ? 0 : (long) ((double) durationNanos * minBytes / volumeBytes);
  }

  void scaleVolume(double factor) {
    volumeBytes = Math.max(MAX_WINDOW, (long) (volumeBytes * factor));
  }

  @Nullable CallFailure getFailure() {
    return failure;
  }

  private void recordFailure(ControlConnection failed, CallFailure thrown) {
    if (!thrown.isLinkFailure()) {
      throw thrown;
    }
    failed.abort(thrown, self.readClock() + self.getGraceNanos());
    failure = thrown;
    connection = null;
  }

  /** Takes whether every stream of the job has completed, so that no message is left over. */
  void close(boolean completed) {
    if (!completed && role.partner() >= 0) {
      resources.retireTag(tag);
      resources.abandonBuffers();
    }
  }
}
