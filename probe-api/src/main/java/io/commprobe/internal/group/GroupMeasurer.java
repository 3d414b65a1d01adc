package io.commprobe.internal.group;

import io.commprobe.Caveat;
import io.commprobe.ProbeException;
import io.commprobe.Progress;
import io.commprobe.Timing;
import io.commprobe.group.Collective;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupOptions;
import io.commprobe.group.GroupResult;
import io.commprobe.group.Operation;
import io.commprobe.group.OperationMeasurement;
import io.commprobe.group.OperationsResult;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Checks;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** The three kinds of group measurement, each from its arguments to its result. */
final class GroupMeasurer {
  /** Small messages that need longer than this to warm up are dominated by the network. */
  private static final long MAX_WARM_UP_TRAFFIC_NANOS = 50_000_000;

  private final GroupCall call;
  private final Endpoint self;

  GroupMeasurer(GroupCall call) {
    this.call = call;
    self = call.self;
  }

  GroupResult measureCollective(Collective collective, GroupOptions options) {
    GroupLimits.checkOptions(self, options);
    for (int bytes : options.sizes()) {
      if (CollectivePayload.isReduction(collective) && bytes % Double.BYTES != 0) {
        throw Checks.createBadInput(
            "the size of a reduction", "a multiple of 8 bytes, since it sums doubles", bytes);
      }
    }
    CollectivePayload root = new CollectivePayload(collective, 0, self.size);
    CollectivePayload local = new CollectivePayload(collective, self.rank, self.size);
    int blockCount = Math.max(root.getSendBlockCount(), root.getReceiveBlockCount());
    int localBlockCount = local.getSendBlockCount() + local.getReceiveBlockCount();
    List<Integer> sizes =
        collective == Collective.BARRIER ? List.of(0) : GroupLimits.listSizes(options, blockCount);
    return measureSizes(
        Optional.of(collective),
        0,
        options,
        GroupLimits.limitSizes(call, options, sizes, blockCount, localBlockCount),
        maxBytes -> new CollectiveWorkload(call, collective, options, maxBytes));
  }

  GroupResult measureExchange(List<Integer> neighbourList, GroupOptions options) {
    int[] neighbours = GroupLimits.checkNeighbours(neighbourList, self.size);
    GroupLimits.checkOptions(self, options);
    if (options.overlap()) {
      throw Checks.createBadInput("overlap", "false for an exchange", true);
    }
    int maxNeighbours = (int) call.reduceMax(neighbours.length)[0];
    NeighbourCheck.requireSymmetric(call.control, self.rank, neighbours);
    List<Integer> sizes = GroupLimits.listSizes(options, maxNeighbours);
    return measureSizes(
        Optional.empty(),
        maxNeighbours,
        options,
        GroupLimits.limitSizes(call, options, sizes, maxNeighbours, 2 * neighbours.length),
        maxBytes -> new ExchangeWorkload(call, neighbours, options, maxBytes));
  }

  private GroupResult measureSizes(
      Optional<Collective> collective,
      int maxNeighbours,
      GroupOptions options,
      List<Integer> sizes,
      IntFunction<Workload> workloadForMaxBytes) {
    int maxBytes = sizes.get(sizes.size() - 1);
    Workload workload;
    try {
      workload = workloadForMaxBytes.apply(maxBytes);
    } catch (OutOfMemoryError exhausted) {
      throw new ProbeException(
          ProbeException.Kind.BAD_INPUT,
          "the buffers for these sizes and this working set exceed the memory limit: "
              + exhausted.getMessage(),
          exhausted);
    }
    GroupSampler sampler =
        new GroupSampler(call, workload, SamplingPlan.select(collective.isPresent(), options));
    // Ranks may reach MPI by different paths, and all must make the same calls.
    if (call.reduceMax(workload.warmUpWithoutTraffic() ? 0 : 1)[0] > 0) {
      List<GroupSeries> small = createSeries(List.of(Math.min(Double.BYTES, maxBytes)), options);
      GroupWarmUp.warmUp(call, sampler, workload, small, MAX_WARM_UP_TRAFFIC_NANOS);
    }
    List<GroupMeasurement> measurements =
        summarizeSizes(
            sampler.sampleSeries(createSeries(sizes, options), options.progress()), options);
    return new GroupResult(
        collective,
        maxNeighbours,
        options.bufferKind(),
        options.workingSetBytes(),
        measurements,
        sizes.subList(measurements.size(), sizes.size()),
        call.createConditions(),
        Optional.empty());
  }

  private static List<GroupSeries> createSeries(List<Integer> sizes, GroupOptions options) {
    List<GroupSeries> all = new ArrayList<>();
    for (int bytes : sizes) {
      all.add(new GroupSeries(CollectiveWorkload.BLOCKING, bytes));
      if (options.overlap()) {
        all.add(new GroupSeries(CollectiveWorkload.NON_BLOCKING, bytes));
        all.add(new GroupSeries(CollectiveWorkload.OVERLAPPED, bytes));
      }
    }
    return all;
  }

  private List<GroupMeasurement> summarizeSizes(List<GroupSeries> reached, GroupOptions options) {
    Set<Caveat> caveats = call.collectCaveats();
    List<GroupMeasurement> measurements = new ArrayList<>();
    for (Iterator<GroupSeries> series = reached.iterator(); series.hasNext(); ) {
      GroupSeries blocking = series.next();
      Optional<GroupMeasurement.Overlap> overlap =
          options.overlap()
              ? Optional.of(computeOverlap(series.next(), series.next()))
              : Optional.empty();
      measurements.add(
          new GroupMeasurement(blocking.bytes, blocking.summarize(self, caveats), overlap));
    }
    return measurements;
  }

  private GroupMeasurement.Overlap computeOverlap(GroupSeries nonBlocking, GroupSeries overlapped) {
    Timing alone = nonBlocking.computeTiming();
    double exposedMicros = overlapped.computeTiming().medianMicros();
    return new GroupMeasurement.Overlap(
        alone, Math.max(0, 1 - exposedMicros / alone.medianMicros()));
  }

  OperationsResult measureOperations(List<Operation> operations, Consumer<Progress> listener) {
    Checks.requireNonNull("listener", listener);
    List<GroupSeries> all = new ArrayList<>();
    for (int i = 0; i < operations.size(); i++) {
      all.add(new GroupSeries(i, 0));
    }
    Workload workload = new OperationsWorkload(call, operations);
    GroupSampler sampler = new GroupSampler(call, workload, SamplingPlan.OPERATIONS);
    GroupWarmUp.warmUp(call, sampler, workload, all, Long.MAX_VALUE);
    sampler.sampleSeries(all, listener);
    Set<Caveat> caveats = call.collectCaveats();
    List<OperationMeasurement> measurements = new ArrayList<>();
    for (GroupSeries series : all) {
      measurements.add(
          new OperationMeasurement(
              operations.get(series.variant).name(), series.summarize(self, caveats)));
    }
    String fastestName = OperationsResult.of(measurements, false).getFastestName();
    GroupSeries fastest = all.get(GroupLimits.checkOperations(operations).indexOf(fastestName));
    boolean significant = all.size() > 1;
    for (GroupSeries other : all) {
      significant &=
          other.variant == fastest.variant
              || LeadTest.isSignificant(fastest, other, self.options.precision());
    }
    return new OperationsResult(measurements, significant, call.createConditions());
  }
}
