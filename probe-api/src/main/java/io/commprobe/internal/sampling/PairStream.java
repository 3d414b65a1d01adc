package io.commprobe.internal.sampling;

import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.protocol.ControlConnection;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.Exchange;
import io.commprobe.internal.util.Longs;
import io.commprobe.internal.util.Reducer;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank's end of a stream in a {@link LoadMeter}: windows of messages, each acknowledged. After
 * a link failure it does nothing, so that the other pairs can finish.
 */
final class PairStream {
  /**
   * What one end saw of a trial.
   *
   * @param startNanos when the pair's first sender began, if both ends share a clock
   * @param endNanos when this end finished
   * @param durationNanos the longer of both ends' durations
   * @param preferredNanos how long a volume would take in which the stream's start is negligible
   */
  record Span(long startNanos, long endNanos, long durationNanos, long preferredNanos) {
    /** The span of an idle rank, or of a stream that has failed. */
    static final Span NONE = new Span(0, 0, Long.MAX_VALUE, 0);
  }

  private static final int MIN_WINDOW = 4;
  private static final int MAX_WINDOW = 64;

  /** Messages up to this size are never shortened. */
  static final int MAX_SMALL_BYTES = 4096;

  private static final long FIRST_VOLUME_BYTES = 64 << 10;

  /** The smallest window of full large messages. */
  private static final long PREFERRED_BYTES = (long) MIN_WINDOW * LoadMeter.LARGE_BYTES;

  /** Eight windows are volume enough where messages are small. */
  static final long MIN_MESSAGE_COUNT = 8L * MAX_WINDOW;

  private static final long SEED = 1;

  private final Endpoint self;
  private final TrafficResources resources;
  private final LoadMeter.Role role;
  private final int maxBytes;
  private final ControlConnection connection;
  private final TimedLoop loop;
  private @Nullable CallFailure failure;
  private int tag;
  private long volumeBytes;

  /** Connects to the partner, and agrees with it on the lower rank's tag. */
  PairStream(
      Endpoint self,
      ControlPlane control,
      TrafficResources resources,
      LoadMeter.Role role,
      int maxBytes) {
    this.self = self;
    this.resources = resources;
    this.role = role;
    this.maxBytes = maxBytes;
    volumeBytes = Math.min(FIRST_VOLUME_BYTES, (long) MAX_WINDOW * maxBytes);
    tag = resources.newTag();
    connection = control.connect(role.partner());
    loop = new TimedLoop(self, resources, connection, role.sends());
    try {
      connection.open("a stream of " + maxBytes + " B messages", self.getTimeoutNanos());
      tag = (int) exchangeMax(self.rank < role.partner() ? tag : 0)[0];
    } catch (CallFailure thrown) {
      recordFailure(thrown);
    }
  }

  private long[] exchangeMax(long... values) {
    connection.post(Longs.encode(values));
    return Reducer.ElementWise.MAX.apply(values, Longs.decode(connection.receive()));
  }

  /** Fills the buffers, and returns the trial to run. */
  Supplier<Span> prepareTrial() {
    if (failure != null) {
      return () -> Span.NONE;
    }
    Burst burst = planBurst();
    volumeBytes = (long) burst.bytes() * burst.window() * burst.repetitions();
    Pass pass = new Pass(List.of(burst), tag, 0, SEED, 0);
    loop.allocateBuffers(pass);
    Exchange exchange = loop.preparePass(pass);
    connection.setPhase("while streaming", maxBytes);
    return () -> runTrial(pass, exchange);
  }

  // Several windows keep a large message close to its full size.
  private Burst planBurst() {
    boolean small = maxBytes <= MAX_SMALL_BYTES;
    long messageCount = (volumeBytes + maxBytes - 1) / maxBytes;
    long largeWindow = Math.max(MIN_WINDOW, Long.highestOneBit(messageCount / 4));
    int window = (int) (small ? MAX_WINDOW : Math.min(MAX_WINDOW, largeWindow));
    int windowCount = (int) ((messageCount + window - 1) / window);
    return new Burst(
        role.sends() && role.receives() ? TrafficPattern.BOTH : TrafficPattern.SOURCE,
        small ? maxBytes : (int) (volumeBytes / window / windowCount),
        window,
        windowCount);
  }

  private Span runTrial(Pass pass, Exchange exchange) {
    Burst burst = pass.bursts().get(0);
    try {
      long start = self.readClock();
      if (role.sends()) {
        loop.repeat(burst, exchange, burst.repetitions());
      } else {
        loop.follow(burst, exchange);
      }
      long end = self.readClock();
      loop.finishBurst(pass, 0, exchange);
      loop.finishPass(pass);
      long[] maxima = exchangeMax(role.sends() ? -start : Long.MIN_VALUE, end - start);
      long nanos = Math.max(1, maxima[1]);
      double preferredBytes = Math.min(PREFERRED_BYTES, MIN_MESSAGE_COUNT * maxBytes);
      return new Span(-maxima[0], end, nanos, (long) (nanos * preferredBytes / volumeBytes));
    } catch (CallFailure thrown) {
      recordFailure(thrown);
      return Span.NONE;
    }
  }

  /** Returns the bytes of the prepared trial, in each direction that carries data. */
  long getVolumeBytes() {
    return volumeBytes;
  }

  void scaleVolume(double factor) {
    volumeBytes = Math.max(MAX_WINDOW, (long) (volumeBytes * factor));
  }

  Optional<CallFailure> getFailure() {
    return Optional.ofNullable(failure);
  }

  private void recordFailure(CallFailure thrown) {
    if (!thrown.isLinkFailure()) {
      throw thrown;
    }
    connection.abort(thrown, self.readClock() + self.getGraceNanos());
    failure = thrown;
  }

  /** Gives up the tag and the buffers, since a message may be left over. */
  void abandonResources() {
    resources.retireTag(tag);
    resources.abandonBuffers();
  }
}
