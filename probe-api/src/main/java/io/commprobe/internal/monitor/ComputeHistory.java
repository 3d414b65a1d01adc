package io.commprobe.internal.monitor;

import io.commprobe.internal.monitor.ComputeProfile.MovedWork;
import io.commprobe.internal.stats.OrderStatistics;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * This rank's compute times: those of the latest steps, and a window of means over blocks of steps.
 * Recording allocates nothing.
 */
final class ComputeHistory {
  static final int WINDOW = 24;

  /** The baseline is the mean of this many blocks. */
  static final int LEARNING_BLOCKS = 4 * WINDOW;

  /** A block is this long or one step, so that a window outlasts a garbage collection. */
  static final long BLOCK_NANOS = 500_000_000;

  private static final int FIRST_WINDOW = 16;

  /** The longest eighth of a window is ignored, since checkpoints are in it. */
  private static final int TRIM_DIVISOR = 8;

  /** After work has moved, the history follows it within about this many blocks. */
  private static final double ADAPTATION_BLOCKS = 1000;

  /** Blocks this far apart differ by noise, or for one of the next lags, by a short period. */
  private static final int MIN_LAG = 4;

  private final int rank;
  private final long[] recentSteps = new long[WINDOW];
  private final double[] blockCompute = new double[WINDOW];
  private final double[] blockStep = new double[WINDOW];
  private long blockCount;
  private long adaptedBlockCount = FIRST_WINDOW;
  private long smoothedBlockCount;
  private double sumNanos;
  private long stepCount;
  private long blockStartStep;
  private long blockStartNanos;
  private double baseline;
  private double peak;
  private double initial;
  private double smoothedError;
  private double scale = 1;
  private MovedWork movedWork = MovedWork.NONE;
  private @Nullable ComputeProfile profile;

  ComputeHistory(int rank) {
    this.rank = rank;
  }

  void recordStep(long step, long computeNanos) {
    recentSteps[(int) (step % WINDOW)] = computeNanos;
    sumNanos += (double) computeNanos;
    stepCount++;
  }

  /** Ends the current block if it is long enough. The clock excludes the monitor's own time. */
  void updateBlock(long step, long applicationNanos) {
    if (stepCount > 0 && applicationNanos - blockStartNanos < BLOCK_NANOS) {
      return;
    }
    if (stepCount > 0) {
      int index = (int) (blockCount++ % WINDOW);
      blockCompute[index] = Math.max(1, sumNanos / stepCount);
      blockStep[index] = (double) (applicationNanos - blockStartNanos) / (step - blockStartStep);
      profile = null;
      if (blockCount == FIRST_WINDOW) {
        baseline = peak = initial = computeProfile().getMean();
      }
    }
    sumNanos = 0;
    stepCount = 0;
    blockStartStep = step;
    blockStartNanos = applicationNanos;
  }

  long getBlockCount() {
    return blockCount;
  }

  /** Returns the most work that has left any rank. It decays as slowly as the baseline adapts. */
  MovedWork getMovedWork() {
    return movedWork;
  }

  /** Returns the compute times of the latest steps, each at the same index on all ranks. */
  long[] copyRecentSteps() {
    return recentSteps.clone();
  }

  /** Returns the profile, or null before the first window is full. */
  @Nullable ComputeProfile getProfile() {
    if (profile == null && blockCount >= FIRST_WINDOW) {
      profile = computeProfile();
    }
    return profile;
  }

  private ComputeProfile computeProfile() {
    int count = (int) Math.min(blockCount, WINDOW);
    double[] window = new double[count];
    Arrays.setAll(window, i -> blockCompute[(int) ((blockCount - count + i) % WINDOW)]);
    double limit = OrderStatistics.computePercentile(window, 1 - 1.0 / TRIM_DIVISOR);
    double[] kept = Arrays.stream(window).filter(nanos -> nanos <= limit).toArray();
    double older = Arrays.stream(kept, 0, kept.length / 2).average().orElseThrow();
    double newer = Arrays.stream(kept, kept.length / 2, kept.length).average().orElseThrow();
    // The error is that of a difference of two means, since the baseline is one too.
    double estimate = estimateNoise(window, limit) * Math.sqrt(2.0 / kept.length);
    // One window's estimate can be too low by chance, so a fall takes effect gradually.
    smoothedError =
        Math.max(
            estimate,
            smoothedError
                + (estimate - smoothedError)
                    * Math.min(1, (double) (blockCount - smoothedBlockCount) / WINDOW));
    smoothedBlockCount = blockCount;
    double stepNanos = OrderStatistics.computeMedian(Arrays.copyOf(blockStep, count));
    return new ComputeProfile(
        rank, older, newer, smoothedError, baseline, peak, scale, initial, stepNanos);
  }

  /**
   * Returns the relative deviation of a block, from differences, which ignore a change of level.
   */
  private static double estimateNoise(double[] window, double limit) {
    double noise = Double.POSITIVE_INFINITY;
    for (int lag = MIN_LAG; lag < 2 * MIN_LAG; lag++) {
      double sum = 0;
      for (int i = lag; i < window.length; i++) {
        sum += Math.abs(Math.log(Math.min(limit, window[i]) / Math.min(limit, window[i - lag])));
      }
      // The mean absolute difference of two normal values is 2 / sqrt(pi) deviations.
      noise = Math.min(noise, sum / (window.length - lag) * Math.sqrt(Math.PI) / 2);
    }
    return noise;
  }

  /**
   * Takes over the scale of {@code current}, and lets the history follow what is no fault. An
   * increase that nothing explains never becomes the baseline, however slowly it grows.
   */
  void adapt(ComputeProfile current, MovedWork moved, boolean hasFault) {
    double mean = current.getMean();
    double weight =
        Math.min(WINDOW, blockCount - adaptedBlockCount)
            / Math.min((double) blockCount, ADAPTATION_BLOCKS);
    adaptedBlockCount = blockCount;
    movedWork = new MovedWork((1 - weight) * moved.nanos(), (1 - weight) * moved.ratio());
    baseline = current.baseline();
    peak = hasFault ? baseline : current.peak();
    scale = current.scale();
    profile = null;
    if (hasFault) {
      return;
    }
    boolean isHigher = current.exceeds(mean, baseline);
    if (isHigher
        ? current.isExplainedBy(moved)
        : current.exceeds(baseline, mean) || blockCount <= LEARNING_BLOCKS) {
      baseline += weight * (mean - baseline);
    }
    peak = isHigher && mean > peak ? mean : Math.max(baseline, peak + weight * (baseline - peak));
  }
}
