package io.commprobe.internal.group;

import io.commprobe.group.BufferKind;
import io.commprobe.group.GroupOptions;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.MemoryGuard;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.HostIndex;
import java.util.List;

/** Checks a call's buffers, summed over the ranks of each host, before any rank allocates them. */
final class HostMemory {
  private HostMemory() {}

  /**
   * Returns the default sizes that fit in half of every host's available memory, or refuses given
   * sizes that do not. All ranks call.
   *
   * @param blockCount how many messages of one size this rank holds
   */
  static List<Integer> limitSizes(
      GroupCall call, GroupOptions options, List<Integer> sizes, int blockCount) {
    Endpoint self = call.self;
    HostIndex hosts = new HostIndex(self.description.hosts());
    int host = hosts.getHost(self.rank);
    long[] blockCounts = new long[hosts.countHosts()];
    blockCounts[host] = (options.bufferKind() == BufferKind.JAVA_ARRAY ? 2L : 1L) * blockCount;
    call.commitAllRanks(false); // a rank that has failed would not take part in the sum
    long hostBlockCount = call.control.sum(blockCounts)[host];
    int rankCount = hosts.getRanks(host).size();
    long workingSetBytes =
        rankCount * Math.min(options.workingSetBytes(), WorkingSet.MAX_ALLOCATED_BYTES);
    int count = sizes.size();
    long requiredBytes = workingSetBytes + hostBlockCount * sizes.get(count - 1);
    long limitBytes =
        requiredBytes <= MemoryGuard.RESERVE_BYTES
            ? requiredBytes
            : self.machine.readAvailableBytes() / 2;
    while (requiredBytes > limitBytes && options.sizes().isEmpty() && count > 1) {
      requiredBytes = workingSetBytes + hostBlockCount * sizes.get(--count - 1);
    }
    if (requiredBytes > limitBytes) {
      throw Checks.createBadInput(
          "the buffers and working sets of this host's " + rankCount + " ranks",
          "within the memory limit of " + limitBytes + " B, half of what is available",
          requiredBytes + " B");
    }
    return sizes.subList(0, (int) -call.reduceMax(-count)[0]);
  }
}
