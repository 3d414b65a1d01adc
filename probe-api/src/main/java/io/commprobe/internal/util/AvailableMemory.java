package io.commprobe.internal.util;

/** The memory that this process can commit before the kernel kills it. */
public final class AvailableMemory {
  /** The file names and {@code memory.stat} key prefix of one cgroup version. */
  private record Controller(String limitFile, String usageFile, String keyPrefix) {}

  private static final Controller V1 =
      new Controller("memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
  private static final Controller V2 = new Controller("memory.max", "memory.current", "");

  private final String root;

  /** Reads /proc and /sys below the directory {@code root}, which is empty except in tests. */
  public AvailableMemory(String root) {
    this.root = root;
  }

  /** Returns the size of the host's memory, or {@link Long#MAX_VALUE} if it is not known. */
  public long readTotalBytes() {
    return readHostBytes("MemTotal");
  }

  private long readHostBytes(String key) {
    String kibibytes = ProcFs.readEntry(root + "/proc/meminfo", key).replace(" kB", "");
    return kibibytes.isEmpty() ? Long.MAX_VALUE : Long.parseLong(kibibytes) << 10;
  }

  /** Returns the least that the host, this process's cgroup and its ancestors have left. */
  public long readBytes() {
    long available = readHostBytes("MemAvailable");
    for (String directory : ProcFs.listCgroupDirectories(root, "memory")) {
      available =
          Math.min(available, Math.min(readHeadroom(V1, directory), readHeadroom(V2, directory)));
    }
    return available;
  }

  // Usage includes the page cache, which the kernel reclaims before it kills a process.
  private static long readHeadroom(Controller controller, String directory) {
    String limit = ProcFs.readFile(directory + controller.limitFile()).trim();
    String usage = ProcFs.readFile(directory + controller.usageFile()).trim();
    if (limit.isEmpty() || limit.equals("max") || usage.isEmpty()) {
      return Long.MAX_VALUE;
    }
    long used = Long.parseLong(usage);
    for (String line : ProcFs.readFile(directory + "memory.stat").split("\n", -1)) {
      if (line.startsWith(controller.keyPrefix() + "inactive_file ")
          || line.startsWith(controller.keyPrefix() + "active_file ")) {
        used -= Long.parseLong(line.substring(line.indexOf(' ') + 1));
      }
    }
    return Math.max(0, Long.parseLong(limit) - Math.max(0, used));
  }
}
