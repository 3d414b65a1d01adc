package io.commprobe.internal.util;

/**
 * The CPU quota of this process's cgroup, as a container has. The kernel stops all threads of a
 * cgroup that has used its quota until the next period, which looks like a slow network.
 */
public final class CpuQuota {
  private static final CpuQuota CURRENT = new CpuQuota("");
  private static final String THROTTLED_KEY = "nr_throttled ";

  private double cores = Double.POSITIVE_INFINITY;
  private String statisticsFile = "";

  /** Finds the lowest quota of the cgroup and its ancestors; {@code root} is for tests. */
  CpuQuota(String root) {
    for (String directory : ProcFs.listCgroupDirectories(root, "cpu")) {
      String text = ProcFs.readFile(directory + "cpu.max"); // version 2, or else version 1
      if (text.isEmpty()) {
        text = ProcFs.readFile(directory + "cpu.cfs_quota_us").trim();
        text += " " + ProcFs.readFile(directory + "cpu.cfs_period_us");
      }
      String[] micros = text.trim().split(" ", -1);
      if (micros.length == 2 && Character.isDigit(micros[0].charAt(0))) { // not "max" or -1
        double quota = (double) Long.parseLong(micros[0]) / Long.parseLong(micros[1]);
        statisticsFile = quota <= cores ? directory + "cpu.stat" : statisticsFile;
        cores = Math.min(cores, quota);
      }
    }
  }

  /** Returns the quota in cores, which is infinite if there is none. */
  public static double getCores() {
    return CURRENT.cores;
  }

  /** Returns how often the cgroup has used up its quota. Without a quota it reads no file. */
  public static long countThrottledPeriods() {
    return CURRENT.readThrottledPeriods();
  }

  /**
   * Returns whether the quota has stopped this process since {@link #countThrottledPeriods}
   * returned {@code startCount}, or must do so soon, with this many ranks of the host polling.
   */
  public static boolean hasLimited(long startCount, int pollingRankCount) {
    return CURRENT.isLimiting(startCount, pollingRankCount);
  }

  // A quota that has never been reached may be each rank's own, whatever the number of ranks.
  boolean isLimiting(long startCount, int pollingRankCount) {
    return readThrottledPeriods() > (cores < pollingRankCount ? 0 : startCount);
  }

  private long readThrottledPeriods() {
    String text = statisticsFile.isEmpty() ? "" : ProcFs.readFile(statisticsFile);
    int start = text.indexOf(THROTTLED_KEY);
    return start < 0
        ? 0
        : Long.parseLong(text.substring(start + THROTTLED_KEY.length(), text.indexOf('\n', start)));
  }
}
