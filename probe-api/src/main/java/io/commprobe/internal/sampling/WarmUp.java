package io.commprobe.internal.sampling;

import io.commprobe.Mode;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.NativeCommunicator;
import java.util.List;

/** Has the timed loop compiled before anything is timed, and remembers whether that worked. */
public final class WarmUp {
  private static final int LINK_REPETITIONS = 20_000;

  private final Endpoint self;
  private boolean compiled;
  private boolean linkWarmed;

  public WarmUp(Endpoint self) {
    this.self = self;
    compiled = !self.machine.isInterpreted();
  }

  /** Warms the loop of a native library, which needs no peer. */
  public void warmUpLocally(Mode mode) {
    if (self.comm instanceof NativeCommunicator library) {
      compiled = library.warmUp(mode != Mode.PING_PONG, self.getTimeoutNanos() / 2);
    }
  }

  public boolean isCompiled() {
    return compiled;
  }

  /** Warms any other transport over the link, once, with at most a tenth of the budget. */
  public void warmUpOverLink(Leader leader, Mode mode, SamplingLimits limits) {
    if (linkWarmed || !self.machine.needsWarmUp() || self.comm instanceof NativeCommunicator) {
      return;
    }
    linkWarmed = true;
    long deadline = self.readClock() + Math.min(limits.budgetNanos(), self.getTimeoutNanos()) / 10;
    TrafficPattern pattern = mode == Mode.PING_PONG ? TrafficPattern.PING : TrafficPattern.BOTH;
    SampleSeries series = new SampleSeries(pattern, 1, 1, limits, false);
    for (int done = 1;
        done < LINK_REPETITIONS && self.getRemainingNanos(deadline) > 0;
        done += done / 4 + 1) {
      leader.runBursts(List.of(new TimedBurst(series, 0, done / 4 + 1, 1, 0)));
    }
    self.machine.awaitIdleCompilers(self.getRemainingNanos(deadline));
  }
}
