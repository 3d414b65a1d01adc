package io.commprobe.internal.pair;

import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.PingPong;
import io.commprobe.ProbeException;
import io.commprobe.Progress;
import io.commprobe.SweepResult;
import io.commprobe.internal.protocol.CallGuard;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.protocol.ControlConnection;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.sampling.SamplingLimits;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Checks;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * One link of a probe.
 *
 * @param collective whether ranks outside the pair take part
 */
public record DefaultPingPong(
    Endpoint self,
    ControlPlane control,
    CallGuard guard,
    PairRunner pairs,
    int from,
    int to,
    boolean collective,
    Mode mode,
    Consumer<Progress> progress)
    implements PingPong {

  private static final int MAX_SIZES = 10_000;

  /** All sizes together are timed at least this long, to see some drift. */
  private static final long MIN_TIMED_NANOS = 2_000_000;

  /** Creates a link in ping-pong mode, without a listener. */
  public DefaultPingPong(
      Endpoint self,
      ControlPlane control,
      CallGuard guard,
      PairRunner pairs,
      int from,
      int to,
      boolean collective) {
    this(
        self,
        control,
        guard,
        pairs,
        from,
        to,
        collective,
        Mode.PING_PONG,
        SweepObserver.NO_LISTENER);
  }

  @Override
  public Measurement latency(long bytes) {
    return measureSizes(PairRequest.Goal.LATENCY, bytes).measurements().get(0);
  }

  @Override
  public Measurement measure(long bytes) {
    return measureSizes(PairRequest.Goal.MEASURE, bytes).measurements().get(0);
  }

  @Override
  public SweepResult sweep(long... bytes) {
    return measureSizes(PairRequest.Goal.SWEEP, bytes);
  }

  @Override
  public PingPong inMode(Mode newMode) {
    return new DefaultPingPong(
        self, control, guard, pairs, from, to, collective, newMode, progress);
  }

  @Override
  public PingPong onProgress(Consumer<Progress> listener) {
    return new DefaultPingPong(self, control, guard, pairs, from, to, collective, mode, listener);
  }

  private SweepResult measureSizes(PairRequest.Goal goal, long... bytes) {
    TreeSet<Integer> sizes = new TreeSet<>();
    try {
      Checks.requireNonNull("mode", mode);
      Checks.requireNonNull("the progress listener", progress);
      Checks.requireNonNull("the list of sizes", bytes);
      Checks.requireBetween("the number of sizes", 1, MAX_SIZES, bytes.length);
      for (long size : bytes) {
        sizes.add(Checks.requireMessageSize(size));
      }
    } catch (ProbeException badInput) {
      throw collective
          ? guard.rejectCall(badInput)
          : guard.rejectCall(from + to - self.rank, badInput);
    }
    SamplingLimits limits =
        SamplingLimits.of(self.options).withMinNanos(MIN_TIMED_NANOS / sizes.size());
    PairRequest request = new PairRequest(goal, List.copyOf(sizes), mode, from, to, limits);
    SweepObserver observer = new SweepObserver(progress);
    try {
      return guard.runCall(() -> runRequest(request, observer));
    } catch (ProbeException failure) {
      throw observer.attachPartialResult(failure);
    }
  }

  private SweepResult runRequest(PairRequest request, SweepObserver observer) {
    if (request.involves(self.rank)) {
      pairs.warmUp(mode);
    }
    return collective
        ? control.runCollectiveCall(
            control.appendSettings(request.formatDescription()),
            call -> runAndBroadcast(request, observer, call))
        : pairs.run(request, () -> {}, observer);
  }

  private SweepResult runAndBroadcast(
      PairRequest request, SweepObserver observer, CollectiveCall call) {
    call.setPhase(
        "while " + self.formatRank(from) + " and " + self.formatRank(to) + " were measuring");
    byte[] local = ControlConnection.EMPTY;
    if (request.involves(self.rank)) {
      SweepResult result = pairs.run(request, call::checkAlive, observer);
      local = self.rank == request.getLeader() ? SweepCodec.encode(result) : local;
    }
    return SweepCodec.decode(call.broadcast(local), self, request);
  }
}
