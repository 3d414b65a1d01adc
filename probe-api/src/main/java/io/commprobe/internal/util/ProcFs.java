package io.commprobe.internal.util;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Reads Linux's /proc and /sys. On other systems every value is empty. */
public final class ProcFs {
  private static final int CPU_FIELD = 36;
  private static final String CPU_DIRECTORY = "/sys/devices/system/cpu";

  private ProcFs() {}

  private static final class Lazy {
    static final long BOOT_ID = readFile("/proc/sys/kernel/random/boot_id").hashCode();
    static final Map<Integer, Integer> CORE_OF_CPU = new ConcurrentHashMap<>();
  }

  /** Returns how long this thread has been runnable without a CPU, or 0 if that is not counted. */
  public static long readCpuWaitNanos() {
    String[] fields = readFile("/proc/thread-self/schedstat").trim().split(" ", -1);
    return fields.length > 2 ? Long.parseLong(fields[1]) : 0;
  }

  /**
   * Returns a number for the physical core that this thread is on, unique across hosts, or 0.
   * Sibling hardware threads have the same number.
   */
  public static long readCoreId() {
    String field = readStatField("/proc/thread-self/stat", CPU_FIELD);
    if (field.isEmpty()) {
      return 0;
    }
    int cpu = Integer.parseInt(field);
    Integer core = Lazy.CORE_OF_CPU.get(cpu);
    if (core == null) {
      core = readCore(CPU_DIRECTORY, cpu);
      Lazy.CORE_OF_CPU.put(cpu, core);
    }
    return Lazy.BOOT_ID << 32 | (core + 1);
  }

  /** Returns a number for the running kernel and the network namespace of this process. */
  public static long readNetworkStackId() {
    try {
      String namespace = Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString();
      return Lazy.BOOT_ID << 32 | Integer.toUnsignedLong(namespace.hashCode());
    } catch (IOException absent) {
      return Lazy.BOOT_ID << 32;
    }
  }

  /**
   * Returns the directories of this process's cgroup and its ancestors, for a controller in either
   * cgroup version. {@code root} is the directory that has /proc and /sys, empty except in tests.
   */
  public static List<String> listCgroupDirectories(String root, String controller) {
    List<String> directories = new ArrayList<>();
    for (String line : readFile(root + "/proc/self/cgroup").split("\n", -1)) {
      String[] fields = line.split(":", 3);
      if (fields.length == 3
          && (fields[1].isEmpty() || List.of(fields[1].split(",", -1)).contains(controller))) {
        String mount = root + "/sys/fs/cgroup" + (fields[1].isEmpty() ? "" : "/" + controller);
        String path = fields[2].endsWith("/") ? fields[2] : fields[2] + "/";
        for (int end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
          directories.add(mount + path.substring(0, end + 1));
        }
      }
    }
    return directories;
  }

  /** Returns the number of physical cores in a kernel CPU list such as "0-3,64-67". */
  public static int countCores(String cpuList) {
    return countCores(CPU_DIRECTORY, cpuList);
  }

  static int countCores(String cpuDirectory, String cpuList) {
    BitSet cores = new BitSet();
    for (String range : cpuList.isEmpty() ? new String[0] : cpuList.split(",", -1)) {
      int last = Integer.parseInt(range.substring(range.indexOf('-') + 1));
      for (int cpu = parseFirstCpu(range); cpu <= last; cpu++) {
        cores.set(readCore(cpuDirectory, cpu));
      }
    }
    return cores.cardinality();
  }

  /** Identifies a core by the lowest logical CPU on it. */
  static int readCore(String cpuDirectory, int cpu) {
    String siblings = readFile(cpuDirectory + "/cpu" + cpu + "/topology/thread_siblings_list");
    return siblings.isBlank() ? cpu : parseFirstCpu(siblings);
  }

  private static int parseFirstCpu(String cpuList) {
    return Integer.parseInt(cpuList.trim().replace('-', ',').split(",", 2)[0]);
  }

  // Fields are counted from the end of the thread's name, which may contain spaces.
  static String readStatField(String file, int index) {
    String stat = readFile(file);
    String[] fields = stat.substring(stat.lastIndexOf(')') + 1).trim().split(" ", index + 2);
    return index < fields.length ? fields[index] : "";
  }

  /** Returns what follows "key:" on a line of a file under /proc, or an empty string. */
  public static String readEntry(String file, String key) {
    String text = "\n" + readFile(file);
    int index = text.indexOf("\n" + key + ":");
    return index < 0
        ? ""
        : text.substring(index + key.length() + 2, text.indexOf('\n', index + 1)).trim();
  }

  /** Returns the text of a file under /proc or /sys, or an empty string if there is none. */
  public static String readFile(String file) {
    try (InputStream in = new FileInputStream(file)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException absent) {
      return "";
    }
  }
}
