package io.commprobe.internal.monitor;

import io.commprobe.internal.monitor.ComputeProfile.MovedWork;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.KeyedTable;
import io.commprobe.internal.util.Longs;
import io.commprobe.internal.util.Reducer;
import io.commprobe.monitor.StepTimes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Compares the ranks' compute times during a call, and splits the step into its parts. A slow rank
 * is often late for the call, so the profiles in the notes of absent ranks count too.
 */
final class ComputeAnalysis {
  private static final int WINDOW = ComputeHistory.WINDOW;
  private static final int MAX_ABSENT_PROFILES = 32;
  private static final int MAX_NOTE_BLOCKS = 4;
  private static final double RATIO_RESOLUTION = 0.01;

  /** A common change by this much is a new phase of the application, during which none is slow. */
  private static final double PHASE_CHANGE = 0.1;

  /** A slowdown adds all of its time to the job's total, and moved work none of it. */
  private static final double MIN_GROWTH_SHARE = 0.6;

  private final HostIndex hosts;
  private final int rank;
  private final SharedState state;
  private final ComputeHistory history;
  private Optional<StepTimes> step = Optional.empty();
  private Optional<StepTimes> baselineStep = Optional.empty();

  ComputeAnalysis(HostIndex hosts, int rank, SharedState state, ComputeHistory history) {
    this.hosts = hosts;
    this.rank = rank;
    this.state = state;
    this.history = history;
  }

  Optional<StepTimes> getStep() {
    return step;
  }

  Optional<StepTimes> getBaselineStep() {
    return baselineStep;
  }

  /** Opens and closes the faults of computations. All ranks of a call take part. */
  void analyze(Reducer reducer, BitSet present, List<Note> notes) {
    List<ComputeProfile> profiles = collectProfiles(reducer, present, notes);
    double[] logRatios = reduceLogRatios(reducer, profiles);
    // Of two middle values, the one nearer to no change counts.
    int count = logRatios.length;
    double median = Math.max(logRatios[(count - 1) / 2], Math.min(0, logRatios[count / 2]));
    double common = Math.exp(median);
    double scatter =
        OrderStatistics.computePercentile(
            Arrays.stream(logRatios).map(x -> Math.abs(x - median)).toArray(), 0.5);
    double growthNanos = splitStep(reducer, profiles);
    if (Math.abs(median) > PHASE_CHANGE) {
      state.setComputeScale(state.getComputeScale() * common);
      return;
    }
    MovedWork moved = reduceMovedWork(reducer, profiles, common);
    // If the total has not grown, a rank has taken over a little work from many others.
    updateFaults(
        reducer,
        profiles,
        common,
        profile ->
            profile.isSlow(common, scatter)
                && !profile.isExplainedBy(moved)
                && Math.abs(growthNanos)
                    > MIN_GROWTH_SHARE * (profile.getMean() - profile.baseline()));
    profiles.stream()
        .filter(profile -> profile.rank() == rank)
        .forEach(profile -> history.adapt(profile, moved, hasFault(profile)));
  }

  /** The rank that lost work may be absent or in a new phase by now, so earlier losses count. */
  private MovedWork reduceMovedWork(Reducer reducer, List<ComputeProfile> profiles, double common) {
    MovedWork work =
        profiles.stream()
            .filter(profile -> !hasFault(profile))
            .map(profile -> profile.computeLostWork(common))
            .reduce(history.getMovedWork(), MovedWork::max);
    long[] maxima = reducer.max((long) work.nanos(), Float.floatToIntBits((float) work.ratio()));
    return new MovedWork((double) maxima[0], Longs.getLowFloat(maxima[1]));
  }

  /** Analyzes without a call, if ranks too uneven to meet have sent recent notes of a majority. */
  void analyzeNotes(List<Note> notes, long elapsedNanos) {
    ComputeProfile own = history.getProfile();
    double blockNanos = own == null ? 0 : Math.max(ComputeHistory.BLOCK_NANOS, own.stepNanos());
    List<Note> recent =
        notes.stream()
            .filter(
                note ->
                    note.profile() != null
                        && Math.abs(elapsedNanos - note.elapsedNanos())
                            < MAX_NOTE_BLOCKS * blockNanos)
            .toList();
    if (own != null && !recent.isEmpty() && 2 * (recent.size() + 1) > hosts.countRanks()) {
      BitSet present = new BitSet();
      present.set(rank);
      state.beginLocalChange(elapsedNanos);
      analyze((local, merge) -> local, present, recent);
    }
  }

  /** Returns the profiles that this rank contributes: its own, and on one rank the absent ones. */
  private List<ComputeProfile> collectProfiles(Reducer reducer, BitSet present, List<Note> notes) {
    List<ComputeProfile> profiles = new ArrayList<>();
    Optional.ofNullable(history.getProfile()).map(this::rescale).ifPresent(profiles::add);
    if (present.cardinality() < hosts.countRanks()) {
      RankedRows rows = new RankedRows();
      notes.stream()
          .map(Note::profile)
          .filter(profile -> profile != null && !present.get(profile.rank()))
          .map(this::rescale)
          .forEach(p -> rows.add(p.rank(), Math.abs(Math.log(p.getRatio())), p.encode()));
      List<long[]> absent = rows.reduce(reducer, ComputeProfile.LENGTH, MAX_ABSENT_PROFILES);
      if (rank == present.nextSetBit(0)) {
        absent.stream().map(ComputeProfile::decode).forEach(profiles::add);
      }
    }
    return profiles;
  }

