package io.commprobe.internal.monitor;

import io.commprobe.internal.util.Longs;

/**
 * One rank's recent compute time for each step, beside its own history. Times are in nanoseconds.
 *
 * @param older the mean of the older half of the window
 * @param newer the mean of the newer half
 * @param error the relative standard error of the window's mean against the baseline
 * @param baseline the rank's normal time
 * @param peak the highest recent time that was significantly above the baseline, else the baseline
 * @param scale the job's common factor that {@code baseline} and {@code peak} include
 * @param initial the baseline at the start of the run
 * @param stepNanos the median length of a step, with its communication
 */
record ComputeProfile(
    int rank,
    double older,
    double newer,
    double error,
    double baseline,
    double peak,
    double scale,
    double initial,
    double stepNanos) {
  static final int LENGTH = 5;

  /** Far enough below 1.3 that noise does not hide a slowdown by that factor. */
  private static final double MIN_SLOWDOWN = 1.2;

  /** A day has millions of windows on all ranks, and none may be slow by noise. */
  private static final double SLOW_ERRORS = 5;

  /** Moved work must be noticed at the rank that loses it before the one that gains it is slow. */
  private static final double CHANGE_ERRORS = 4;

  private static final double MIN_CHANGE = 1.05;

  /** A rank is normal below this share of the tolerance, so that events do not flap. */
  private static final double NORMAL_SHARE = 0.5;

  /** Work that moves can be larger on its next rank by noise and by a partly filled window. */
  private static final double MOVED_WORK_MARGIN = 2;

  /** A smaller share of a step does not slow the job. */
  private static final double MIN_STEP_SHARE = 0.01;

  /** The most work that any rank has recently lost, as a time and as a ratio. */
  record MovedWork(double nanos, double ratio) {
    static final MovedWork NONE = new MovedWork(0, 0);

    MovedWork max(MovedWork other) {
      return new MovedWork(Math.max(nanos, other.nanos), Math.max(ratio, other.ratio));
    }
  }

  static ComputeProfile decode(long[] values) {
    return new ComputeProfile(
        (int) values[0],
        Longs.getHighFloat(values[1]),
        Longs.getLowFloat(values[1]),
        Longs.getHighFloat(values[2]),
        Longs.getLowFloat(values[2]),
        Longs.getHighFloat(values[3]),
        Longs.getLowFloat(values[3]),
        Longs.getHighFloat(values[4]),
        Longs.getLowFloat(values[4]));
  }

  long[] encode() {
    return new long[] {
      rank,
      Longs.packFloats(older, newer),
      Longs.packFloats(error, baseline),
      Longs.packFloats(peak, scale),
      Longs.packFloats(initial, stepNanos)
    };
  }

  double getMean() {
    return (older + newer) / 2;
  }

  double getRatio() {
    return getMean() / baseline;
  }

  /**
   * Returns this profile with its history at another common factor. A rank without a fault that has
   * not become faster with its peers keeps its history, since it has not slowed.
   */
  ComputeProfile withScale(double newScale, boolean hasFault) {
    double change = newScale / scale;
    double factor = hasFault ? change : Math.max(change, Math.min(1, getRatio()));
    return new ComputeProfile(
        rank, older, newer, error, baseline * factor, peak * factor, newScale, initial, stepNanos);
  }

  /** Returns whether one time is significantly longer than another. */
  boolean exceeds(double nanos, double otherNanos) {
    return Math.log(nanos / otherNanos) > Math.max(Math.log(MIN_CHANGE), CHANGE_ERRORS * error);
  }

  /** Returns the logarithm of the smallest ratio that is a slowdown. */
  private double getTolerance() {
    return Math.max(Math.log(MIN_SLOWDOWN), SLOW_ERRORS * error);
  }

  /** Returns the work that this rank has lost, where {@code common} is the job's median ratio. */
  MovedWork computeLostWork(double common) {
    double before = peak * Math.min(1, common);
    return exceeds(before, getMean())
        ? new MovedWork(before - getMean(), before / getMean() - 1)
        : MovedWork.NONE;
  }

  /** Returns whether work from other ranks can explain this rank's increase. */
  boolean isExplainedBy(MovedWork moved) {
    return getMean() - baseline < MOVED_WORK_MARGIN * moved.nanos()
        || getRatio() - 1 < MOVED_WORK_MARGIN * moved.ratio();
  }

  /** Returns whether a time is above normal against both the rank's history and its peers. */
  boolean isElevated(double nanos, double common) {
    return Math.log(nanos / baseline / Math.max(1, common)) > NORMAL_SHARE * getTolerance();
  }

  /**
   * Returns whether the rank has been slow throughout the window.
   *
   * @param scatter the median distance of the ranks' logarithmic ratios from {@code common}
   */
  boolean isSlow(double common, double scatter) {
    return Math.log(getRatio() / Math.max(1, common))
            > Math.max(getTolerance(), SLOW_ERRORS * scatter)
        && isElevated(Math.min(older, newer), common)
        && getMean() - baseline > MIN_STEP_SHARE * stepNanos;
  }
}
