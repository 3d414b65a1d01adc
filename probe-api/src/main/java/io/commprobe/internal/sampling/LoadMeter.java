package io.commprobe.internal.sampling;

import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Measures what many pairs of ranks move at once, in the pattern of {@code osu_mbw_mr}.
 *
 * <p>A group's rate is its bytes over one interval, from before its first message to after its
 * last, so it cannot exceed the true rate. If the ranks have no common clock, the interval includes
 * the barrier that releases the streams. Trials grow until their start is negligible, and each
 * pair's volume follows its rate, so that all streams end together. Interference only lowers a
 * rate, so the best trial counts, and trials go on until a second one confirms it.
 */
public final class LoadMeter {
  /** A size at which current networks reach their bandwidth. */
  public static final int LARGE_BYTES = 1 << 20;

  /** Enough for an accuracy of 2% down to 50 Mbit/s, and with barriers of a few milliseconds. */
  public static final long MAX_TRIAL_NANOS = 250_000_000;

  /** Makes the barrier and the streams' staggered start 1% of the interval. */
  private static final int OVERHEAD_RATIO = 100;

  /** Even without time left, they are at most 5% of the interval. */
  private static final int MIN_OVERHEAD_RATIO = 20;

  /** Even without time left, what a shaper lets through at once is under 2% of a group's bytes. */
  private static final long MIN_GROUP_BYTES = 1 << 20;

  /** A trial is planned from an estimate, so it may fall short of its minimum by this factor. */
  private static final double MIN_TRIAL_FRACTION = 0.85;

  /** Spans several of a scheduler's time slices, and enough messages for one to be late. */
  private static final long MIN_TRIAL_NANOS = 10_000_000;

  /** A short trial is dominated by latency, so its rate predicts no more than this multiple. */
  private static final int MAX_GROWTH = 16;

  /** Enough to reach any rate. Streams that share a port unfairly may never end together. */
  private static final int MAX_PARTIAL_TRIALS = 6;

  /** A total is confirmed by a second trial within this fraction of it. */
  private static final double CONFIRMATION_TOLERANCE = 0.03;

  private static final int MAX_FULL_TRIALS = 3;

  /** Trials are not repeated beyond this many times the limit on one. */
  private static final int TIME_LIMIT_RATIO = 3;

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

  /**
   * A stream from each rank of one host to the rank at the same position on another. Inside one
   * host, half of the ranks send to the others. Hosts are numbers of a {@link HostIndex}.
   */
  public record HostPair(int sender, int receiver) {
    /** Returns how many ranks can send. */
    public int countStreams(HostIndex hosts) {
      int senderCount = hosts.getRanks(sender).size();
      return sender == receiver
          ? senderCount / 2
          : Math.min(senderCount, hosts.getRanks(receiver).size());
    }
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

  /** As {@link #measureRates}, for groups of pairs in which each host occurs at most once. */
  public double[] measureHostRates(
      List<List<HostPair>> groups, int maxStreamCount, int messageBytes, long maxTrialNanos) {
    HostIndex hosts = new HostIndex(self.description.hosts());
    int host = hosts.getHost(self.rank);
    int position = hosts.getRanks(host).indexOf(self.rank);
    Role role = Role.IDLE;
    for (int group = 0; group < groups.size(); group++) {
      for (HostPair pair : groups.get(group)) {
        int count = Math.min(maxStreamCount, pair.countStreams(hosts));
        int offset = pair.sender == pair.receiver ? pair.countStreams(hosts) : 0;
        if (pair.sender == host && position < count) {
          int partner = hosts.getRanks(pair.receiver).get(position + offset);
          role = new Role(partner, true, false, List.of(group));
        } else if (pair.receiver == host && position >= offset && position < offset + count) {
          int partner = hosts.getRanks(pair.sender).get(position - offset);
          role = new Role(partner, false, true, List.of(group));
        }
      }
    }
    return measureRates(role, groups.size(), messageBytes, maxTrialNanos);
  }