  private ComputeProfile rescale(ComputeProfile profile) {
    return profile.withScale(state.getComputeScale(), hasFault(profile));
  }

  private boolean hasFault(ComputeProfile profile) {
    return state.faults.listOpen(Fault.Cause.COMPUTATION).stream()
        .anyMatch(fault -> fault.members().contains(profile.rank()));
  }

  /** Returns the sorted logarithms of all ranks' ratios, which travel as a histogram. */
  private static double[] reduceLogRatios(Reducer reducer, List<ComputeProfile> profiles) {
    KeyedTable histogram = new KeyedTable(KeyedTable.Merge.SUM);
    profiles.forEach(
        profile -> histogram.add(Math.round(Math.log(profile.getRatio()) / RATIO_RESOLUTION), 1));
    return histogram.reduce(reducer).entrySet().stream()
        .flatMapToDouble(
            bin ->
                LongStream.range(0, bin.getValue()[0])
                    .mapToDouble(index -> bin.getKey() * RATIO_RESOLUTION))
        .toArray();
  }

  /** Updates the parts of the step, and returns how much all ranks' computation has grown. */
  private double splitStep(Reducer reducer, List<ComputeProfile> profiles) {
    long[] sums = new long[WINDOW + 3];
    long[] maxima = new long[WINDOW];
    for (ComputeProfile profile : profiles) {
      long[] steps = history.copyRecentSteps();
      if (profile.rank() != rank) {
        Arrays.fill(steps, (long) profile.getMean());
      }
      for (int i = 0; i < WINDOW; i++) {
        sums[i] += steps[i];
        maxima[i] = Math.max(maxima[i], steps[i]);
      }
      sums[WINDOW]++;
      sums[WINDOW + 1] += (long) profile.stepNanos();
      sums[WINDOW + 2] += (long) (profile.getMean() - profile.initial());
    }
    sums = reducer.sum(sums);
    double slowest = computeMedianMicros(reducer.max(maxima));
    double count = (double) Math.max(1, sums[WINDOW]);
    double mean = computeMedianMicros(sums) / count;
    double rest = Math.max(0, sums[WINDOW + 1] / 1e3 / count - slowest);
    StepTimes now = new StepTimes(mean, Math.max(0, slowest - mean), rest);
    step = Optional.of(now);
    // The first steps run cold code, so the baseline is the fastest of the first windows.
    if (baselineStep.isEmpty()
        || (history.getBlockCount() <= ComputeHistory.LEARNING_BLOCKS
            && now.totalMicros() < baselineStep.get().totalMicros())) {
      baselineStep = step;
    }
    return (double) sums[WINDOW + 2];
  }

  /** Steps that have not happened yet are 0, and do not count. */
  private static double computeMedianMicros(long[] nanos) {
    double[] steps = Arrays.stream(nanos, 0, WINDOW).filter(x -> x > 0).asDoubleStream().toArray();
    return steps.length == 0 ? 0 : OrderStatistics.computeMedian(steps) / 1e3;
  }

  /** A host has one fault, of all its ranks that are above normal once one of them is slow. */
  private void updateFaults(
      Reducer reducer,
      List<ComputeProfile> profiles,
      double common,
      Predicate<ComputeProfile> isSlow) {
    RankedRows worstOfHosts = new RankedRows();
    for (ComputeProfile profile : profiles) {
      if (hasFault(profile) || isSlow.test(profile)) {
        worstOfHosts.add(hosts.getHost(profile.rank()), profile.getRatio(), profile.encode());
      }
    }
    List<ComputeProfile> worst =
        worstOfHosts.reduce(reducer, ComputeProfile.LENGTH, hosts.countHosts()).stream()
            .map(ComputeProfile::decode)
            .toList();
    if (worst.isEmpty()) {
      return;
    }
    long[] local =
        profiles.stream()
            .filter(profile -> profile.isElevated(profile.getMean(), common))
            .filter(p -> worst.stream().anyMatch(other -> hosts.isSameHost(other.rank(), p.rank())))
            .mapToLong(ComputeProfile::rank)
            .toArray();
    var elevatedOfHost =
        Arrays.stream(reducer.reduce(local, Longs::concat))
            .sorted()
            .mapToObj(Math::toIntExact)
            .collect(Collectors.groupingBy(hosts::getHost, TreeMap::new, Collectors.toList()));
    for (ComputeProfile profile : worst) {
      List<Integer> ranks = elevatedOfHost.get(hosts.getHost(profile.rank()));
      Fault fault =
          Fault.ofComputation(
              ranks == null ? List.of(profile.rank()) : ranks,
              profile.newer() / profile.baseline());
      if (ranks == null) {
        state.faults.recordGood(fault);
      } else {
        state.faults.recordBad(fault);
      }
    }
  }
}
