package io.commprobe.internal.group;

import io.commprobe.group.BufferKind;
import io.commprobe.group.Collective;
import io.commprobe.group.GroupCommunicator;
import io.commprobe.group.GroupOptions;
import io.commprobe.group.Operation;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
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

  static List<Integer> selectCollectiveSizes(
      Collective collective, GroupOptions options, int blockCount) {
    if (collective == Collective.BARRIER) {
      return List.of(0);
    }
    for (int bytes : options.sizes()) {
      if (CollectivePayload.isReduction(collective) && bytes % Double.BYTES != 0) {
        throw Checks.createBadInput(
            "the size of a reduction", "a multiple of 8 bytes, since it sums doubles", bytes);
      }
    }
    return selectSizes(options, blockCount, Formats.formatConstant(collective));
  }

  /**
   * Returns the sizes for an operation in which a rank sends or receives {@code blockCount}
   * messages.
   */
  static List<Integer> selectSizes(GroupOptions options, int blockCount, String operationName) {
    List<Integer> sizes = new ArrayList<>(options.sizes());
    if (sizes.isEmpty()) {
      int maxBytes = Math.min(MAX_DEFAULT_BYTES, MAX_DEFAULT_TOTAL_BYTES / Math.max(1, blockCount));
      for (int bytes = MIN_DEFAULT_BYTES;
          bytes <= Math.max(MIN_DEFAULT_BYTES, maxBytes);
          bytes *= 2) {
        sizes.add(bytes);
      }
    }
    long largest = sizes.get(sizes.size() - 1);
    if (largest * blockCount > Checks.MAX_BYTES) {
      throw Checks.createBadInput(
          "the memory that one rank sends or receives in the " + operationName,
          "at most " + Checks.MAX_BYTES + " bytes (1 GiB)",
          blockCount + " x " + largest + " bytes");
    }
    // An application may have asked its JVM to exit at the first OutOfMemoryError.
    long heapLimit = Runtime.getRuntime().maxMemory() / 2;
    if (options.bufferKind() == BufferKind.JAVA_ARRAY && 2 * largest * blockCount > heapLimit) {
      throw Checks.createBadInput(
          "the memory of the Java arrays in the " + operationName,
          "at most " + heapLimit + " bytes, half of the heap limit",
          2 * blockCount + " x " + largest + " bytes");
    }
    return sizes;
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
