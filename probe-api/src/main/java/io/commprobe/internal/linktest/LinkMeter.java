package io.commprobe.internal.linktest;

import io.commprobe.Caveat;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeException.Kind;
import io.commprobe.Timing;
import io.commprobe.internal.diagnosis.LinkClassifier;
import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.diagnosis.RankPair;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.sampling.SamplingLimits;
import io.commprobe.internal.stats.SampleError;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.EnumMasks;
import io.commprobe.internal.util.Log;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.Link;
import io.commprobe.links.Verdict;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Measures the latency of a link, and its bandwidth in each direction, inside a collective call.
 */
public final class LinkMeter {
  /** Small messages are quick, so the latency gets only this fraction of the time. */
  private static final int LATENCY_BUDGET_DIVISOR = 10;

  /** A measurement, and this rank's CPU wait over its duration. */
  private record Phase(Measurement result, double waitShare) {}

  private final Endpoint self;
  private final PairRunner pairs;
  private final CollectiveCall call;
  private final Mode mode;
  private final int bytes;
  private final SamplingLimits limits;
  private final Set<Caveat> caveats = EnumSet.noneOf(Caveat.class);
  private Link.Flag latestFailure = Link.Flag.TIMED_OUT;

  /** Takes the limits for bandwidth. Fixed counts do not apply to the latency. */
  public LinkMeter(
      Endpoint self,
      PairRunner pairs,
      CollectiveCall call,
      Mode mode,
      int bytes,
      SamplingLimits limits) {
    this.self = self;
    this.pairs = pairs;
    this.call = call;
    this.mode = mode;
    this.bytes = bytes;
    this.limits = limits;
  }

  /**
   * Measures this rank's link to a partner, or none for -1, and returns it on both ranks. All ranks
   * call, so that no latency is measured while another link carries large messages.
   */
  public @Nullable LinkObservation measureConcurrently(int partner) {
    Phase latency = partner < 0 ? null : measureLatency(partner);
    call.awaitBarrier();
    return partner < 0 ? null : measureTransfer(partner, latency);
  }

  /** Measures the link to a partner, and returns it on both ranks. Only these two call. */
  public LinkObservation measureAlone(int partner) {
    return measureTransfer(partner, measureLatency(partner));
  }

  private @Nullable Phase measureLatency(int partner) {
    SamplingLimits latencyLimits =
        new SamplingLimits(
                limits.budgetNanos() / LATENCY_BUDGET_DIVISOR, limits.precision(), 0, false)
            .withMinSamples(limits.minSamples());
    return runOnLink(() -> measurePhase(partner, 1, Mode.PING_PONG, latencyLimits));
  }

  private LinkObservation measureTransfer(int partner, @Nullable Phase latency) {
    RankPair pair = RankPair.of(self.rank, partner);
    LinkObservation observation =
        latency == null
            ? null
            : runOnLink(
                () -> {
                  // A round trip would average the directions. One message and a short reply do
                  // not.
                  Phase transfer =
                      mode == Mode.PING_PONG
                          ? measurePhase(partner, bytes, Mode.STREAM, limits.withMaxWindow(1))
                          : measurePhase(partner, bytes, mode, limits);
                  long waits =
                      pairs.swap(partner, Longs.packFloats(latency.waitShare, transfer.waitShare));
                  return createObservation(
                      pair,
                      latency.result.timing(),
                      transfer.result,
                      (float) latency.waitShare + Longs.getHighFloat(waits),
                      (float) transfer.waitShare + Longs.getLowFloat(waits));
                });
    return observation != null
        ? observation
        : LinkObservation.of(Link.failed(pair.rankA(), pair.rankB()).withFlag(latestFailure, true));
  }

  /** Returns the result of {@code body}, or null if the link timed out or corrupted data. */
  private <T> @Nullable T runOnLink(Supplier<T> body) {
    try {
      return body.get();
    } catch (CallFailure failure) {
      if (!failure.isLinkFailure()) {
        throw failure;
      }
      call.checkAlive();
      // At once, since some transports end the process a few seconds after a send on a dead link.
      Log.LOG.warn("a link failed: {}", failure.getMessage());
      latestFailure = failure.kind == Kind.TIMEOUT ? Link.Flag.TIMED_OUT : Link.Flag.CORRUPTED;
      return null;
    }
  }

