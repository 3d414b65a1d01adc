package io.commprobe.internal.sampling;

import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.transport.Endpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Measures what many pairs of ranks move at once, in the pattern of {@code osu_mbw_mr}.
 *
 * <p>A group's rate is its bytes over one interval, which starts before the barrier that releases
 * the streams and ends after the group's last message. So it needs no common clock, and cannot
 * exceed the true rate. Trials grow until the barrier is negligible, and each pair's volume follows
 * its rate, so that all streams end together.
 */
public final class LoadMeter {
  /** A size at which current networks reach their bandwidth. */
  public static final int LARGE_BYTES = 1 << 20;

  /** Enough for an accuracy of 2% down to 50 Mbit/s, and with barriers of a few milliseconds. */
  public static final long MAX_TRIAL_NANOS = 250_000_000;

  /** A trial lasts this many barriers, which makes the barrier 1% of the interval. */
  private static final int BARRIER_RATIO = 100;

  /** Spans several of a scheduler's time slices, and enough messages for one to be late. */
  private static final long MIN_TRIAL_NANOS = 10_000_000;

  /** A short trial is dominated by latency, so its rate predicts no more than this multiple. */
  private static final int MAX_GROWTH = 16;

  /** Enough to reach any rate. Streams that share a port unfairly may never end together. */
  private static final int MAX_PARTIAL_TRIALS = 6;

  /** Interference only lowers a rate, so the best of this many full trials counts. */
  private static final int FULL_TRIAL_COUNT = 2;

  /**
   * One rank's part in a measurement.
   *
   * @param partner the other end of its stream, or -1 if it is idle
   * @param groups the groups to which the bytes that this rank receives are added
   */
  public record Role(int partner, boolean sends, boolean receives, List<Integer> groups) {
    /** The role of a rank without a stream. */
    public static final Role IDLE = new Role(-1, false, false, List.of());
  }

  private final Endpoint self;
  private final ControlPlane control;
  private final TrafficResources resources;
  private final CollectiveCall call;
  private @Nullable CallFailure linkFailure;
  private boolean missedPrecision;

  /** Creates the meter of one call. */
  public LoadMeter(
      Endpoint self, ControlPlane control, TrafficResources resources, CollectiveCall call) {
    this.self = self;
    this.control = control;
    this.resources = resources;
    this.call = call;
  }

  /**
   * Returns each group's bytes per second: 0 if it is empty or one of its links failed. All ranks
   * call, with the same arguments but for the role.
   *
   * @param messageBytes the size of a message; a large one is shortened on a slow link
   * @param maxTrialNanos the limit on one trial; a measurement takes about three times as long
   */
  public double[] measureRates(Role role, int groupCount, int messageBytes, long maxTrialNanos) {
    PairStream stream = new PairStream(self, resources, role, messageBytes);
    boolean completed = false;
    try {
      stream.open(control);
      double[] rates = runTrials(stream, role, groupCount, maxTrialNanos);
      completed = call.max(stream.getFailure() == null ? 0 : 1)[0] == 0;
      linkFailure = stream.getFailure() == null ? linkFailure : stream.getFailure();
      return rates;
    } finally {
      stream.close(completed);
    }
  }

  /** Returns whether a trial was so short that its barrier lowered a rate by over 5%. */
  public boolean hasMissedPrecision() {
    return missedPrecision;
  }

  /** Throws the latest failure of one of this rank's streams, if there was one. */
  public void throwLinkFailure() {
    if (linkFailure != null) {
      throw linkFailure;
    }
  }

  private double[] runTrials(PairStream stream, Role role, int groupCount, long maxTrialNanos) {
    double[] best = new double[groupCount];
    long barrierNanos = Long.MAX_VALUE;
    for (int trial = 0, fullCount = 0; fullCount < FULL_TRIAL_COUNT; trial++) {
      call.awaitBarrier(); // ranks that slept in the last reduction are awake after this
      long start = self.readClock();
      call.awaitBarrier();
      long released = self.readClock();
      long receivedBytes = stream.runTrial();
      long intervalNanos = self.readClock() - start;
      long pairNanos = stream.agreeOnDuration(start + intervalNanos - released);
      long[] maxima = call.max(released - start, stream.predictMinVolumeNanos(), -pairNanos);
      barrierNanos = Math.min(barrierNanos, maxima[0]);
      // A simulated trial of small messages holds thousands of them in far less time.
      boolean spansSpikes = self.machine.needsWarmUp() || !stream.hasSmallMessages();
      long minNanos = Math.max(maxima[1], spansSpikes ? MIN_TRIAL_NANOS : 0);
      long trialNanos = Math.min(maxTrialNanos, Math.max(minNanos, BARRIER_RATIO * barrierNanos));
      // The first trial opens connections. In a full one, no stream ends in half of the time.
      if (trial >= MAX_PARTIAL_TRIALS || (trial > 0 && -maxima[2] >= trialNanos / 2)) {
        fullCount++;
        missedPrecision |= 20 * barrierNanos > trialNanos;
        recordRates(best, role, stream.getFailure() == null ? receivedBytes : -1, intervalNanos);
      }
      double growth = (double) trialNanos / pairNanos;
      stream.scaleVolume(Math.min(MAX_GROWTH, growth));
      if (growth <= MAX_GROWTH && fullCount < FULL_TRIAL_COUNT) {
        self.machine.awaitIdleCompilers(maxTrialNanos / 4); // they often share the rank's core
      }
    }
    return best;
  }

  private void recordRates(double[] best, Role role, long receivedBytes, long intervalNanos) {
    long[] bytes = new long[best.length];
    long[] nanos = new long[best.length];
    for (int group : role.groups()) {
      bytes[group] = Math.max(0, receivedBytes);
      nanos[group] = receivedBytes < 0 ? Long.MAX_VALUE : intervalNanos;
    }
    bytes = call.sum(bytes);
    nanos = call.max(nanos);
    for (int group = 0; group < best.length; group++) {
      double rate = 1e9 * bytes[group] / Math.max(1, nanos[group]);
      best[group] = nanos[group] == Long.MAX_VALUE ? 0 : Math.max(best[group], rate);
    }
  }
}
