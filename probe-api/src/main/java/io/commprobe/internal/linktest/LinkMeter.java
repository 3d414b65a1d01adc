package io.commprobe.internal.linktest;

import io.commprobe.Caveat;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeException.Kind;
import io.commprobe.Timing;
import io.commprobe.internal.diagnosis.UnreliableLatency;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.sampling.SamplingLimits;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Log;
import io.commprobe.links.Link;
import io.commprobe.links.Verdict;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Measures the latency of a link, and its bandwidth in each direction, inside a collective call.
 */
public final class LinkMeter {
  /** A mean this far above the median shows that messages stalled. */
  private static final double STALL_RATIO = 2.5;

  private final Endpoint self;
  private final PairRunner pairs;
  private final CollectiveCall call;
  private final Mode mode;
  private final int bytes;
  private final SamplingLimits limits;
  private final Set<Caveat> caveats = EnumSet.noneOf(Caveat.class);
  private boolean sharedCore;
  private float medianTransferMicros;

  /** Takes the limits for bandwidth. Latency gets a tenth of their time, and no fixed count. */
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
   * Measures this rank's link to a partner, or none for -1, and returns it on the lower rank. All
   * ranks call, so that no latency is measured while another link carries large messages.
   */
  public @Nullable Link measureConcurrently(int partner) {
    return measureConcurrently(partner, false);
  }

  /** The same, but with {@code checksCpu} the values allow for this rank's waits for a CPU. */
  @Nullable Link measureConcurrently(int partner, boolean checksCpu) {
    Link link =
        partner < 0 ? null : checksCpu ? measureCheckedLatency(partner) : measureLatency(partner);
    call.awaitBarrier();
    link = link == null ? null : measureBandwidth(link, checksCpu ? new CpuWaitTimer(self) : null);
    return partner > self.rank ? link : null;
  }

  /** Measures the latency, and marks it as unreliable if this rank lacked a CPU meanwhile. */
  Link measureCheckedLatency(int partner) {
    CpuWaitTimer timer = new CpuWaitTimer(self);
    Link link = measureLatency(partner);
    return isDisturbed(link, timer) && link.verdict() != Verdict.FAILED
        ? UnreliableLatency.mark(link).withFlag(Link.Flag.INTERMITTENT, false)
        : link;
  }

  private boolean isDisturbed(Link link, CpuWaitTimer timer) {
    return new Attempt(link, sharedCore, timer.readWaitShare()).isDisturbed();
  }

  /** Returns on both ranks a link whose transfer times are placeholders, or a failed link. */
  public Link measureLatency(int partner) {
    sharedCore = false;
    SamplingLimits latencyLimits =
        new SamplingLimits(limits.budgetNanos() / 10, limits.precision(), 0, false);
    return measure(
        partner,
        1,
        Mode.PING_PONG,
        latencyLimits,
        result -> {
          float micros = (float) result.oneWayMicros();
          return new Link(
                  Math.min(self.rank, partner),
                  Math.max(self.rank, partner),
                  micros,
                  micros,
                  micros,
                  UnreliableLatency.limitError(result.timing().relativeError()),
                  0,
                  Verdict.OK,
                  Set.of())
              .withFlag(Link.Flag.INTERMITTENT, hasStalled(result.timing()));
        });
  }

  /** Returns on both ranks the result of {@link #measureLatency} with its transfer times. */
  public Link measureBandwidth(Link link) {
    return measureBandwidth(link, null);
  }

  /**
   * The same, but with the fastest message's time if this rank lacked a CPU during the latency or,
   * according to {@code timer}, during the transfers. The median then measures the scheduler.
   */
  Link measureBandwidth(Link link, @Nullable CpuWaitTimer timer) {
    if (link.verdict() == Verdict.FAILED) {
      return link;
    }
    // A round trip would average the two directions. One message and a 1-byte reply keep them
    // apart.
    boolean single = mode == Mode.PING_PONG;
    boolean unreliableLatency = UnreliableLatency.isMarked(link);
    float replyMicros = single && !unreliableLatency ? link.latencyMicros() : 0;
    return measure(
        link.rankA() + link.rankB() - self.rank,
        bytes,
        single ? Mode.STREAM : mode,
        single ? limits.withMaxWindow(1) : limits,
        result -> {
          Timing forward = result.timing();
          Timing reverse = result.reverse().orElse(forward);
          medianTransferMicros =
              subtractReply(Math.max(forward.medianMicros(), reverse.medianMicros()), replyMicros);
          boolean usesFastest =
              single && (unreliableLatency || (timer != null && isDisturbed(link, timer)));
          ToDoubleFunction<Timing> statistic =
              usesFastest ? Timing::minMicros : Timing::medianMicros;
          double error =
              usesFastest
                  ? CpuStarvation.estimateErrorOfFastest(forward, reverse)
                  : Math.max(forward.relativeError(), reverse.relativeError());
          return new Link(
                  link.rankA(),
                  link.rankB(),
                  link.latencyMicros(),
                  subtractReply(statistic.applyAsDouble(forward), replyMicros),
                  subtractReply(statistic.applyAsDouble(reverse), replyMicros),
                  link.latencyError(),
                  (float) error,
                  Verdict.OK,
                  Set.of())
              .withFlag(Link.Flag.DIRECTIONAL, result.reverse().isPresent())
              .withFlag(
                  Link.Flag.INTERMITTENT,
                  link.hasFlag(Link.Flag.INTERMITTENT)
                      || hasStalled(forward)
                      || hasStalled(reverse));
        });
  }

  private static float subtractReply(double micros, float replyMicros) {
    return (float) Math.max(micros - replyMicros, micros / 2);
  }

  private static boolean hasStalled(Timing timing) {
    return timing.meanMicros() > STALL_RATIO * timing.medianMicros();
  }

  private Link measure(
      int partner,
      int size,
      Mode traffic,
      SamplingLimits sampling,
      Function<Measurement, Link> toLink) {
    try {
      Measurement result = pairs.measure(partner, size, traffic, sampling, call::checkAlive);
      caveats.addAll(result.caveats());
      sharedCore |= result.caveats().contains(Caveat.SHARED_CORE);
      return toLink.apply(result);
    } catch (CallFailure failure) {
      if (!failure.isLinkFailure()) {
        throw failure;
      }
      call.checkAlive();
      Log.LOG.warn("a link failed: {}", failure.getMessage());
      return Link.failed(Math.min(self.rank, partner), Math.max(self.rank, partner))
          .withFlag(failure.kind == Kind.TIMEOUT ? Link.Flag.TIMED_OUT : Link.Flag.CORRUPTED, true);
    }
  }

  /** Returns the median transfer time of the latest link in its slower direction. */
  float getMedianTransferMicros() {
    return medianTransferMicros;
  }

  /** Returns whether the two ranks of the latest link were on one core. */
  boolean hasSharedCore() {
    return sharedCore;
  }

  /** Returns the caveats of all that this rank has measured. */
  public Set<Caveat> getCaveats() {
    return caveats;
  }
}
