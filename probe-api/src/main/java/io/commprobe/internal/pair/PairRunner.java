package io.commprobe.internal.pair;

import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.SweepResult;
import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.protocol.ControlConnection;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.sampling.Follower;
import io.commprobe.internal.sampling.Leader;
import io.commprobe.internal.sampling.LoadMeter;
import io.commprobe.internal.sampling.SamplingLimits;
import io.commprobe.internal.sampling.TrafficResources;
import io.commprobe.internal.sampling.WarmUp;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Longs;
import java.util.List;

/** Runs requests between this rank and a peer. The lower rank leads. */
public final class PairRunner {
  private final Endpoint self;
  private final ControlPlane control;
  private final TrafficResources resources;
  private final WarmUp warmUp;

  public PairRunner(Endpoint self, ControlPlane control) {
    this.control = control;
    this.self = self;
    resources = new TrafficResources(self.buffers);
    warmUp = new WarmUp(self);
  }

  /** Returns a meter of concurrent streams, once their timed loop is compiled. */
  public LoadMeter createLoadMeter(CollectiveCall call) {
    warmUp(Mode.STREAM);
    return new LoadMeter(self, control, resources, call);
  }

  /** Returns when the timed loop of a mode is compiled. */
  public void warmUp(Mode mode) {
    warmUp.warmUpLocally(mode);
  }

  /**
   * Measures one size, forward from the lower rank, and returns the same result on both ranks. Both
   * run {@code heartbeat} outside the timing.
   */
  public Measurement measure(
      int peer, int bytes, Mode mode, SamplingLimits limits, Runnable heartbeat) {
    PairRequest request =
        new PairRequest(
            PairRequest.Goal.MEASURE,
            List.of(bytes),
            mode,
            Math.min(self.rank, peer),
            Math.max(self.rank, peer),
            limits);
    return run(request, heartbeat, new SweepObserver(SweepObserver.NO_LISTENER))
        .measurements()
        .get(0);
  }

  /** Sends a value to a peer that makes the same call, and returns the peer's. */
  public long swap(int peer, long value) {
    ControlConnection connection = control.connect(peer);
    try {
      connection.open("a swap of values", self.getTimeoutNanos());
      if (self.rank < peer) {
        connection.post(Longs.encode(value));
      }
      long received = Longs.decode(connection.receive())[0];
      if (self.rank > peer) {
        connection.deliver(Longs.encode(value));
      }
      return received;
    } catch (RuntimeException | Error thrown) {
      throw abort(connection, thrown);
    }
  }

  private CallFailure abort(ControlConnection connection, Throwable thrown) {
    CallFailure failure =
        CallFailure.of(
            thrown, self, "with " + self.formatRank(connection.peer) + " " + connection.getPhase());
    connection.abort(failure, self.readClock() + self.getGraceNanos());
    return failure;
  }

  SweepResult run(PairRequest request, Runnable heartbeat, SweepObserver observer) {
    ControlConnection connection =
        control.connect(request.from() == self.rank ? request.to() : request.from());
    try {
      connection.open(control.appendSettings(request.formatDescription()), self.getTimeoutNanos());
      if (self.rank == request.getLeader()) {
        return lead(connection, request, heartbeat, observer);
      }
      Follower.follow(self, resources, connection, heartbeat, warmUp.isCompiled());
      return SweepCodec.decode(connection.receive(), self, request);
    } catch (RuntimeException | Error thrown) {
      resources.abandonBuffers();
      throw abort(connection, thrown);
    }
  }

  private SweepResult lead(
      ControlConnection connection,
      PairRequest request,
      Runnable heartbeat,
      SweepObserver observer) {
    int tag = resources.newTag();
    try {
      int maxBytes = request.sizes().get(request.sizes().size() - 1);
      Leader leader = new Leader(self, resources, connection, tag, maxBytes, heartbeat);
      warmUp.warmUpOverLink(leader, request.mode(), request.limits());
      SweepResult result =
          new SweepRunner(self, leader, request, warmUp.isCompiled()).run(observer);
      connection.deliver(SweepCodec.encode(result));
      return result;
    } catch (RuntimeException | Error thrown) {
      resources.retireTag(tag);
      throw thrown;
    }
  }
}
