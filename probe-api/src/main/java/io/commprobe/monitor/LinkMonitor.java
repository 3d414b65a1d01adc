package io.commprobe.monitor;

import java.time.Duration;

/**
 * Monitors links from inside the application's time-step loop, with no thread of its own. It ends
 * with its probe.
 */
public interface LinkMonitor {
  /**
   * What a monitor has done.
   *
   * @param rounds the rounds of the schedule that were measured
   * @param failures the rounds that began on this rank and broke off; a skipped round is none
   * @param spent this rank's time inside {@link #step()}, including waits and listeners
   */
  record Statistics(long rounds, long failures, Duration spent) {}

  /**
   * Counts a step, and occasionally measures a round. It never throws.
   *
   * <p>Every rank calls it equally often. It works best where the ranks arrive together, such as
   * after a reduction or a halo exchange.
   */
  void step();

  /**
   * Counts a step like {@link #step()}, and monitors the computation too. A rank or host whose
   * computation has slowed against its own history and its peers becomes a fault of the scope CPU,
   * and the snapshot has the {@link StepTimes}. It adds no synchronization.
   *
   * @param computeNanos this step's time outside communication; a negative value is ignored
   */
  void step(long computeNanos);

  /** Returns what the monitor has done so far. */
  Statistics statistics();

  /**
   * Returns the current values, baselines, open faults and coverage. It does not communicate, so
   * any rank and any thread may call it, also after the probe is closed.
   */
  MonitorSnapshot getSnapshot();
}