  /**
   * Returns each group's bytes per second: 0 if it is empty or one of its links failed. All ranks
   * call, with the same arguments but for the role.
   *
   * @param messageBytes the size of a message; a large one is shortened on a slow link
   * @param maxTrialNanos the limit on one trial, unless the rates would be wrong; a measurement
   *     takes up to three times as long
   */
  public double[] measureRates(Role role, int groupCount, int messageBytes, long maxTrialNanos) {
    Optional<PairStream> stream =
        role.partner < 0
            ? Optional.empty()
            : Optional.of(new PairStream(self, control, resources, role, messageBytes));
    boolean completed = false;
    try {
      double[] rates = runTrials(stream, role, groupCount, messageBytes, maxTrialNanos);
      Optional<CallFailure> failure = stream.flatMap(PairStream::getFailure);
      completed = call.max(failure.isPresent() ? 1 : 0)[0] == 0;
      linkFailure = failure.orElse(linkFailure);
      return rates;
    } finally {
      if (!completed) {
        stream.ifPresent(PairStream::abandonResources);
      }
    }
  }

  /** Returns whether a trial was so short that its start lowered a rate by over 5%. */
  public boolean hasMissedPrecision() {
    return missedPrecision;
  }

  /** Throws the latest failure of one of this rank's streams, if there was one. */
  public void throwLinkFailure() {
    if (linkFailure != null) {
      throw linkFailure;
    }
  }

  private double[] runTrials(
      Optional<PairStream> stream, Role role, int groupCount, int messageBytes, long maxNanos) {
    double[] best = new double[groupCount];
    double bestTotal = 0;
    long overheadNanos = Long.MAX_VALUE;
    long start = self.readClock();
    for (int index = 0, fullCount = 0; ; index++) {
      LoadTrial trial = LoadTrial.runStreams(self, call, stream, role, groupCount, start);
      overheadNanos = Math.min(overheadNanos, trial.overheadNanos());
      long preferredNanos = Math.max(trial.preferredNanos(), OVERHEAD_RATIO * overheadNanos);
      long minNanos = computeMinNanos(trial, messageBytes, overheadNanos);
      long trialNanos =
          Math.max(
              Math.max(minNanos, getSpanNanos(messageBytes)), Math.min(maxNanos, preferredNanos));
      // The first trial opens connections. In a full one, no stream ends in half of the time.
      boolean full =
          index > 0
              && trial.shortestNanos() >= trialNanos / 2
              && trial.intervalNanos() >= MIN_TRIAL_FRACTION * minNanos;
      if (full || index >= MAX_PARTIAL_TRIALS) {
        missedPrecision |= MIN_OVERHEAD_RATIO * overheadNanos > trialNanos;
        double[] rates = trial.rates();
        Arrays.setAll(best, group -> rates[group] == 0 ? 0 : Math.max(best[group], rates[group]));
        double total = Arrays.stream(rates).sum();
        if (Math.abs(total - bestTotal) <= CONFIRMATION_TOLERANCE * bestTotal
            || trial.elapsedNanos() + trialNanos > TIME_LIMIT_RATIO * maxNanos
            || ++fullCount == MAX_FULL_TRIALS) {
          return best;
        }
        bestTotal = Math.max(bestTotal, total);
      }
      double growth = (double) trialNanos / trial.ownNanos();
      stream.ifPresent(open -> open.scaleVolume(Math.min(MAX_GROWTH, growth)));
      if (growth <= MAX_GROWTH) {
        self.machine.awaitIdleCompilers(maxNanos / 4); // they often share the rank's core
      }
    }
  }

  /** Returns the shortest trial that gives true rates. */
  private long computeMinNanos(LoadTrial trial, int messageBytes, long overheadNanos) {
    double slowest =
        Arrays.stream(trial.rates()).filter(rate -> rate > 0).min().orElse(Double.MAX_VALUE);
    long volumeNanos =
        (long)
            (1e9
                * Math.min(MIN_GROUP_BYTES, PairStream.MIN_MESSAGE_COUNT * messageBytes)
                / slowest);
    return Math.min(2 * MAX_TRIAL_NANOS, Math.max(volumeNanos, MIN_OVERHEAD_RATIO * overheadNanos));
  }

  /**
   * Returns the least planned duration. It only averages noise, so a shorter trial is valid too.
   */
  private long getSpanNanos(int messageBytes) {
    // Thousands of small messages take far less time, and in a simulation they are costly.
    long smallNanos = self.machine.needsWarmUp() ? MIN_TRIAL_NANOS / 2 : 0;
    return messageBytes > PairStream.MAX_SMALL_BYTES ? MIN_TRIAL_NANOS : smallNanos;
  }
}
