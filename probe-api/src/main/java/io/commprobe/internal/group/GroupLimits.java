package io.commprobe.internal.group;

import io.commprobe.group.BufferKind;
import io.commprobe.group.GroupCommunicator;
import io.commprobe.group.GroupOptions;
import io.commprobe.group.Operation;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.MemoryGuard;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.HostIndex;
import java.util.ArrayList;
import java.util.List;

/** Checks the arguments of a group measurement on one rank, and chooses the default sizes. */
final class GroupLimits {
  private static final int MAX_NEIGHBOURS = 1024;
  private static final int MAX_OPERATIONS = 1000;
  private static final int MIN_DEFAULT_BYTES = 8;
  private static final int MAX_DEFAULT_BYTES = 4 << 20;

  /** The default sizes end before one rank sends or receives more than this in a repetition. */
  private static final int MAX_DEFAULT_TOTAL_BYTES = 32 << 20;

  /** No rank's working set is larger, whatever its host's memory. */
  private static final long MAX_WORKING_SET_BYTES = 512L << 30;

  private GroupLimits() {}

  /** Checks what a collective and an exchange both need. */
  static void checkOptions(Endpoint self, GroupOptions options) {
    if (!(self.comm instanceof GroupCommunicator)) {
      throw Checks.createBadInput(
          "the communicator",
          "a GroupCommunicator, to measure collectives and exchanges",
          self.comm.getClass().getName());
    }
    if (options.overlap() && options.bufferKind() == BufferKind.JAVA_ARRAY) {
      throw Checks.createBadInput(
          "bufferKind",
          "DIRECT with overlap, since non-blocking calls reject arrays",
          "JAVA_ARRAY");
    }
    if (options.workingSetBytes() > 0) {
      long limit = Math.min(self.machine.readTotalBytes(), MAX_WORKING_SET_BYTES);
      if (options.workingSetBytes() > limit) {
        throw Checks.createBadInput(
            "workingSetBytes",
            "within the memory limit of " + limit + " B",
            options.workingSetBytes());
      }
    }
  }

  /** Returns the given sizes, or the default ones for a rank with {@code blockCount} messages. */
  static List<Integer> listSizes(GroupOptions options, int blockCount) {
    List<Integer> sizes = new ArrayList<>(List.of(MIN_DEFAULT_BYTES));
    int maxBytes = Math.min(MAX_DEFAULT_BYTES, MAX_DEFAULT_TOTAL_BYTES / Math.max(1, blockCount));
    for (int bytes = 2 * MIN_DEFAULT_BYTES; bytes <= maxBytes; bytes *= 2) {
      sizes.add(bytes);
    }
    return options.sizes().isEmpty() ? sizes : options.sizes();
  }

  /**
   * Returns the default sizes that fit in the memory of every rank and host, or refuses given sizes
   * that do not, before any rank allocates. All ranks call.
   *
   * @param blockCount the most messages that any rank sends or receives
   * @param localBlockCount how many messages this rank holds
   */
  static List<Integer> limitSizes(
      GroupCall call,
      GroupOptions options,
      List<Integer> sizes,
      int blockCount,
      int localBlockCount) {
    Endpoint self = call.self;
    boolean copied = options.bufferKind() == BufferKind.JAVA_ARRAY;
    HostIndex hosts = new HostIndex(self.description.hosts());
    int host = hosts.getHost(self.rank);
    long[] blockCounts = new long[hosts.countHosts()];
    blockCounts[host] = (copied ? 2L : 1L) * localBlockCount;
    call.commitAllRanks(); // a rank that has failed would not take part in the sum
    long hostBlockCount = call.control.sum(blockCounts)[host];
    int rankCount = hosts.getRanks(host).size();
    long fixedBytes = rankCount * Math.min(options.workingSetBytes(), WorkingSet.MAX_BYTES);
    // Reading the available memory takes milliseconds.
    long hostLimit =
        fixedBytes + hostBlockCount * sizes.get(sizes.size() - 1) <= MemoryGuard.RESERVE_BYTES
            ? MemoryGuard.RESERVE_BYTES
            : self.machine.readAvailableBytes() / 2;
    // An application may have asked its JVM to exit at the first OutOfMemoryError.
    long heapLimit = Runtime.getRuntime().maxMemory() / 2;
    int count = sizes.size();
    for (MemoryLimit limit :
        List.of(
            new MemoryLimit(
                "what one rank sends or receives", 0, blockCount, Checks.MAX_BYTES, "1 GiB"),
            new MemoryLimit(
                "the Java arrays",
                0,
                copied ? 2L * blockCount : 0,
                heapLimit,
                "half of the heap limit"),
            new MemoryLimit(
                "the buffers and working sets of this host's " + rankCount + " ranks",
                fixedBytes,
                hostBlockCount,
                hostLimit,
                "half of what is available"))) {
      while (options.sizes().isEmpty() && count > 1 && limit.isExceeded(sizes.get(count - 1))) {
        count--;
      }
      limit.requireFit(sizes.get(count - 1));
    }
    return sizes.subList(0, (int) -call.reduceMax(-count)[0]);
  }

  /** A limit on a fixed amount of memory plus {@code blockCount} messages. */
  private record MemoryLimit(
      String subject, long fixedBytes, long blockCount, long maxBytes, String reason) {
    boolean isExceeded(int bytes) {
      return fixedBytes + blockCount * bytes > maxBytes;
    }

    void requireFit(int bytes) {
      if (isExceeded(bytes)) {
        throw Checks.createBadInput(
            subject,
            "within the memory limit of " + maxBytes + " B, which is " + reason,
            (fixedBytes + blockCount * bytes) + " B, for " + blockCount + " x " + bytes + " B");
      }
    }
  }

  static int[] checkNeighbours(List<Integer> neighbours, int rankCount) {
    Checks.requireNonNull("neighbours", neighbours);
    Checks.requireBetween("the number of neighbours", 0, MAX_NEIGHBOURS, neighbours.size());
    int[] ranks = new int[neighbours.size()];
    int index = 0;
    for (Integer rank : neighbours) {
      Checks.requireNonNull("each neighbour", rank);
      ranks[index++] =
          (int) Checks.requireBetween("each neighbour's rank", 0, rankCount - 1L, rank);
    }
    return ranks;
  }

  /** Returns the names of the operations. */
  static List<String> checkOperations(List<Operation> operations) {
    Checks.requireNonNull("operations", operations);
    Checks.requireBetween("the number of operations", 1, MAX_OPERATIONS, operations.size());
    List<String> names = new ArrayList<>();
    for (Operation operation : operations) {
      String name = Checks.requireNonNull("each operation", operation).name();
      if (names.contains(name)) {
        throw Checks.createBadInput("each operation's name", "unique", "\"" + name + "\" twice");
      }
      names.add(name);
    }
    return names;
  }
}