  private Phase measurePhase(int partner, int size, Mode traffic, SamplingLimits sampling) {
    long startNanos = self.readClock();
    long startWaitNanos = self.machine.readCpuWaitNanos();
    Measurement result = pairs.measure(partner, size, traffic, sampling, call::checkAlive);
    long waitNanos = self.machine.readCpuWaitNanos() - startWaitNanos;
    caveats.addAll(result.caveats());
    return new Phase(result, waitNanos / Math.max(1.0, (double) (self.readClock() - startNanos)));
  }

  private LinkObservation createObservation(
      RankPair pair, Timing latency, Measurement transfer, float latencyWait, float transferWait) {
    Timing forward = transfer.timing();
    Timing reverse = transfer.reverse().orElse(forward);
    boolean latencyWaited = Metric.LATENCY.isSignificantWait(latencyWait);
    boolean transferWaited = Metric.TRANSFER.isSignificantWait(transferWait);
    double replyMicros = mode == Mode.PING_PONG && !latencyWaited ? latency.minMicros() : 0;
    // After CPU waits the median measures the scheduler, and the fastest message the link.
    boolean usesMinimum = transferWaited && mode == Mode.PING_PONG;
    // Any wait lengthens a mean, so a stall counts only beyond them. They may all fall into the
    // half of a measurement that is timed.
    double stallRatio =
        Math.max(
            getStallRatio(latency) * (1 - 2 * latencyWait),
            Math.max(getStallRatio(forward), getStallRatio(reverse)) * (1 - 2 * transferWait));
    // Shared memory loses no packets, so its stalls are the operating system's.
    List<String> hosts = self.description.hosts();
    boolean local = hosts.get(pair.rankA()).equals(hosts.get(pair.rankB()));
    Link link =
        new Link(
                pair.rankA(),
                pair.rankB(),
                (float) latency.medianMicros(),
                subtractReply(
                    usesMinimum ? forward.minMicros() : forward.medianMicros(), replyMicros),
                subtractReply(
                    usesMinimum ? reverse.minMicros() : reverse.medianMicros(), replyMicros),
                (float) latency.relativeError(),
                Math.max(estimateError(forward), estimateError(reverse)),
                Verdict.OK,
                Set.of())
            .withFlag(Link.Flag.DIRECTIONAL, transfer.reverse().isPresent())
            .withFlag(Link.Flag.INTERMITTENT, !local && stallRatio > LinkClassifier.STALL_RATIO)
            .withFlag(Link.Flag.LATENCY_CPU_WAIT, latencyWaited)
            .withFlag(Link.Flag.TRANSFER_MINIMUM, usesMinimum);
    double spread = getSpread(forward.minMicros() > reverse.minMicros() ? forward : reverse);
    LinkObservation observation =
        new LinkObservation(
            link, latencyWait, transferWait, (float) spread, (float) Math.max(1, stallRatio));
    Log.LOG.debug("measured {}", observation);
    return observation;
  }

  private static float subtractReply(double micros, double replyMicros) {
    return (float) Math.max(micros - replyMicros, micros / 2);
  }

  private static float estimateError(Timing timing) {
    return (float)
        SampleError.estimateError(
            timing.medianMicros(), timing.minMicros(), timing.relativeError());
  }

  private static double getStallRatio(Timing timing) {
    return timing.meanMicros() / timing.medianMicros();
  }

  private static double getSpread(Timing timing) {
    return timing.minMicros() > 0 ? timing.medianMicros() / timing.minMicros() : 1;
  }

  /** Returns the caveats of all that this rank has measured. */
  public Set<Caveat> getCaveats() {
    return caveats;
  }

  /** Returns the caveats of all that any rank has measured. All ranks call. */
  public Set<Caveat> collectCaveats() {
    long[] masks =
        call.reduce(
            new long[] {EnumMasks.encode(caveats)},
            (first, second) -> new long[] {first[0] | second[0]});
    return EnumMasks.decode(Caveat.class, masks[0]);
  }
}
